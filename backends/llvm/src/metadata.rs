//! LLVM metadata, and how names and strings are escaped in IR.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter, Write};

/// A metadata value. It displays as in IR, with tuples inline: `!{!"csr", i32 1}`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metadata {
    /// An `i32`, as its bits.
    Integer(u32),
    /// A string.
    Text(String),
    /// A node that lists its operands.
    Tuple(Vec<Metadata>),
    /// The node of this number, such as `!7`.
    Reference(u32),
    /// Anything else that a module had, as it was written there.
    Other(String),
}

/// The numbered nodes of a module. Those that are no tuple have no operands here.
pub(crate) type Nodes = HashMap<u32, Vec<Metadata>>;

impl Metadata {
    pub(crate) const EMPTY: Self = Self::Tuple(Vec::new());

    /// DPC++ writes some sizes as `i64`.
    pub(crate) fn number(&self) -> Option<u32> {
        match self {
            Self::Integer(number) => Some(*number),
            Self::Other(text) => text.strip_prefix("i64")?.trim_start().parse().ok(),
            _ => None,
        }
    }

    pub(crate) fn operands<'a>(&'a self, nodes: &'a Nodes) -> &'a [Self] {
        match self {
            Self::Tuple(operands) => operands,
            Self::Reference(number) => nodes.get(number).map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }

    /// Others may refer to a numbered node too, so it is copied before it is changed.
    pub(crate) fn operands_mut(&mut self, nodes: &Nodes) -> &mut Vec<Self> {
        match self {
            Self::Tuple(operands) => operands,
            shared => {
                *shared = Self::Tuple(shared.operands(nodes).to_vec());
                shared.operands_mut(nodes)
            }
        }
    }
}

impl Display for Metadata {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => write!(formatter, "i32 {}", number.cast_signed()),
            Self::Text(text) => {
                let is_plain = |_, byte| matches!(byte, b' '..=b'~') && !b"\"\\".contains(&byte);
                write!(formatter, "!\"{}\"", escape(text, is_plain))
            }
            Self::Tuple(operands) => {
                formatter.write_str("!{")?;
                for (index, operand) in operands.iter().enumerate() {
                    write!(formatter, "{}{operand}", if index == 0 { "" } else { ", " })?;
                }
                formatter.write_char('}')
            }
            Self::Reference(number) => write!(formatter, "!{number}"),
            Self::Other(text) => formatter.write_str(text),
        }
    }
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-$._".contains(&byte)
}

/// An attachment as it stands in the header of a function: `!name !{..}`.
pub(crate) fn spell_attachment(name: &str, value: &Metadata) -> String {
    let is_plain = |index, byte: u8| is_name_byte(byte) && !(index == 0 && byte.is_ascii_digit());
    format!("!{} {value}", escape(name, is_plain))
}

/// An attribute of a parameter, such as `noalias` or `align 64`.
pub(crate) fn spell_attribute(name: &str, value: &Metadata) -> String {
    match value {
        Metadata::Integer(number) => format!("{name} {number}"),
        _ => name.into(),
    }
}

fn escape(text: &str, is_plain: impl Fn(usize, u8) -> bool) -> String {
    let spell = |(index, byte)| match is_plain(index, byte) {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:02X}"),
    };
    text.bytes().enumerate().map(spell).collect()
}

/// Undoes `\\` and `\XX`. As in LLVM, any other backslash stands for itself.
pub(crate) fn unescape(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    loop {
        let (byte, after) = match rest {
            [] => return bytes,
            [b'\\', b'\\', after @ ..] => (b'\\', after),
            [b'\\', high, low, after @ ..]
                if let Some((high, low)) = digit(high).zip(digit(low)) =>
            {
                ((high << 4 | low) as u8, after)
            }
            [byte, after @ ..] => (*byte, after),
        };
        bytes.push(byte);
        rest = after;
    }
}
