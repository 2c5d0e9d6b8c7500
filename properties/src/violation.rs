//! A broken rule, and its message.

use core::fmt;

use crate::text::Text;
use crate::{Definition, KeyName};

/// A broken rule. It displays as the sentence that the compiler gives for the same mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    name: &'static str,
    other: Option<&'static str>,
    pub(crate) template: &'static str,
    pub(crate) numbers: [u32; 3],
}

impl Violation {
    /// `numbers` fill `{A}`, `{B}` and `{C}` in the template.
    #[doc(hidden)]
    pub const fn new(name: KeyName, template: &'static str, numbers: &[u32]) -> Self {
        let mut padded = [0; 3];
        padded.split_at_mut(numbers.len()).0.copy_from_slice(numbers);
        Self { name: name.as_str(), other: None, template, numbers: padded }
    }

    pub(crate) const fn of(property: &Definition, template: &'static str, numbers: &[u32]) -> Self {
        Self::new(property.0.name, template, numbers)
    }

    pub(crate) const fn against(self, other: KeyName) -> Self {
        Self { other: Some(other.as_str()), ..self }
    }

    /// The name of the property whose rule is broken.
    pub const fn property(&self) -> &'static str {
        self.name
    }

    /// The name of the property that it conflicts with, if the rule is a conflict.
    pub const fn other(&self) -> Option<&'static str> {
        self.other
    }

    /// Fills the template as `diagnostic::on_unimplemented` fills it for the compiler.
    pub(crate) const fn message(&self) -> Text<1024> {
        let (mut message, mut rest) = (Text::new(), self.template);
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(piece_length(rest.as_bytes()));
            match (piece.as_bytes(), self.other) {
                (b"{Name}", _) | (b"{Other}", None) => message.push(self.name),
                (b"{Other}", Some(other)) => message.push(other),
                ([b'{', letter @ b'A'..=b'C', b'}'], _) => {
                    match self.numbers[(*letter - b'A') as usize] {
                        u32::MAX => message.push("u32::MAX"),
                        number => message.push_number(number),
                    }
                }
                (b"{{" | b"}}", _) => message.push(piece.split_at(1).0),
                _ => message.push(piece),
            };
            rest = after;
        }
        message
    }
}

/// The length of the doubled brace, placeholder or plain text that `template` starts with.
const fn piece_length(template: &[u8]) -> usize {
    if let [b'{', b'{', ..] | [b'}', b'}', ..] = template {
        return 2;
    }
    let mut length = 1;
    while length < template.len() && !matches!(template[length], b'{' | b'}') {
        length += 1;
    }
    if template[0] == b'{' && length < template.len() { length + 1 } else { length }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.message().as_str())
    }
}

impl core::error::Error for Violation {}
