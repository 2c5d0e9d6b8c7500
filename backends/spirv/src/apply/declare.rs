//! Writes the new modes and decorations, and declares what they need.

use std::collections::HashSet;

use rspirv::spirv::Op;

use super::Pass;
use super::attach::{Addition, op};
use crate::encoding::Kind;
use crate::encoding::features::is_same_extension;
use crate::module::{ById, References, Section, Tour, VERSION_WORD, text};
use crate::{Error, SpirvVersion};

impl Pass<'_> {
    pub(super) fn declare(&mut self) -> Result<(), Error> {
        let (module, preamble) = (self.module, self.module.preamble()?);
        for &capability in &self.needs.capabilities {
            let mut declared = module.declarations(Section::Capabilities, Op::Capability)?;
            if !declared.any(|declared| declared.words[1] == capability) {
                let end = preamble.span(Section::Capabilities).end;
                self.edits.insert(end, Op::Capability, &[&[capability]])?;
            }
        }
        for extension in &self.needs.extensions {
            let mut declared = module.declarations(Section::Extensions, Op::Extension)?;
            if !declared
                .any(|declared| is_same_extension(extension, &text::lossy(declared.tail(1))))
            {
                let end = preamble.span(Section::Extensions).end;
                self.edits.insert(end, Op::Extension, &[&text::words(extension)])?;
            }
        }
        for (wanted, section) in
            [(Kind::Mode, Section::Modes), (Kind::Decoration, Section::Annotations)]
        {
            for Addition { kind, id, item } in self.additions.iter().filter(|it| it.kind == wanted)
            {
                let operands = [&[*id, item.enumerant][..], &item.operands];
                self.edits.insert(preamble.span(section).end, op(*kind), &operands)?;
            }
        }
        if self.needs.version > module.version() {
            self.edits.set(VERSION_WORD, self.needs.version.word());
            if (module.version()..self.needs.version).contains(&SpirvVersion::V1_3) {
                self.list_interfaces()?;
            }
        }
        Ok(())
    }

    /// From SPIR-V 1.4 on, an entry point lists every global variable that it uses, and each once.
    fn list_interfaces(&mut self) -> Result<(), Error> {
        let (module, graph) = (self.module, References::new(self.module)?);
        let first = |node: usize| module.at(graph.span(node).start as u32);
        let (mut tour, mut used) = (Tour::new(graph.len()), Vec::new());
        let mut budget = crate::module::Budget::of_parts();
        let functions = module.entry_points()?.map(|entry| (entry.words[2], entry.at as u32));
        let entries = ById::new(functions.collect());
        for node in (0..graph.len()).filter(|&node| first(node).is(Op::Variable)) {
            let variable = first(node).word(2)?;
            let users = graph.with_users([node], &mut tour)?.iter();
            for entry in
                users.filter_map(|&user| first(user).result()).flat_map(|id| entries.of(id))
            {
                budget.spend(1)?;
                used.push((entry, variable));
            }
        }
        let used = ById::new(used);
        for entry in module.entry_points()? {
            let (listed, mut seen) = (entry.string(3)?.1, HashSet::new());
            let all = listed.iter().copied().chain(used.of(entry.at as u32));
            let all: Vec<_> = all.filter(|&variable| seen.insert(variable)).collect();
            let head = &entry.words[1..entry.words.len() - listed.len()];
            self.edits.replace(entry.span(), entry.opcode(), &[head, &all])?;
        }
        Ok(())
    }
}
