//! One row of the table: a pattern that writes a property and recognises it again.

use kernel_knobs_properties::{Class, Definition, Key, Label, Setting};
use rspirv::spirv::{Decoration, ExecutionMode, LoopControl};

use super::features::{Fate, Feature};
use crate::SpirvVersion;
use crate::module::text;

/// What carries a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Mode,
    Decoration,
    LoopBit,
}

/// An execution mode, a decoration or a bit of a loop control, without its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot {
    pub(crate) kind: Kind,
    pub(crate) enumerant: u32,
}

impl Slot {
    /// Such as `decoration NumbanksINTEL`.
    pub(crate) fn describe(self) -> String {
        let number = self.enumerant;
        let (kind, name) = match self.kind {
            Kind::Mode => ("execution mode", ExecutionMode::from_u32(number).map(debug)),
            Kind::Decoration => ("decoration", Decoration::from_u32(number).map(debug)),
            Kind::LoopBit => {
                let name = LoopControl::from_bits_retain(number).iter_names().next();
                ("loop control", name.map(|(name, _)| name.to_owned()))
            }
        };
        let name = name.map_or_else(|| number.to_string(), |name| name.replace("ALTERA", "INTEL"));
        format!("{kind} {name}")
    }
}

fn debug(name: impl std::fmt::Debug) -> String {
    format!("{name:?}")
}

/// The enumerant of a mode or decoration, or the bit of a loop control, and the words after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Item {
    pub(crate) enumerant: u32,
    pub(crate) operands: Vec<u32>,
}

/// One operand of an [`Encoding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand {
    /// The property's next parameter.
    Number,
    /// This word.
    Is(u32),
    /// Any word, since another property may own it. This one is written if none does.
    Any(u32),
    /// This string.
    Text(&'static str),
    /// The property's label, as a string.
    Label,
    /// Every number from the property's first parameter to its second.
    Run,
}

/// How a property is written in SPIR-V, and read again.
///
/// A crate that defines a property gives its encoding to [`Target::with_encodings`].
///
/// ```
/// use kernel_knobs_properties::{property, Form};
/// use kernel_knobs_spirv::{Encoding, Operand, Target};
///
/// property! {
///     /// Caps the power of the kernel.
///     pub struct AcmePower<const MILLIWATTS: u32> as acme_power {
///         class: Hint,
///         scopes: [Kernel],
///         form: Form::Numbers(1..=900),
///     }
/// }
///
/// const POWER: Encoding = Encoding::execution_mode::<acme_power>(60_001, &[Operand::Number])
///     .needing(60_000, "SPV_ACME_power");
/// let target = Target::Fpga.with_encodings(&[POWER]);
/// ```
///
/// [`Target::with_encodings`]: crate::Target::with_encodings
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub(crate) property: &'static Definition,
    pub(crate) slot: Slot,
    pub(super) operands: &'static [Operand],
    only: Option<u32>,
    pub(crate) feature: Feature,
    pub(crate) version: SpirvVersion,
}

impl Encoding {
    /// The property that `K` names as an `OpExecutionMode` of the entry point.
    pub const fn execution_mode<K: Key>(enumerant: u32, operands: &'static [Operand]) -> Self {
        Self::new(K::DEFINITION, Slot { kind: Kind::Mode, enumerant }, operands)
    }

    /// The property that `K` names as an `OpDecorate` of what it is attached to.
    pub const fn decoration<K: Key>(enumerant: u32, operands: &'static [Operand]) -> Self {
        Self::new(K::DEFINITION, Slot { kind: Kind::Decoration, enumerant }, operands)
    }

    /// The property that `K` names as one bit of a loop control.
    pub const fn loop_control<K: Key>(bit: u32, operands: &'static [Operand]) -> Self {
        assert!(bit.is_power_of_two(), "a loop control is one bit");
        Self::new(K::DEFINITION, Slot { kind: Kind::LoopBit, enumerant: bit }, operands)
    }

    const fn new(property: &'static Definition, slot: Slot, operands: &'static [Operand]) -> Self {
        let feature = Feature { ..*Feature::of(slot) };
        Self { property, slot, operands, only: None, feature, version: SpirvVersion::V1_0 }
    }

    /// A module that holds the property must declare this capability and extension. The target
    /// `portable` counts them as an FPGA's, and goes without.
    #[must_use]
    pub const fn needing(mut self, capability: u32, extension: &'static str) -> Self {
        let is_requirement = matches!(self.property.class(), Class::Requirement);
        self.feature.fate = if is_requirement { Fate::Refused } else { Fate::Dropped };
        self.feature.index = None;
        self.feature.name = extension;
        self.feature.capability = Some(capability);
        self.feature.extension = Some(extension);
        self.feature.is_fpga = true;
        self
    }

    /// A module that holds the property must be of this version or a later one.
    #[must_use]
    pub const fn since(mut self, version: SpirvVersion) -> Self {
        self.version = version;
        self
    }

    /// The encoding stands for this one value of the first parameter, which it does not write.
    /// The first encoding of a property that fits its value is the one used.
    #[must_use]
    pub const fn only(mut self, value: u32) -> Self {
        self.only = Some(value);
        self
    }

    pub(crate) fn fits(&self, setting: &Setting) -> bool {
        self.property == setting.definition()
            && self.only.is_none_or(|only| only == setting.number())
    }

    /// Writes `setting` into `items`, keeping the operands that other properties own.
    pub(crate) fn write(&self, setting: &Setting, items: &mut Vec<Item>) {
        let found = items.iter().position(|item| self.shares(item.enumerant, &item.operands));
        let old = found.map_or(&[][..], |index| &items[index].operands);
        let (mut numbers, mut operands) = (self.written(setting).iter(), Vec::new());
        for operand in self.operands {
            match *operand {
                Operand::Number => operands.extend(numbers.next()),
                Operand::Is(word) => operands.push(word),
                Operand::Any(word) => operands.push(*old.get(operands.len()).unwrap_or(&word)),
                Operand::Text(string) => text::pack(string.as_bytes(), &mut operands),
                Operand::Label => text::pack(setting.label().as_bytes(), &mut operands),
                Operand::Run => match *setting.numbers() {
                    [first, last] if first <= last => operands.extend(first..=last),
                    [first, last] => operands.extend((last..=first).rev()),
                    _ => {}
                },
            }
        }
        let item = Item { enumerant: self.slot.enumerant, operands };
        match found {
            Some(index) => items[index] = item,
            None => items.push(item),
        }
    }

    fn written<'s>(&self, setting: &'s Setting) -> &'s [u32] {
        setting.numbers().get(usize::from(self.only.is_some())..).unwrap_or_default()
    }

    /// Whether this is the item that this row writes to. Two decorations can repeat on one id.
    pub(crate) fn shares(&self, enumerant: u32, operands: &[u32]) -> bool {
        const REPEATING: [u32; 2] =
            [Decoration::FuncParamAttr as u32, Decoration::UserSemantic as u32];
        enumerant == self.slot.enumerant
            && !(self.slot.kind == Kind::Decoration
                && REPEATING.contains(&enumerant)
                && self.read(operands).is_none())
    }

    /// The setting that `words` stand for, if they match the pattern.
    #[inline]
    pub(crate) fn read(&self, mut words: &[u32]) -> Option<Setting> {
        let (mut numbers, mut label) = ([self.only.unwrap_or(0), 0, 0], Label::default());
        let mut count = usize::from(self.only.is_some());
        for operand in self.operands {
            match *operand {
                Operand::Number => {
                    *numbers.get_mut(count)? = *words.split_off_first()?;
                    count += 1;
                }
                Operand::Is(word) => _ = words.split_off_first().filter(|&&found| found == word)?,
                Operand::Any(_) => _ = words.split_off_first()?,
                Operand::Text(string) => {
                    _ = text::take(&mut words).filter(|found| **found == *string.as_bytes())?;
                }
                Operand::Label => {
                    label = Label::new(str::from_utf8(&text::take(&mut words)?).ok()?)?
                }
                Operand::Run => {
                    let (first, last) = (*words.first()?, *words.last()?);
                    let is_run = first.abs_diff(last) as usize == words.len() - 1
                        && words.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == 1);
                    (numbers, count, words) = is_run.then_some(([first, last, 0], 2, &[][..]))?;
                }
            }
        }
        words.is_empty().then(|| Setting::new(self.property, &numbers[..count]).labelled(label))
    }
}
