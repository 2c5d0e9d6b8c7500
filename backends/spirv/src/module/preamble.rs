//! The index of all that stands before a module's types: enough to tune a kernel as a whole.

use std::ops::Range;

use rspirv::spirv::{BuiltIn, Decoration, LinkageType, Op};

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

/// Instructions by the id that they apply to.
#[derive(Clone, Debug, Default)]
pub(crate) struct ByTarget(Vec<(u32, u32)>);

impl ByTarget {
    /// From pairs of an id and an offset.
    pub(crate) fn new(mut pairs: Vec<(u32, u32)>) -> Self {
        pairs.sort_unstable();
        Self(pairs)
    }

    /// The offsets of the instructions that apply to `id`, rising.
    pub(crate) fn of(&self, id: u32) -> impl Iterator<Item = u32> {
        let rest = &self.0[self.0.partition_point(|&(other, _)| other < id)..];
        rest.iter().take_while(move |&&(other, _)| other == id).map(|&(_, at)| at)
    }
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
                    skip_names(words, instruction.end())
                }
                Section::Debug | Section::Annotations => {
                    preamble.note_annotations(words, instruction)?
                }
                _ => preamble.note(instruction)?,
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

    /// Checks the operands that later passes rely on, and returns the instruction's end.
    fn note(&mut self, instruction: Instruction<'_>) -> Result<usize, Error> {
        match instruction.op() {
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
        Ok(instruction.end())
    }

    /// Notes `first` and the run of `OpDecorate`s after it, and returns their end.
    fn note_annotations(&mut self, words: &[u32], first: Instruction<'_>) -> Result<usize, Error> {
        const LINKAGE: u32 = Decoration::LinkageAttributes as u32;
        const BUILT_IN: u32 = Decoration::BuiltIn as u32;
        const ATTRIBUTE: u32 = Decoration::FuncParamAttr as u32;
        const FIRST_OF_VENDORS: u32 = 5000;
        let mut at = first.at;
        if !first.is(Op::Decorate) {
            if !first.is(Op::Nop) {
                self.annotations.push(at as u32);
            }
            return Ok(first.end());
        }
        while words.get(at).is_some_and(|first| first & 0xffff == Op::Decorate as u32) {
            let instruction = Instruction::read(words, at)?;
            let last = instruction.words[instruction.words.len() - 1];
            match instruction.word(2)? {
                LINKAGE if last == LinkageType::Export as u32 => self.exports.push(at as u32),
                BUILT_IN if last == BuiltIn::WorkgroupSize as u32 => {
                    self.annotations.push(at as u32)
                }
                ATTRIBUTE if last >= FIRST_OF_VENDORS => self.annotations.push(at as u32),
                FIRST_OF_VENDORS.. => self.annotations.push(at as u32),
                _ => {}
            }
            at = instruction.end();
        }
        Ok(at)
    }
}

/// The end of the run of whole `OpName`s at `at`. In a compiler's output it is most of the section.
fn skip_names(words: &[u32], mut at: usize) -> usize {
    while let Some(&first) = words.get(at)
        && first & 0xffff == Op::Name as u32
        && let length @ 1.. = (first >> 16) as usize
        && at + length <= words.len()
    {
        at += length;
    }
    at
}

/// The section of an instruction, or `None` if it belongs after them all.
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

/// Whether `instruction` has meaning, and belongs in the preamble.
pub(super) fn is_declaration(instruction: Instruction<'_>) -> bool {
    section_of(instruction, Section::Debug).is_some_and(|section| section != Section::Debug)
}
