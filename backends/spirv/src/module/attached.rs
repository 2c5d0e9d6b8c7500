//! The execution modes and decorations of given ids.

use std::borrow::Cow;

use rspirv::spirv::{Decoration, ExecutionMode, FunctionParameterAttribute, Op};

use super::{ById, Instruction, Module, Preamble, Section, walk};
use crate::encoding::features::{Feature, RUNTIME_ALIGNED};
use crate::encoding::{Kind, Slot};
use crate::{Error, Target};

/// The most decorations in a group. Each is read once for every target of the group.
const MAX_GROUP: usize = 64;

/// A mode or decoration in a module.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attachment<'m> {
    pub(crate) instruction: Instruction<'m>,
    /// A mode that takes ids has the slot of its twin that takes literals.
    pub(crate) slot: Slot,
    /// As they stand in the module.
    pub(crate) operands: &'m [u32],
}

impl<'m> Attachment<'m> {
    /// Returns `None` for an instruction that is no mode or decoration.
    #[inline(always)]
    pub(crate) fn new(instruction: Instruction<'m>) -> Option<Self> {
        use ExecutionMode::*;
        let (kind, position) = match instruction.op()? {
            Op::ExecutionMode | Op::ExecutionModeId => (Kind::Mode, 2),
            Op::Decorate | Op::DecorateId | Op::DecorateString => (Kind::Decoration, 2),
            Op::MemberDecorate | Op::MemberDecorateString => (Kind::Decoration, 3),
            _ => return None,
        };
        let (&written, operands) = instruction.tail(position).split_first()?;
        let enumerant =
            match instruction.is(Op::ExecutionModeId).then(|| ExecutionMode::from_u32(written)) {
                Some(Some(LocalSizeId)) => LocalSize as u32,
                Some(Some(LocalSizeHintId)) => LocalSizeHint as u32,
                Some(Some(MaximumRegistersIdINTEL)) => MaximumRegistersINTEL as u32,
                _ => written,
            };
        Some(Self { instruction, slot: Slot { kind, enumerant }, operands })
    }

    /// The feature that it belongs to.
    #[inline]
    pub(crate) fn feature<'t>(&self, target: &'t Target) -> &'t Feature {
        // The specification has this as an attribute, and the Khronos translator as a decoration.
        const ALIGNED: u32 = FunctionParameterAttribute::RuntimeAlignedALTERA as u32;
        match self.is(Decoration::FuncParamAttr) && self.operands == [ALIGNED] {
            true => &RUNTIME_ALIGNED,
            false => target.feature_of(self.slot),
        }
    }

    pub(crate) fn is(&self, decoration: Decoration) -> bool {
        self.slot == Slot { kind: Kind::Decoration, enumerant: decoration as u32 }
    }

    /// The id that the instruction names, which is a group's if it applies through one.
    pub(crate) fn target(&self) -> u32 {
        self.instruction.words[1]
    }

    /// The operands as numbers, or `None` if one is the id of a specialization constant.
    pub(crate) fn values(&self, module: &Module<'_>) -> Result<Option<Cow<'m, [u32]>>, Error> {
        if !self.instruction.is(Op::ExecutionModeId) {
            return Ok(Some(self.operands.into()));
        }
        self.operands.iter().map(|&id| module.constant(id)).collect()
    }
}

/// Modes and decorations by the id that they apply to.
pub(crate) struct Attached<'m> {
    module: &'m Module<'m>,
    index: ById,
}

impl<'m> Attached<'m> {
    /// Indexes what applies to the `wanted` ids. Decorations of core SPIR-V cost another walk, and
    /// are left out unless `with_core` is set.
    pub(crate) fn new(
        module: &'m Module<'m>,
        wanted: impl Fn(u32) -> bool,
        with_core: bool,
    ) -> Result<Self, Error> {
        let preamble = module.preamble()?;
        let visit_annotations = |visit: &mut dyn FnMut(Instruction<'m>)| match with_core {
            true => walk(module.words(), preamble.span(Section::Annotations)).for_each(visit),
            false => preamble.annotations.iter().map(|&at| module.at(at)).for_each(visit),
        };
        let (mut pairs, mut groups) = (Vec::new(), Vec::new());
        let mut note = |instruction: Instruction<'m>| match *instruction.words {
            [_, group, ref targets @ ..] if instruction.is(Op::GroupDecorate) => {
                groups.extend(targets.iter().filter(|&&id| wanted(id)).map(|&id| (group, id)));
            }
            [_, id, _, ..] if wanted(id) => pairs.push((id, instruction.at as u32)),
            _ => {}
        };
        preamble.modes.iter().for_each(|&at| note(module.at(at)));
        visit_annotations(&mut note);
        if !groups.is_empty() {
            let mut all = Vec::new();
            visit_annotations(&mut |found| {
                all.extend(Attachment::new(found).map(|it| (it.target(), found.at as u32)));
            });
            pairs.extend(through_groups(groups, &ById::new(all))?);
        }
        Ok(Self { module, index: ById::new(pairs) })
    }

    #[inline]
    pub(crate) fn of(&self, id: u32) -> impl Iterator<Item = Attachment<'m>> {
        self.index.of(id).filter_map(|at| Attachment::new(self.module.at(at)))
    }
}

/// Pairs of an id and a decoration's offset, from pairs of a group and an id.
fn through_groups(mut groups: Vec<(u32, u32)>, all: &ById) -> Result<Vec<(u32, u32)>, Error> {
    groups.sort_unstable();
    groups.dedup();
    let mut pairs = Vec::new();
    for (group, id) in groups {
        if all.of(group).nth(MAX_GROUP).is_some() {
            return Err(Error::TooLarge { what: "decorations in a group", limit: MAX_GROUP });
        }
        pairs.extend(all.of(group).map(|at| (id, at)));
    }
    Ok(pairs)
}

impl Module<'_> {
    /// The modes, and the decorations that the preamble's index holds.
    pub(crate) fn attachments(&self) -> Result<impl Iterator<Item = Attachment<'_>>, Error> {
        let Preamble { modes, annotations, .. } = self.preamble()?;
        Ok(modes.iter().chain(annotations).filter_map(|&at| Attachment::new(self.at(at))))
    }
}
