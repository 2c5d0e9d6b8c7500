//! Property files: the properties of kernels, their arguments and their loops.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::format::Format;
use super::value::{Fault, Value};
use super::vocabulary::{self, Vocabulary};
use crate::{Printable, PropertySet, Scope};

/// The contents of a property file. Reading and writing check every rule.
///
/// ```
/// use kernel_knobs_properties::{key, Format, PropertyFile};
///
/// let text = "[kernels.fir.loops.0]\ninitiation_interval = 2\n";
/// let file = PropertyFile::parse(text, Format::Toml)?;
/// assert_eq!(file.kernels["fir"].loops[&0].get::<key::initiation_interval>().unwrap().number(), 2);
/// assert_eq!(file.to_text(Format::Toml)?, text);
/// # Ok::<(), kernel_knobs_properties::FileError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PropertyFile {
    /// By the name of the kernel.
    pub kernels: BTreeMap<String, KernelProperties>,
}

/// What a property file says of one kernel.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelProperties {
    /// The properties of the kernel itself.
    pub kernel: PropertySet,
    /// By the number of the argument. Only a module tells which are pointers, so a file is checked
    /// as if all were.
    pub arguments: BTreeMap<u32, PropertySet>,
    /// By the number of the loop.
    pub loops: BTreeMap<u32, PropertySet>,
}

impl PropertyFile {
    /// The size of the largest file that is read.
    pub const MAX_BYTES: usize = 16 << 20;

    /// Reads a `.toml` or `.json` file of built-in properties.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::read_with(path, Vocabulary::default())
    }

    /// Reads a `.toml` or `.json` file that may name properties of your own.
    pub fn read_with(path: impl AsRef<Path>, known: Vocabulary<'_>) -> Result<Self, FileError> {
        Self::read_by(path.as_ref(), Reader { known, validates: true })
    }

    /// Reads a file without checking the rules, since what it needs may be in the code that it is
    /// applied to. A backend checks the two together.
    pub fn read_unvalidated(
        path: impl AsRef<Path>,
        known: Vocabulary<'_>,
    ) -> Result<Self, FileError> {
        Self::read_by(path.as_ref(), Reader { known, validates: false })
    }

    fn read_by(path: &Path, reader: Reader<'_>) -> Result<Self, FileError> {
        let read = || {
            let unnamed = "the name of a property file ends in .toml or .json.";
            let format = Format::of(path).ok_or_else(|| FileError::new(unnamed))?;
            let mut bytes = Vec::new();
            File::open(path)
                .and_then(|file| file.take(Self::MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
                .map_err(FileError::new)?;
            check_size(bytes.len())?;
            let not_text = |error| FileError::new(format!("save the file as UTF-8: {error}."));
            Self::parse_by(str::from_utf8(&bytes).map_err(not_text)?, format, reader)
        };
        read().map_err(|error| FileError { path: Some(path.into()), ..error })
    }

    /// Parses the text of a file of built-in properties.
    pub fn parse(text: &str, format: Format) -> Result<Self, FileError> {
        Self::parse_with(text, format, Vocabulary::default())
    }

    /// Parses the text of a file that may name properties of your own.
    pub fn parse_with(
        text: &str,
        format: Format,
        known: Vocabulary<'_>,
    ) -> Result<Self, FileError> {
        Self::parse_by(text, format, Reader { known, validates: true })
    }

    fn parse_by(text: &str, format: Format, reader: Reader<'_>) -> Result<Self, FileError> {
        check_size(text.len())?;
        let text = text.trim_start_matches('\u{feff}');
        let tree = format
            .parse(text)
            .map_err(|it| FileError { line: it.line, ..FileError::new(it.message) })?;
        read_file(&tree, reader).map_err(|Fault { message, path }| FileError {
            line: format.line(text, &path),
            key: keys(&tree, &path),
            ..FileError::new(message)
        })
    }

    /// The text of a file that reads back as this.
    pub fn to_text(&self, format: Format) -> Result<String, FileError> {
        let kernel = |(name, properties): (&String, _)| match write_kernel(properties) {
            Ok(table) => Ok((name.clone(), table)),
            Err(message) => Err(FileError {
                key: ["kernels".into(), name.clone()].into(),
                ..FileError::new(message)
            }),
        };
        let kernels = Value::Table(self.kernels.iter().map(kernel).collect::<Result<_, _>>()?);
        format.write(&Value::Table([("kernels".into(), kernels)].into())).map_err(FileError::new)
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    known: Vocabulary<'a>,
    validates: bool,
}

fn check_size(bytes: usize) -> Result<(), FileError> {
    if bytes <= PropertyFile::MAX_BYTES {
        return Ok(());
    }
    Err(FileError::new(format!(
        "a property file has at most {} MiB.",
        PropertyFile::MAX_BYTES >> 20
    )))
}

fn read_file(tree: &Value, reader: Reader<'_>) -> Result<PropertyFile, Fault> {
    let only_kernels = |key: &str| match key {
        "kernels" => Ok("kernels"),
        _ => Err("a file has only the key `kernels`, which holds a table for each kernel.".into()),
    };
    let kernel = |table: &_| read_kernel(table, reader);
    let kernels = |table: &_| read_map(table, "kernels", |name| Ok(name.to_string()), kernel);
    let mut top = read_map(tree, "kernels", only_kernels, kernels)?;
    // An empty file is what a failed export leaves, and would tune nothing without a word.
    let empty = || Fault::new("the file is empty: it has no table `kernels`.".into());
    Ok(PropertyFile { kernels: top.remove("kernels").ok_or_else(empty)? })
}

fn read_kernel(table: &Value, reader: Reader<'_>) -> Result<KernelProperties, Fault> {
    let entries = table.entries("properties")?.iter().enumerate();
    let parts = |part: &str, scope| {
        let mut tables = entries.clone().filter(|(_, (key, _))| key == part);
        let Some((position, (_, table))) = tables.next() else { return Ok(BTreeMap::new()) };
        if let Some((again, _)) = tables.next() {
            return Err(repeated().within(again));
        }
        let number = |key: &str| key.parse().map_err(|_| format!("{part} are numbered from 0."));
        let set =
            |it: &Value| read_set(it.entries("properties")?.iter().enumerate(), scope, reader);
        read_map(table, &format!("{part} by number"), number, set).map_err(|it| it.within(position))
    };
    let own = entries.clone().filter(|(_, (key, _))| key != "arguments" && key != "loops");
    let is_stray_table = |(_, (key, value)): &(usize, &(String, Value))| {
        matches!(value, Value::Table(_)) && reader.known.find(key).is_err()
    };
    if let Some((position, _)) = own.clone().find(is_stray_table) {
        let message = "the only tables in a kernel are `arguments` and `loops`. A name with a \
                       dot in it needs quotes.";
        return Err(Fault::new(message.into()).within(position));
    }
    Ok(KernelProperties {
        kernel: read_set(own, Scope::Kernel, reader)?,
        arguments: parts("arguments", Scope::Pointer)?,
        loops: parts("loops", Scope::Loop)?,
    })
}

fn read_set<'v>(
    mut entries: impl Iterator<Item = (usize, &'v (String, Value))> + Clone,
    scope: Scope,
    reader: Reader<'_>,
) -> Result<PropertySet, Fault> {
    let set = reader.known.read(entries.clone())?;
    let Some(Err(violation)) = reader.validates.then(|| set.validate(scope)) else {
        return Ok(set);
    };
    let culprit = entries.find(|(_, (key, _))| key == violation.property());
    let path = culprit.map(|(position, _)| position).into_iter().collect();
    Err(Fault { message: violation.to_string(), path })
}

fn read_map<K: Ord, V>(
    table: &Value,
    contents: &str,
    read_key: impl Fn(&str) -> Result<K, String>,
    read_value: impl Fn(&Value) -> Result<V, Fault>,
) -> Result<BTreeMap<K, V>, Fault> {
    let mut map = BTreeMap::new();
    for (position, (key, value)) in table.entries(contents)?.iter().enumerate() {
        let key = read_key(key).map_err(|message| Fault::new(message).within(position))?;
        let value = read_value(value).map_err(|fault| fault.within(position))?;
        if map.insert(key, value).is_some() {
            return Err(repeated().within(position));
        }
    }
    Ok(map)
}

fn repeated() -> Fault {
    Fault::new("this key is given more than once.".into())
}

/// The keys on the way along `path`.
fn keys(mut tree: &Value, path: &[usize]) -> Vec<String> {
    let step = |&position: &usize| {
        let (key, value) = tree.entries("").ok()?.get(position)?;
        tree = value;
        Some(key.clone())
    };
    path.iter().map_while(step).collect()
}

fn write_kernel(properties: &KernelProperties) -> Result<Value, String> {
    let entries = |set: &PropertySet, scope| {
        set.validate(scope).map_err(|violation| violation.to_string())?;
        vocabulary::write(set)
    };
    let mut table = entries(&properties.kernel, Scope::Kernel)?;
    for (part, sets, scope) in [
        ("arguments", &properties.arguments, Scope::Pointer),
        ("loops", &properties.loops, Scope::Loop),
    ] {
        let numbered =
            |(number, set): (&u32, _)| Ok((number.to_string(), Value::Table(entries(set, scope)?)));
        if !sets.is_empty() {
            let tables = sets.iter().map(numbered).collect::<Result<_, String>>()?;
            table.push((part.into(), Value::Table(tables)));
        }
    }
    Ok(Value::Table(table))
}

/// Why a property file cannot be read or written. It displays as `FILE:LINE: KEY: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileError {
    /// The file, if it was read from one.
    pub path: Option<PathBuf>,
    /// The line, from 1.
    pub line: Option<usize>,
    /// The keys that lead to the fault, outermost first.
    pub key: Vec<String>,
    /// What is wrong. For a broken rule it is the sentence that the compiler gives for types.
    pub message: String,
}

impl FileError {
    fn new(message: impl ToString) -> Self {
        Self { path: None, line: None, key: Vec::new(), message: message.to_string() }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match (self.path.as_deref().map(Path::display), self.line) {
            (Some(path), Some(line)) => format!("{path}:{line}"),
            (Some(path), None) => path.to_string(),
            (None, Some(line)) => format!("line {line}"),
            (None, None) => String::new(),
        };
        for part in [place, self.key.join(".")].iter().filter(|part| !part.is_empty()) {
            write!(formatter, "{}: ", Printable(part))?;
        }
        Printable(&self.message).fmt(formatter)
    }
}

impl std::error::Error for FileError {}
