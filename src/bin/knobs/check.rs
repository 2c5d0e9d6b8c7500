//! `knobs check`.

use std::path::PathBuf;

use anyhow::Result;
use kernel_knobs::{Place, PropertyFile, Report, Scope, Site};

use crate::files;

/// Validate a property file
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  knobs check fir.toml

where fir.toml holds, with arguments and loops numbered from 0:
  [kernels.fir]
  scheduler_target_fmax_mhz = 480
  ip_interface_streaming = true

  [kernels.fir.arguments.0]
  buffer_location = 1

  [kernels.fir.loops.0]
  initiation_interval = 2")]
pub(crate) struct Check {
    /// A .toml or .json file
    file: PathBuf,
}

impl Check {
    pub(crate) fn run(self) -> Result<String> {
        let (file, mut notes, mut count) = (PropertyFile::read(&self.file)?, Report::default(), 0);
        for (name, it) in &file.kernels {
            let place = Place::new(name.as_str(), Site::Kernel);
            notes.note_remarks(&place, it.kernel.validate(Scope::Kernel)?);
            let parts = it.arguments.values().chain(it.loops.values());
            count += it.kernel.len() + parts.map(|set| set.len()).sum::<usize>();
        }
        let (name, kernels) = (files::name(&self.file), file.kernels.len());
        Ok(format!("{notes}{name} is valid (kernels: {kernels}, properties: {count})\n"))
    }
}
