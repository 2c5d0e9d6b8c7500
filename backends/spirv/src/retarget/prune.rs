//! Removes kernels, with all the code and types that use what the target lacks.

use rspirv::spirv::Op;

use super::Pass;
use crate::Error;
use crate::module::{Instruction, References, Section, walk};

impl Pass<'_> {
    /// Removes the doomed nodes of `graph`, and all that names them. Returns `false` if that would
    /// leave no kernel, take an unknown instruction whose result might be in use, or take an id
    /// that another kernel has too.
    pub(super) fn prune(&mut self, graph: &References, is_doomed: &[bool]) -> Result<bool, Error> {
        let (module, preamble) = (self.module, self.module.preamble()?);
        let mut ids = Vec::new();
        for span in (0..graph.len()).filter(|&node| is_doomed[node]).map(|node| graph.span(node)) {
            if module.at(span.start as u32).op().is_none() {
                return Ok(false);
            }
            ids.extend(walk(module.words(), span.clone()).filter_map(Instruction::result));
            self.edits.remove(span);
        }
        ids.sort_unstable();
        let is_gone = |id: &u32| ids.binary_search(id).is_ok();
        let is_bystander = |id| is_gone(&id) && graph.find(id).is_some_and(|node| !is_doomed[node]);
        if module.entry_points()?.all(|entry| is_gone(&entry.words[2]))
            || module.entry_points()?.any(|entry| is_bystander(entry.words[2]))
        {
            return Ok(false);
        }
        for instruction in
            walk(module.words(), preamble.span(Section::EntryPoints).start..preamble.end())
        {
            let (subject, listed) = match instruction.op() {
                Some(Op::EntryPoint) => (instruction.word(2)?, instruction.string(3)?.1),
                Some(Op::GroupDecorate) => (instruction.word(1)?, instruction.tail(2)),
                Some(Op::Name | Op::MemberName | Op::ExecutionMode | Op::ExecutionModeId) => {
                    (instruction.word(1)?, &[][..])
                }
                Some(op) if op.is_annotation() => (instruction.word(1)?, &[][..]),
                _ => continue,
            };
            if is_gone(&subject) {
                self.edits.remove(instruction.span());
            } else if listed.iter().any(is_gone) {
                let head = &instruction.words[1..instruction.words.len() - listed.len()];
                let kept: Vec<_> = listed.iter().copied().filter(|id| !is_gone(id)).collect();
                self.edits.replace(instruction.span(), instruction.opcode(), &[head, &kept])?;
            }
        }
        self.strips_debug_information = true;
        Ok(true)
    }
}
