//! How long a user waits for the compiler after an edit.

use std::fs;
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering};

use crate::peers::{Peers, Runtime, output};
use crate::{Result, Times, timed};

/// The manifest of a crate that depends on this checkout.
fn manifest(default_features: bool) -> String {
    let library = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    format!(
        "[workspace]\n[package]\nname = 'user'\nedition = '2024'\n[dependencies]\n\
         kernel-knobs = {{ path = {library:?}, default-features = {default_features} }}\n"
    )
}

/// Writes both programs with a gain that they have not had before, and gives the result to expect.
fn edit_programs(peers: &Peers, interval: u32) -> Result<String> {
    static GAIN: AtomicI32 = AtomicI32::new(4);
    let gain = GAIN.fetch_add(1, Ordering::Relaxed);
    let edited = |source: &str| {
        source.replace(" = 3;", &format!(" = {gain};")).replace(" = 1;", &format!(" = {interval};"))
    };
    let user = peers.directory.join("user");
    if !user.join("Cargo.toml").exists() {
        fs::create_dir_all(user.join("src"))?;
        fs::write(user.join("Cargo.toml"), manifest(true))?;
    }
    fs::write(user.join("src/main.rs"), edited(include_str!("../examples/one_kernel.rs")))?;
    fs::write(
        peers.directory.join("one_kernel.cpp"),
        edited(include_str!("../peers/one_kernel.cpp")),
    )?;
    Ok(format!("{}\n", gain * 999))
}

fn cargo(peers: &Peers, arguments: &[&str]) -> Command {
    let mut command = Command::new("cargo");
    command.args(arguments).current_dir(peers.directory.join("user"));
    command
}

fn icpx(peers: &Peers, arguments: &[&str]) -> Result<Command> {
    let mut command = peers.command("icpx", Runtime::FpgaEmulator)?;
    command.args(["-fsycl", "-fintelfpga", "one_kernel.cpp"]).args(arguments);
    Ok(command)
}

pub(crate) fn error(peers: &Peers) -> Result<Times> {
    edit_programs(peers, 1)?;
    output(&mut cargo(peers, &["check"]))?;
    edit_programs(peers, 0)?;
    let time_to_fail = |mut command: Command, message: &str| -> Result<f64> {
        let (seconds, result) = timed(|| output(&mut command));
        match result {
            Err(error) if error.to_string().contains(message) => Ok(seconds),
            other => Err(format!("expected the error `{message}`, but got {other:?}").into()),
        }
    };
    Ok(Times {
        ours: time_to_fail(
            cargo(peers, &["check"]),
            "initiation_interval is 0, outside the range",
        )?,
        peer: time_to_fail(
            icpx(peers, &["-fsyntax-only"])?,
            "'initiation_interval' attribute requires a positive",
        )?,
    })
}

pub(crate) fn edit(peers: &Peers) -> Result<Times> {
    edit_programs(peers, 1)?;
    output(&mut cargo(peers, &["build", "--release"]))?;
    let expected = edit_programs(peers, 1)?;
    let (ours, our_result) = timed(|| output(&mut cargo(peers, &["run", "--release"])));
    let (peer, peer_result) = timed(|| {
        output(&mut icpx(peers, &["-o", "one_kernel"])?)?;
        output(&mut peers.command(peers.directory.join("one_kernel"), Runtime::FpgaEmulator)?)
    });
    assert_eq!([our_result?, peer_result?], [expected.as_str(); 2]);
    Ok(Times { ours, peer })
}

/// The library without default features, beside its dependencies alone.
pub(crate) fn clean_build(peers: &Peers) -> Result<Times> {
    let user = peers.directory.join("minimal");
    fs::create_dir_all(user.join("src"))?;
    fs::write(user.join("Cargo.toml"), manifest(false))?;
    fs::write(user.join("src/lib.rs"), "pub use kernel_knobs::Kernel;")?;
    let time_to_build = |packages: &[&str]| -> Result<f64> {
        output(Command::new("cargo").arg("clean").current_dir(&user))?;
        let mut build = Command::new("cargo");
        let (seconds, result) =
            timed(|| output(build.arg("build").args(packages).current_dir(&user)));
        result.map(|_| seconds)
    };
    Ok(Times { ours: time_to_build(&[])?, peer: time_to_build(&["-ptypenum", "-pconst_format"])? })
}
