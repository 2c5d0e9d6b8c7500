//! Splits IR into tokens, as far as it takes to tell code from comments and strings.

use std::ops::Range;

use crate::Error;
use crate::metadata::{is_name_byte, unescape};

/// One token, with its sigil and quotes. The text is empty at the end of the input.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
}

impl Token<'_> {
    pub(super) fn end(self) -> usize {
        self.start + self.text.len()
    }

    /// The name or string after a sigil, without quotes and escapes.
    pub(super) fn contents(self) -> Vec<u8> {
        unescape(self.text[1..].trim_matches('"'))
    }

    /// The number of a metadata node, as in `!7`.
    pub(super) fn node_number(self) -> Option<u32> {
        self.text.strip_prefix('!')?.parse().ok()
    }

    fn closer(self) -> Option<&'static str> {
        match self.text {
            "(" => Some(")"),
            "[" => Some("]"),
            "{" => Some("}"),
            "<" => Some(">"),
            _ => None,
        }
    }
}

pub(super) struct Tokens<'a> {
    source: &'a str,
    /// The token that `next` gives.
    pub(super) ahead: Token<'a>,
    /// Where the last token that was given ends.
    pub(super) end: usize,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(source: &'a str) -> Result<Self, Error> {
        let mut tokens = Self { source, ahead: Token { text: "", start: 0 }, end: 0 };
        tokens.ahead = tokens.scan(0)?;
        Ok(tokens)
    }

    pub(super) fn next(&mut self) -> Result<Token<'a>, Error> {
        let token = self.ahead;
        self.end = token.end();
        self.ahead = self.scan(self.end)?;
        Ok(token)
    }

    /// Takes the next token if it is `text`.
    pub(super) fn eat(&mut self, text: &str) -> Result<bool, Error> {
        Ok(self.ahead.text == text && self.next().map(|_| true)?)
    }

    /// Like `next`, but an opening bracket takes all up to its partner with it.
    pub(super) fn next_tree(&mut self) -> Result<Token<'a>, Error> {
        let (first, mut open) = (self.ahead, Vec::new());
        loop {
            let token = self.next()?;
            match (token.closer(), token.text) {
                (Some(closer), _) => open.push((closer, token.start)),
                (None, "" | ")" | "]" | "}" | ">") => match open.pop() {
                    Some((closer, _)) if closer == token.text => {}
                    Some((closer, start)) => {
                        return Err(self.error(start, format!("this bracket lacks its `{closer}`")));
                    }
                    None => return Err(self.unexpected(token)),
                },
                (None, _) => {}
            }
            if open.len() > super::Module::MAX_BRACKETS {
                return Err(self.error(token.start, "brackets are nested too deeply"));
            } else if open.is_empty() {
                return Ok(first);
            }
        }
    }

    /// From `start` to the end of the last token that was given.
    pub(super) fn since(&self, start: usize) -> (Range<usize>, &'a str) {
        (start..self.end, &self.source[start..self.end])
    }

    pub(super) fn error(&self, offset: usize, problem: impl Into<String>) -> Error {
        Error::malformed(self.source.as_bytes(), offset, problem)
    }

    pub(super) fn unexpected(&self, token: Token<'_>) -> Error {
        match token.text {
            "" => self.error(token.start, "the text ends too soon"),
            text => self.error(token.start, format!("unexpected `{text:.40}`")),
        }
    }

    fn scan(&self, mut start: usize) -> Result<Token<'a>, Error> {
        loop {
            let rest = &self.source[start..];
            let run = |from: usize, is_part: fn(u8) -> bool| {
                from + rest.bytes().skip(from).take_while(|&byte| is_part(byte)).count()
            };
            let through = |from: usize, closer: &str| match rest[from..].find(closer) {
                Some(length) => Ok(from + length + closer.len()),
                None => Err(self.error(start, format!("what starts here lacks its `{closer}`"))),
            };
            let (length, is_blank) = match rest.as_bytes() {
                [] => (0, false),
                [byte, ..] if byte.is_ascii_whitespace() => (1, true),
                [b';', ..] => (run(1, |byte| byte != b'\n' && byte != b'\r'), true),
                [b'/', b'*', ..] => (through(2, "*/")?, true),
                [b'"', ..] => (through(1, "\"")?, false),
                [b'@' | b'%' | b'!', b'"', ..] => (through(2, "\"")?, false),
                [b'!', ..] => (run(1, |byte| is_name_byte(byte) || byte == b'\\'), false),
                [b'@' | b'%', ..] => (run(1, is_name_byte), false),
                [byte, ..] if is_name_byte(*byte) => (run(1, is_name_byte), false),
                _ => (rest.ceil_char_boundary(1), false),
            };
            if !is_blank {
                return Ok(Token { text: &rest[..length], start });
            }
            start += length;
        }
    }
}
