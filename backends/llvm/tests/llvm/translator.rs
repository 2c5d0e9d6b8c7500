//! IR from clang, tuned here and translated by llvm-spirv, against the SPIR-V backend.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use kernel_knobs_core::{Place, Site};
use kernel_knobs_llvm::{Options, loop_metadata};
use kernel_knobs_properties::Scope;
use kernel_knobs_spirv::{KernelTuning, Module, OnConflict, Target};

use crate::editing::{AWKWARD, OVERRIDE};
use crate::samples::{ARGUMENT, FUNCTION, KERNEL, LOOP, Sample};
use crate::{set, tune};

/// Runs `command INPUT -o OUTPUT`.
fn filter(command: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    let [from, to] = ["input", "output"].map(|name| directory.path().join(name));
    fs::write(&from, input).unwrap();
    let mut words = command.split_whitespace();
    let mut program = Command::new(words.next().unwrap());
    let output = program.args(words).arg(&from).arg("-o").arg(&to).output().expect(command);
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    fs::read(to).unwrap()
}

/// Its loop has a node, which is renamed so that a test can give it any hints.
static IR: LazyLock<String> = LazyLock::new(|| {
    let clang = "clang-19 -x cl -target spir64 -O0 -emit-llvm -S";
    let ir = String::from_utf8(filter(clang, include_str!("kernel.cl"))).unwrap();
    let node = ir.split_once("!llvm.loop ").unwrap().1.lines().next().unwrap();
    ir.replace(&format!("!llvm.loop {node}"), "!llvm.loop !999")
});

fn with_loop(list: &str) -> String {
    let place = Place::new("k", Site::Loop(0));
    let (node, _) = loop_metadata(set(list), 999, &place, &Options::default()).unwrap();
    format!("{}!999 = distinct {node}\n", *IR)
}

fn translate(ir: &str) -> Module<'static> {
    let translator = "llvm-spirv-19 --spirv-ext=+all,-SPV_INTEL_optnone";
    Module::from_bytes(&filter(translator, filter("llvm-as-19", ir))).unwrap().into_owned()
}

/// The modes, decorations and loop controls of a module, each as its opcode and literals.
fn knobs(module: &Module<'_>) -> Vec<Vec<u32>> {
    let (mut rest, mut knobs) = (&module.words()[5..], Vec::new());
    while let [first, ..] = rest {
        let (instruction, after) = rest.split_at((first >> 16) as usize);
        match (first & 0xffff, instruction) {
            (opcode @ (16 | 71), [_, _, literals @ ..]) => {
                knobs.push([&[opcode], literals].concat())
            }
            // OpLoopMerge and OpLoopControlINTEL say the same, and a mask of 0 says nothing.
            (246, [_, _, _, literals @ ..]) | (5887, [_, literals @ ..]) if literals != [0] => {
                knobs.push([&[246], literals].concat());
            }
            _ => {}
        }
        rest = after;
    }
    knobs.sort();
    knobs
}

fn assert_backends_agree(
    samples: &BTreeSet<String>,
    via_llvm: fn(&str) -> String,
    tuning: fn(&str) -> KernelTuning,
) {
    let plain = translate(&with_loop(""));
    for list in samples {
        let (direct, _) =
            plain.apply_all(&[tuning(list)], &Target::Fpga, OnConflict::Refuse).unwrap();
        assert_ne!(knobs(&direct), knobs(&plain), "{list}");
        assert_eq!(knobs(&translate(&via_llvm(list))), knobs(&direct), "{list}");
    }
}

/// The samples, and each again with its last number at the extremes that the rules allow.
fn lists(samples: &[Sample], scope: Scope) -> BTreeSet<String> {
    // The translator does not know `!sycl_declared_aspects`.
    let lists = samples.iter().map(|(list, _)| *list).filter(|list| !list.contains("device_has"));
    let with_number = lists.clone().filter_map(|list| list.rsplit_once(" = "));
    let extremes = with_number
        .filter(|(_, value)| value.parse::<u32>().is_ok())
        .flat_map(|(start, _)| [0, 1, 1 << 31, u32::MAX].map(|value| format!("{start} = {value}")))
        .filter(|list| set(list).validate(scope).is_ok());
    lists.map(String::from).chain(extremes).collect()
}

#[test]
#[ignore = "needs clang-19, llvm-as-19 and llvm-spirv-19; run scripts/conformance"]
fn kernel_properties_translate_to_what_the_spirv_backend_writes() {
    assert_backends_agree(
        &lists(&[KERNEL, FUNCTION].concat(), Scope::Kernel),
        |list| tune(&with_loop(""), None, list, &OVERRIDE).unwrap(),
        |list| KernelTuning::new("k", set(list)),
    );
}

#[test]
#[ignore = "needs clang-19, llvm-as-19 and llvm-spirv-19; run scripts/conformance"]
fn a_called_function_gets_the_decorations_that_a_kernel_gets() {
    let ir = |convention| {
        format!("target triple = \"spir64\"\ndefine {convention} void @k() {{ ret void }}")
    };
    let [called, kernel] = [ir("spir_func"), ir("spir_kernel")];
    let added = |ir: &str, list: &str| {
        let before = knobs(&translate(ir));
        let mut after = knobs(&translate(&tune(ir, None, list, &OVERRIDE).unwrap()));
        after.retain(|knob| !before.contains(knob));
        after.dedup();
        after
    };
    for list in lists(&[KERNEL, FUNCTION].concat(), Scope::Function) {
        if set(&list).validate(Scope::Function).is_ok() {
            let found = added(&called, &list);
            assert!(!found.is_empty() && found == added(&kernel, &list), "{list}: {found:?}");
        }
    }
}

#[test]
#[ignore = "needs clang-19, llvm-as-19 and llvm-spirv-19; run scripts/conformance"]
fn argument_properties_translate_to_what_the_spirv_backend_writes() {
    assert_backends_agree(
        &lists(ARGUMENT, Scope::Pointer),
        |list| tune(&with_loop(""), Some(0), list, &OVERRIDE).unwrap(),
        |list| KernelTuning::new("k", set("")).with_argument(0, set(list)),
    );
}

#[test]
#[ignore = "needs clang-19, llvm-as-19 and llvm-spirv-19; run scripts/conformance"]
fn loop_properties_translate_to_what_the_spirv_backend_writes() {
    let tuning = |list: &str| KernelTuning::new("k", set("")).with_loop(0, set(list));
    assert_backends_agree(&lists(LOOP, Scope::Loop), with_loop, tuning);
}

#[test]
#[ignore = "needs clang-19, llvm-as-19 and llvm-spirv-19; run scripts/conformance"]
fn the_four_interfaces_become_their_execution_modes() {
    for (list, mode, operand) in [
        ("ip_interface_streaming = true", 6154, 0),
        ("ip_interface_streaming = true; ip_stall_free_return = true", 6154, 1),
        ("ip_interface_csr = true", 6160, 0),
        ("ip_interface_csr = true; ip_wait_for_done_write = true", 6160, 1),
    ] {
        let mut modes = knobs(&translate(&tune(&with_loop(""), None, list, &OVERRIDE).unwrap()));
        modes.retain(|knob| matches!(knob[..], [16, 6154 | 6160, ..]));
        assert_eq!(modes, [[16, mode, operand]]);
    }
}

#[test]
#[ignore = "needs llvm-as-19; run scripts/conformance"]
fn awkward_ir_still_assembles_with_everything_on_it() {
    let mut source = AWKWARD.to_owned();
    for (argument, samples) in [(None, KERNEL), (Some(0), ARGUMENT), (Some(4), ARGUMENT)] {
        for (list, _) in samples {
            source = tune(&source, argument, list, &OVERRIDE).unwrap();
        }
    }
    let canonical =
        String::from_utf8(filter("llvm-dis-19", filter("llvm-as-19", &source))).unwrap();
    let read = |ir: &str| {
        let mut module = kernel_knobs_llvm::Module::parse(ir).unwrap();
        let kernel = module.function("k").unwrap();
        (kernel.properties(&OVERRIDE), kernel.argument_properties(4, &OVERRIDE).unwrap())
    };
    assert_eq!(read(&canonical), read(&source));
}
