//! Instructions as bounds-checked slices of a module's words.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use rspirv::grammar::INSTRUCTION_TABLE;
use rspirv::spirv::Op;

use super::text;
use crate::Error;

/// One instruction, where it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction<'w> {
    /// The offset of its first word in the module.
    pub(crate) at: usize,
    /// Never empty.
    pub(crate) words: &'w [u32],
}

impl<'w> Instruction<'w> {
    /// The instruction that starts at word `at` of `module`.
    #[inline]
    pub(crate) fn read(module: &'w [u32], at: usize) -> Result<Self, Error> {
        let length = module.get(at).map_or(1, |first| first >> 16) as usize;
        match module.get(at..at + length) {
            Some([]) => Err(Error::malformed(at, "an instruction has a length of 0")),
            Some(words) => Ok(Self { at, words }),
            None => Err(Error::malformed(at, "an instruction runs past the end of the module")),
        }
    }

    /// [`Instruction::read`] for an offset that an earlier walk has been to.
    #[inline]
    pub(crate) fn revisit(module: &'w [u32], at: u32) -> Self {
        let at = at as usize;
        Self { at, words: &module[at..at + (module[at] >> 16) as usize] }
    }

    #[inline]
    pub(crate) fn opcode(self) -> u32 {
        self.words[0] & 0xffff
    }

    #[inline]
    pub(crate) fn op(self) -> Option<Op> {
        // `Op::from_u32` is a call and a search, which would double the time of a walk.
        static OPS: LazyLock<Vec<Option<Op>>> = LazyLock::new(|| {
            let last = INSTRUCTION_TABLE.iter().map(|known| known.opcode as u32).max();
            (0..=last.unwrap_or(0)).map(Op::from_u32).collect()
        });
        *OPS.get(self.opcode() as usize)?
    }

    #[inline]
    pub(crate) fn is(self, op: Op) -> bool {
        self.opcode() == op as u32
    }

    #[inline]
    pub(crate) fn end(self) -> usize {
        self.at + self.words.len()
    }

    pub(crate) fn span(self) -> Range<usize> {
        self.at..self.end()
    }

    /// The word at `index`, where the opcode is at 0.
    #[inline]
    pub(crate) fn word(self, index: usize) -> Result<u32, Error> {
        self.words.get(index).copied().ok_or_else(|| self.fault("an instruction lacks an operand"))
    }

    /// The words from `index` on, which may be none.
    #[inline]
    pub(crate) fn tail(self, index: usize) -> &'w [u32] {
        self.words.get(index..).unwrap_or_default()
    }

    /// The string at `index`, and the words after it.
    pub(crate) fn string(self, index: usize) -> Result<(Cow<'w, [u8]>, &'w [u32]), Error> {
        let mut rest = self.tail(index);
        let string = text::take(&mut rest).ok_or_else(|| self.fault("a string has no end"))?;
        Ok((string, rest))
    }

    pub(crate) fn fault(self, problem: &'static str) -> Error {
        Error::malformed(self.at, problem)
    }
}

/// The instructions of a stretch that an earlier walk has checked.
#[inline]
pub(crate) fn walk(module: &[u32], span: Range<usize>) -> impl Iterator<Item = Instruction<'_>> {
    let mut at = span.start;
    std::iter::from_fn(move || {
        let instruction = (at < span.end).then(|| Instruction::revisit(module, at as u32))?;
        at = instruction.end();
        Some(instruction)
    })
}

/// The first instruction from `at` on that is not plain, by its opcode and words.
/// This is the inner loop of each first walk, and checks every length on its way.
#[inline]
pub(super) fn next_notable(
    module: &[u32],
    mut at: usize,
    is_plain: impl Fn(u32, &[u32]) -> bool,
) -> Result<Option<Instruction<'_>>, Error> {
    // Each step waits for the load of a length, so it is worth sparing that a shift.
    let halves: &[[u16; 2]] = bytemuck::cast_slice(module);
    let (low, high) = if cfg!(target_endian = "little") { (0, 1) } else { (1, 0) };
    while let Some(first) = halves.get(at) {
        let end = at + usize::from(first[high]);
        if end == at || end > module.len() || !is_plain(first[low].into(), &module[at..end]) {
            return Instruction::read(module, at).map(Some);
        }
        at = end;
    }
    Ok(None)
}
