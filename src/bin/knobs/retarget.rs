//! `knobs retarget`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use kernel_knobs::spirv::{Module, OnRefusal};

use crate::output::Output;
use crate::{files, target};

/// Make a module fit a target, removing the hints that it lacks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  knobs retarget fir.spv --target portable -o cpu.spv
  knobs retarget fir.spv --target board.json --strict -o fir.spv")]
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
    pub(crate) fn run(self) -> Result<String> {
        let (target, bytes) =
            (target::find(&self.target)?, files::read(&self.module, Module::MAX_BYTES)?);
        let on_refusal = if self.drop_kernels { OnRefusal::DropKernels } else { OnRefusal::Fail };
        let result =
            Module::from_bytes(&bytes).and_then(|it| it.retarget_with(&target, on_refusal));
        let (module, report) = result.with_context(|| files::name(&self.module))?;
        self.output.deliver(&module.to_bytes(), &report)
    }
}
