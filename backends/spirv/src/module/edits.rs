//! Changes to a module, collected first and then made in one copy.

use std::ops::Range;

use rspirv::spirv::Op;

use super::Instruction;
use crate::Error;

/// A stretch of the module and what takes its place. Offsets fit 32 bits, as a module's size does.
struct Edit {
    old: Range<u32>,
    new: Range<u32>,
}

#[derive(Default)]
pub(crate) struct Edits {
    edits: Vec<Edit>,
    words: Vec<u32>,
}

impl Edits {
    /// Deletes a stretch, along with any edit within it.
    pub(crate) fn remove(&mut self, span: Range<usize>) {
        match self.edits.last_mut() {
            Some(last) if last.new.is_empty() && last.old.end as usize == span.start => {
                last.old.end = span.end as u32;
            }
            _ => self.splice(span, self.words.len()),
        }
    }

    /// Changes the word at `at`.
    pub(crate) fn set(&mut self, at: usize, word: u32) {
        self.words.push(word);
        self.splice(at..at + 1, self.words.len() - 1);
    }

    /// Gives an instruction another opcode, and its first `length` words.
    pub(crate) fn recast(&mut self, instruction: Instruction<'_>, op: Op, length: usize) {
        let length = length.min(instruction.words.len());
        self.words.push((length as u32) << 16 | op as u32);
        self.words.extend(&instruction.words[1..length]);
        self.splice(instruction.span(), self.words.len() - length);
    }

    /// Puts a new instruction before word `at`, after those that were put there before.
    pub(crate) fn insert(&mut self, at: usize, op: Op, operands: &[&[u32]]) -> Result<(), Error> {
        self.replace(at..at, op as u32, operands)
    }

    /// Puts a new instruction in place of `span`.
    pub(crate) fn replace(
        &mut self,
        span: Range<usize>,
        opcode: u32,
        operands: &[&[u32]],
    ) -> Result<(), Error> {
        let length = 1 + operands.iter().map(|part| part.len()).sum::<usize>();
        if length > 0xffff {
            return Err(Error::TooLarge { what: "words in an instruction", limit: 0xffff });
        }
        self.words.push((length as u32) << 16 | opcode);
        operands.iter().for_each(|part| self.words.extend(*part));
        self.splice(span, self.words.len() - length);
        Ok(())
    }

    fn splice(&mut self, old: Range<usize>, new_start: usize) {
        let new = new_start as u32..self.words.len() as u32;
        self.edits.push(Edit { old: old.start as u32..old.end as u32, new });
    }

    /// The words of `module` with the edits made.
    pub(crate) fn applied_to(mut self, module: &[u32]) -> Vec<u32> {
        // At one offset, insertions come first, and then the edit that reaches furthest. Of two
        // that reach as far, a removal wins.
        self.edits.sort_by_key(|Edit { old, new }| {
            (old.start, !old.is_empty(), !old.end, !new.is_empty())
        });
        let (mut words, mut copied) = (Vec::with_capacity(module.len() + self.words.len()), 0);
        for Edit { old, new } in self.edits {
            if let Some(kept) = module.get(copied..old.start as usize) {
                words.extend_from_slice(kept);
                words.extend_from_slice(&self.words[new.start as usize..new.end as usize]);
            }
            copied = copied.max(old.end as usize);
        }
        words.extend_from_slice(&module[copied..]);
        words
    }
}
