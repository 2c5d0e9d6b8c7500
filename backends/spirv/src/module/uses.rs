//! Finds the optional features that a module uses, since real modules leave declarations out.

use std::ops::RangeInclusive;

use rspirv::spirv::{Capability, Op, StorageClass};

use super::{Instruction, Module, Section, mask_position};
use crate::encoding::features::{self, Feature};
use crate::encoding::{Kind, Slot};
use crate::{Error, Target};

pub(crate) const USM_CLASSES: RangeInclusive<u32> =
    StorageClass::DeviceOnlyALTERA as u32..=StorageClass::HostOnlyALTERA as u32;

impl Module<'_> {
    /// The capabilities that the module declares.
    pub(crate) fn capabilities(&self) -> Result<impl Iterator<Item = u32>, Error> {
        Ok(self.declarations(Section::Capabilities, Op::Capability)?.map(|found| found.words[1]))
    }

    /// Calls `visit` for each instruction that uses a feature of `target`'s tables.
    pub(crate) fn visit_uses<'m, 't>(
        &'m self,
        target: &'t Target,
        mut visit: impl FnMut(&'t Feature, Instruction<'m>),
    ) -> Result<(), Error> {
        let mut visit = |feature: &'t Feature, instruction| {
            if !feature.is_core() {
                visit(feature, instruction);
            }
        };
        self.attachments()?.for_each(|found| visit(found.feature(target), found.instruction));
        let declares =
            |wanted| self.capabilities().map(|mut all| all.any(|it| it == wanted as u32));
        // Other capabilities allow these types too.
        let (has_int4, has_float16) =
            (declares(Capability::Int4TypeINTEL)?, declares(Capability::Float16)?);
        for &at in self.preamble()?.annotations.iter().chain(&self.code()?.optional) {
            let instruction = self.at(at);
            visit(Feature::of_opcode(instruction.opcode()), instruction);
            match (instruction.op(), instruction.tail(2)) {
                (Some(Op::TypeInt), [8 | 16 | 32 | 64, ..]) => {}
                (Some(Op::TypeInt), [4, ..]) if has_int4 => {}
                (Some(Op::TypeInt), _) => visit(&features::ARBITRARY_INTEGERS, instruction),
                (Some(Op::TypeFloat), [16]) if has_float16 => {
                    visit(&features::FLOAT16, instruction)
                }
                (Some(Op::TypeFloat), [64]) => visit(&features::FLOAT64, instruction),
                (Some(Op::TypePointer | Op::TypeUntypedPointerKHR), [class, ..])
                    if USM_CLASSES.contains(class) =>
                {
                    visit(&features::USM_STORAGE, instruction);
                }
                _ => {}
            }
        }
        for control in self.code()?.controls.iter().map(|&at| self.at(at)) {
            visit(Feature::of_opcode(control.opcode()), control);
            let mut mask = control.words[mask_position(control)];
            while mask != 0 {
                let enumerant = 1 << mask.trailing_zeros();
                visit(target.feature_of(Slot { kind: Kind::LoopBit, enumerant }), control);
                mask ^= enumerant;
            }
        }
        Ok(())
    }
}
