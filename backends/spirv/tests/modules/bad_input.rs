//! Input that is no module, is broken, is past a limit, or is merely unusual.

use kernel_knobs_spirv::rspirv::spirv::Op;
use kernel_knobs_spirv::{Error, KernelTuning, Module, OnRefusal, Target};

use crate::support::*;

#[test]
fn what_is_no_module_is_named() {
    let inputs: [(&[u8], &str); 8] = [
        (b"", "an empty file"),
        (b"; SPIR-V\n; Version: 1.4\n", "SPIR-V assembly"),
        (b"\xef\xbb\xbf  OpCapability Kernel\r\n", "SPIR-V assembly"),
        (b"BC\xc0\xde\x35\x14\0\0", "LLVM bitcode"),
        (b"\xde\xc0\x17\x0b\0\0\0\0", "LLVM bitcode"),
        (b"; ModuleID = 'k.cl'\n", "LLVM IR as text"),
        (b"\x7fELF\x02\x01", "an ELF file"),
        (b"kernel void k() {}", "text"),
    ];
    for (bytes, name) in inputs {
        let message = Module::from_bytes(bytes).unwrap_err().to_string();
        assert!(message.starts_with(&format!("not a SPIR-V module: this is {name}")), "{message}");
    }
}

#[test]
fn an_error_gives_the_offset_of_the_word() {
    let whole = fixture("scale_tuned");
    let mut at = 5;
    for instruction in instructions(&whole) {
        for (length, problem) in
            [(0, "has a length of 0"), (0xffff, "runs past the end of the module")]
        {
            let mut words = whole.words().to_vec();
            words[at] = length << 16 | instruction[0];
            let error = Module::from_words(words).and_then(|it| it.inspect()).unwrap_err();
            let expected = format!("malformed SPIR-V at word {at}: an instruction {problem}");
            assert_eq!(error.to_string(), expected);
        }
        at += instruction.len();
    }
    let error = Module::from_bytes(&whole.to_bytes()[..30]).unwrap_err();
    assert_eq!(error.to_string(), "malformed SPIR-V at word 7: the module ends within a word");
}

#[test]
fn either_byte_order_works_at_any_address_and_is_kept() {
    let swapped = |module: &Module<'_>| -> Vec<u8> {
        module.words().iter().flat_map(|word| word.swap_bytes().to_ne_bytes()).collect()
    };
    let (native, [(_, tuning), ..]) = (fixture("scale_plain"), tunings());
    let (expected, _) = tune(&native, tuning.clone()).unwrap();
    for padding in 0..4 {
        let bytes = [vec![0; padding], swapped(&native)].concat();
        let foreign = Module::from_bytes(&bytes[padding..]).unwrap();
        assert_eq!(foreign.inspect(), native.inspect());
        let (tuned, _) = tune(&foreign, tuning.clone()).unwrap();
        assert_eq!(tuned.to_bytes(), swapped(&expected));
        let [ours, theirs] =
            [&expected, &tuned].map(|it| it.retarget(&Target::Portable).unwrap().0);
        assert_eq!(theirs.to_bytes(), swapped(&ours));
    }
}

/// A module of kernels `k0`, `k1` and so on. Each calls the first of a chain of functions, and the
/// last of those has `loops` loops, one within the other. Ids count down from `highest`.
fn chain(kernels: u32, functions: u32, loops: u32, highest: u32) -> Module<'static> {
    let mut words = vec![0x0723_0203, 0x1_0400, 0, highest + 1, 0];
    let mut add = |op: Op, operands: &[u32]| {
        words.push((operands.len() as u32 + 1) << 16 | op as u32);
        words.extend(operands);
    };
    let [void, signature, boolean, condition] = [0, 1, 2, 3].map(|id| highest - id);
    let function = |number: u32| highest - 4 - 3 * number;
    let block = |number: u32| function(kernels + functions) - number;
    add(Op::MemoryModel, &[2, 2]);
    for kernel in 0..kernels {
        add(Op::EntryPoint, &[vec![6, function(kernel)], pack(&format!("k{kernel}"))].concat());
    }
    add(Op::TypeVoid, &[void]);
    add(Op::TypeFunction, &[signature, void]);
    add(Op::TypeBool, &[boolean]);
    add(Op::ConstantTrue, &[boolean, condition]);
    for number in 0..kernels + functions {
        add(Op::Function, &[void, function(number), 0, signature]);
        add(Op::Label, &[function(number) - 1]);
        if number + 1 < kernels + functions {
            let callee = function(kernels.max(number + 1));
            add(Op::FunctionCall, &[void, function(number) - 2, callee]);
        } else {
            for inward in 0..=loops {
                add(Op::Branch, &[block(inward)]);
                add(Op::Label, &[block(inward)]);
            }
            for outward in 1..=loops {
                let (header, exit) = (block(loops - outward), block(loops + outward));
                add(Op::BranchConditional, &[condition, header, exit]);
                add(Op::Label, &[exit]);
            }
        }
        add(Op::Return, &[]);
        add(Op::FunctionEnd, &[]);
    }
    Module::from_words(words).unwrap()
}

#[test]
fn the_highest_bound_and_ids_cost_nothing_and_do_not_wrap() {
    let module = chain(1, 2, 1, u32::MAX - 1);
    let tuning = KernelTuning::new("k0", set![pipelined]).with_loop(0, set![nofusion]);
    let (tuned, _) = tune(&module, tuning).unwrap();
    assert_eq!(tuned.inspect().unwrap().kernels[0].loops[0].knobs.properties, set![nofusion]);
    let (portable, report) = tuned.retarget(&Target::Portable).unwrap();
    assert_eq!((tuned.words()[3], portable.words()[3]), (u32::MAX, u32::MAX));
    assert_eq!(report.entries().len(), 2);
}

#[test]
fn calls_and_loops_nest_to_any_depth() {
    const DEPTH: u32 = 30_000;
    let tuning = KernelTuning::new("k0", set![]).with_loop(DEPTH - 1, set![nofusion]);
    let (tuned, _) = tune(&chain(1, DEPTH, DEPTH, 1 << 20), tuning).unwrap();
    let loops = tuned.inspect().unwrap().kernels.remove(0).loops;
    assert_eq!(loops.len(), DEPTH as usize);
    assert_eq!(loops.last().unwrap().knobs.properties, set![nofusion]);
    assert_eq!(tuned.retarget(&Target::Portable).unwrap().1.entries().len(), 1);
}

#[test]
fn input_past_a_limit_is_refused() {
    // Zeroed pages that nothing touches take no memory.
    let mut words = vec![0; Module::MAX_BYTES / 4 + 1];
    words[0] = 0x0723_0203;
    let message = Module::from_words(words).unwrap_err().to_string();
    assert_eq!(message, "too large: the limit is 1073741824 bytes in a module");

    let shared_loops = chain(2100, 1, 2100, 1 << 20).inspect();
    assert!(matches!(shared_loops, Err(Error::TooLarge { limit: 4_194_304, .. })));

    let name = [vec![(1 << 20) - 7], pack(&"x".repeat(200_000))].concat();
    let long_names = inserted(&chain(1, 1, 2000, 1 << 20), Op::TypeVoid, Op::Name, &name).inspect();
    assert!(matches!(long_names, Err(Error::TooLarge { limit: 268_435_456, .. })));

    let grouped = rewritten(&fixture("scale_plain"), |all| {
        let at = all.iter().position(|it| it[0] == Op::Decorate as u32).unwrap();
        let decorations = (0..65).map(|value| vec![Op::Decorate as u32, 900, 5917, value]);
        let group =
            [vec![Op::DecorationGroup as u32, 900], vec![Op::GroupDecorate as u32, 900, 81]];
        all.splice(at..at, decorations.chain(group));
    });
    let message = grouped.inspect().unwrap_err().to_string();
    assert_eq!(message, "too large: the limit is 64 decorations in a group");
}

#[test]
#[ignore = "takes seconds in a debug build; run scripts/conformance"]
fn calls_past_their_limit_are_refused() {
    let shared_head = rewritten(&chain(1, 1, 0, 1 << 20), |all| {
        let label = all.iter().position(|it| it[0] == Op::Label as u32).unwrap();
        all.splice(label..label, vec![vec![Op::NoLine as u32]; 6000]);
        all.splice(1..1, vec![all[1].clone(); 6000]);
    });
    for module in [chain(6000, 6000, 0, 1 << 20), shared_head] {
        assert!(matches!(module.inspect(), Err(Error::TooLarge { limit: 33_554_432, .. })));
    }
}

#[test]
fn no_loop_control_is_written_after_an_unknown_one() {
    let unknown = rewritten(&fixture("scale_tuned"), |all| {
        let merge = all.iter_mut().find(|it| it[0] == Op::LoopMerge as u32).unwrap();
        merge.splice(3.., [0x200, 77]);
    });
    let with = |knobs| tune(&unknown, KernelTuning::new(SCALE, set![]).with_loop(0, knobs));
    let (before, _) = with(set![unroll(2)]).unwrap();
    assert_eq!(operands_of(&before, Op::LoopMerge), [[43, 45, 0x300, 2, 77]]);
    assert!(matches!(with(set![max_concurrency(2)]), Err(Error::Unmet { .. })));
}

#[test]
fn a_new_value_replaces_both_encodings_of_a_property() {
    const INFINITE: u32 = 4;
    const LENGTH: u32 = 8;
    let both = rewritten(&fixture("scale_tuned"), |all| {
        let merge = all.iter_mut().find(|it| it[0] == Op::LoopMerge as u32).unwrap();
        merge.splice(3.., [INFINITE | LENGTH, 61]);
    });
    for length in [5, 61] {
        let tuning = KernelTuning::new(SCALE, set![]).with_loop(0, set![ivdep(length)]);
        let (tuned, _) = tune(&both, tuning).unwrap();
        assert_eq!(operands_of(&tuned, Op::LoopMerge), [[43, 45, LENGTH, length]]);
    }
}

#[test]
fn damage_after_an_unknown_instruction_that_ends_the_preamble_is_found() {
    const UNKNOWN: u32 = 0xfffc;
    let module = rewritten(&fixture("scale_tuned"), |all| {
        let last = all.iter().rposition(|it| it[0] == Op::ExecutionMode as u32).unwrap();
        all.insert(last + 1, vec![UNKNOWN]);
        all.insert(last + 2, vec![Op::TypeVoid as u32, 9000]);
    });
    let mut words = module.words().to_vec();
    let at = 1 + words.iter().position(|&word| word == 1 << 16 | UNKNOWN).unwrap();
    words[at] = 0;
    let tuning = KernelTuning::new(SCALE, set![scheduler_target_fmax_mhz(300)]);
    let error = tune(&Module::from_words(words).unwrap(), tuning).unwrap_err();
    assert!(matches!(error, Error::Malformed { word, .. } if word == at), "{error}");
}

#[test]
fn parameters_of_one_id_are_not_tuned() {
    let module = rewritten(&fixture("scale_plain"), |all| {
        let last = all.iter().rposition(|it| it[0] == Op::FunctionParameter as u32).unwrap();
        all[last][2] = all[last - 1][2];
    });
    let tuning = KernelTuning::new(SCALE, set![]).with_argument(2, set![stable]);
    let message = tune(&module, tuning).unwrap_err().to_string();
    assert!(message.ends_with("of a parameter is defined twice"), "{message}");
}

#[test]
fn an_id_that_is_defined_twice_loses_no_code_in_silence() {
    let drop_kernels = |module: Module<'_>| {
        module.retarget_with(&Target::Portable, OnRefusal::DropKernels).map(drop)
    };
    let refused =
        inserted(&fixture("scale_plain"), Op::Return, Op::TaskSequenceReleaseALTERA, &[8]);
    let shadowed = inserted(&refused, Op::Function, Op::TypeBool, &[7]);
    assert!(matches!(drop_kernels(shadowed), Err(Error::Refused { .. })));

    let pipes = fixture("pipes");
    let take = operands_of(&pipes, Op::EntryPoint)[3][1];
    let doubled = inserted(&pipes, Op::ReadPipeBlockingALTERA, Op::Undef, &[2, take]);
    assert!(matches!(drop_kernels(doubled), Err(Error::Refused { .. })));
}

#[test]
fn what_belongs_before_the_types_is_an_error_after_them() {
    for op in [Op::Capability, Op::MemoryModel, Op::Name, Op::String, Op::Decorate] {
        let error =
            inserted(&fixture("scale_plain"), Op::Function, op, &[7, 0]).inspect().unwrap_err();
        assert!(error.to_string().ends_with("out of the order of sections"), "{op:?}: {error}");
    }
}

/// Tuning raised such a version, after which the same tuning had another effect.
#[test]
fn there_is_no_version_before_the_first() {
    let mut words = chain(1, 1, 1, 100).words().to_vec();
    words[1] = 0x0400;
    let error = Module::from_words(words).unwrap_err().to_string();
    assert!(error.contains("word 1") && error.contains("below SPIR-V 1.0"), "{error}");
}
