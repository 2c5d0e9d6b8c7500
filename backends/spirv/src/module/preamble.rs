//! The index of all that stands before a module's types: enough to tune a kernel as a whole.

use std::ops::Range;

use rspirv::spirv::{Decoration, LinkageType, Op};

use super::instruction::next_notable;
use super::{HEADER_WORDS, Instruction};
use crate::Error;

/// The sections before the types, in the order that the specification gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    Modes,
    Debug,
    Annotations,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Preamble {
    /// Where each section ends. The next one starts there.
    ends: [usize; Section::Annotations as usize + 1],
    pub(crate) entry_points: Vec<u32>,
    pub(crate) modes: Vec<u32>,
    /// The annotations that this crate may act on, but for the many `Alignment`s and
    /// `FuncParamAttr`s of core SPIR-V. Declarations of alias scopes count as annotations.
    pub(crate) annotations: Vec<u32>,
    /// The `LinkageAttributes` that export something.
    pub(crate) exports: Vec<u32>,
}

impl Preamble {
    pub(super) fn parse(words: &[u32]) -> Result<Self, Error> {
        let (mut preamble, mut at) = (Self::default(), HEADER_WORDS);
        let mut section = Section::Capabilities;
        while at < words.len() {
            let instruction = Instruction::read(words, at)?;
            let Some(next) = section_of(instruction, section) else { break };
            if next < section {
                return Err(instruction.fault("an instruction is out of the order of sections"));
            }
            at = match next {
                Section::Debug if instruction.op().is_some_and(Op::is_debug) => {
                    let is_name = |opcode, _: &_| opcode == Op::Name as u32;
                    next_notable(words, instruction.end(), is_name)?.map_or(words.len(), |it| it.at)
                }
                Section::Debug | Section::Annotations => {
                    preamble.note_annotations(words, instruction)?
                }
                _ => preamble.note_run(words, instruction)?,
            };
            section = next;
            preamble.ends[section as usize..].fill(at);
        }
        preamble.ends.iter_mut().for_each(|end| *end = HEADER_WORDS.max(*end));
        if preamble.span(Section::MemoryModel).is_empty() {
            return Err(Error::malformed(at, "the module has no OpMemoryModel"));
        }
        Ok(preamble)
    }

    pub(crate) fn span(&self, section: Section) -> Range<usize> {
        let before = (section as usize).checked_sub(1);
        before.map_or(HEADER_WORDS, |before| self.ends[before])..self.ends[section as usize]
    }

    /// Where the types start.
    pub(crate) fn end(&self) -> usize {
        self.ends[Section::Annotations as usize]
    }

    /// Notes `first` and those of its opcode that follow it, and returns their end. It checks the
    /// operands that later passes rely on.
    fn note_run(&mut self, words: &[u32], first: Instruction<'_>) -> Result<usize, Error> {
        let (op, mut instruction) = (first.op(), first);
        loop {
            match op {
                Some(Op::Capability) => _ = instruction.word(1)?,
                Some(Op::Extension) => _ = instruction.string(1)?,
                Some(Op::ExtInstImport) => _ = instruction.string(2)?,
                Some(Op::EntryPoint) => {
                    instruction.string(3)?;
                    self.entry_points.push(instruction.at as u32);
                }
                Some(Op::ExecutionMode | Op::ExecutionModeId) => {
                    instruction.word(2)?;
                    self.modes.push(instruction.at as u32);
                }
                _ => {}
            }
            let end = instruction.end();
            if words.get(end).is_none_or(|word| word & 0xffff != first.opcode()) {
                return Ok(end);
            }
            instruction = Instruction::read(words, end)?;
        }
    }

    /// Notes `first` and the run of `OpDecorate`s after it, and returns their end.
    fn note_annotations(&mut self, words: &[u32], first: Instruction<'_>) -> Result<usize, Error> {
        const LINKAGE: u32 = Decoration::LinkageAttributes as u32;
        const ATTRIBUTE: u32 = Decoration::FuncParamAttr as u32;
        const FIRST_OF_VENDORS: u32 = 5000;
        let mut at = first.at;
        if !first.is(Op::Decorate) {
            if !first.is(Op::Nop) {
                self.annotations.push(at as u32);
            }
            return Ok(first.end());
        }
        let is_plain = |opcode, words: &[u32]| {
            let is_core = |&it: &u32| it < FIRST_OF_VENDORS && ![LINKAGE, ATTRIBUTE].contains(&it);
            opcode == Op::Decorate as u32 && words.get(2).is_some_and(is_core)
        };
        while let Some(instruction) = next_notable(words, at, is_plain)? {
            at = instruction.at;
            if !instruction.is(Op::Decorate) {
                return Ok(at);
            }
            let last = instruction.words[instruction.words.len() - 1];
            match instruction.word(2)? {
                LINKAGE if last == LinkageType::Export as u32 => self.exports.push(at as u32),
                ATTRIBUTE if last >= FIRST_OF_VENDORS => self.annotations.push(at as u32),
                FIRST_OF_VENDORS.. => self.annotations.push(at as u32),
                _ => {}
            }
            at = instruction.end();
        }
        Ok(words.len())
    }
}

/// The section of an instruction, or `None` if it belongs after them all.
#[inline]
fn section_of(instruction: Instruction<'_>, current: Section) -> Option<Section> {
    Some(match instruction.op() {
        Some(Op::Capability | Op::ConditionalCapabilityINTEL) => Section::Capabilities,
        Some(Op::Extension | Op::ConditionalExtensionINTEL) => Section::Extensions,
        Some(Op::ExtInstImport) => Section::Imports,
        Some(Op::MemoryModel | Op::SamplerImageAddressingModeNV) => Section::MemoryModel,
        Some(Op::EntryPoint | Op::ConditionalEntryPointINTEL) => Section::EntryPoints,
        Some(Op::ExecutionMode | Op::ExecutionModeId) => Section::Modes,
        Some(Op::Line | Op::NoLine) => return None,
        Some(op) if op.is_debug() => Section::Debug,
        Some(op) if op.is_annotation() => Section::Annotations,
        // The Khronos translator writes these between the names and the decorations.
        Some(Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL) => {
            current.max(Section::Debug)
        }
        Some(Op::Nop) => current,
        // An unknown instruction cannot end the preamble before the entry points are over.
        None if current < Section::Modes => current,
        _ => return None,
    })
}

/// Whether `instruction` may stand in the preamble only. Alias scopes may stand in functions too.
pub(super) fn is_declaration(instruction: Instruction<'_>) -> bool {
    section_of(instruction, Section::Debug).is_some_and(|section| {
        section != Section::Debug || instruction.op().is_some_and(Op::is_debug)
    })
}
