//! `knobs apply`.

use std::path::PathBuf;

use anyhow::{Error, Result};
use kernel_knobs::spirv::{self, KernelTuning, Target};
use kernel_knobs::{KernelProperties, OnConflict, Outcome, PropertyFile, Report, Vocabulary};

use crate::output::Output;
use crate::{files, ir, retarget, target};

/// Give the kernels of a module the properties of a file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  knobs apply fir.spv --properties fir.toml -o fir.spv
  knobs apply fir.spv --properties fir.toml --target fpga-emulator -o emulate.spv
  knobs apply fir.ll --properties fir.json --override -o tuned.ll

`knobs check --help` shows a property file.")]
pub(crate) struct Apply {
    /// A SPIR-V module, or LLVM IR in a file named *.ll
    module: PathBuf,
    /// A .toml or .json file
    #[arg(short, long, value_name = "FILE")]
    properties: PathBuf,
    #[arg(short, long, default_value = "fpga", help = target::HELP)]
    target: String,
    #[command(flatten)]
    output: Output,
    /// Remove the module's properties that conflict with the file's, instead of failing
    #[arg(long)]
    r#override: bool,
}

impl Apply {
    pub(crate) fn run(self) -> Result<()> {
        let file = PropertyFile::read_unvalidated(&self.properties, Vocabulary::default())?;
        let target = target::find(&self.target)?;
        let on_conflict = if self.r#override { OnConflict::Override } else { OnConflict::Refuse };
        self.output.check_format(&self.module)?;
        let bytes = files::read_module(&self.module)?;
        let tune = if files::is_ir(&self.module) { ir::apply } else { to_spirv };
        let (module, report) =
            tune(&bytes, file, &target, on_conflict).map_err(|error| self.locate(error))?;
        self.output.deliver(&module, &report)
    }

    /// Names the file's line, if the file breaks the same rule on its own, or else the module.
    fn locate(&self, error: Error) -> Error {
        match PropertyFile::read(&self.properties) {
            Err(in_file) if error.to_string().contains(&in_file.message) => in_file.into(),
            _ => error.context(files::name(&self.module)),
        }
    }
}

fn to_spirv(
    bytes: &[u8],
    file: PropertyFile,
    target: &Target,
    on_conflict: OnConflict,
) -> Result<(Vec<u8>, Report)> {
    let tuning = |(name, KernelProperties { kernel, arguments, loops })| KernelTuning {
        name,
        properties: kernel,
        arguments,
        loops,
    };
    let tunings: Vec<_> = file.kernels.into_iter().map(tuning).collect();
    let (mut module, mut report) =
        spirv::Module::from_bytes(bytes)?.apply_all(&tunings, target, on_conflict)?;

    // What the module had before must fit the target too.
    if *target != Target::Fpga {
        let (fitted, fates) = module.retarget(target).map_err(retarget::advise)?;
        let is_changed = |outcome| !matches!(outcome, Outcome::Emitted | Outcome::Enforced);
        fates
            .entries()
            .iter()
            .filter(|it| is_changed(it.outcome))
            .for_each(|it| report.push(it.clone()));
        module = fitted;
    }
    Ok((module.to_bytes().into_owned(), report))
}
