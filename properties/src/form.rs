//! The kinds of value that a property takes.

use core::ops::RangeInclusive;

/// One alternative of a property: its spelling in files, and the constant that types take.
pub type Word = (&'static str, u32);

/// What the parameters of a property mean, and which values they may have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// No parameters.
    Flag,
    /// One to three numbers, each within the range.
    Numbers(RangeInclusive<u32>),
    /// One `bool`.
    Switch,
    /// One of the words.
    Choice(&'static [Word]),
    /// Any number of the words, joined with `|`. Each has a bit of its own.
    Choices(&'static [Word]),
    /// A [`label`], then one of the words.
    LabelledChoice(&'static [Word]),
    /// The first and the last of a run of consecutive numbers. Files list the whole run.
    Run(RangeInclusive<u32>),
}

impl Form {
    /// The least and the greatest number that a parameter may be.
    pub const fn range(&self) -> (u32, u32) {
        match self {
            Self::Numbers(range) | Self::Run(range) => (*range.start(), *range.end()),
            Self::Switch => (0, 1),
            _ => (0, u32::MAX),
        }
    }

    /// The alternatives, if this form has any.
    pub const fn words(&self) -> &'static [Word] {
        match self {
            Self::Choice(words) | Self::Choices(words) | Self::LabelledChoice(words) => words,
            _ => &[],
        }
    }

    /// The spelling in files of the alternative `value`.
    pub const fn spelling(&self, value: u32) -> Option<&'static str> {
        let mut words = self.words();
        while let [(spelling, constant), rest @ ..] = words {
            if *constant == value {
                return Some(spelling);
            }
            words = rest;
        }
        None
    }

    /// Whether `value` is made of this form's words. A form without words takes any.
    pub(crate) const fn has_words_for(&self, mut value: u32) -> bool {
        let Self::Choices(words) = self else {
            return self.words().is_empty() || self.spelling(value).is_some();
        };
        let mut words = *words;
        while let [(_, bit), rest @ ..] = words {
            value &= !*bit;
            words = rest;
        }
        value == 0
    }
}

/// A name of up to 16 bytes, short enough to be a const generic parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label([u8; Self::CAPACITY]);

impl Label {
    /// The most bytes that a label holds.
    pub const CAPACITY: usize = size_of::<u128>();

    pub(crate) const EMPTY: Self = Self([0; Self::CAPACITY]);

    /// Returns `None` if `text` is too long or holds a control character.
    pub const fn new(text: &str) -> Option<Self> {
        if text.len() > Self::CAPACITY || has_control_character(text.as_bytes()) {
            return None;
        }
        let mut label = Self::EMPTY;
        label.0.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Some(label)
    }

    /// Undoes [`label`].
    pub(crate) const fn unpack(packed: u128) -> Self {
        let label = Self(packed.to_le_bytes());
        match Self::new(label.as_str()) {
            Some(read) if u128::from_le_bytes(read.0) == packed => read,
            _ => panic!("a label must be made with `label(\"..\")`"),
        }
    }

    /// The name.
    pub const fn as_str(&self) -> &str {
        let mut length = 0;
        while length < Self::CAPACITY && self.0[length] != 0 {
            length += 1;
        }
        match str::from_utf8(self.0.split_at(length).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }
}

const fn has_control_character(utf8: &[u8]) -> bool {
    match utf8 {
        [] => false,
        [0..=0x1f | 0x7f, ..] | [0xc2, 0x80..=0x9f, ..] => true,
        [_, rest @ ..] => has_control_character(rest),
    }
}

/// Packs a name into a const generic parameter, as in `Merge<{ label("lines") }, WIDTH>`.
///
/// # Panics
/// If `text` has more than 16 bytes or a control character. In a type, that is a compile error.
pub const fn label(text: &str) -> u128 {
    let label = Label::new(text).expect("a label has at most 16 bytes, and no control character");
    u128::from_le_bytes(label.0)
}
