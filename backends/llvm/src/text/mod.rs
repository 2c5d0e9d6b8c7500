//! IR as text. Only function headers and metadata are parsed; all else is passed through.

mod definition;
mod nodes;
mod splice;
mod tokens;

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use kernel_knobs_core::Report;
use kernel_knobs_properties::Scope;

use self::definition::Definition;
use self::splice::Splice;
use self::tokens::Tokens;
use crate::metadata::{Nodes, spell_attachment, spell_attribute};
use crate::{Error, Function, Metadata, Options};

/// The text of a `.ll` file. It displays as that text, with the changes made to its functions.
#[derive(Clone, Debug)]
pub struct Module<'a> {
    source: &'a str,
    definitions: Vec<Definition>,
    by_name: HashMap<Arc<str>, usize>,
}

impl<'a> Module<'a> {
    /// The size of the largest text that is read.
    pub const MAX_BYTES: usize = 256 << 20;
    /// How deep brackets may be nested.
    const MAX_BRACKETS: usize = 10_000;
    /// How deep metadata tuples may be nested inline. These are parsed by recursion.
    const MAX_TUPLES: usize = 64;

    /// Reads the contents of a file, and names what they are if they are not IR.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let found = match bytes {
            _ if bytes.len() > Self::MAX_BYTES => return Err(Error::TooLarge),
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
                "LLVM bitcode; disassemble it with llvm-dis"
            }
            [0x03, 0x02, 0x23, 0x07, ..] | [0x07, 0x23, 0x02, 0x03, ..] => "a SPIR-V module",
            _ => {
                let not_text = "save the file as UTF-8";
                let error =
                    |it: std::str::Utf8Error| Error::malformed(bytes, it.valid_up_to(), not_text);
                return Self::parse(str::from_utf8(bytes).map_err(error)?);
            }
        };
        Err(Error::NotIr { found })
    }

    /// Reads IR with opaque or typed pointers. It finds broken structure, but is no verifier.
    pub fn parse(source: &'a str) -> Result<Self, Error> {
        if source.len() > Self::MAX_BYTES {
            return Err(Error::TooLarge);
        }
        // LLVM refuses a byte-order mark, so the output has none.
        let source = source.trim_start_matches('\u{feff}');
        if source.trim_start().is_empty() {
            return Err(Error::NotIr { found: "an empty file" });
        }
        let mut module = Self { source, definitions: Vec::new(), by_name: HashMap::new() };
        let (mut tokens, mut nodes, mut references) =
            (Tokens::new(source)?, Nodes::new(), Vec::new());
        while !tokens.ahead.text.is_empty() {
            let token = tokens.next_tree()?;
            if token.text == "define" {
                let definition = definition::parse(&mut tokens, &mut references)?;
                let name = definition.function.name.clone();
                if module.by_name.insert(name.clone(), module.definitions.len()).is_some() {
                    return Err(tokens.error(token.start, format!("@{name} is defined twice")));
                }
                module.definitions.push(definition);
            } else if let Some(number) = token.node_number()
                && tokens.eat("=")?
            {
                tokens.eat("distinct")?;
                let node = nodes::value(&mut tokens, &mut references, 0)?;
                let operands =
                    if let Metadata::Tuple(operands) = node { operands } else { Vec::new() };
                if nodes.insert(number, operands).is_some() {
                    return Err(tokens.error(token.start, format!("!{number} is defined twice")));
                }
            } else if token.text == "OpCapability" {
                return Err(Error::NotIr { found: "SPIR-V assembly; assemble it with spirv-as" });
            }
        }
        if let Some((number, offset)) = references.iter().find(|(it, _)| !nodes.contains_key(it)) {
            return Err(tokens.error(*offset, format!("!{number} is not defined")));
        }
        let nodes = Arc::new(nodes);
        module.definitions.iter_mut().for_each(|it| it.function.header.nodes = nodes.clone());
        Ok(module)
    }

    /// The functions that are defined, in their order.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.definitions.iter().map(|definition| &definition.function)
    }

    /// The function of this name, given without `@`, quotes or escapes.
    pub fn function(&mut self, name: &str) -> Result<&mut Function, Error> {
        let Some(&index) = self.by_name.get(name) else {
            let mut known: Vec<_> = self.functions().collect();
            known.sort_by_key(|function| function.scope != Scope::Kernel);
            let known = known.iter().map(|function| function.name().into()).collect();
            return Err(Error::UnknownFunction { name: name.into(), known });
        };
        Ok(&mut self.definitions[index].function)
    }

    /// Removes from every function and argument the properties that the target ignores, and
    /// reports on those. The metadata of loops stays.
    pub fn strip(&mut self, options: &Options<'_>) -> Result<Report, Error> {
        let mut report = Report::default();
        for definition in &mut self.definitions {
            definition.function.strip(options, &mut report)?;
        }
        Ok(report)
    }
}

impl Display for Module<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let mut splice = Splice::new(self.source, formatter);
        for Definition { function, attributes, attachments } in &self.definitions {
            for (written, parameter) in attributes.iter().zip(&function.header.parameters) {
                splice.update(written, &parameter.attributes, spell_attribute)?;
            }
            splice.update(attachments, &function.header.attachments, spell_attachment)?;
        }
        splice.finish()
    }
}
