//! Drivers that are absent, limited or failing, played by `mock.rs`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use kernel_knobs::opencl::{self, Argument};
use kernel_knobs::prelude::*;
use kernel_knobs::spirv::rspirv::spirv::Capability;
use kernel_knobs::spirv::{Profile, Support};

use crate::foreign::{load, run};
use crate::{assert_fails, in_own_process, increment, oracle, saxpy, select};

const IL_VERSION: &str = "MOCK_105B";
const VERSION: &str = "MOCK_102F";
const EXTENSIONS: &str = "MOCK_1030";
const ADDRESS_BITS: &str = "MOCK_100D";
const PIPE_SUPPORT: &str = "MOCK_1071";
const CAPABILITIES: &str = "MOCK_12BB";
const FAIL: &str = "MOCK_FAIL";

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("mock-opencl.so");
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", "tests/opencl/mock.rs", "-o"]);
    assert!(rustc.arg(&library).status().unwrap().success());
    library
});

fn with_mock(settings: &[(&str, &str)], body: impl FnOnce()) {
    let prepare = |command: &mut Command| {
        command.env("OPENCL_DYLIB_PATH", &*LIBRARY).envs(settings.iter().copied());
    };
    in_own_process(&format!("{settings:?}"), prepare, body);
}

fn device() -> Device {
    "opencl:gpu".parse().unwrap()
}

fn launch(device: &Device) -> Result<kernel_knobs::Report, kernel_knobs::Error> {
    device.run(&Kernel::new(body!(increment), ()), (0, &mut [0]))
}

fn objects_alive(device: &Device) -> u64 {
    device.buffer(&[0_u64]).unwrap().to_vec().unwrap()[0]
}

#[test]
fn no_driver_is_an_empty_list_and_advice() {
    with_mock(&[(FAIL, "clGetPlatformIDs")], || {
        assert!(opencl::devices().unwrap().is_empty());
        assert_fails("opencl".parse::<Device>(), "found no driver with a device. Install a driver");
    });
}

#[test]
fn a_driver_without_spirv_answers_with_empty_lists() {
    // OpenCL 3.0 answers with an empty string, and 1.2 does not know the query.
    for answer in ["", "none", "LLVM_19"] {
        with_mock(&[(IL_VERSION, answer), (EXTENSIONS, "cl_khr_fp64")], || {
            let device = select("mock");
            assert_eq!(*device.profile(), Profile::new("Mock \x1b[31mGPU", []));
            assert_eq!(device.profile().supports_instruction_set("OpenCL.std"), Support::No);
            let refusal = "Mock \\u{1b}[31mGPU does not take SPIR-V";
            assert_fails(load(&device, &oracle("scale_plain")), refusal);
            assert_fails(launch(&Device::new(device)), refusal);
        });
    }
}

#[test]
fn what_cannot_be_asked_is_derived() {
    use Capability::{BitInstructions, Float16, GenericPointer, Int64, PipeStorage, Pipes};
    let cases: [(&[_], &[_]); _] = [
        (&[(VERSION, "OpenCL 1.2 "), (EXTENSIONS, "cl_khr_fp16  x")], &[Int64, Float16]),
        (&[(VERSION, "OpenCL 2.1 x")], &[Int64, GenericPointer, Pipes]),
        (&[(VERSION, "OpenCL 2.2 x")], &[Int64, GenericPointer, Pipes, PipeStorage]),
        (&[(PIPE_SUPPORT, "1")], &[Int64, Pipes]),
        (&[(EXTENSIONS, "cl_khr_extended_bit_ops")], &[Int64, BitInstructions]),
    ];
    for (settings, expected) in cases {
        with_mock(settings, || {
            for asked in [Int64, Float16, GenericPointer, Pipes, PipeStorage, BitInstructions] {
                let answer =
                    if expected.contains(&asked) { Support::Yes } else { Support::Unknown };
                let given = select("mock").profile().supports_capability(asked as u32);
                assert_eq!(given, answer, "{asked:?}");
            }
        });
    }
}

#[test]
fn opencl_3_1_is_asked_without_the_extension_and_unknown_numbers_are_kept() {
    with_mock(&[(VERSION, "OpenCL 3.1 x"), (CAPABILITIES, "4000000000")], || {
        let device = select("mock");
        assert_eq!(device.profile().supports_capability(4_000_000_000), Support::Yes);
        assert_eq!(device.profile().supports_extension("SPV_KHR_linkonce_odr"), Support::No);
    });
}

#[test]
fn an_unknown_extension_never_reaches_the_driver() {
    // Anything that got as far as the driver would fail with another message.
    with_mock(&[(FAIL, "clCreateContext")], || {
        const EXTENSION: u32 = 10;
        const CAPABILITY: u32 = 2 << 16 | 17;
        let mut words = oracle("scale_plain").words().to_vec();
        let at = 5 + 2 * words[5..].iter().step_by(2).take_while(|&&it| it == CAPABILITY).count();
        let name = [*b"SPV_", *b"NEW\0"].map(u32::from_le_bytes);
        words.splice(at..at, [3 << 16 | EXTENSION, name[0], name[1]]);
        let module = Module::from_words(words).unwrap();
        assert_fails(load(&select("mock"), &module), "SPV_NEW is needed by the module as a whole");
        assert_fails(load(&select("mock"), &oracle("scale_plain")), "clCreateContext failed");
    });
}

#[test]
fn a_failed_build_carries_the_log_as_text() {
    with_mock(&[(FAIL, "clBuildProgram")], || {
        assert_fails(launch(&device()), "(-5)\n  error: too warm\n  \\u{1b}[2Jnote: try later");
    });
}

#[test]
fn launches_leave_no_object_behind_even_if_they_fail() {
    let failing = ["clBuildProgram", "clCreateKernel", "clSetKernelArg", "clEnqueueNDRangeKernel"];
    for function in ["", "clWaitForEvents"].into_iter().chain(failing) {
        with_mock(&[(FAIL, function)], || {
            let device = device();
            let after = |launches| {
                for _ in 0..launches {
                    assert_eq!(launch(&device).is_ok(), function.is_empty());
                    drop(load(&select("mock"), &oracle("scale_plain")));
                }
                objects_alive(&device)
            };
            assert_eq!(after(1), after(20));
        });
    }
}

#[test]
fn a_context_is_not_used_after_the_driver_has_ended_a_kernel() {
    with_mock(&[(FAIL, "clWaitForEvents")], || {
        let (device, kernel) = (device(), Kernel::new(body!(increment), ()));
        let scale = load(&select("mock"), &oracle("scale_plain")).unwrap();
        let mut old = device.buffer(&[0_u32]).unwrap();
        assert_fails(device.run(&kernel, (0, &mut old)), "the kernel failed");
        assert_fails(device.run(&kernel, (0, &mut old)), "from before the driver ended a kernel");
        assert_fails(run(&scale, "_ZTS5scale", []), "load it again");
        // A new buffer gets as far as the driver.
        let mut new = device.buffer(&[0_u32]).unwrap();
        assert_fails(device.run(&kernel, (0, &mut new)), "the kernel failed");
    });
}

#[test]
fn no_thread_releases_an_object_while_the_tasks_of_a_design_are_held_back() {
    with_mock(&[], || {
        let device = device();
        std::thread::scope(|scope| {
            let designer = scope.spawn(|| {
                let (mut counts, mut design) = ([0], Design::new());
                design.add(&Kernel::new(body!(increment), ()), (0, &mut counts))?;
                design.run(&device)
            });
            while !designer.is_finished() {
                drop(device.buffer(&[0_u8]).unwrap());
            }
            designer.join().unwrap().unwrap();
        });
    });
}

#[test]
fn limits_are_named() {
    with_mock(&[], || {
        let (device, mut y) = (device(), [0.0]);
        assert_fails(device.buffer(&[0_u8; 4097]), "4097 bytes is above the limit of 4096");
        let wide = Kernel::new(body!(saxpy), props![ReqdWorkGroupSize<32, 16>]);
        let deep = Kernel::new(body!(saxpy), props![ReqdWorkGroupSize<1, 1, 128>]);
        let limit = "but the device's are at most [256, 256, 64], with 256 items in all";
        assert_fails(device.launch(&wide, [1, 1], (1.0, &[0.0], &mut y)), limit);
        assert_fails(device.launch(&deep, [1, 1, 1], (1.0, &[0.0], &mut y)), limit);
    });
    with_mock(&[(ADDRESS_BITS, "32")], || assert_fails(launch(&device()), "addresses of 64 bits"));
}

#[test]
fn a_foreign_launch_is_checked_against_its_kernel() {
    with_mock(&[], || {
        let scale = load(&select("mock"), &oracle("scale_plain")).unwrap();
        let (buffer, name) = (|| Argument::input(&[0]), "_ZTS5scale");
        assert_fails(run(&scale, "scale", []), "no kernel named scale; it has _ZTS5scale");
        assert_fails(run(&scale, name, [buffer()]), "it takes 3 arguments, not 1");
        for (wrong, is) in [
            (Argument::value(1.0_f32), "a float of 32 bits"),
            (Argument::value(1_u64), "an integer of 64 bits"),
            (buffer(), "a buffer"),
        ] {
            let problem = format!("argument 1 is {is}, but the kernel takes an integer of 32 bits");
            assert_fails(run(&scale, name, [buffer(), wrong, Argument::value(0)]), &problem);
        }

        let grid = load(&select("mock"), &oracle("grid_tuned")).unwrap();
        // SAFETY: the mock runs nothing.
        let launch = |size, group| unsafe {
            grid.launch("_ZTS4grid", size, group, [buffer(), buffer(), buffer()])
        };
        launch([16, 4], None).unwrap();
        assert_fails(launch([16, 4], Some([4, 4])), "work-groups of [8, 2, 1], not [4, 4, 1]");
        assert_fails(launch([12, 4], None), "[8, 2, 1] do not divide a launch of [12, 4, 1]");
    });
}
