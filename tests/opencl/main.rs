//! The OpenCL backend, on real drivers and on a mock. `tests/kernels` checks the results of kernels.

#![cfg(feature = "opencl")]
#![allow(unsafe_code, reason = "foreign modules are launched here")]

mod exported;
mod foreign;
mod launches;
mod mocked;
mod queries;

use std::process::Command;

use kernel_knobs::opencl;
use kernel_knobs::prelude::*;

const EMULATOR: &str = "FPGA";
const INTEL_CPU: &str = "Intel(R) OpenCL";
const POCL: &str = "Portable";

/// Makes a test for each driver of each function that takes the name of one.
macro_rules! on_every_driver {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            crate::on_every_driver!(@ $test fpga_emulator EMULATOR intel_cpu INTEL_CPU pocl POCL);
        }
    )*};
    (@ $test:ident $($name:ident $driver:ident)*) => {$(
        #[test]
        #[ignore = "needs OpenCL drivers; run scripts/conformance"]
        fn $name() {
            super::$test(crate::$driver);
        }
    )*};
}

use on_every_driver;

fn select(name: &str) -> opencl::Device {
    opencl::Device::select(name).unwrap_or_else(|error| panic!("{error}"))
}

/// A module that DPC++ compiled, from the source beside it.
fn oracle(name: &str) -> Module<'static> {
    let bytes = std::fs::read(format!("tests/fixtures/dpcpp/{name}.spv")).unwrap();
    Module::from_bytes(&bytes).unwrap().into_owned()
}

fn saxpy<B: Backend>(grid: Grid<B>, a: F32<B>, x: In<B, f32>, y: PerItem<B, f32>) {
    grid.items(|it| y.set(it, a * x.at(it) + y.at(it)));
}

fn increment<B: Backend>(_: Task<B>, at: U32<B>, counts: Out<B, u32>) {
    counts.set(at, counts.at(at) + 1);
}

/// Runs the current test again in a process of its own, which `prepare` sets up, and `body` there.
/// A test that calls this several times gives each call another `case`.
fn in_own_process(case: &str, prepare: impl FnOnce(&mut Command), body: impl FnOnce()) {
    const CASE: &str = "KNOBS_TEST_CASE";
    if let Ok(wanted) = std::env::var(CASE) {
        return if wanted == case {
            body()
        };
    }
    let (mut command, test) =
        (Command::new(std::env::current_exe().unwrap()), std::thread::current());
    command.args([test.name().unwrap(), "--exact", "--include-ignored"]).env(CASE, case);
    prepare(&mut command);
    let output = command.output().unwrap();
    let [said, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success() && said.contains(" 1 passed"), "{case}:\n{said}{errors}");
}

#[track_caller]
fn assert_fails<T>(result: Result<T, kernel_knobs::Error>, part: &str) {
    let Err(error) = result else { panic!("it succeeded, and did not say {part:?}") };
    assert!(error.to_string().contains(part), "{part:?} is not in:\n{error}");
}
