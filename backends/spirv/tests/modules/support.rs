//! Fixtures, and a reader and a writer of words that share no code with the crate's.

use std::collections::BTreeSet;
use std::path::PathBuf;

use kernel_knobs_core::Report;
use kernel_knobs_properties::{KernelProperties, PropertyFile};
use kernel_knobs_spirv::rspirv::spirv::Op;
use kernel_knobs_spirv::{Error, KernelTuning, Module, OnConflict, Target};

pub(crate) use crate::invariants::cpu;

pub(crate) const FIXTURES: [&str; 12] = [
    "debug_info",
    "grid_plain",
    "grid_tuned",
    "memory",
    "pipes",
    "ports_plain",
    "ports_tuned",
    "reg_usm",
    "scale_plain",
    "scale_tuned",
    "shared_helper",
    "unstructured",
];

pub(crate) const SCALE: &str = "_ZTS5scale";

fn fixture_path(file: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/dpcpp").join(file)
}

pub(crate) fn fixture_bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture_path(&format!("{name}.spv"))).unwrap()
}

pub(crate) fn fixture(name: &str) -> Module<'static> {
    Module::from_bytes(&fixture_bytes(name)).unwrap().into_owned()
}

pub(crate) fn tune(
    module: &Module<'_>,
    tuning: KernelTuning,
) -> Result<(Module<'static>, Report), Error> {
    module.apply_all(&[tuning], &Target::Fpga, OnConflict::Refuse)
}

/// Each instruction as its opcode and then its operands.
pub(crate) fn instructions(module: &Module<'_>) -> Vec<Vec<u32>> {
    let (mut rest, mut all) = (&module.words()[5..], Vec::new());
    while let Some(first) = rest.first() {
        let (instruction, after) = rest.split_at((first >> 16) as usize);
        all.push([&[first & 0xffff], &instruction[1..]].concat());
        rest = after;
    }
    all
}

/// The operands of each instruction of one kind.
pub(crate) fn operands_of(module: &Module<'_>, op: Op) -> Vec<Vec<u32>> {
    let all = instructions(module).into_iter();
    all.filter(|instruction| instruction[0] == op as u32).map(|found| found[1..].to_vec()).collect()
}

pub(crate) fn capabilities(module: &Module<'_>) -> BTreeSet<u32> {
    operands_of(module, Op::Capability).concat().into_iter().collect()
}

pub(crate) fn extensions(module: &Module<'_>) -> BTreeSet<String> {
    operands_of(module, Op::Extension).iter().map(|words| unpack(words)).collect()
}

/// The instructions that `after` has and `before` lacks.
pub(crate) fn added(before: &Module<'_>, after: &Module<'_>) -> BTreeSet<Vec<u32>> {
    let before: BTreeSet<_> = instructions(before).into_iter().collect();
    instructions(after).into_iter().filter(|instruction| !before.contains(instruction)).collect()
}

pub(crate) fn pack(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(text.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

pub(crate) fn unpack(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8(bytes.collect()).unwrap()
}

/// `module` after `change` has had its way with the list of its [`instructions`].
pub(crate) fn rewritten(
    module: &Module<'_>,
    change: impl FnOnce(&mut Vec<Vec<u32>>),
) -> Module<'static> {
    let (mut all, mut words) = (instructions(module), module.words()[..5].to_vec());
    change(&mut all);
    for instruction in all {
        words.push((instruction.len() as u32) << 16 | instruction[0]);
        words.extend(&instruction[1..]);
    }
    Module::from_words(words).unwrap()
}

/// `module` with one more instruction, before the first of the kind `before`.
pub(crate) fn inserted(
    module: &Module<'_>,
    before: Op,
    op: Op,
    operands: &[u32],
) -> Module<'static> {
    rewritten(module, |all| {
        let at = all.iter().position(|instruction| instruction[0] == before as u32).unwrap();
        all.insert(at, [&[op as u32], operands].concat());
    })
}

pub(crate) fn with_extension(module: &Module<'_>, name: &str) -> Module<'static> {
    inserted(module, Op::ExtInstImport, Op::Extension, &pack(name))
}

/// The knobs of the `*_tuned.cpp` fixtures, from their property files, by the name of their pair.
pub(crate) fn tunings() -> [(&'static str, KernelTuning); 3] {
    ["scale", "grid", "ports"].map(|pair| {
        let mut file = PropertyFile::read(fixture_path(&format!("{pair}.toml"))).unwrap();
        let (name, KernelProperties { kernel, arguments, loops }) =
            file.kernels.pop_first().unwrap();
        (pair, KernelTuning { name, properties: kernel, arguments, loops })
    })
}
