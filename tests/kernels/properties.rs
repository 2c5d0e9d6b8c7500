//! Properties on kernels: where they go, where they do not, and what reports say.

use kernel_knobs::prelude::*;
use kernel_knobs::{Error, Outcome, PropertySet, key};

use crate::memory::saxpy;
use crate::rig::{Rig, instructions, on_every_device};

on_every_device!(hints_are_ignored_and_reported);

const EXECUTION_MODE: u32 = 16;
const LOCAL_SIZE: u32 = 17;
const FMAX: u32 = 5903;

/// The operands of each execution mode with this enumerant.
fn modes(module: &Module<'_>, enumerant: u32) -> Vec<Vec<u32>> {
    let is_wanted =
        |&(opcode, operands): &(u32, &[u32])| opcode == EXECUTION_MODE && operands[1] == enumerant;
    instructions(module).filter(is_wanted).map(|(_, operands)| operands[2..].to_vec()).collect()
}

fn hints_are_ignored_and_reported(rig: &Rig) {
    let (kernel, mut y) =
        (rig.kernel(body!(saxpy), props![Pipelined, SchedulerTargetFmaxMhz<999_983>]), [1.0]);
    let refused = Device::clone(rig).strict().launch(&kernel, 1, (2.0, &[3.0], &mut y));
    assert!(matches!(&refused, Err(Error::Strict(lost)) if lost.entries.len() == 2), "{refused:?}");
    assert_eq!(y, [1.0], "strict mode fails before the kernel runs");

    let report = rig.launch(&kernel, 1, (2.0, &[3.0], &mut y)).unwrap();
    assert_eq!(y, [7.0]);
    assert!(
        report
            .with_outcome(Outcome::Ignored)
            .map(|entry| &entry.name)
            .eq(["pipelined", "scheduler_target_fmax_mhz"])
    );
}

#[test]
fn a_kernel_is_as_large_as_its_body() {
    let properties = props![IpInterfaceCsr, SchedulerTargetFmaxMhz<1025>];
    assert_eq!(size_of_val(&Kernel::new([0_u8; 3], properties)), 3);
    assert_eq!(size_of_val(&Kernel::new(body!(saxpy), properties)), 0);
}

#[test]
fn each_target_takes_its_part() {
    let kernel =
        Kernel::new(body!(saxpy), props![SchedulerTargetFmaxMhz<480>, ReqdWorkGroupSize<8, 2>]);
    for (target, fmax) in [
        (Target::Fpga, vec![vec![480]]),
        (Target::FpgaEmulator, vec![]),
        (Target::Portable, vec![]),
    ] {
        let (module, report) = kernel.to_spirv(&target).unwrap();
        assert_eq!(
            (modes(&module, FMAX), modes(&module, LOCAL_SIZE)),
            (fmax, vec![vec![8, 2, 1]]),
            "{target}"
        );
        assert_eq!(report.strict().is_ok(), target == Target::Fpga);
    }
}

#[test]
fn the_group_size_is_stated_once() {
    fn tile<B: Backend>(_: Group<B, 16, 4>) {}
    let (module, _) = Kernel::new(body!(tile), ()).to_spirv(&Target::Fpga).unwrap();
    assert_eq!(modes(&module, LOCAL_SIZE), [[16, 4, 1]]);
}

#[test]
fn a_called_kernel_keeps_its_properties_to_itself() {
    fn caller<B: Backend>(grid: Grid<B>, x: In<B, f32>, y: PerItem<B, f32>) {
        let callee =
            Kernel::new(saxpy::<B>, props![SchedulerTargetFmaxMhz<900>, ReqdWorkGroupSize<4>]);
        callee.body()(grid, Val::new(2.0), x, y);
    }
    let (kernel, mut y) = (Kernel::new(body!(caller), props![Pipelined]), [1.0]);
    let (module, report) = kernel.to_spirv(&Target::Fpga).unwrap();
    assert!(modes(&module, FMAX).is_empty() && modes(&module, LOCAL_SIZE).is_empty());
    assert!(report.entries().iter().map(|entry| &entry.name).eq(["pipelined"]));
    Device::host().launch(&kernel, 1, (&[3.0], &mut y)).unwrap();
    assert_eq!(y, [7.0]);
}

#[test]
fn each_property_passes_two_wrappers_once() {
    fn clocked<const MHZ: u32, Body, P>(
        kernel: Kernel<Body, P>,
    ) -> Kernel<Body, With<P, SchedulerTargetFmaxMhz<MHZ>>>
    where
        P: Accepts<SchedulerTargetFmaxMhz<MHZ>>,
    {
        kernel.with(SchedulerTargetFmaxMhz)
    }
    fn export<Body: RustBody, P: Accepts<ReqdWorkGroupSize<8>>>(
        kernel: Kernel<Body, P>,
    ) -> Module<'static> {
        kernel.with(ReqdWorkGroupSize).to_spirv(&Target::Fpga).unwrap().0
    }
    let kernel = Kernel::new(
        body!(saxpy),
        props![SchedulerTargetFmaxMhz<100>, MaxConcurrency<2>, Pipelined],
    );
    let kernel = kernel
        .with_defaults(props![MaxConcurrency<9>, InitiationInterval<3>])
        .without::<key::pipelined>();
    let module = export(clocked::<1025, _, _>(kernel));
    assert_eq!(
        (modes(&module, FMAX), modes(&module, LOCAL_SIZE)),
        (vec![vec![1025]], vec![vec![8, 1, 1]])
    );
    // Both buffers are `restrict`, as borrowing implies.
    type Expected = props![
        KernelArgsRestrict,
        SchedulerTargetFmaxMhz<1025>,
        ReqdWorkGroupSize<8>,
        MaxConcurrency<2>,
        InitiationInterval<3>
    ];
    assert_eq!(
        module.kernel_properties("saxpy").unwrap(),
        PropertySet::from(<Expected as Valid>::LIST)
    );
}

#[test]
fn an_entry_point_is_a_body() {
    let read = |name| std::fs::read(format!("tests/fixtures/dpcpp/{name}.spv")).unwrap();
    let (plain, tuned) = (read("scale_plain"), read("scale_tuned"));
    let (plain, tuned) = (Module::from_bytes(&plain).unwrap(), Module::from_bytes(&tuned).unwrap());
    type Interface = (IpInterfaceStreaming, IpStallFreeReturn, Pipelined, InitiationInterval<2>);
    let kernel = Kernel::new(
        EntryPoint::new(&plain, "_ZTS5scale"),
        props![Interface, SchedulerTargetFmaxMhz<480>, NoGlobalWorkOffset],
    );
    let (module, _) = kernel.to_spirv(&Target::Fpga).unwrap();
    assert_eq!(
        module.kernel_properties("_ZTS5scale").unwrap(),
        tuned.kernel_properties("_ZTS5scale").unwrap()
    );
}

#[test]
fn the_host_refuses_a_requirement_that_it_cannot_meet() {
    let kernel = Kernel::new(body!(saxpy), props![DeviceHas<FP16>]);
    assert_eq!(
        Device::host().launch(&kernel, 0, (0.0, &[], &mut [])).unwrap_err().to_string(),
        "cannot launch saxpy: the host cannot meet the requirement device_has = [\"fp16\"]"
    );
}
