//! TOML and JSON: text to tree and back, and the line of a key.

use alloc::string::{String, ToString};
use core::fmt;
use std::path::Path;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};

use super::value::Value;

/// The syntax of a property file. Both have the same shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Files named `*.toml`.
    Toml,
    /// Files named `*.json`.
    Json,
}

/// What a parser objects to, and on which line.
pub(super) struct Objection {
    pub(super) message: String,
    pub(super) line: Option<usize>,
}

impl Format {
    /// The format that the extension of `path` names, in upper or lower case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "toml" => Some(Self::Toml),
            "json" => Some(Self::Json),
            _ => None,
        }
    }

    pub(super) fn parse(self, text: &str) -> Result<Value, Objection> {
        self.read(text, core::marker::PhantomData)
    }

    /// The line of the key at `path`. Serde has no positions, but errors do, so this raises one there.
    pub(super) fn line(self, text: &str, path: &[usize]) -> Option<usize> {
        self.read(text, FailAt(path)).err()?.line
    }

    pub(super) fn write(self, tree: &Value) -> Result<String, String> {
        match self {
            Self::Toml => toml::to_string(tree).map_err(|error| error.to_string()),
            Self::Json => serde_json::to_string_pretty(tree)
                .map(|text| text + "\n")
                .map_err(|error| error.to_string()),
        }
    }

    fn read<'de, S: DeserializeSeed<'de>>(
        self,
        text: &'de str,
        seed: S,
    ) -> Result<S::Value, Objection> {
        match self {
            Self::Toml => toml::Deserializer::parse(text)
                .and_then(|document| seed.deserialize(document))
                .map_err(|error| toml_objection(text, &error)),
            Self::Json => {
                let mut document = serde_json::Deserializer::from_str(text);
                let value = seed.deserialize(&mut document);
                value.and_then(|value| document.end().map(|()| value)).map_err(|error| Objection {
                    message: alloc::format!("not valid JSON: {error}."),
                    line: Some(error.line()),
                })
            }
        }
    }
}

fn toml_objection(text: &str, error: &toml::de::Error) -> Objection {
    let span = error.span();
    let line = span
        .as_ref()
        .map(|span| 1 + text.bytes().take(span.start).filter(|&it| it == b'\n').count());
    // The parser's messages, such as "duplicate key", leave it to the span to say what they mean.
    let culprit = span.and_then(|span| text.get(span)).filter(|it| (1..=80).contains(&it.len()));
    let culprit = culprit.map_or(String::new(), |it| alloc::format!(" (at `{it}`)"));
    Objection { message: alloc::format!("not valid TOML: {}{culprit}.", error.message()), line }
}

/// Walks down tables by the positions of entries, and fails on the last key.
struct FailAt<'a>(&'a [usize]);

impl<'de> DeserializeSeed<'de> for FailAt<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for FailAt<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let [position, rest @ ..] = self.0 else { return Ok(()) };
        for _ in 0..*position {
            entries.next_entry::<IgnoredAny, IgnoredAny>()?;
        }
        if rest.is_empty() {
            // A key is no table, so this is the failure.
            return entries.next_key_seed(FailAt(rest)).map(drop);
        }
        entries.next_key::<IgnoredAny>()?;
        entries.next_value_seed(FailAt(rest))
    }
}
