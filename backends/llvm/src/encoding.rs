//! One row of the table from property to metadata. It serves writing and reading alike.

use kernel_knobs_properties::{Definition, Form, Key, Scope, Setting};

use crate::Metadata;

/// One operand of a metadata node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand {
    /// The property's next parameter, as an `i32`.
    Number,
    /// This `i32`.
    Is(u32),
    /// An `i32` that is written, but means nothing.
    Filler(u32),
    /// This string.
    Text(&'static str),
}

/// The part of the IR that holds a row's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Carrier {
    /// They are all the operands of the function's attachment of this name.
    Attachment(&'static str),
    /// The only one is among the operands of this attachment, which several rows share.
    Member(&'static str),
    /// They are a tuple in the function's `!spirv.Decorations`.
    FunctionDecoration,
    /// They are a tuple in the parameter's part of `!spirv.ParameterDecorations`.
    ParameterDecoration,
    /// This attachment has one operand for each parameter, which is -1 where there is no value.
    PerParameter(&'static str),
    /// The parameter has this attribute.
    Attribute(&'static str),
    /// Every pointer parameter has this attribute. It reads back as a property of each.
    EveryPointer(&'static str),
    /// They follow this name, in a tuple in the loop's node.
    Loop(&'static str),
}

/// How a property is written in IR. [`Options`](crate::Options) takes those of your own properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub(crate) property: &'static Definition,
    pub(crate) carrier: Carrier,
    operands: &'static [Operand],
    only: Option<u32>,
    pub(crate) is_portable: bool,
    pub(crate) is_written: bool,
}

impl Encoding {
    /// For a kernel or function: `!name !{operands}` in its header.
    pub const fn attachment<K: Key>(name: &'static str, operands: &'static [Operand]) -> Self {
        Self::new::<K>(Carrier::Attachment(name), operands)
    }

    /// For an argument: an entry of `!spirv.ParameterDecorations`. The first operand is the number
    /// of the decoration.
    pub const fn parameter_decoration<K: Key>(operands: &'static [Operand]) -> Self {
        Self::new::<K>(Carrier::ParameterDecoration, operands)
    }

    /// For a loop: `!{!"name", operands}` in its `!llvm.loop` node.
    pub const fn loop_hint<K: Key>(name: &'static str, operands: &'static [Operand]) -> Self {
        Self::new::<K>(Carrier::Loop(name), operands)
    }

    pub(crate) const fn new<K: Key>(carrier: Carrier, operands: &'static [Operand]) -> Self {
        let property = K::DEFINITION;
        Self { property, carrier, operands, only: None, is_portable: false, is_written: true }
    }

    /// Limits the encoding to one value. Of a property's encodings, the first that fits is used.
    pub const fn only(self, value: u32) -> Self {
        Self { only: Some(value), ..self }
    }

    /// Says that targets other than FPGAs know this encoding.
    pub const fn portable(self) -> Self {
        Self { is_portable: true, ..self }
    }

    /// For a second spelling that other compilers write.
    pub(crate) const fn read_only(self) -> Self {
        Self { is_written: false, ..self }
    }

    pub(crate) fn serves(&self, scope: Scope) -> bool {
        use Carrier::*;
        self.property.scopes().contains(&scope)
            && match self.carrier {
                Attachment(_) | Member(_) | FunctionDecoration | EveryPointer(_) => {
                    matches!(scope, Scope::Kernel | Scope::Function)
                }
                ParameterDecoration | PerParameter(_) | Attribute(_) => {
                    matches!(scope, Scope::Pointer | Scope::Scalar)
                }
                Loop(_) => scope == Scope::Loop,
            }
    }

    pub(crate) fn fits(&self, setting: &Setting) -> bool {
        self.only.is_none_or(|only| match self.property.form() {
            Form::Choices(_) => setting.number() & only != 0,
            _ => setting.number() == only,
        })
    }

    pub(crate) fn write(&self, setting: &Setting) -> Vec<Metadata> {
        let mut numbers = setting.numbers().iter();
        let operand = |operand: &Operand| match *operand {
            Operand::Number => numbers.next().copied().map(Metadata::Integer),
            Operand::Is(number) | Operand::Filler(number) => Some(Metadata::Integer(number)),
            Operand::Text(text) => Some(Metadata::Text(text.into())),
        };
        self.operands.iter().filter_map(operand).collect()
    }

    /// The setting that `found` stands for, if it has this row's shape.
    pub(crate) fn read(&self, found: &[Metadata]) -> Option<Setting> {
        let mut numbers = Vec::from_iter(self.only);
        for (index, operand) in self.operands.iter().enumerate() {
            match (operand, found.get(index)) {
                (Operand::Number, Some(found)) if self.only.is_none() => {
                    numbers.push(found.number()?)
                }
                (Operand::Number, Some(found)) if found.number() == self.only => {}
                // DPC++ leaves out the dimensions that a size does not use.
                (Operand::Number, None) if !numbers.is_empty() => numbers.push(1),
                (Operand::Is(number), Some(found)) if found.number() == Some(*number) => {}
                (Operand::Text(text), Some(Metadata::Text(found))) if text == found => {}
                (Operand::Filler(_), _) => {}
                _ => return None,
            }
        }
        Some(Setting::new(self.property, &numbers))
    }
}
