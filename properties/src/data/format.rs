//! TOML and JSON: text to tree and back, and the line of a key.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt;
use std::path::Path;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use toml_parser::lexer::TokenKind;

use super::value::Value;

/// A property file needs five levels. serde_json has a limit of its own, 128.
const MAX_TOML_DEPTH: usize = 64;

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
            Self::Toml => {
                check_toml_nesting(text)?;
                toml::Deserializer::parse(text)
                    .and_then(|document| seed.deserialize(document))
                    .map_err(|error| toml_objection(text, &error))
            }
            Self::Json => {
                let mut document = serde_json::Deserializer::from_str(text);
                let value = seed.deserialize(&mut document);
                value
                    .and_then(|value| document.end().map(|()| value))
                    .map_err(|error| json_objection(text, &error))
            }
        }
    }
}

/// The parser has a limit too, but meets it only once it holds every token of the text.
fn check_toml_nesting(text: &str) -> Result<(), Objection> {
    let (mut brackets, mut dots) = (0_usize, 0);
    for token in toml_parser::Source::new(text).lex() {
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => brackets += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                brackets = brackets.saturating_sub(1);
            }
            TokenKind::Dot => dots += 1,
            TokenKind::Equals | TokenKind::Comma | TokenKind::Newline => dots = 0,
            _ => {}
        }
        if brackets.max(dots) > MAX_TOML_DEPTH {
            let message = format!("brackets or keys are nested more than {MAX_TOML_DEPTH} deep.");
            return Err(Objection { message, line: Some(line_at(text, token.span().start())) });
        }
    }
    Ok(())
}

fn toml_objection(text: &str, error: &toml::de::Error) -> Objection {
    let line = error.span().map(|span| line_at(text, span.start));
    Objection::quoting(text, line, format_args!("not valid TOML: {}", error.message()))
}

fn json_objection(text: &str, error: &serde_json::Error) -> Objection {
    Objection::quoting(text, Some(error.line()), format_args!("not valid JSON: {error}"))
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

impl Objection {
    /// A parser's "expected value" or "duplicate key" names no cause without the line beside it.
    fn quoting(text: &str, line: Option<usize>, message: fmt::Arguments<'_>) -> Self {
        let quote = line.and_then(|line| text.lines().nth(line.checked_sub(1)?));
        let message = match quote.map(|quote| quote.trim_ascii()) {
            Some(quote) if (1..=100).contains(&quote.len()) => format!("{message}, in: {quote}"),
            _ => format!("{message}."),
        };
        Self { message, line }
    }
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
