//! The `knobs` command: checks property files, and inspects, tunes and retargets modules.

#![forbid(unsafe_code)]

mod apply;
mod check;
mod devices;
mod explain;
mod files;
mod inspect;
mod ir;
mod output;
mod retarget;
mod target;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

/// Checks, applies and removes the tuning knobs of FPGA and accelerator kernels.
#[derive(Parser)]
#[command(
    name = "knobs",
    version,
    after_help = "\
Examples:
  knobs inspect fir.spv
  knobs apply fir.spv --properties fir.toml -o tuned.spv
  knobs retarget tuned.spv --target portable -o cpu.spv
  knobs explain initiation_interval

Exit status: 0 for success, 1 for refused input, 2 for wrong usage."
)]
enum Command {
    Check(check::Check),
    Inspect(inspect::Inspect),
    Apply(apply::Apply),
    Retarget(retarget::Retarget),
    Devices(devices::Devices),
    Explain(explain::Explain),
}

fn main() -> ExitCode {
    let show = |text: String| Ok(print(text.as_bytes())?);
    let result = match Command::parse() {
        Command::Check(command) => command.run().and_then(show),
        Command::Inspect(command) => command.run().and_then(show),
        Command::Apply(command) => command.run(),
        Command::Retarget(command) => command.run(),
        Command::Devices(command) => command.run().and_then(show),
        Command::Explain(command) => command.run().and_then(show),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // If standard error is gone too, the status is all that is left to tell.
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
