//! `knobs inspect`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use kernel_knobs::spirv::Module;

use crate::{files, ir};

/// List a module's kernels, arguments, loops and properties, and what a device must support
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  knobs inspect fir.spv
  knobs inspect fir.spv --json | jq '.kernels[].name'")]
pub(crate) struct Inspect {
    /// A SPIR-V module, or LLVM IR in a file named *.ll
    module: PathBuf,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub(crate) fn run(self) -> Result<String> {
        let bytes = files::read_module(&self.module)?;
        self.describe(&bytes).with_context(|| files::name(&self.module))
    }

    fn describe(&self, bytes: &[u8]) -> Result<String> {
        let inspection = || Module::from_bytes(bytes)?.inspect();
        Ok(match (files::is_ir(&self.module), self.json) {
            (false, false) => inspection()?.to_string(),
            (false, true) => for_terminals(&serde_json::to_string_pretty(&inspection()?)?),
            (true, false) => ir::inspect_as_text(bytes)?,
            (true, true) => for_terminals(&format!("{:#}", ir::inspect_as_json(bytes)?)),
        })
    }
}

/// The same JSON in ASCII. serde_json leaves DEL, C1 controls and bidirectional marks as they are.
pub(crate) fn for_terminals(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len() + 1);
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => ascii.push(byte.into()),
            _ => ascii += &format!("\\u{unit:04x}"),
        }
    }
    ascii + "\n"
}
