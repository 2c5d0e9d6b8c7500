//! A module as a lossless stream of words.

mod attached;
mod by_id;
mod calls;
mod code;
mod edits;
mod format;
mod grammar;
mod instruction;
mod kernels;
mod loops;
mod markers;
mod names;
mod preamble;
mod references;
mod survey;
pub(crate) mod text;
mod types;
mod uses;

use std::borrow::Cow;
use std::fmt;
use std::sync::OnceLock;

use rspirv::binary::Assemble;
use rspirv::spirv::MAGIC_NUMBER;

pub(crate) use attached::{Attached, Attachment};
pub(crate) use by_id::ById;
pub(crate) use calls::{Budget, Callers, Tour};
pub(crate) use code::{Code, Function, Parameter};
pub(crate) use edits::Edits;
pub(crate) use instruction::{Instruction, walk};
pub(crate) use kernels::Kernel;
pub(crate) use loops::{Flow, Loop, Loops, Opening, Openings, mask_position};
pub(crate) use names::Names;
pub(crate) use preamble::{Preamble, Section};
pub(crate) use references::{DebugSets, References};
pub(crate) use survey::{Part, Survey};
pub(crate) use uses::USM_CLASSES;

use crate::{Error, SpirvVersion};

const HEADER_WORDS: usize = 5;
pub(crate) const VERSION_WORD: usize = 1;

/// A SPIR-V module from any compiler.
///
/// It need not be valid, as much that compilers write is not. It borrows its input where it can,
/// so that an edit copies the words once.
#[derive(Clone)]
pub struct Module<'a> {
    /// In this machine's byte order.
    words: Cow<'a, [u32]>,
    /// Whether the input was in the other order.
    swapped: bool,
    indexes: Box<Indexes>,
}

/// Each is built when it is first needed: the result of an edit is often only written out.
#[derive(Clone, Default)]
struct Indexes {
    preamble: Cached<Preamble>,
    code: Cached<Code>,
    types: Cached<ById>,
}

type Cached<T> = OnceLock<Result<T, Error>>;

fn cached<T>(cache: &Cached<T>, build: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    cache.get_or_init(build).as_ref().map_err(Error::clone)
}

impl<'a> Module<'a> {
    /// The size of the largest module that is accepted.
    pub const MAX_BYTES: usize = 1 << 30;

    /// Reads the contents of a `.spv` file, of either byte order.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        check_start(bytes)?;
        if !bytes.len().is_multiple_of(4) {
            return Err(Error::malformed(bytes.len() / 4, "the module ends within a word"));
        }
        match bytemuck::try_cast_slice(bytes) {
            Ok(words) => Self::from_words(words),
            Err(_) => Self::from_words(bytemuck::pod_collect_to_vec(bytes)),
        }
    }

    /// Reads a slice or a vector of words, of either byte order.
    pub fn from_words(words: impl Into<Cow<'a, [u32]>>) -> Result<Self, Error> {
        let mut words = words.into();
        check_start(bytemuck::cast_slice(&words))?;
        if words.len() < HEADER_WORDS {
            return Err(Error::malformed(words.len(), "the module ends within its header"));
        }
        let swapped = words[0] != MAGIC_NUMBER;
        if swapped {
            words.to_mut().iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        let module = Self { words, swapped, indexes: Box::default() };
        if module.version() < SpirvVersion::V1_0 {
            return Err(Error::malformed(VERSION_WORD, "the version is below SPIR-V 1.0"));
        }
        module.preamble()?;
        Ok(module)
    }

    /// The words, in this machine's byte order, as drivers take them.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The contents of a `.spv` file, in the byte order that the module came in.
    pub fn to_bytes(&self) -> Cow<'_, [u8]> {
        match self.swapped {
            true => self.words.iter().flat_map(|word| word.swap_bytes().to_ne_bytes()).collect(),
            false => bytemuck::cast_slice(&self.words).into(),
        }
    }

    /// The module, no longer tied to its input.
    pub fn into_owned(self) -> Module<'static> {
        let Self { words, swapped, indexes } = self;
        Module { words: words.into_owned().into(), swapped, indexes }
    }

    /// The version in the header.
    pub fn version(&self) -> SpirvVersion {
        SpirvVersion::from_word(self.words[VERSION_WORD])
    }

    pub(crate) fn preamble(&self) -> Result<&Preamble, Error> {
        cached(&self.indexes.preamble, || Preamble::parse(&self.words))
    }

    pub(crate) fn code(&self) -> Result<&Code, Error> {
        cached(&self.indexes.code, || Code::scan(self))
    }

    fn types(&self) -> Result<&ById, Error> {
        cached(&self.indexes.types, || types::index(self))
    }

    /// The instruction at an offset from an index.
    #[inline]
    pub(crate) fn at(&self, offset: u32) -> Instruction<'_> {
        Instruction::revisit(&self.words, offset)
    }

    pub(crate) fn edited(&self, edits: Edits) -> Module<'static> {
        let words = edits.applied_to(&self.words).into();
        Module { words, swapped: self.swapped, indexes: Box::default() }
    }
}

fn check_start(bytes: &[u8]) -> Result<(), Error> {
    if ![MAGIC_NUMBER.to_le_bytes(), MAGIC_NUMBER.to_be_bytes()]
        .iter()
        .any(|m| bytes.starts_with(m))
    {
        return Err(Error::NotSpirv { found: format::describe(bytes) });
    }
    if bytes.len() > Module::MAX_BYTES {
        return Err(Error::TooLarge { what: "bytes in a module", limit: Module::MAX_BYTES });
    }
    Ok(())
}

impl TryFrom<&rspirv::dr::Module> for Module<'static> {
    type Error = Error;

    fn try_from(module: &rspirv::dr::Module) -> Result<Self, Error> {
        if module.header.is_none() {
            return Err(Error::malformed(0, "the module has no header"));
        }
        Self::from_words(module.assemble())
    }
}

impl PartialEq<Module<'_>> for Module<'_> {
    fn eq(&self, other: &Module<'_>) -> bool {
        self.words() == other.words()
    }
}

impl Eq for Module<'_> {}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Module(SPIR-V {}, {} words)", self.version(), self.words.len())
    }
}
