//! Applying properties to DPC++'s modules.

use std::collections::BTreeSet;

use kernel_knobs_core::{Outcome, Site};
use kernel_knobs_properties::catalogue::*;
use kernel_knobs_properties::{PropertySet, Valid, props};
use kernel_knobs_spirv::rspirv::spirv::Op;
use kernel_knobs_spirv::{Error, KernelTuning, Module, OnConflict, SpirvVersion, Target};

use crate::support::*;

fn kernel(properties: PropertySet) -> KernelTuning {
    KernelTuning::new(SCALE, properties)
}

fn overridden(module: &Module<'_>, tuning: KernelTuning) -> Module<'static> {
    module.apply_all(&[tuning], &Target::Fpga, OnConflict::Override).unwrap().0
}

#[test]
fn a_typed_list_gives_the_modes_and_decorations_of_dpcpp() {
    type Knobs = props![
        IpInterfaceStreaming,
        IpStallFreeReturn,
        Pipelined,
        InitiationInterval<2>,
        SchedulerTargetFmaxMhz<480>,
        NoGlobalWorkOffset
    ];
    let (plain, expected) = (fixture("scale_plain"), fixture("scale_tuned"));
    let (tuned, report) = plain.apply(SCALE, <Knobs as Valid>::LIST, &Target::Fpga).unwrap();
    for op in [Op::ExecutionMode, Op::Decorate] {
        let sorted = |module| BTreeSet::from_iter(operands_of(module, op));
        assert_eq!(sorted(&tuned), sorted(&expected));
    }
    assert_eq!(report.with_outcome(Outcome::Emitted).count(), 6);
    assert_eq!(tuned.kernel_properties(SCALE).unwrap(), <Knobs as Valid>::LIST.into());

    let new = added(&plain, &tuned);
    assert_eq!(rewritten(&tuned, |all| all.retain(|it| !new.contains(it))).words(), plain.words());
}

#[test]
fn each_plain_module_with_its_properties_is_its_tuned_one() {
    let without_names = |module: &Module<'_>| {
        let is_linkage = |it: &[u32]| it[0] == Op::Decorate as u32 && it[2] == 41;
        let mut all = instructions(module);
        all.retain(|it| it[0] != Op::Name as u32 && !is_linkage(it));
        all.sort();
        all
    };
    for (pair, tuning) in tunings() {
        let (tuned, report) = tune(&fixture(&format!("{pair}_plain")), tuning.clone()).unwrap();
        let expected = fixture(&format!("{pair}_tuned"));
        assert_eq!(without_names(&tuned), without_names(&expected), "{pair}");
        report.strict().unwrap();
        assert_eq!(tune(&expected, tuning).unwrap().0, expected, "{pair} has it all already");
    }
}

#[test]
fn tuning_one_kernel_changes_no_other() {
    let plain = fixture("shared_helper");
    let properties = set![ip_interface_csr, initiation_interval(2), kernel_args_restrict];
    let (tuned, _) = tune(&plain, KernelTuning::new("_ZTS4mean", properties.clone())).unwrap();
    assert_eq!(tuned.kernel_properties("_ZTS4mean").unwrap(), properties);
    let [before, after] = [&plain, &tuned].map(|module| module.inspect().unwrap());
    for other in ["_ZTS3sum", "_ZTS4fill"] {
        assert_eq!(after.kernel(other).unwrap(), before.kernel(other).unwrap());
    }
    assert!(added(&tuned, &plain).is_empty());
}

#[test]
fn a_new_value_replaces_the_old_on_wrapper_and_inner_function() {
    let before = fixture("scale_tuned");
    let new = set![scheduler_target_fmax_mhz(300), initiation_interval(5)];
    let (after, _) = tune(&before, kernel(new)).unwrap();
    let expected = [vec![16, 81, 5903, 300], vec![71, 7, 5917, 5], vec![71, 81, 5917, 5]];
    assert_eq!(added(&before, &after), expected.into());
    assert_eq!(after.words().len(), before.words().len());
}

#[test]
fn a_value_in_another_form_replaces_the_old_form() {
    let count = tune(&fixture("scale_plain"), kernel(set![maximum_registers(128)])).unwrap().0;
    let automatic = tune(&count, kernel(set![maximum_registers])).unwrap().0;
    assert_eq!(operands_of(&automatic, Op::ExecutionMode), [[81, 6463, 0]]);

    let limited = tune(&count, kernel(set![]).with_loop(0, set![ivdep(4)])).unwrap().0;
    let unlimited = tune(&limited, kernel(set![]).with_loop(0, set![ivdep])).unwrap().0;
    assert_eq!(operands_of(&unlimited, Op::LoopMerge), [[43, 45, 4]]);
}

#[test]
fn work_group_sizes_are_x_first() {
    for (size, words) in [
        (set![reqd_work_group_size(16)], [16, 1, 1]),
        (set![reqd_work_group_size(8, 2)], [8, 2, 1]),
    ] {
        let (tuned, _) = tune(&fixture("scale_plain"), kernel(size)).unwrap();
        assert_eq!(operands_of(&tuned, Op::ExecutionMode), [[&[81, 17][..], &words].concat()]);
    }
}

#[test]
fn a_list_is_validated_with_what_the_module_has() {
    let sized =
        |x, y| tune(&fixture("scale_plain"), kernel(set![reqd_work_group_size(x, y)])).unwrap().0;
    tune(&sized(8, 3), kernel(set![num_simd_work_items(4)])).unwrap();
    let error = tune(&sized(3, 8), kernel(set![num_simd_work_items(4)])).unwrap_err().to_string();
    assert!(error.contains("num_simd_work_items is 4, which does not divide"), "{error}");

    let streaming = tune(&fixture("scale_plain"), kernel(set![ip_interface_streaming])).unwrap().0;
    let (stall_free, _) = tune(&streaming, kernel(set![ip_stall_free_return])).unwrap();
    assert_eq!(operands_of(&stall_free, Op::ExecutionMode), [[81, 6154, 1]]);
    let alone = tune(&fixture("scale_plain"), kernel(set![ip_stall_free_return]));
    assert!(matches!(alone, Err(Error::Invalid { .. })));
}

#[test]
fn a_conflict_is_an_error_unless_the_caller_overrides() {
    let (streaming, csr) = (fixture("scale_tuned"), [kernel(set![ip_interface_csr])]);
    assert_eq!(
        tune(&streaming, csr[0].clone()).unwrap_err().to_string(),
        "kernel _ZTS5scale: at most one of ip_interface_csr and ip_interface_streaming can be applied \
         to an IP component. (The module has ip_interface_streaming = true; override to remove it.)"
    );
    let (tuned, report) = streaming.apply_all(&csr, &Target::Fpga, OnConflict::Override).unwrap();
    let kept = set![
        pipelined,
        initiation_interval(2),
        scheduler_target_fmax_mhz(480),
        no_global_work_offset
    ];
    assert_eq!(tuned.kernel_properties(SCALE).unwrap(), kept.merged(&set![ip_interface_csr]));
    assert_eq!(report.notes().iter().filter(|note| note.contains("removed ip_")).count(), 2);
    assert!(report.notes().iter().any(|note| note.contains("for streaming kernels only")));
}

#[test]
fn overriding_keeps_what_shares_a_decoration() {
    let dsp =
        overridden(&fixture("scale_plain"), kernel(set![prefer_dsp, propagate_dsp_preference]));
    let soft = overridden(&dsp, kernel(set![prefer_softlogic]));
    assert_eq!(added(&dsp, &soft), [vec![71, 7, 5909, 0, 1], vec![71, 81, 5909, 0, 1]].into());
}

#[test]
fn a_rule_that_the_module_broke_does_not_block_other_properties() {
    let both =
        inserted(&fixture("scale_tuned"), Op::ExecutionMode, Op::ExecutionMode, &[81, 6160, 0]);
    let (tuned, _) = tune(&both, kernel(set![scheduler_target_fmax_mhz(1)])).unwrap();
    assert_eq!(added(&both, &tuned), [vec![16, 81, 5903, 1]].into());
    assert_eq!(tuned.words().len(), both.words().len());
}

#[test]
fn loop_operands_follow_their_bits() {
    let knobs = set![speculated_iterations(5), initiation_interval(2), max_concurrency(3)];
    let tuned = overridden(&fixture("scale_plain"), kernel(set![]).with_loop(0, knobs));
    assert_eq!(operands_of(&tuned, Op::LoopMerge), [[43, 45, 0x43_0000, 2, 3, 5]]);
    let counted =
        overridden(&tuned, kernel(set![]).with_loop(0, set![loop_count_max(9), unroll(4)]));
    let unset = u32::MAX;
    let counts = [unset, unset, 9, 0, unset, unset];
    assert_eq!(
        operands_of(&counted, Op::LoopMerge),
        [[&[43, 45, 0x143_0100, 4, 2, 3, 5][..], &counts].concat()]
    );
    let serial = overridden(&counted, kernel(set![]).with_loop(0, set![disable_loop_pipelining]));
    assert_eq!(
        operands_of(&serial, Op::LoopMerge),
        [[&[43, 45, 0x108_0100, 4, 0][..], &counts].concat()]
    );
}

#[test]
fn a_dependency_array_survives_its_neighbours() {
    let before = fixture("memory");
    let tuning = KernelTuning::new("_ZTS9histogram", set![])
        .with_loop(0, set![max_concurrency(7), nofusion]);
    let [old, new] = [&before, &tune(&before, tuning).unwrap().0]
        .map(|it| operands_of(it, Op::LoopMerge).remove(0));
    assert_eq!(old[2..4], [0x4_0000, 1]);
    assert_eq!(new[2..], [&[0x86_0000, 7], &old[3..]].concat());
}

#[test]
fn loops_without_a_marker_get_the_one_that_dpcpp_gives() {
    let expected = fixture("unstructured");
    let is_knob = |it: &[u32]| matches!(it, [246 | 5887 | 10, ..] | [17, 5886 | 5888]);
    let plain = rewritten(&expected, |all| all.retain(|it| !is_knob(it)));
    let tuning = KernelTuning::new("_ZTS5steps", set![])
        .with_loop(0, set![initiation_interval(2), max_concurrency(4)])
        .with_loop(1, set![speculated_iterations(3)]);
    let (tuned, _) = tune(&plain, tuning).unwrap();
    assert_eq!(added(&plain, &tuned), added(&plain, &expected));

    let unroll = [KernelTuning::new("_ZTS5steps", set![]).with_loop(0, set![unroll_full])];
    let (same, report) = plain.apply_all(&unroll, &Target::Portable, OnConflict::Refuse).unwrap();
    assert_eq!(same, plain);
    assert_eq!(report.entries()[0].reason, "the target lacks SPV_INTEL_unstructured_loop_controls");
}

#[test]
fn a_shared_loop_is_refused_by_name() {
    let tuning = KernelTuning::new("_ZTS3sum", set![]).with_loop(0, set![nounroll]);
    assert_eq!(
        tune(&fixture("shared_helper"), tuning).unwrap_err().to_string(),
        "loop 0 of _ZTS3sum is in function _Z5totalPKii, which kernel _ZTS4mean also calls, so it \
         cannot be tuned alone"
    );
}

#[test]
fn what_does_not_exist_is_named() {
    let message = |tuning| tune(&fixture("shared_helper"), tuning).unwrap_err().to_string();
    let fill = || KernelTuning::new("_ZTS4fill", set![]);
    assert_eq!(
        message(KernelTuning::new("sum", set![])),
        "the module has no kernel named sum; it has _ZTS3sum, _ZTS4mean, _ZTS4fill"
    );
    assert!(
        message(KernelTuning::new("_ZTS3sum\0", set![])).contains("no kernel named _ZTS3sum\\0")
    );
    assert!(
        message(fill().with_argument(2, set![stable]))
            .contains("no argument 2 of _ZTS4fill: it has 2")
    );
    assert!(message(fill().with_loop(99, set![nounroll])).contains("no loop 99 of _ZTS4fill"));
    assert_eq!(
        message(fill().with_argument(1, set![buffer_location(0)])),
        "argument 1 of _ZTS4fill: buffer_location cannot be applied to a scalar argument."
    );
    let twice =
        fixture("shared_helper").apply_all(&[fill(), fill()], &Target::Fpga, OnConflict::Refuse);
    assert!(twice.unwrap_err().to_string().contains("listed twice"));
}

#[test]
fn two_entry_points_of_one_function_are_not_tuned_together() {
    let alias = [&[6, 81][..], &pack("alias")].concat();
    let module = inserted(&fixture("scale_plain"), Op::EntryPoint, Op::EntryPoint, &alias);
    assert!(matches!(tune(&module, kernel(set![pipelined])), Err(Error::AmbiguousKernel { .. })));
}

#[test]
fn the_report_says_what_a_target_ignores_and_strict_mode_fails() {
    let plain = fixture("scale_plain");
    let tuning = [kernel(set![pipelined, reqd_work_group_size(4), work_group_size_hint(4)])];
    let cases = [
        (Target::FpgaEmulator, "the emulator ignores hints", 1),
        (Target::Portable, "the target lacks SPV_INTEL_fpga_invocation_pipelining_attributes", 2),
        (cpu().into(), "the target lacks SPV_INTEL_fpga_invocation_pipelining_attributes", 2),
    ];
    for (target, reason, modes) in cases {
        let (tuned, report) = plain.apply_all(&tuning, &target, OnConflict::Refuse).unwrap();
        let entry = report.find("pipelined").unwrap();
        assert_eq!(
            (entry.outcome, &*entry.reason, &entry.place.site),
            (Outcome::Ignored, reason, &Site::Kernel)
        );
        assert_eq!(report.find("reqd_work_group_size").unwrap().outcome, Outcome::Emitted);
        assert_eq!(added(&plain, &tuned).len(), modes);
        assert!(report.strict().is_err());
    }
}

#[test]
fn a_requirement_is_met_or_refused() {
    let apply = |properties, target: Target| {
        fixture("scale_plain").apply_all(&[kernel(properties)], &target, OnConflict::Refuse)
    };
    let sub_groups = cpu().with_capabilities([58]).with_sub_group_sizes([8, 16]);
    apply(set![reqd_sub_group_size(16)], sub_groups.clone().into()).unwrap();
    for (properties, profile, reason) in [
        (set![reqd_sub_group_size(4)], sub_groups, "the device has sub-groups of [8, 16] only"),
        (set![reqd_sub_group_size(16)], cpu(), "the target lacks the capability SubgroupDispatch"),
        (set![device_has(FP64)], cpu(), "the target lacks the capability Float64"),
    ] {
        let error = apply(properties, profile.into()).unwrap_err();
        assert!(matches!(&error, Error::Unmet { reason: found, .. } if found == reason), "{error}");
    }
    let (needs_fp64, _) = apply(set![device_has(FP64)], Target::Fpga).unwrap();
    let error = needs_fp64.retarget(&cpu().into()).unwrap_err();
    assert!(error.to_string().contains("capability Float64"), "{error}");
}

#[test]
fn the_version_rises_only_as_far_as_needed_and_allowed() {
    let mut words = fixture("scale_plain").words().to_vec();
    words[1] = 0x1_0000;
    let old = Module::from_words(words).unwrap();
    for (knobs, minor) in [(set![unroll_full], 0), (set![ivdep], 1), (set![unroll(2)], 4)] {
        let (tuned, _) = tune(&old, kernel(set![]).with_loop(0, knobs)).unwrap();
        assert_eq!(tuned.version(), SpirvVersion::new(1, minor));
    }
    let device = kernel_knobs_spirv::Profile::new("old", [SpirvVersion::V1_0, SpirvVersion::V1_2]);
    let tuning = [kernel(set![]).with_loop(0, set![unroll(2)])];
    let (same, report) = old.apply_all(&tuning, &device.into(), OnConflict::Refuse).unwrap();
    assert_eq!((same, &*report.entries()[0].reason), (old, "it needs SPIR-V 1.4"));
}

#[test]
fn a_module_that_rspirv_holds_is_tuned() {
    use kernel_knobs_spirv::rspirv::dr;
    let held = dr::load_bytes(fixture_bytes("scale_plain")).unwrap();
    let (tuned, _) = tune(&Module::try_from(&held).unwrap(), kernel(set![pipelined])).unwrap();
    let back = dr::load_words(tuned.words()).unwrap();
    assert_eq!(back.annotations.len(), held.annotations.len() + 2);
    assert_eq!(tuned.kernel_properties(SCALE).unwrap(), set![pipelined]);
    assert!(Module::try_from(&dr::Module::new()).is_err());
}

#[test]
fn overriding_never_takes_the_size_from_a_shader() {
    let (sized, _) = tune(&fixture("scale_plain"), kernel(set![reqd_work_group_size(8)])).unwrap();
    let shader = rewritten(&sized, |all| {
        all.iter_mut().find(|it| it[0] == Op::EntryPoint as u32).unwrap()[1] = 5;
    });
    let odd = [kernel(set![num_simd_work_items(3)])];
    let error = shader.apply_all(&odd, &Target::Fpga, OnConflict::Override).unwrap_err();
    assert!(error.to_string().contains("does not divide"), "{error}");
}
