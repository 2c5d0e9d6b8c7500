//! Runs each example, which checks its own result.

use std::process::Command;

use crate::rig::{Rig, on_devices, on_every_device, run_tool, validate_file};

on_every_device!(quickstart, edge_detection, streaming_ip, histogram, matmul, crc32);
on_devices!(dataflow: host checked validated fpga_emulator);
on_devices!(generic_wrapper: host);

/// Runs an example in a directory of its own, and gives what it printed.
fn run(rig: &Rig, example: &str, modules: usize) -> String {
    let directory = tempfile::tempdir().unwrap();
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "run",
        "--quiet",
        "--all-features",
        "--manifest-path",
        manifest,
        "--example",
        example,
    ]);
    let printed = run_tool(cargo.args(["--", "--device", rig.name]).current_dir(&directory));
    let files = std::fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|it| it == "spv")).collect();
    assert_eq!(files.len(), modules);
    if rig.validates {
        files.iter().for_each(|file| validate_file(file));
    }
    printed
}

macro_rules! examples {
    ($($example:ident $modules:literal $prints:literal)*) => {$(
        fn $example(rig: &Rig) {
            let printed = run(rig, stringify!($example), $modules);
            assert!(printed.contains($prints), "{printed}");
        }
    )*};
}

examples! {
    quickstart 1 "ignored  kernel fir: scheduler_target_fmax_mhz = 480"
    edge_detection 1 "lowered  memory 0 of sobel: partition_complete"
    streaming_ip 2 "emitted  function multiply of scale: prefer_dsp"
    histogram 1 "the promise ivdep is false"
    matmul 1 "emitted  kernel matmul: reqd_work_group_size = [16, 16, 1]"
    crc32 1 "1000 test vectors are right"
    dataflow 1 "fork waits to write to the full pipe delayed"
    generic_wrapper 0 "set_option filter acme_power 500"
}
