//! Runs one test on each device, and has outside tools judge each module that it could record.

use std::path::Path;
use std::process::Command;

use kernel_knobs::prelude::*;
use kernel_knobs::program::Space;
use kernel_knobs::spirv::record::{Purpose, record};

/// Makes a module of tests, one for each device, of each function that takes a [`Rig`].
macro_rules! on_every_device {
    ($($test:ident),* $(,)?) => {$(
        crate::rig::on_devices! { $test: host checked validated fpga_emulator intel_cpu pocl vulkan }
    )*};
}

macro_rules! on_devices {
    ($test:ident: $($device:ident)*) => {
        mod $test {
            $(crate::rig::on_devices!(@ $test $device);)*
        }
    };
    (@ $test:ident host) => { crate::rig::on_devices!(@ $test host "host"); };
    (@ $test:ident checked) => { crate::rig::on_devices!(@ $test checked "checked"); };
    (@ $test:ident validated) => {
        crate::rig::on_devices!(@ $test validated "host" "needs spirv-val; run scripts/conformance");
    };
    (@ $test:ident fpga_emulator) => { crate::rig::on_devices!(@ opencl $test fpga_emulator "opencl:FPGA"); };
    (@ $test:ident intel_cpu) => { crate::rig::on_devices!(@ opencl $test intel_cpu "opencl:Intel(R) OpenCL"); };
    (@ $test:ident pocl) => { crate::rig::on_devices!(@ opencl $test pocl "opencl:Portable"); };
    (@ $test:ident vulkan) => {
        #[cfg(feature = "vulkan")]
        #[test]
        #[ignore = "needs Vulkan and its validation layers; run scripts/conformance"]
        fn vulkan() {
            crate::layers::validated(|| super::$test(&crate::rig::Rig::new("vulkan", false)));
        }
    };
    (@ opencl $test:ident $name:ident $device:literal) => {
        #[cfg(feature = "opencl")]
        crate::rig::on_devices!(@ $test $name $device "needs OpenCL drivers; run scripts/conformance");
    };
    (@ $test:ident $name:ident $device:literal $($needs:literal)?) => {
        #[test]
        $(#[ignore = $needs])?
        fn $name() {
            super::$test(&crate::rig::Rig::new($device, stringify!($name) == "validated"));
        }
    };
}

pub(crate) use {on_devices, on_every_device};

pub(crate) struct Rig {
    /// As `--device` takes it.
    pub(crate) name: &'static str,
    device: Device,
    pub(crate) validates: bool,
}

impl std::ops::Deref for Rig {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}

impl Rig {
    pub(crate) fn new(name: &'static str, validates: bool) -> Self {
        Self { name, device: name.parse().unwrap_or_else(|error| panic!("{error}")), validates }
    }

    /// `Kernel::new`, and if this rig validates, that for every way to record the kernel.
    pub(crate) fn kernel<Body: RustBody, P: Valid>(
        &self,
        body: Body,
        properties: P,
    ) -> Kernel<Body, P> {
        if self.validates {
            let prepared = body.prepare::<P>().unwrap();
            let mut ways =
                vec![(Target::Fpga, Purpose::Export), (Target::Portable, Purpose::Export)];
            for batch in [false, true]
                .into_iter()
                .filter(|&batch| !batch || prepared.program().space() == Space::Task)
            {
                ways.push((Target::FpgaEmulator, Purpose::OpenCl { batch }));
                ways.push((Target::Portable, Purpose::Vulkan { batch, group_size: [64, 1, 1] }));
            }
            for (target, purpose) in ways {
                match record(prepared, &target, purpose) {
                    Ok(recording) => {
                        validate(&recording.module, matches!(purpose, Purpose::Vulkan { .. }))
                    }
                    Err(error) => assert!(
                        matches!(purpose, Purpose::Vulkan { .. })
                            && error.to_string().contains("of an f64"),
                        "{error}"
                    ),
                }
            }
        }
        Kernel::new(body, properties)
    }
}

/// Has `spirv-val` judge a module.
pub(crate) fn validate(module: &Module<'_>, is_shader: bool) {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("module.spv");
    std::fs::write(&file, module.to_bytes()).unwrap();
    if is_shader {
        run_tool(Command::new("spirv-val").args(["--target-env", "vulkan1.2"]).arg(&file));
    } else {
        validate_file(&file);
    }
}

/// The Khronos grammar misdescribes a few FPGA operands and lacks DPC++'s host pipes, so `spirv-val`
/// cannot parse a module that has them. The Khronos translator reads those, and `spirv-val` judges
/// what is left for a target without them.
pub(crate) fn validate_file(file: &Path) {
    let bytes = std::fs::read(file).unwrap();
    let module = Module::from_bytes(&bytes).unwrap();
    let defeats_grammar = |(opcode, operands): (u32, &[u32])| match (opcode, operands) {
        (LOOP_MERGE, [_, _, mask, ..]) => mask & (DEPENDENCY_ARRAY | LOOP_COUNT) != 0,
        (DECORATE, [_, decoration, ..]) => matches!(*decoration, FUSE_LOOPS | HOST_ACCESS),
        _ => false,
    };
    if instructions(&module).any(defeats_grammar) {
        run_tool(Command::new("llvm-spirv-19").args(["-r", "-o", "/dev/null"]).arg(file));
    } else {
        run_tool(Command::new("spirv-val").arg(file));
    }
}

pub(crate) const LOOP_MERGE: u32 = 246;
pub(crate) const DECORATE: u32 = 71;
pub(crate) const DEPENDENCY_ARRAY: u32 = 0x4_0000;
const LOOP_COUNT: u32 = 0x100_0000;
const FUSE_LOOPS: u32 = 5907;
const HOST_ACCESS: u32 = 6147;

/// Each opcode with its operands, read without the code under test.
pub(crate) fn instructions<'a>(module: &'a Module<'_>) -> impl Iterator<Item = (u32, &'a [u32])> {
    let mut words = &module.words()[5..];
    std::iter::from_fn(move || {
        let instruction = words.split_off(..(*words.first()? >> 16) as usize)?;
        Some((instruction[0] & 0xffff, &instruction[1..]))
    })
}

pub(crate) fn run_tool(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?} failed:\n{out}\n{errors}");
    out
}
