//! What `apply` and `retarget` do with their result.

use std::path::PathBuf;

use anyhow::Result;
use kernel_knobs::Report;

use crate::files;

#[derive(clap::Args)]
pub(crate) struct Output {
    /// Where to write the module, whole or not at all; it may be the input
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Fail if the target would ignore anything
    #[arg(long)]
    strict: bool,
}

impl Output {
    /// Writes the module, and returns the report to print.
    pub(crate) fn deliver(&self, module: &[u8], report: &Report) -> Result<String> {
        if self.strict {
            report.strict()?;
        }
        files::write(&self.output, module)?;
        Ok(report.to_string())
    }
}
