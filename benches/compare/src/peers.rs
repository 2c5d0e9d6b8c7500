//! Runs DPC++ and the programs that it built.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use crate::Result;

pub(crate) struct Peers {
    /// Where the peers are built, and scratch files go.
    pub(crate) directory: PathBuf,
    tools: PathBuf,
}

/// A set of OpenCL drivers.
#[derive(Clone, Copy)]
pub(crate) enum Runtime {
    FpgaEmulator,
    Cpu2026,
}

impl Peers {
    pub(crate) fn new(directory: PathBuf) -> Result<Self> {
        Ok(Self { directory, tools: env::var("OPENCL_RUNTIMES")?.into() })
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>, runtime: Runtime) -> Result<Command> {
        let (drivers, libraries) = match runtime {
            Runtime::FpgaEmulator => ("sycl", &["dpcpp/lib", "lib"][..]),
            Runtime::Cpu2026 => ("intel-cpu-2026", &["intel2026/lib", "dpcpp/lib", "lib"][..]),
        };
        let mut command = Command::new(program);
        command
            .current_dir(&self.directory)
            .env("OCL_ICD_VENDORS", self.tools.join("icd").join(drivers));
        command.env(
            "LD_LIBRARY_PATH",
            env::join_paths(libraries.iter().map(|it| self.tools.join(it)))?,
        );
        if let Runtime::Cpu2026 = runtime {
            // Only the 2024 runtimes need to be told which processor this is.
            command.env_remove("CL_CONFIG_CPU_TARGET_ARCH");
        }
        Ok(command)
    }

    /// The seconds of one row of `workloads.cpp`, which checks its own results.
    pub(crate) fn workload(
        &self,
        runtime: Runtime,
        row: &str,
        settings: &[(&str, &str)],
    ) -> Result<f64> {
        let program = match runtime {
            Runtime::FpgaEmulator => "workloads_emulator",
            Runtime::Cpu2026 => "workloads_cpu",
        };
        let mut command = self.command(self.directory.join(program), runtime)?;
        let printed =
            output(command.arg(row.trim_end_matches("_direct")).envs(settings.iter().copied()))?;
        let seconds = printed.lines().find_map(|line| line.strip_prefix(row)?.strip_prefix(' '));
        Ok(seconds.ok_or_else(|| format!("{program} printed no time for {row}"))?.parse()?)
    }

    /// The same on the fastest runtime and setting.
    pub(crate) fn best(&self, row: &str) -> Result<f64> {
        // Without AVX-512, the runtime's own choice of a width is not always its best.
        let wide = [("CL_CONFIG_CPU_VECTORIZER_MODE", "16")];
        let tries =
            [(Runtime::FpgaEmulator, &[][..]), (Runtime::Cpu2026, &[]), (Runtime::Cpu2026, &wide)];
        tries.into_iter().try_fold(f64::MAX, |best, (runtime, settings)| {
            Ok(best.min(self.workload(runtime, row, settings)?))
        })
    }
}

/// What a command prints, if it succeeds.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(
            format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into()
        );
    }
    Ok(String::from_utf8(output.stdout)?)
}
