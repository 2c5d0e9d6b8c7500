//! Modules of other compilers.

use std::process::Command;

use kernel_knobs::opencl::{self, Argument, Program};
use kernel_knobs::prelude::*;
use kernel_knobs::spirv::OnRefusal;
use kernel_knobs::{Error, Outcome};

use crate::{EMULATOR, INTEL_CPU, assert_fails, on_every_driver, oracle, select};

on_every_driver!(dpcpp_modules_give_right_results, no_module_ends_the_process, opencl_c_runs);

pub(crate) fn load(device: &opencl::Device, module: &Module<'_>) -> Result<Program, Error> {
    // SAFETY: the modules of these tests come from compilers and from `spirv-as`.
    unsafe { device.load(module) }
}

pub(crate) fn run<const N: usize>(
    program: &Program,
    task: &str,
    arguments: [Argument<'_>; N],
) -> Result<(), Error> {
    // SAFETY: each test passes buffers of the sizes that the kernel's source needs.
    unsafe { program.launch(task, 1, None, arguments) }
}

fn dpcpp_modules_give_right_results(driver: &str) {
    let device = select(driver);
    let program = |name| load(&device, &oracle(name)).unwrap_or_else(|it| panic!("{name}: {it}"));
    let x: [i32; 128] = std::array::from_fn(|i| (i * i % 97) as i32 - 20);
    let map = |module, task, length| {
        let mut y = vec![-1; length];
        let arguments = [Argument::input(&x), Argument::output(&mut y), Argument::value(128)];
        run(&program(module), task, arguments).unwrap();
        y
    };
    for module in ["scale_plain", "scale_tuned", "debug_info"] {
        let mut y = x;
        let arguments = [Argument::output(&mut y), Argument::value(5), Argument::value(128)];
        run(&program(module), "_ZTS5scale", arguments).unwrap();
        assert_eq!(y, x.map(|x| x * 5 + 1), "{module}");
    }
    for (module, group) in [("grid_plain", Some([8, 2, 1])), ("grid_tuned", None)] {
        let mut y = [0; 128];
        let arguments = [Argument::input(&x), Argument::input(&[9; 128]), Argument::output(&mut y)];
        // SAFETY: each buffer has an element for each work-item.
        unsafe { program(module).launch("_ZTS4grid", [16, 4, 2], group, arguments) }.unwrap();
        assert_eq!(y, x.map(|x| x + 9), "{module}");
    }
    for module in ["ports_plain", "ports_tuned"] {
        assert_eq!(map(module, "_ZTS5ports", 128), x.map(|x| x + 7), "{module}");
    }
    for task in ["_ZTS6staged", "_ZTS6spaces"] {
        assert_eq!(map("reg_usm", task, 128), x.map(|x| x * 3 + 1), "{task}");
    }
    let sum: i32 = x.iter().sum();
    assert_eq!(map("shared_helper", "_ZTS3sum", 1), [sum]);
    assert_eq!(map("shared_helper", "_ZTS4mean", 1), [sum / 128]);
    let bins = (0..16).map(|bin| x.iter().filter(|&&x| x & 15 == bin).count() as i32);
    assert_eq!(map("memory", "_ZTS9histogram", 17), Vec::from_iter(bins.chain([128])));

    let mut filled = Device::new(device.clone()).buffer(&[0; 16]).unwrap();
    let arguments = [Argument::output(&mut filled), Argument::value(7)];
    // SAFETY: the buffer has an element for each work-item.
    unsafe { program("shared_helper").launch("_ZTS4fill", 16, None, arguments) }.unwrap();
    assert_eq!(filled.to_vec().unwrap(), [7; 16]);

    let mut steps = [0];
    let arguments = [Argument::output(&mut steps), Argument::value(27)];
    run(&program("unstructured"), "_ZTS5steps", arguments).unwrap();
    assert_eq!(steps, [111]);
}

#[test]
#[ignore = "needs OpenCL drivers; run scripts/conformance"]
fn a_cpu_ignores_hints_and_refuses_pipes_by_name() {
    let device = select(INTEL_CPU);
    let tuned = load(&device, &oracle("scale_tuned")).unwrap();
    assert_eq!(tuned.report().find("scheduler_target_fmax_mhz").unwrap().outcome, Outcome::Ignored);
    let refusal = "SPV_INTEL_blocking_pipes is needed by _ZTS7produce, _ZTS7consume";
    assert_fails(load(&device, &oracle("pipes")), refusal);
    // The other two kernels poll a pipe, which is storage that the device lacks too.
    let rest = oracle("pipes").retarget_with(&device.target(), OnRefusal::DropKernels);
    assert!(rest.unwrap_err().to_string().contains("_ZTS4take"));
}

#[test]
#[ignore = "needs OpenCL drivers; run scripts/conformance"]
fn dpcpp_pipes_run_on_the_emulator() {
    let program = load(&select(EMULATOR), &oracle("pipes")).unwrap();
    let (x, mut y) = (Vec::from_iter(0..50), vec![-1; 50]);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            run(&program, "_ZTS7produce", [Argument::input(&x), Argument::value(50)]).unwrap();
        });
        run(&program, "_ZTS7consume", [Argument::output(&mut y), Argument::value(50)]).unwrap();
    });
    assert_eq!(x, y);
}

/// The module that `command` writes to its standard output.
fn output_of(command: &mut Command) -> Module<'static> {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Module::from_bytes(&output.stdout).unwrap().into_owned()
}

/// Each module doubles 16 numbers with one FPGA feature. Several end the process of a driver that
/// is given them as they are.
fn no_module_ends_the_process(driver: &str) {
    let device = select(driver);
    let assemble = |name: &str, version| {
        let source = format!("tests/fixtures/opencl/modules/{name}.spvasm");
        output_of(Command::new("spirv-as").args(["--target-env", version, "-o", "-", &source]))
    };
    let files = std::fs::read_dir("tests/fixtures/opencl/modules").unwrap();
    let names = files.map(|file| file.unwrap().path().file_stem().unwrap().display().to_string());
    let names: Vec<_> = names.collect();
    assert_eq!(names.len(), 27);
    for name in names {
        let mut x: [u32; 16] = std::array::from_fn(|i| i as u32);
        let expected = x.map(|x| 2 * x);
        let result = load(&device, &assemble(&name, "spv1.2")).and_then(|program| {
            if name == "bpipe_storage_INTEL" {
                run(&program, "w", [Argument::output(&mut x)])?;
            }
            match name.contains("pipe_arg") {
                true => run(&program, "k", [Argument::output(&mut x), Argument::value(0_u64)]),
                false => run(&program, "k", [Argument::output(&mut x)]),
            }
        });
        let refusal = match (name.as_str(), driver) {
            ("unknown_ext", _) => Some("SPV_EXAMPLE_unknown is needed"),
            ("unknown_cap", _) => Some("9999"),
            ("core_pipe_arg", EMULATOR | INTEL_CPU) => Some("argument 1 is a pipe"),
            ("core_pipe_arg", _) => Some("capability Pipes is needed"),
            ("bpipe_arg_INTEL" | "bpipe_arg_ALTERA", EMULATOR) => Some("CL_BUILD_PROGRAM_FAILURE"),
            ("bpipe_storage_INTEL", EMULATOR) => None,
            _ => name.starts_with("bpipe").then_some("SPV_INTEL_blocking_pipes is needed"),
        };
        match refusal {
            Some(part) => assert_fails(result, part),
            None => assert_eq!(result.map(|()| x).expect(&name), expected, "{name}"),
        }
    }
    assert_fails(load(&device, &assemble("plain", "spv1.6")), "the module is SPIR-V 1.6");
}

/// Local memory, constant memory and a struct by value, from clang.
fn opencl_c_runs(driver: &str) {
    let directory = tempfile::tempdir().unwrap();
    let bitcode = directory.path().join("reverse.bc");
    let mut clang = Command::new("clang-19");
    clang.args(["-c", "-O1", "-cl-std=CL1.2", "-target", "spir64", "-emit-llvm", "-o"]);
    assert!(clang.arg(&bitcode).arg("tests/opencl/reverse.cl").status().unwrap().success());
    let module = output_of(Command::new("llvm-spirv-19").args(["-o", "-"]).arg(&bitcode));
    let program = load(&select(driver), &module).unwrap();

    let (line, mut y) = ([10_i32.to_ne_bytes(), 1_i32.to_ne_bytes()].concat(), [0; 8]);
    let mut launch = |local| {
        let [x, y] = [Argument::input(&[0, 1, 2, 3, 4, 5, 6, 7]), Argument::output(&mut y)];
        let arguments = [x, y, Argument::local(local), Argument::bytes(&line)];
        // SAFETY: each buffer has an element for each work-item.
        unsafe { program.launch("reverse", 8, Some(4), arguments) }
    };
    launch(16).unwrap();
    assert_fails(launch(1 << 30), "bytes of local memory, but the device has");
    assert_eq!(y, [31, 21, 11, 1, 71, 61, 51, 41]);
}
