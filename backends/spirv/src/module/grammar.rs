//! Which words of an instruction are ids, by the Khronos grammar.

use std::sync::LazyLock;

use rspirv::grammar::{INSTRUCTION_TABLE, LogicalOperand, OperandKind, OperandQuantifier};

use super::Instruction;

/// rspirv's own look-up is a linear search.
fn operands(instruction: Instruction<'_>) -> Option<&'static [LogicalOperand]> {
    static BY_OPCODE: LazyLock<Vec<Option<&[LogicalOperand]>>> = LazyLock::new(|| {
        let last = INSTRUCTION_TABLE.iter().map(|known| known.opcode as usize).max();
        let mut table = vec![None; last.map_or(0, |last| last + 1)];
        INSTRUCTION_TABLE
            .iter()
            .for_each(|known| table[known.opcode as usize] = Some(known.operands));
        table
    });
    *BY_OPCODE.get(instruction.opcode() as usize)?
}

impl Instruction<'_> {
    /// The id that the instruction defines.
    pub(crate) fn result(self) -> Option<u32> {
        let mut leading = operands(self)?.iter().take(2);
        let position = leading.position(|operand| operand.kind == OperandKind::IdResult)?;
        self.words.get(1 + position).copied()
    }

    /// The id of the value that the instruction defines, and that of its type.
    pub(crate) fn typed_result(self) -> Option<(u32, u32)> {
        let has_type = operands(self)?.first()?.kind == OperandKind::IdResultType;
        has_type.then_some((*self.words.get(2)?, self.words[1]))
    }

    /// Calls `visit` with each id that the instruction uses, but for those after a memory access
    /// or loop control. Where the grammar does not tell, any word may be an id.
    pub(crate) fn visit_ids(self, mut visit: impl FnMut(u32)) {
        use OperandKind::*;
        let mut words = self.tail(1).iter().copied();
        let Some(operands) = operands(self) else { return words.for_each(visit) };
        for LogicalOperand { kind, quantifier } in operands {
            match kind {
                IdRef | PairIdRefIdRef if *quantifier == OperandQuantifier::ZeroOrMore => {
                    return words.for_each(visit);
                }
                IdRef | IdResultType | IdScope | IdMemorySemantics => {
                    words.next().into_iter().for_each(&mut visit);
                }
                ImageOperands | LiteralSpecConstantOpInteger => {
                    return words.skip(1).for_each(visit);
                }
                LiteralString | MemoryAccess | LoopControl => return,
                _ => _ = words.next(),
            }
        }
    }
}
