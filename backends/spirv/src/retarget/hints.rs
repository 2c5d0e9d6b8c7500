//! Removes the modes, decorations and loop controls that the target lacks, and reports on all.

use kernel_knobs_core::{Entry, Outcome, Place, Site};
use kernel_knobs_properties::Class;

use super::Pass;
use crate::Error;
use crate::encoding::features::{Feature, UNSTRUCTURED_LOOPS};
use crate::encoding::{self, Kind, LoopControl, Slot};
use crate::module::{Attachment, Instruction, Part, Survey, mask_position};
use rspirv::spirv::Op;

impl Pass<'_> {
    /// Why what is in `slot` goes, if it does. What has meaning has been refused before.
    #[inline]
    fn lacked(&self, slot: Slot, feature: &Feature) -> Option<&'static str> {
        let ignored = self.target.ignores_hints().then(|| self.ignored_hint(slot)).flatten();
        ignored.or_else(|| self.lacks(feature).then_some(feature.lacked))
    }

    fn ignored_hint(&self, slot: Slot) -> Option<&'static str> {
        let mut rows = encoding::rows_of(slot, self.target);
        rows.find(|row| row.property.class() == Class::Hint)?.lacked_by(self.target)
    }

    fn lacked_bit(&self, control: Instruction<'_>, slot: Slot) -> Option<&'static str> {
        let by_carrier = || self.loses_whole(control).then_some(UNSTRUCTURED_LOOPS.lacked);
        self.lacked(slot, self.target.feature_of(slot)).or_else(by_carrier)
    }

    fn loses_whole(&self, control: Instruction<'_>) -> bool {
        control.is(Op::LoopControlINTEL) && self.lacks(&UNSTRUCTURED_LOOPS)
    }

    pub(super) fn filter_hints(&mut self) -> Result<(), Error> {
        let module = self.module;
        for found in module.attachments()? {
            if self.lacked(found.slot, found.feature(self.target)).is_some() {
                self.edits.remove(found.instruction.span());
            }
        }
        let mut kept = Vec::new();
        for control in module.code()?.controls.iter().map(|&at| module.at(at)) {
            if self.loses_whole(control) {
                self.edits.remove(control.span());
                continue;
            }
            let (position, mut mask) = (mask_position(control), 0);
            kept.clear();
            LoopControl::split(control, self.target, |enumerant, operands| {
                if self.lacked_bit(control, Slot { kind: Kind::LoopBit, enumerant }).is_none() {
                    mask |= enumerant;
                    kept.extend(operands);
                }
            })?;
            if mask != control.words[position] {
                let operands = [&control.words[1..position], &[mask], &kept];
                self.edits.replace(control.span(), control.opcode(), &operands)?;
            }
        }
        Ok(())
    }

    pub(super) fn report_hints(&mut self) -> Result<(), Error> {
        let (preamble, controls) = (self.module.preamble()?, &self.module.code()?.controls);
        let bits = controls.iter().map(|&at| self.module.at(at));
        let bits = bits.map(|control| control.words[mask_position(control)].count_ones() as usize);
        let mut entries = std::mem::take(&mut self.entries);
        entries.reserve(preamble.modes.len() + bits.sum::<usize>());
        Survey::new(self.module, self.target, false)?.visit(|survey, kernel, part, found| {
            let is_plain = found.is_empty() && !matches!(part, Part::Loop { control: Some(_), .. });
            if is_plain || kernel.is_some_and(|name| self.dropped_kernels.contains(name)) {
                return Ok(());
            }
            let site = match part {
                Part::Global { .. } => Site::Module,
                _ if kernel.is_none() => Site::Module,
                Part::Kernel => Site::Kernel,
                Part::Argument { number, .. } => Site::Argument(number),
                Part::Function { id } => Site::Function(survey.names()?.get_or_id(id)?.into()),
                Part::Loop { number, .. } => Site::Loop(number),
                Part::Memory { number, .. } => Site::Memory(number),
                Part::Access { number, .. } => Site::Access(number),
            };
            let place = Place { kernel: kernel.cloned().unwrap_or_default(), site };
            self.report_part(&place, part, found, &mut entries)
        })?;
        self.entries = entries;
        Ok(())
    }

    fn report_part(
        &self,
        place: &Place,
        part: Part<'_>,
        found: &[Attachment<'_>],
        entries: &mut Vec<Entry>,
    ) -> Result<(), Error> {
        let mut line = |slot: Slot, operands: &[u32], lacked: Option<&'static str>| {
            let outcome = if lacked.is_some() { Outcome::Ignored } else { Outcome::Emitted };
            let (reason, mut is_read) = (lacked.unwrap_or("the target takes it"), false);
            encoding::read(slot, operands, self.target).for_each(|setting| {
                entries.push(Entry::new(place, &setting, outcome, reason));
                is_read = true;
            });
            if !is_read && lacked.is_some() {
                let (place, name, reason) = (place.clone(), slot.describe().into(), reason.into());
                entries.push(Entry { place, name, setting: None, outcome, reason });
            }
        };
        for found in found {
            let lacked = self.lacked(found.slot, found.feature(self.target));
            line(found.slot, &found.values(self.module)?.unwrap_or_default(), lacked);
        }
        let Part::Loop { control: Some(control), .. } = part else { return Ok(()) };
        LoopControl::split(control, self.target, |enumerant, operands| {
            let slot = Slot { kind: Kind::LoopBit, enumerant };
            line(slot, operands, self.lacked_bit(control, slot));
        })
    }
}
