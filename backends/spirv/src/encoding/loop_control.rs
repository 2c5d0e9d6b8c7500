//! The mask of a loop with its operands, which follow in the order of their bits.

use rspirv::spirv::LoopControl as Bits;

use super::{Item, Kind, Slot, rows_of};
use crate::module::{Instruction, mask_position};
use crate::{Error, Target};

pub(super) const DEPENDENCY_ARRAY: u32 = Bits::DEPENDENCY_ARRAY_ALTERA.bits();

/// A loop control, as one item for each bit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LoopControl {
    pub(crate) items: Vec<Item>,
}

impl LoopControl {
    /// The mask and its operands, as they end an `OpLoopMerge` or `OpLoopControlINTEL`.
    pub(crate) fn words(&self) -> Vec<u32> {
        let mut items: Vec<_> = self.items.iter().collect();
        items.sort_by_key(|item| item.enumerant.trailing_zeros());
        let mask = items.iter().fold(0, |mask, item| mask | item.enumerant);
        [mask].into_iter().chain(items.iter().flat_map(|item| item.operands.clone())).collect()
    }

    /// Whether it can be read again: nothing tells where the operands of an unknown bit end.
    pub(crate) fn has_unknown_bits_last(&self, target: &Target) -> bool {
        let bits = || self.items.iter().map(|item| 1 << item.enumerant.trailing_zeros());
        let highest = bits().max();
        bits().all(|bit| Some(bit) == highest || operand_count(bit, &[], target).is_some())
    }

    /// Reads an `OpLoopMerge` or `OpLoopControlINTEL`.
    pub(crate) fn parse(control: Instruction<'_>, target: &Target) -> Result<Self, Error> {
        let mut items = Vec::new();
        Self::split(control, target, |enumerant, operands| {
            items.push(Item { enumerant, operands: operands.to_vec() });
        })?;
        Ok(Self { items })
    }

    /// Calls `visit` with each bit and its operands. Unknown bits above all known ones come last,
    /// as one, with the words that are left.
    pub(crate) fn split<'w>(
        control: Instruction<'w>,
        target: &Target,
        mut visit: impl FnMut(u32, &'w [u32]),
    ) -> Result<(), Error> {
        let misfit = || control.fault("the operands of a loop control do not fit its mask");
        let position = mask_position(control);
        let (mut mask, mut operands) = (control.word(position)?, control.tail(position + 1));
        while mask != 0 {
            let bit = 1 << mask.trailing_zeros();
            let Some(count) = operand_count(bit, operands, target) else {
                let is_last = mask & Bits::all().bits() == 0;
                return is_last.then(|| visit(mask, operands)).ok_or_else(misfit);
            };
            visit(bit, operands.split_off(..count).ok_or_else(misfit)?);
            mask ^= bit;
        }
        if operands.is_empty() { Ok(()) } else { Err(misfit()) }
    }
}

/// From the extension's text. The Khronos grammar gives both the array and the count one word.
fn operand_count(bit: u32, operands: &[u32], target: &Target) -> Option<usize> {
    let Some(known) = Bits::from_bits(bit) else {
        let row = rows_of(Slot { kind: Kind::LoopBit, enumerant: bit }, target).next();
        return row.map(|row| row.operands.len());
    };
    Some(match known {
        Bits::UNROLL | Bits::DONT_UNROLL | Bits::DEPENDENCY_INFINITE | Bits::NO_FUSION_ALTERA => 0,
        Bits::LOOP_COUNT_ALTERA => 6,
        Bits::DEPENDENCY_ARRAY_ALTERA => {
            operands.first().map_or(1, |&pairs| 1 + 2 * operands.len().min(pairs as usize))
        }
        _ => 1,
    })
}
