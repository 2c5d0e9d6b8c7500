//! `knobs inspect`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use kernel_knobs::spirv::Module;

use crate::files;

/// List a module's kernels, arguments, loops and properties, and what a device must support
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  knobs inspect fir.spv
  knobs inspect fir.spv --json | jq '.kernels[].name'")]
pub(crate) struct Inspect {
    /// A SPIR-V module
    module: PathBuf,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub(crate) fn run(self) -> Result<String> {
        let bytes = files::read(&self.module, Module::MAX_BYTES)?;
        let inspection = Module::from_bytes(&bytes).and_then(|module| module.inspect());
        let inspection = inspection.with_context(|| files::name(&self.module))?;
        Ok(if self.json {
            serde_json::to_string_pretty(&inspection)? + "\n"
        } else {
            inspection.to_string()
        })
    }
}
