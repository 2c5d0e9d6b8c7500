//! Retargeting DPC++'s modules.

use kernel_knobs_core::{Outcome, Site};
use kernel_knobs_spirv::rspirv::spirv::Op;
use kernel_knobs_spirv::{Error, Module, OnRefusal, Profile, SpirvVersion, Support, Target};

use crate::support::*;

fn refusal(module: &Module<'_>, target: impl Into<Target>) -> String {
    module.retarget(&target.into()).unwrap_err().to_string()
}

#[test]
fn a_module_that_fits_comes_back_byte_for_byte() {
    for name in FIXTURES {
        let (same, report) = fixture(name).retarget(&Target::Fpga).unwrap();
        assert_eq!(same.to_bytes(), fixture_bytes(name), "{name}");
        report.strict().unwrap();
    }
    let unknown = inserted(&fixture("scale_plain"), Op::Return, Op::Nop, &[]);
    let unknown = rewritten(&unknown, |all| {
        all.iter_mut().filter(|it| it[0] == 0).for_each(|it| *it = vec![60_000, 1])
    });
    assert_eq!(unknown.retarget(&Target::Portable).unwrap().0, unknown);
}

#[test]
fn a_tuned_module_made_portable_is_the_plain_one() {
    let (plain, tuned) = (fixture("scale_plain"), fixture("scale_tuned"));
    let (portable, report) = tuned.retarget(&Target::Portable).unwrap();
    assert_eq!(added(&plain, &portable), [vec![Op::LoopMerge as u32, 43, 45, 0]].into());
    assert!(added(&portable, &plain).is_empty());
    assert_eq!(report.with_outcome(Outcome::Ignored).count(), 9);
    assert_eq!(report.entries().len(), 9);
    assert_eq!(report.find("speculated_iterations").unwrap().place.site, Site::Loop(0));
}

#[test]
fn a_device_gets_only_what_it_reports() {
    for name in FIXTURES.into_iter().filter(|&name| name != "pipes") {
        let (fitted, _) = fixture(name).retarget(&cpu().into()).unwrap();
        assert!(capabilities(&fitted).is_subset(cpu().capabilities()), "{name}");
        assert!(extensions(&fitted).is_empty(), "{name}");
        assert_eq!(operands_of(&fitted, Op::ExtInstImport).len(), 1, "{name}");
        for instruction in instructions(&fitted) {
            let is_core = match instruction[..] {
                [16 | 71 | 32, _, enumerant, ..] => enumerant < 5000 || enumerant == 5635,
                [246, _, _, mask, ..] => mask < 0x200,
                _ => instruction[0] < 1000,
            };
            assert!(is_core, "{name}: {instruction:?}");
        }
    }
}

#[test]
fn the_report_places_each_hint() {
    let (_, report) = fixture("memory").retarget(&Target::Portable).unwrap();
    let site = |name| report.find(name).unwrap().place.site.clone();
    assert_eq!(site("max_global_work_dim"), Site::Kernel);
    assert_eq!(site("numbanks"), Site::Memory(0));
    assert_eq!(site("fpga_register"), Site::Memory(1));
    assert_eq!(site("cache"), Site::Access(0));
    assert_eq!(site("loop control DEPENDENCY_ARRAY_INTEL"), Site::Loop(0));
    assert_eq!(site("loop_count_max"), Site::Loop(1));

    let (_, report) = fixture("ports_tuned").retarget(&Target::Portable).unwrap();
    assert_eq!(report.find("stable").unwrap().place.site, Site::Argument(2));

    let member =
        inserted(&fixture("scale_plain"), Op::Decorate, Op::MemberDecorate, &[17, 0, 5827, 2]);
    let (portable, report) = member.retarget(&Target::Portable).unwrap();
    assert_eq!(
        (portable, &report.find("numbanks").unwrap().place.site),
        (fixture("scale_plain"), &Site::Module)
    );
}

#[test]
fn the_emulator_loses_hints_and_keeps_requirements_and_pipes() {
    let (grid, report) = fixture("grid_tuned").retarget(&Target::FpgaEmulator).unwrap();
    assert_eq!(operands_of(&grid, Op::ExecutionMode), [[767, 17, 8, 2, 1]]);
    assert_eq!(report.find("reqd_work_group_size").unwrap().outcome, Outcome::Emitted);
    assert_eq!(report.find("work_group_size_hint").unwrap().outcome, Outcome::Ignored);
    let (pipes, _) = fixture("pipes").retarget(&Target::FpgaEmulator).unwrap();
    assert_eq!(operands_of(&pipes, Op::ReadPipeBlockingALTERA).len(), 1);
}

#[test]
fn other_loop_bits_keep_their_operands() {
    let other_vendor = 0x1000_0000;
    let module = rewritten(&fixture("scale_tuned"), |all| {
        let merge = all.iter_mut().find(|it| it[0] == Op::LoopMerge as u32).unwrap();
        merge.splice(3.., [0x108 | 0x5_0000 | other_vendor, 8, 4, 2, 1, 49, 0, 77]);
    });
    let (portable, _) = module.retarget(&Target::Portable).unwrap();
    assert_eq!(operands_of(&portable, Op::LoopMerge), [[43, 45, 0x108 | other_vendor, 8, 4, 77]]);
}

#[test]
fn registers_and_usm_are_lowered() {
    let before = fixture("reg_usm");
    let (after, report) = before.retarget(&Target::Portable).unwrap();
    let expected = [
        vec![Op::CopyObject as u32, 38, 125, 124],
        // DPC++ casts from generic pointers here.
        vec![Op::GenericCastToPtr as u32, 162, 283, 282],
        vec![Op::GenericCastToPtr as u32, 166, 298, 297],
        vec![Op::TypePointer as u32, 162, 5, 2],
        vec![Op::TypePointer as u32, 166, 5, 2],
        vec![Op::TypePointer as u32, 253, 5, 38],
        vec![Op::TypePointer as u32, 266, 5, 38],
    ];
    assert_eq!(added(&before, &after), expected.into());
    let lowered: Vec<_> = report.with_outcome(Outcome::Lowered).map(|entry| &entry.name).collect();
    assert_eq!(lowered, ["fpga_reg", "usm_storage_classes"]);
}

#[test]
fn pipes_are_refused_by_name_and_never_deleted() {
    assert_eq!(
        refusal(&fixture("pipes"), Target::Portable),
        "portable cannot take this module: SPV_INTEL_blocking_pipes is needed by _ZTS7produce, _ZTS7consume"
    );
    let error = fixture("pipes").retarget_with(&cpu().into(), OnRefusal::DropKernels).unwrap_err();
    let expected =
        "capability PipeStorage is needed by _ZTS7produce, _ZTS7consume, _ZTS5offer, _ZTS4take";
    assert!(error.to_string().contains(expected), "{error}");
}

#[test]
fn a_caller_can_keep_the_kernels_that_need_nothing_refused() {
    let (kept, report) =
        fixture("pipes").retarget_with(&Target::Portable, OnRefusal::DropKernels).unwrap();
    assert_eq!(kept.kernel_names().unwrap(), ["_ZTS5offer", "_ZTS4take"]);
    assert!(!capabilities(&kept).contains(&5945));
    let refused: Vec<_> =
        report.with_outcome(Outcome::Refused).map(|it| &*it.place.kernel).collect();
    assert_eq!(refused, ["_ZTS7produce", "_ZTS7consume"]);
    assert!(report.strict().is_err());
    assert_eq!(kept.retarget(&Target::Portable).unwrap().0, kept);
}

#[test]
fn what_could_end_a_driver_is_refused_by_name() {
    let plain = fixture("scale_plain");
    let mut words = plain.words().to_vec();
    words[1] = 0x1_0600;
    let import = [&[90][..], &pack("Other.std")].concat();
    let cases = [
        (
            with_extension(&plain, "SPV_EXAMPLE_unknown"),
            "SPV_EXAMPLE_unknown is needed by the module",
        ),
        (
            inserted(&plain, Op::MemoryModel, Op::ExtInstImport, &import),
            "instruction set Other.std",
        ),
        (inserted(&plain, Op::Capability, Op::Capability, &[1]), "capability Shader"),
        (Module::from_words(words).unwrap(), "the module is SPIR-V 1.6, but"),
    ];
    for (module, expected) in cases {
        for target in [Target::FpgaEmulator, cpu().into()] {
            let message = refusal(&module, target);
            assert!(message.contains(expected), "{message}");
        }
    }
    let unknown = inserted(&plain, Op::Capability, Op::Capability, &[9999]);
    assert!(refusal(&unknown, cpu()).contains("capability 9999"));
    assert!(matches!(plain.retarget(&Profile::new("none", []).into()), Err(Error::NoSpirv { .. })));
}

#[test]
fn an_extension_goes_by_the_name_that_the_target_knows() {
    let (intel, altera) = ("SPV_INTEL_blocking_pipes", "SPV_ALTERA_blocking_pipes");
    let device = cpu().with_capabilities([60, 5945]).with_extensions([altera]);
    let (renamed, _) = fixture("pipes").retarget(&device.into()).unwrap();
    assert_eq!(extensions(&renamed), [altera.into()].into());
    for target in [Target::Fpga, Target::FpgaEmulator] {
        assert_eq!(extensions(&renamed.retarget(&target).unwrap().0), [intel.into()].into());
    }
}

#[test]
fn a_capability_that_a_removed_one_implied_is_declared() {
    let csr = kernel_knobs_spirv::KernelTuning::new(
        SCALE,
        set![ip_interface_csr, scheduler_target_fmax_mhz(9)],
    );
    let (tuned, _) = tune(&fixture("scale_plain"), csr).unwrap();
    let implying = rewritten(&tuned, |all| all.retain(|it| it[..] != [17, 5897]));
    let device = cpu().with_capabilities([5897]).with_extensions(["SPV_INTEL_kernel_attributes"]);
    let (fitted, _) = implying.retarget(&device.into()).unwrap();
    assert_eq!(operands_of(&fitted, Op::ExecutionMode), [[81, 5903, 9]]);
    assert!(capabilities(&fitted).iter().filter(|&&it| it > 5000).eq(&[5897]));
}

#[test]
fn a_profile_keeps_no_apart_from_cannot_be_asked() {
    let silent =
        Profile::new("silent", [SpirvVersion::V1_4]).with_extensions(["SPV_KHR_linkonce_odr"]);
    assert_eq!(silent.supports_extension("SPV_KHR_linkonce_odr"), Support::Yes);
    assert_eq!(silent.supports_extension("SPV_INTEL_subgroups"), Support::Unknown);
    assert!(!silent.supports_version(SpirvVersion::V1_2));
    assert_eq!(cpu().supports_instruction_set("GLSL.std.450"), Support::No);
    assert_eq!(Profile::new("none", []).supports_capability(6), Support::No);
}

#[cfg(feature = "serde")]
#[test]
fn a_profile_is_saved_and_loaded() {
    for profile in
        [cpu().with_capabilities([u32::MAX]).with_sub_group_sizes([8]), Profile::fpga_emulator()]
    {
        let json = profile.to_json();
        assert_eq!(Profile::from_json(&json).unwrap(), profile);
        assert_eq!(
            Profile::from_json(&format!("\u{feff}{}", json.replace('\n', "\r\n"))).unwrap(),
            profile
        );
        for end in 0..json.len() - 1 {
            assert!(matches!(Profile::from_json(&json[..end]), Err(Error::Profile { .. })));
        }
    }
    let saved = Profile::from_json(include_str!("profile.json")).unwrap();
    assert_eq!((saved.name(), saved.supports_capability(10)), ("my device", Support::No));
    let json = cpu().to_json();
    for (text, expected) in [
        (
            json.replace("\"format\": 1", "\"format\": 2"),
            "format 2 is not 1, the one known at line 2",
        ),
        (json.replace("\"1.4\"", "\"one\""), "one is not a SPIR-V version"),
        (json.replace("extensions", "extension"), "unknown field `extension`"),
        (json.replace("\"complete\"", "\"name\": \"\", \"complete\""), "duplicate field `name`"),
        ("[".repeat(100_000), "not a device profile"),
        (" ".repeat(2 << 20), "the limit is 1048576 bytes in a profile"),
    ] {
        let message = Profile::from_json(&text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn assumptions_and_alias_scopes_go_with_their_uses() {
    let with = |extra: [Vec<u32>; 3], mask: &[u32]| {
        rewritten(&fixture("scale_plain"), |all| {
            let [scope, expect, assume] = extra;
            let load = all.iter().position(|it| it[0] == Op::Load as u32).unwrap();
            all[load].splice(4.., mask.iter().copied());
            all.splice(load..load, [expect, assume]);
            all.insert(all.iter().position(|it| it[0] == Op::Decorate as u32).unwrap(), scope);
            all.retain(|it| !it.is_empty());
        })
    };
    let hints = [vec![5911, 900], vec![5631, 2, 901, 8, 9], vec![5630, 8]];
    let (lowered, _) = with(hints, &[0x1_0002, 8, 900]).retarget(&cpu().into()).unwrap();
    let expected = with([vec![], vec![Op::CopyObject as u32, 2, 901, 8], vec![]], &[2, 8]);
    assert_eq!(lowered, expected.retarget(&cpu().into()).unwrap().0);
}

#[test]
fn usm_is_lowered_wherever_it_can_stand() {
    let with = |device: u32, host: u32, cast: Op, name: &str| {
        rewritten(&fixture("scale_plain"), |all| {
            let mut insert = |before: Op, op: Op, operands: &[u32]| {
                let at = all.iter().position(|it| it[0] == before as u32).unwrap();
                all.insert(at, [&[op as u32], operands].concat());
            };
            insert(Op::Decorate, Op::Decorate, &[vec![905, 41], pack(name), vec![1]].concat());
            insert(Op::Function, Op::TypeForwardPointer, &[900, device]);
            insert(Op::Function, Op::TypePointer, &[900, device, 2]);
            insert(Op::Function, Op::Variable, &[900, 901, device]);
            insert(Op::Function, Op::SpecConstantOp, &[900, 902, cast as u32, 901]);
            insert(Op::Return, Op::GenericCastToPtrExplicit, &[900, 903, 8, host]);
        })
    };
    let usm = with(5936, 5937, Op::PtrCastToCrossWorkgroupALTERA, "_Z8prefetchPU3AS5im");
    let expected = with(5, 5, Op::Bitcast, "_Z8prefetchPU3AS1im");
    assert_eq!(usm.retarget(&Target::Portable).unwrap().0, expected);
}

#[test]
fn task_sequences_and_arbitrary_precision_are_refused_with_their_kernels() {
    let plain = fixture("scale_plain");
    let narrow = inserted(&plain, Op::Function, Op::TypeInt, &[900, 13, 0]);
    let cases = [
        (inserted(&narrow, Op::Return, Op::Undef, &[900, 901]), "arbitrary_precision_integers"),
        (inserted(&plain, Op::Return, Op::TaskSequenceReleaseALTERA, &[8]), "task_sequence"),
    ];
    for (module, feature) in cases {
        let expected = format!("SPV_INTEL_{feature} is needed by {SCALE}");
        let message = refusal(&module, Target::Portable);
        assert!(message.ends_with(&expected), "{message}");
    }
}
