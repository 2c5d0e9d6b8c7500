//! The `knobs` command, run as a user runs it.

mod devices;
mod explain;
mod ir;
mod modules;
mod output;
mod property_files;

use std::fs;
use std::process::Command;

use tempfile::TempDir;

/// A directory to run the command in.
struct Desk(TempDir);

impl Desk {
    /// With copies of these modules from DPC++.
    fn with(modules: &[&str]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        for name in modules {
            desk.write(name, fs::read(format!("tests/fixtures/dpcpp/{name}")).unwrap());
        }
        desk
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_knobs"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Returns standard output. Nothing may go to standard error.
    fn succeeds(&self, arguments: &str) -> String {
        self.run(arguments, 0)
    }

    /// Returns standard error. Nothing may go to standard output.
    fn refuses(&self, arguments: &str) -> String {
        self.run(arguments, 1)
    }

    fn run(&self, arguments: &str, status: i32) -> String {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(status), "knobs {arguments}: {stderr}");
        let (said, silent) = if status == 0 { (stdout, stderr) } else { (stderr, stdout) };
        assert_eq!(silent, "");
        assert!(!said.contains(|it: char| it.is_control() && it != '\n'), "{said:?}");
        said
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[test]
fn wrong_usage_is_status_2() {
    for arguments in ["", "tune", "check", "apply a.spv -o b.spv", "retarget a.spv -o b.spv"] {
        assert_has(&Desk::with(&[]).run(arguments, 2), "Usage:");
    }
}

#[test]
fn every_help_has_an_example() {
    for command in ["", "check", "inspect", "apply", "retarget", "devices", "explain"] {
        assert_has(
            &Desk::with(&[]).succeeds(&format!("{command} --help")),
            &format!("\n  knobs {command}"),
        );
    }
}
