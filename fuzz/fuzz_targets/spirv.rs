//! SPIR-V words, and inspecting, tuning and retargeting them.

#![no_main]

#[path = "../../backends/spirv/tests/modules/invariants.rs"]
mod invariants;
#[path = "../../backends/spirv/tests/modules/random.rs"]
mod random;

use fastrand::Rng;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // No pass reads the generator's word, so it can choose the target and the tuning.
    let generator = bytes.as_chunks().0.get(2).copied().unwrap_or_default();
    invariants::check(bytes, &mut Rng::with_seed(u32::from_le_bytes(generator).into()));
});

// Most changes to bytes derail the stream of words, so half of the changes keep instructions whole.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    let words: Vec<_> =
        data[..size].as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
    let Some((header, mut all)) = split(&words).filter(|_| rng.bool()) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    };
    change(&mut all, &mut rng);
    all.iter_mut().for_each(|it| it[0] = (it.len() as u32) << 16 | it[0] & 0xffff);
    let bytes = header.iter().chain(all.iter().flatten()).flat_map(|word| word.to_le_bytes());
    data.iter_mut().zip(bytes).take(max_size).map(|(old, new)| *old = new).count()
});

/// The header, and at least one instruction.
fn split(words: &[u32]) -> Option<(&[u32], Vec<Vec<u32>>)> {
    let ((header, mut rest), mut all) = (words.split_at_checked(5)?, Vec::new());
    while all.is_empty() || !rest.is_empty() {
        all.push(rest.split_off(..(rest.first()? >> 16).max(1) as usize)?.to_vec());
    }
    Some((header, all))
}

fn change(all: &mut Vec<Vec<u32>>, rng: &mut Rng) {
    let at = rng.usize(..all.len());
    let near = all[(at + rng.usize(..16)).saturating_sub(8).min(all.len() - 1)].clone();
    // The opcodes and enumerants of core SPIR-V, those of Intel, or a word that is in use.
    let words = [rng.u32(..400), rng.u32(5600..6200), near[rng.usize(..near.len())]];
    let (word, position) = (words[rng.usize(..3)], rng.usize(..all[at].len()));
    match rng.u8(..6) {
        0 => drop(all.remove(at)),
        1 => all.insert(at, near),
        2 => all[at].truncate(position + 1),
        3 => all[at].push(word),
        _ => all[at][position] = word,
    }
}
