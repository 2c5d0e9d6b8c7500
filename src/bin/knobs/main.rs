//! The `knobs` command: checks property files, and inspects, tunes and retargets modules.

#![forbid(unsafe_code)]

mod apply;
mod check;
mod explain;
mod files;
mod inspect;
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
    Explain(explain::Explain),
}

fn main() -> ExitCode {
    // Each command returns what it has to print.
    let text = match Command::parse() {
        Command::Check(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::Apply(command) => command.run(),
        Command::Retarget(command) => command.run(),
        Command::Explain(command) => command.run(),
    };
    match text.and_then(|text| Ok(print(&text)?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // If standard error is gone too, the status is all that is left to tell.
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
