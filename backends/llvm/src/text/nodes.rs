//! Parses metadata.

use super::Module;
use super::tokens::Tokens;
use crate::{Error, Metadata};

/// The number of each node that is referred to, and the offset of the reference.
pub(super) type References = Vec<(u32, usize)>;

/// Parses a value that starts with `!`, inside `depth` tuples.
pub(super) fn value(
    tokens: &mut Tokens<'_>,
    references: &mut References,
    depth: usize,
) -> Result<Metadata, Error> {
    let first = tokens.next()?;
    if let Some(number) = first.node_number() {
        references.push((number, first.start));
        return Ok(Metadata::Reference(number));
    }
    match (first.text.as_bytes(), tokens.ahead.text) {
        ([b'!', b'"', ..], _) => {
            let verbatim = |_| Metadata::Other(first.text.into());
            Ok(String::from_utf8(first.contents()).map_or_else(verbatim, Metadata::Text))
        }
        (b"!", "{") if depth == Module::MAX_TUPLES => {
            Err(tokens.error(first.start, "metadata is nested too deeply"))
        }
        (b"!", "{") => tuple(tokens, references, depth + 1).map(Metadata::Tuple),
        // A specialised node, such as `!DILocation(..)`.
        ([b'!', _, ..], "(") => {
            tokens.next_tree()?;
            Ok(Metadata::Other(tokens.since(first.start).1.into()))
        }
        _ => Err(tokens.unexpected(first)),
    }
}

fn tuple(
    tokens: &mut Tokens<'_>,
    references: &mut References,
    depth: usize,
) -> Result<Vec<Metadata>, Error> {
    let mut operands = Vec::new();
    tokens.next()?;
    while !tokens.eat("}")? {
        if !operands.is_empty() && !tokens.eat(",")? {
            return Err(tokens.unexpected(tokens.ahead));
        }
        let is_metadata = tokens.ahead.text.starts_with('!');
        operands.push(if is_metadata {
            value(tokens, references, depth)
        } else {
            constant(tokens)
        }?);
    }
    Ok(operands)
}

fn constant(tokens: &mut Tokens<'_>) -> Result<Metadata, Error> {
    let first = tokens.next_tree()?;
    let second = tokens.ahead;
    while !matches!(tokens.ahead.text, "," | "}") {
        tokens.next_tree()?;
    }
    let bits = second.text.parse().or_else(|_| second.text.parse().map(i32::cast_unsigned));
    Ok(match bits {
        Ok(bits) if first.text == "i32" && second.end() == tokens.end => Metadata::Integer(bits),
        _ => Metadata::Other(tokens.since(first.start).1.into()),
    })
}
