//! The output file is written whole or not at all, and a closed pipe is no failure.

use std::{fs, io};

use crate::{Desk, assert_has};

const RETARGET: &str = "retarget scale_tuned.spv --target portable -o";

#[test]
fn a_failure_leaves_the_directory_as_it_was() {
    let desk = Desk::with(&["scale_tuned.spv"]);
    desk.write("out.spv", "old");
    desk.refuses(&format!("{RETARGET} out.spv --strict"));
    assert_has(
        &desk.refuses(&format!("{RETARGET} missing/out.spv")),
        "cannot write missing/out.spv",
    );
    assert_has(&desk.refuses(&format!("{RETARGET} .")), "cannot write .");
    assert_eq!(desk.read("out.spv"), b"old");
    assert_eq!(fs::read_dir(desk.0.path()).unwrap().count(), 2);
}

#[test]
#[cfg(unix)]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let desk = Desk::with(&["scale_tuned.spv"]);
    let path = |name| desk.0.path().join(name);
    let mode = |name| fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
    desk.succeeds(&format!("{RETARGET} new.spv"));
    assert_eq!(mode("new.spv"), mode("scale_tuned.spv"));

    desk.write("real.spv", "old");
    fs::set_permissions(path("real.spv"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.spv", path("link.spv")).unwrap();
    desk.succeeds(&format!("{RETARGET} link.spv"));
    assert!(path("link.spv").is_symlink());
    assert_eq!((desk.read("real.spv"), mode("real.spv")), (desk.read("new.spv"), 0o640));

    fs::create_dir(path("links")).unwrap();
    symlink("../future.spv", path("links/dangling.spv")).unwrap();
    desk.succeeds(&format!("{RETARGET} links/dangling.spv"));
    assert_eq!(desk.read("future.spv"), desk.read("new.spv"));

    symlink("cycle.spv", path("cycle.spv")).unwrap();
    assert_has(&desk.refuses(&format!("{RETARGET} cycle.spv")), "cannot write cycle.spv");
    fs::set_permissions(path("real.spv"), fs::Permissions::from_mode(0o440)).unwrap();
    assert_has(&desk.refuses(&format!("{RETARGET} link.spv")), "permission denied");
}

#[test]
fn a_module_on_standard_output_is_not_mixed_with_the_report() {
    let desk = Desk::with(&["scale_tuned.spv"]);
    let report = desk.succeeds(&format!("{RETARGET} out.spv"));
    for name in if cfg!(unix) { &["-", "/dev/stdout"][..] } else { &["-"] } {
        let output = desk.command(&format!("{RETARGET} {name}")).output().unwrap();
        assert_eq!((output.stdout, &output.stderr[..]), (desk.read("out.spv"), report.as_bytes()));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_that_cannot_be_printed_leaves_the_old_file() {
    let desk = Desk::with(&["scale_tuned.spv"]);
    desk.write("out.spv", "old");
    let full = fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let output = desk.command(&format!("{RETARGET} out.spv")).stdout(full).output().unwrap();
    assert_eq!((output.status.code(), desk.read("out.spv")), (Some(1), b"old".into()));
}

#[test]
#[cfg(unix)]
fn a_write_that_is_cut_short_leaves_the_old_file() {
    let desk = Desk::with(&["scale_tuned.spv"]);
    desk.write("out.spv", "old");
    let script = format!("ulimit -c 0; ulimit -f 1; exec \"$0\" {RETARGET} out.spv");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_knobs")]).current_dir(desk.0.path());
    assert!(!shell.output().unwrap().status.success());
    assert_eq!(desk.read("out.spv"), b"old");
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let desk = Desk::with(&[]);
    let closed = || io::pipe().unwrap().1;
    for (arguments, status) in [("explain", 0), ("--help", 0), ("explain fmax", 1)] {
        let outcome = desk.command(arguments).stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(outcome.code(), Some(status));
    }
}
