//! Reads what is attached to one part.

use kernel_knobs_properties::{PropertySet, Scope, key};
use rspirv::spirv::Decoration;

use crate::encoding::{self, Kind, LoopControl, Slot};
use crate::module::{Attachment, Part, text};
use crate::{Error, Module, Target};

/// What is attached to a kernel or to one of its parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Knobs {
    /// The properties, as the module has them, whether or not they keep the rules.
    pub properties: PropertySet,
    /// The `UserSemantic` strings. DPC++ passes hints in them, such as `{numbanks:4}`.
    pub annotations: Vec<String>,
    /// Hints that no property stands for, each with its operands.
    pub other_hints: Vec<String>,
}

impl Knobs {
    /// Whether nothing is attached.
    pub fn is_empty(&self) -> bool {
        self.properties.is_empty() && self.annotations.is_empty() && self.other_hints.is_empty()
    }

    pub(super) fn read(
        module: &Module<'_>,
        part: Part<'_>,
        found: &[Attachment<'_>],
        target: &Target,
    ) -> Result<Self, Error> {
        let mut knobs = Self::default();
        if let Part::Loop { control: Some(control), .. } = part {
            LoopControl::split(control, target, |enumerant, operands| {
                knobs.add(Slot { kind: Kind::LoopBit, enumerant }, operands, true, target);
            })?;
            knobs.settle_unrolling();
        }
        let is_value = !matches!(part, Part::Kernel | Part::Argument { .. });
        for found in found {
            // Any pointer may have an alignment, but it is a property of arguments only.
            let mut rows = encoding::rows_of(found.slot, target);
            let is_plain = found.feature(target).is_core();
            if is_value && is_plain && rows.any(|row| row.property.scopes() == [Scope::Pointer]) {
                continue;
            }
            if found.is(Decoration::UserSemantic) {
                knobs.annotations.push(text::lossy(found.operands).into_owned());
            } else if let Some(values) = found.values(module)? {
                knobs.add(found.slot, &values, !is_plain, target);
            } else {
                knobs.other_hints.push(format!("{}, specialized", found.slot.describe()));
            }
        }
        Ok(knobs)
    }

    /// Of two values of one property, the first counts.
    fn add(&mut self, slot: Slot, operands: &[u32], is_hint: bool, target: &Target) {
        let mut is_read = false;
        for setting in encoding::read(slot, operands, target) {
            is_read = true;
            if self.properties.find(setting.definition()).is_none() {
                self.properties.push(setting);
            }
        }
        if is_hint && !is_read {
            let words = operands.iter().map(|word| format!(" {word}"));
            self.other_hints.push(slot.describe() + &words.collect::<String>());
        }
    }

    /// The Khronos translator writes a full unroll as both `Unroll` and `PartialCount 1`.
    fn settle_unrolling(&mut self) {
        let properties = std::mem::take(&mut self.properties);
        self.properties =
            match (properties.get::<key::unroll_full>(), properties.get::<key::unroll>()) {
                (Some(_), Some(count)) if count.number() == 1 => {
                    properties.without::<key::unroll>()
                }
                (Some(_), Some(_)) => properties.without::<key::unroll_full>(),
                _ => properties,
            };
    }
}
