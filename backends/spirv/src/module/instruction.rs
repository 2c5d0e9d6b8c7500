//! Instructions as bounds-checked slices of a module's words.

use std::borrow::Cow;
use std::ops::Range;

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
        Op::from_u32(self.opcode())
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
