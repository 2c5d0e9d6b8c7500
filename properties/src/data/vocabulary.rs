//! Finding properties by name, and serde for [`PropertySet`].

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer};
use serde::ser::{self, Serialize, Serializer};

use super::spelling;
use super::value::{Fault, Value};
use crate::typed::verdict::unique;
use crate::{Definition, Printable, PropertySet, Violation};

/// The properties that data may name: the built-in ones, and any of your own.
///
/// It is a [`DeserializeSeed`] for a [`PropertySet`]. Reading checks names and the kinds of values;
/// the rules are checked when the set is validated for a scope.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vocabulary<'a> {
    own: &'a [&'static Definition],
}

impl<'a> Vocabulary<'a> {
    /// The built-in properties and `own`, each given as the [`DEFINITION`](crate::Key) of its key.
    pub const fn with(own: &'a [&'static Definition]) -> Self {
        Self { own }
    }

    /// The property of this name.
    pub fn find(self, name: &str) -> Result<&'static Definition, UnknownProperty> {
        let all = || Definition::built_ins().chain(self.own.iter().copied());
        all().find(|property| property.name() == name).ok_or_else(|| {
            let typed: Vec<_> = name.to_lowercase().replace('-', "_").bytes().take(64).collect();
            let nearest = all().map(Definition::name).min_by_key(|known| remoteness(&typed, known));
            UnknownProperty { name: name.into(), nearest: nearest.unwrap_or_default() }
        })
    }

    /// Reads entries of a table, each with its position.
    pub(super) fn read<'v>(
        self,
        entries: impl Iterator<Item = (usize, &'v (String, Value))>,
    ) -> Result<PropertySet, Fault> {
        let mut set = PropertySet::new();
        for (position, (name, value)) in entries {
            let fault = |message| Fault::new(message).within(position);
            let property = self.find(name).map_err(|unknown| fault(unknown.to_string()))?;
            if set.find(property).is_some() {
                return Err(fault(repeated(property)));
            }
            set.push(spelling::read(property, value).map_err(fault)?);
        }
        Ok(set)
    }
}

/// The entries of a table for `set`, in the order of the names.
pub(super) fn write(set: &PropertySet) -> Result<Vec<(String, Value)>, String> {
    let mut settings: Vec<_> = set.iter().collect();
    settings.sort_by_key(|setting| setting.name());
    if let Some(pair) = settings.windows(2).find(|pair| pair[0].name() == pair[1].name()) {
        return Err(repeated(pair[0].definition()));
    }
    settings.into_iter().map(|it| Ok((it.name().into(), spelling::write(it)?))).collect()
}

fn repeated(property: &Definition) -> String {
    Violation::of(property, unique::MESSAGE, &[]).to_string()
}

/// Ranks `known` as a guess at `typed`: slips first, then names that contain it, as for `fmax`.
fn remoteness(typed: &[u8], known: &str) -> (bool, bool, usize) {
    // Levenshtein's distance. The crates that have it need `std`.
    let mut row: Vec<_> = (0..=known.len()).collect();
    for letter in typed {
        let mut diagonal = row[0];
        row[0] += 1;
        for (column, wanted) in known.as_bytes().iter().enumerate() {
            let replaced = diagonal + usize::from(letter != wanted);
            diagonal = row[column + 1];
            row[column + 1] = replaced.min(diagonal + 1).min(row[column] + 1);
        }
    }
    let distance = row[known.len()];
    let is_part = str::from_utf8(typed).is_ok_and(|typed| known.contains(typed));
    (distance > typed.len() / 4, !is_part, distance)
}

/// A name that no property has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownProperty {
    /// The name that was given.
    pub name: String,
    /// The known name that is most like it.
    pub nearest: &'static str,
}

impl fmt::Display for UnknownProperty {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, nearest } = self;
        write!(formatter, "there is no property `{}`. The nearest is {nearest}.", Printable(name))
    }
}

impl core::error::Error for UnknownProperty {}

impl<'de> DeserializeSeed<'de> for Vocabulary<'_> {
    type Value = PropertySet;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<PropertySet, D::Error> {
        let table = Value::deserialize(deserializer)?;
        let set = table.entries("properties").and_then(|it| self.read(it.iter().enumerate()));
        set.map_err(|fault| de::Error::custom(fault.message))
    }
}

/// Reads a map from built-in names to values, in a self-describing format. See [`Vocabulary`].
impl<'de> Deserialize<'de> for PropertySet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vocabulary::default().deserialize(deserializer)
    }
}

/// Writes a map from names to values. A repeated property is an error.
impl Serialize for PropertySet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Value::Table(write(self).map_err(ser::Error::custom)?).serialize(serializer)
    }
}
