//! Parses the header of a function definition, and remembers where its parts stand.

use std::ops::Range;

use kernel_knobs_properties::Scope;

use super::nodes::{self, References};
use super::tokens::Tokens;
use crate::carriers::{Header, Named, Parameter};
use crate::{Error, Function, Metadata};

/// The attachments of a function, or the attributes of a parameter, as the source has them.
#[derive(Clone, Debug, Default)]
pub(super) struct Written {
    pub(super) values: Named,
    pub(super) spans: Vec<(String, Range<usize>)>,
    /// Where further ones go.
    pub(super) end: usize,
}

impl Written {
    fn push(&mut self, name: String, value: Metadata, span: Range<usize>) {
        self.values.entry(name.clone()).or_insert(value);
        self.spans.push((name, span));
    }
}

#[derive(Clone, Debug)]
pub(super) struct Definition {
    pub(super) function: Function,
    pub(super) attributes: Vec<Written>,
    pub(super) attachments: Written,
}

/// Parses what follows `define`, through the end of the body.
pub(super) fn parse(
    tokens: &mut Tokens<'_>,
    references: &mut References,
) -> Result<Definition, Error> {
    let mut scope = Scope::Function;
    let name = loop {
        let token = next_in_header(tokens)?;
        match (token.text, tokens.ahead.text) {
            ("spir_kernel" | "ptx_kernel" | "amdgpu_kernel" | "cc76" | "cc71" | "cc91", _)
            | ("cc", "76" | "71" | "91") => scope = Scope::Kernel,
            (global, _) if global.starts_with('@') => break token.contents(),
            _ => {}
        }
    };
    if !tokens.eat("(")? {
        return Err(tokens.unexpected(tokens.ahead));
    }
    let (mut parameters, mut attributes) = (Vec::new(), Vec::new());
    while !tokens.eat(")")? {
        if !tokens.eat("...")? {
            let (scope, written) = parameter(tokens)?;
            parameters.push(Parameter { scope, attributes: written.values.clone() });
            attributes.push(written);
        }
        tokens.eat(",")?;
    }
    let attachments = attachments(tokens, references)?;
    tokens.next_tree()?;

    let header =
        Header { attachments: attachments.values.clone(), parameters, ..Header::default() };
    let function = Function { name: String::from_utf8_lossy(&name).into(), scope, header };
    Ok(Definition { function, attributes, attachments })
}

fn next_in_header<'a>(tokens: &mut Tokens<'a>) -> Result<super::tokens::Token<'a>, Error> {
    match tokens.ahead.text {
        "define" | "declare" | "," => Err(tokens.unexpected(tokens.ahead)),
        _ => tokens.next_tree(),
    }
}

fn parameter(tokens: &mut Tokens<'_>) -> Result<(Scope, Written), Error> {
    let mut is_pointer = next_in_header(tokens)?.text == "ptr";
    let (mut is_copied, mut written) = (false, Written::default());
    // A name comes last, and a named type first.
    while !matches!(tokens.ahead.text, "," | ")") && !tokens.ahead.text.starts_with('%') {
        let token = next_in_header(tokens)?;
        let value = match token.text {
            "noalias" => Metadata::EMPTY,
            "align" => {
                let is_bracketed = tokens.eat("(")?;
                let number = tokens.next()?;
                let is_number = number.text.parse::<u64>().is_ok();
                if !is_number || (is_bracketed && !tokens.eat(")")?) {
                    return Err(tokens.unexpected(number));
                }
                number.text.parse().map_or(Metadata::EMPTY, Metadata::Integer)
            }
            other => {
                is_pointer |= other == "*";
                is_copied |= matches!(other, "byval" | "byref");
                continue;
            }
        };
        written.push(token.text.into(), value, tokens.since(token.start).0);
    }
    written.end = tokens.end;
    if tokens.ahead.text.starts_with('%') {
        tokens.next()?;
    }
    if !matches!(tokens.ahead.text, "," | ")") {
        return Err(tokens.unexpected(tokens.ahead));
    }
    // A struct that is passed by value is a pointer only in IR.
    Ok((if is_pointer && !is_copied { Scope::Pointer } else { Scope::Scalar }, written))
}

/// Parses from the end of the parameters up to the `{` of the body.
fn attachments(tokens: &mut Tokens<'_>, references: &mut References) -> Result<Written, Error> {
    while tokens.ahead.text != "{" && !tokens.ahead.text.starts_with('!') {
        if matches!(next_in_header(tokens)?.text, "prefix" | "prologue" | "personality") {
            // A type and a constant follow, and either may be in braces.
            next_in_header(tokens)?;
            while tokens.eat("*")? {}
            next_in_header(tokens)?;
        }
    }
    let mut written = Written::default();
    while tokens.ahead.text != "{" {
        let name = tokens.next()?;
        if !name.text.starts_with('!') {
            return Err(tokens.unexpected(name));
        }
        let value = nodes::value(tokens, references, 0)?;
        let span = tokens.since(name.start).0;
        written.push(String::from_utf8_lossy(&name.contents()).into(), value, span);
    }
    written.end = tokens.end;
    Ok(written)
}
