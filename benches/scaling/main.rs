//! Shows how the time to check and apply properties grows with their number.
//!
//! ```text
//! cargo bench --bench scaling --features cli [-- PART_OF_A_NAME]
//! ```
//!
//! Each figure is the least CPU time of three processes, which other load disturbs less than it
//! does the clock. It needs `bash`.

mod inputs;

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use kernel_knobs::{Format, PropertySet, Scope, key};

const KNOBS: &str = env!("CARGO_BIN_EXE_knobs");

/// Writes the inputs for a number of kernels or sets, and gives the command to time.
type Work = fn(u32) -> String;

const ROWS: &[(&str, u32, Work)] = &[
    ("cargo check, kernels of 8 properties", 1000, |count| {
        inputs::write_crate(count);
        "touch main.rs; CARGO_INCREMENTAL=0 \"$CARGO\" check --offline --target-dir target".into()
    }),
    ("knobs check, kernels in TOML", 10_000, |count| {
        write("a.toml", inputs::property_file(count, true, Format::Toml));
        format!("'{KNOBS}' check a.toml")
    }),
    ("knobs check, kernels in JSON", 10_000, |count| {
        write("a.json", inputs::property_file(count, true, Format::Json));
        format!("'{KNOBS}' check a.json")
    }),
    ("knobs apply, kernels in SPIR-V", 10_000, |count| {
        write("a.toml", inputs::property_file(count, true, Format::Toml));
        write("a.spv", inputs::spirv(count));
        format!("'{KNOBS}' apply a.spv --properties a.toml --strict -o out.spv")
    }),
    ("knobs apply, kernels in LLVM IR", 10_000, |count| {
        write("a.toml", inputs::property_file(count, false, Format::Toml));
        write("a.ll", inputs::llvm(count));
        format!("'{KNOBS}' apply a.ll --properties a.toml --strict -o out.ll")
    }),
    ("sweep, sets of 8 properties", 100_000, |count| {
        format!("SWEEP={count} '{}'", env::current_exe().unwrap().display())
    }),
];

fn main() {
    if let Ok(count) = env::var("SWEEP") {
        return sweep(count.parse().unwrap());
    }
    let filter = env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaling");
    fs::create_dir_all(&directory).and_then(|()| env::set_current_dir(&directory)).unwrap();

    println!("| Work | Full size | A tenth | A quarter | Half | Full |\n|---|---|---|---|---|---|");
    for (name, count, work) in ROWS.iter().filter(|(name, ..)| name.contains(&filter)) {
        let times = [10, 4, 2, 1].map(|part| {
            let command = work(count / part);
            let least = (0..3).map(|_| cpu_seconds(&command)).fold(f64::INFINITY, f64::min);
            format!("{:.0} ms", least * 1e3)
        });
        println!("| {name} | {count} | {} |", times.join(" | "));
    }
}

fn write(name: &str, contents: impl AsRef<[u8]>) {
    fs::write(name, contents).unwrap();
}

/// User and system time of a command that must succeed, with all of its children.
fn cpu_seconds(command: &str) -> f64 {
    let script = format!("LC_NUMERIC=C TIMEFORMAT='%3U %3S'; time {{ {command}; }}");
    let output = Command::new("bash").args(["-c", &script]).stdout(Stdio::null()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command}: {said}");
    said.lines().last().unwrap().split(' ').map(|it| it.parse::<f64>().unwrap()).sum()
}

/// Builds and validates variants of one set. Those with an interval of 0 are invalid.
fn sweep(count: u32) {
    let base = inputs::kernel_properties(0);
    let variant = |index: u32| {
        let set = base.clone().with::<key::scheduler_target_fmax_mhz>(&[index]);
        black_box(set.with::<key::initiation_interval>(&[index % 5]))
    };
    let is_valid = |set: &PropertySet| set.validate(Scope::Kernel).is_ok();
    assert_eq!((0..count).map(variant).filter(is_valid).count() as u32, count / 5 * 4);
}
