//! `knobs retarget`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use kernel_knobs::spirv::{Error, Module, OnRefusal};

use crate::output::Output;
use crate::{files, target};

/// Make a module fit a target, removing the hints that it lacks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  knobs retarget fir.spv --target portable -o cpu.spv
  knobs retarget fir.spv --target board.json --strict -o fir.spv
  knobs retarget design.spv --target portable --drop-kernels -o some.spv")]
pub(crate) struct Retarget {
    /// A SPIR-V module
    module: PathBuf,
    #[arg(short, long, help = target::HELP)]
    target: String,
    #[command(flatten)]
    output: Output,
    /// Leave out the kernels that need what the target lacks, such as pipes, instead of failing
    #[arg(long)]
    drop_kernels: bool,
}

impl Retarget {
    pub(crate) fn run(self) -> Result<()> {
        let name = || files::name(&self.module);
        ensure!(!files::is_ir(&self.module), "{}: translate LLVM IR to SPIR-V first", name());
        self.output.check_format(&self.module)?;
        let (target, bytes) = (target::find(&self.target)?, files::read_module(&self.module)?);
        let result = Module::from_bytes(&bytes).map_err(Into::into).and_then(|module| {
            match self.drop_kernels {
                true => Ok(module.retarget_with(&target, OnRefusal::DropKernels)?),
                false => module.retarget(&target).map_err(advise),
            }
        });
        let (module, report) = result.with_context(name)?;
        self.output.deliver(&module.to_bytes(), &report)
    }
}

/// Adds the way out to a refusal.
pub(crate) fn advise(error: Error) -> anyhow::Error {
    match error {
        Error::Refused { .. } => {
            anyhow!("{error}\n`knobs retarget --drop-kernels` keeps the other kernels, if any.")
        }
        other => other.into(),
    }
}
