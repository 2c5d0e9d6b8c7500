//! Tells, during the one walk over a module, which functions may have a loop without a control.
//!
//! Every cycle has a branch that leads backwards. If each of those leads to a block with a loop
//! control, the controls are all the loops that there are, and the function needs no flow graph.

use rspirv::spirv::Op;

use super::Instruction;

/// Labels that share a slot are taken for each other, which costs only time.
const SLOTS: usize = 1024;

pub(super) struct Markers {
    /// By label, the last function that had such a block without a control.
    unmarked: [u32; SLOTS],
    /// Counted from 1.
    function: u32,
    /// The slot of the current block, and what it held before.
    block: (usize, u32),
    may_have_unmarked_loop: bool,
}

impl Markers {
    pub(super) fn new() -> Self {
        Self { unmarked: [0; SLOTS], function: 1, block: (0, 0), may_have_unmarked_loop: false }
    }

    #[inline]
    pub(super) fn note_label(&mut self, label: u32) {
        let slot = label as usize % SLOTS;
        self.block = (slot, std::mem::replace(&mut self.unmarked[slot], self.function));
    }

    pub(super) fn note_control(&mut self) {
        let (slot, before) = self.block;
        self.unmarked[slot] = before;
    }

    #[inline]
    pub(super) fn note_branch(&mut self, branch: Instruction<'_>) {
        for &label in branch.tail(if branch.is(Op::Branch) { 1 } else { 2 }) {
            self.may_have_unmarked_loop |= self.unmarked[label as usize % SLOTS] == self.function;
        }
    }

    /// Returns whether the function may have a loop without a control.
    pub(super) fn end_function(&mut self) -> bool {
        self.function += 1;
        std::mem::take(&mut self.may_have_unmarked_loop)
    }
}
