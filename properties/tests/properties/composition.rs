//! Building lists from lists, as a user's code does.

use core::ops::Mul;

use kernel_knobs_properties::catalogue::*;
use kernel_knobs_properties::typenum::{Bit, Prod, U2, U4, U8, U240};
use kernel_knobs_properties::{
    Accepts, Computed, Get, Has, Properties, Valid, Validated, With, WithDefaults, Without, label,
    props, scope,
};

type Streaming = (IpInterfaceStreaming, IpStallFreeReturn);
type Fast = props![Streaming, SchedulerTargetFmaxMhz<480>];

fn list<P: Valid>(properties: P) -> Validated<'static> {
    scope::Kernel::list(properties)
}

#[test]
fn bundles_nest_and_merge() {
    assert_eq!(
        <(Fast, ((), (InitiationInterval<2>,))) as Valid>::DESCRIPTION,
        "initiation_interval = 2, ip_interface_streaming = true, ip_stall_free_return = true, \
         scheduler_target_fmax_mhz = 480"
    );
    assert!(list(props![]).is_empty());
    assert_eq!(size_of::<(Fast, With<Fast, Pipelined>, Without<Fast, key::pipelined>)>(), 0);
}

#[test]
fn order_never_matters() {
    let forward = list(props![Streaming, ReqdWorkGroupSize<8, 3>, NumSimdWorkItems<4>]);
    let backward = list(
        props![NumSimdWorkItems<4>, IpStallFreeReturn, ReqdWorkGroupSize<8, 3>, IpInterfaceStreaming],
    );
    assert_eq!(forward, backward);
    assert_eq!(forward.to_string(), backward.to_string());
}

#[test]
fn any_frequency_in_range_is_legal() {
    let frequencies = [
        list(props![SchedulerTargetFmaxMhz<0>]),
        list(props![SchedulerTargetFmaxMhz<1025>]),
        list(props![SchedulerTargetFmaxMhz<999983>]),
        list(props![SchedulerTargetFmaxMhz<1048576>]),
    ];
    let read = frequencies.map(|list| list.number::<key::scheduler_target_fmax_mhz>().unwrap());
    assert_eq!(read, [0, 1025, 999_983, 1_048_576]);
}

#[test]
fn with_overrides_and_with_defaults_adds_only_what_is_absent() {
    type Other = (SchedulerTargetFmaxMhz<300>, Pipelined);
    assert_eq!(
        <With<Fast, Other> as Valid>::LIST,
        list(props![Streaming, SchedulerTargetFmaxMhz<300>, Pipelined])
    );
    assert_eq!(<WithDefaults<Fast, Other> as Valid>::LIST, list(props![Fast, Pipelined]));
}

#[test]
fn an_override_or_a_removal_can_mend_a_list() {
    type Broken = props![InitiationInterval<0>];
    assert_eq!(list(props![With<Broken, InitiationInterval<1>>]), list(InitiationInterval::<1>));
    assert!(list(props![Without<Broken, key::initiation_interval>]).is_empty());
}

#[test]
fn without_removes_a_property_whether_it_is_there_or_not() {
    assert_eq!(
        <Without<Fast, key::scheduler_target_fmax_mhz> as Valid>::LIST,
        list(Streaming::NEW)
    );
    assert_eq!(<Without<Fast, key::pipelined> as Valid>::LIST, list(Fast::NEW));
}

#[test]
fn has_and_get_work_as_types_and_as_consts() {
    const { assert!(<Has<Fast, key::ip_stall_free_return>>::BOOL) };
    const { assert!(!<Has<Fast, key::pipelined>>::BOOL) };
    let _: Get<Fast, key::scheduler_target_fmax_mhz> = SchedulerTargetFmaxMhz::<480>;
    let _: Get<Fast, key::pipelined> = ();

    const LIST: Validated<'_> = <Fast as Valid>::LIST;
    const FOUND: [Option<u32>; 2] =
        [LIST.number::<key::scheduler_target_fmax_mhz>(), LIST.number::<key::max_concurrency>()];
    const { assert!(LIST.has::<key::ip_interface_streaming>()) };
    assert_eq!(FOUND, [Some(480), None]);
}

#[test]
fn generic_code_reads_a_property_that_may_be_absent() {
    fn interval<P: Valid>(_: P) -> u32 {
        const { P::LIST.number::<key::initiation_interval>() }.unwrap_or(1)
    }
    fn at_least_pipelined<P>(_: P) -> Validated<'static>
    where
        WithDefaults<P, InitiationInterval<4>>: Valid,
    {
        <WithDefaults<P, InitiationInterval<4>>>::LIST
    }
    assert_eq!([interval(Fast::NEW), interval(props![InitiationInterval<3>])], [1, 3]);
    assert_eq!(at_least_pipelined(()), list(InitiationInterval::<4>));
    assert_eq!(at_least_pipelined(InitiationInterval::<2>), list(InitiationInterval::<2>));
}

#[test]
fn wrappers_need_one_bound_and_add_each_property_once() {
    fn clocked<const N: u32, P: Accepts<SchedulerTargetFmaxMhz<N>>>(
        _: P,
    ) -> With<P, SchedulerTargetFmaxMhz<N>> {
        Properties::NEW
    }
    let twice = clocked::<250, _>(clocked::<1025, _>(Fast::NEW));
    assert_eq!(list(twice), list(props![Streaming, SchedulerTargetFmaxMhz<250>]));
}

#[test]
fn generic_code_computes_values_with_typenum() {
    type Doubled<N> = Computed<key::scheduler_target_fmax_mhz, Prod<N, U2>>;
    fn doubled<N: Mul<U2>>() -> Validated<'static>
    where
        Doubled<N>: Valid,
    {
        <Doubled<N>>::LIST
    }
    assert_eq!(doubled::<U240>(), list(SchedulerTargetFmaxMhz::<480>));
    assert_eq!(
        <Computed<key::reqd_work_group_size, U8, U4> as Valid>::LIST,
        list(ReqdWorkGroupSize::<8, 4, 1>)
    );
}

#[test]
fn every_form_is_described_as_files_spell_it() {
    type Ram = props![FpgaMemory<MLAB>, BankBits<4, 2>, ForcePow2Depth<false>, Merge<{ label("taps") }, WIDTH>];
    assert_eq!(
        <Ram as Valid<scope::Memory>>::DESCRIPTION,
        r#"bank_bits = [4, 3, 2], force_pow2_depth = false, fpga_memory = "mlab", merge = ["taps", "width"]"#
    );
    assert_eq!(
        <props![DeviceHas<{ FP16 | FP64 }>, MaximumRegisters] as Valid>::DESCRIPTION,
        r#"device_has = ["fp16", "fp64"], maximum_registers = true"#
    );
}

#[test]
fn pipelining_a_csr_kernel_is_accepted_with_a_remark() {
    let remarks = list(props![Pipelined, IpInterfaceCsr]).remarks().map(|it| it.to_string());
    assert!(remarks.eq([
        "the vendor documents pipelined for streaming kernels only, and this one has ip_interface_csr."
    ]));
    assert_eq!(list(props![Pipelined, IpInterfaceStreaming]).remarks().count(), 0);
}
