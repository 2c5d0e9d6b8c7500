//! What became of each property.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use kernel_knobs_properties::{Printable, Setting, Validated};

/// The part of a kernel that a property is attached to. Parts are numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Site {
    /// The module as a whole; the kernel's name is empty.
    Module,
    /// The kernel itself.
    Kernel,
    /// One of its arguments.
    Argument(u32),
    /// A function that it calls.
    Function(Arc<str>),
    /// One of its loops.
    Loop(u32),
    /// One of its arrays or tables.
    Memory(u32),
    /// One of its loads and stores that has properties.
    Access(u32),
}

/// Where a property is attached.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// The name of the kernel.
    pub kernel: Arc<str>,
    /// The part of it.
    pub site: Site,
}

impl Place {
    /// A part of the kernel named `kernel`.
    pub fn new(kernel: impl Into<Arc<str>>, site: Site) -> Self {
        Self { kernel: kernel.into(), site }
    }
}

impl Display for Place {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let kernel = Printable(&self.kernel);
        match &self.site {
            Site::Module => write!(formatter, "module"),
            Site::Kernel => write!(formatter, "kernel {kernel}"),
            Site::Argument(index) => write!(formatter, "argument {index} of {kernel}"),
            Site::Function(name) => write!(formatter, "function {} of {kernel}", Printable(name)),
            Site::Loop(index) => write!(formatter, "loop {index} of {kernel}"),
            Site::Memory(index) => write!(formatter, "memory {index} of {kernel}"),
            Site::Access(index) => write!(formatter, "access {index} of {kernel}"),
        }
    }
}

/// What a backend did with a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// It is in the output.
    Emitted,
    /// An emulator or a launch made sure that it holds.
    Enforced,
    /// The target cannot express it, and results do not depend on it.
    Ignored,
    /// It was replaced by a plain equivalent.
    Lowered,
    /// The target cannot express it, and it has meaning, so its kernel was left out.
    Refused,
}

impl Outcome {
    /// The outcome as one lower-case word.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Emitted => "emitted",
            Self::Enforced => "enforced",
            Self::Ignored => "ignored",
            Self::Lowered => "lowered",
            Self::Refused => "refused",
        }
    }
}

/// One line of a [`Report`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Where it was attached.
    pub place: Place,
    /// The name of the property, or of a feature of a module that is no property.
    pub name: Cow<'static, str>,
    /// The property with its value, if it is one.
    pub setting: Option<Setting>,
    /// What became of it.
    pub outcome: Outcome,
    /// Why, or as what.
    pub reason: Cow<'static, str>,
}

impl Entry {
    /// A line about a property.
    #[inline]
    pub fn new(
        place: &Place,
        setting: &Setting,
        outcome: Outcome,
        reason: impl Into<Cow<'static, str>>,
    ) -> Self {
        let (name, reason) = (setting.name().into(), reason.into());
        Self { place: place.clone(), name, setting: Some(*setting), outcome, reason }
    }
}

impl Display for Entry {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:<8} {}: ", self.outcome.as_str(), self.place)?;
        match &self.setting {
            Some(setting) if !setting.is_bare() => write!(formatter, "{setting}")?,
            _ => write!(formatter, "{}", Printable(&self.name))?,
        }
        write!(formatter, " ({})", Printable(&self.reason))
    }
}

/// How often a loop ran under checked emulation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoopTrips {
    /// The loop.
    pub place: Place,
    /// Its source line.
    pub location: crate::Location,
    /// How many times it was entered.
    pub runs: u64,
    /// The fewest iterations of one run.
    pub min: u64,
    /// The most iterations of one run.
    pub max: u64,
    /// The iterations of all runs.
    pub total: u64,
}

/// How full a pipe got under checked emulation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipeFill {
    /// The pipe.
    pub name: Arc<str>,
    /// How many items it can hold.
    pub depth: usize,
    /// The most items that it held.
    pub highest: usize,
}

/// What an operation did with each property, and why. It displays as one line for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Shared, because every launch of a kernel returns the same lines.
    lines: Arc<Lines>,
    /// Under checked emulation, the trip counts of each loop that ran.
    pub loops: Vec<LoopTrips>,
    /// Under checked emulation, the highest fill of each pipe.
    pub pipes: Vec<PipeFill>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Lines {
    entries: Vec<Entry>,
    notes: Vec<String>,
}

impl Report {
    /// Adds a line.
    pub fn push(&mut self, entry: Entry) {
        Arc::make_mut(&mut self.lines).entries.push(entry);
    }

    /// Adds the advice that the catalogue has on `list`.
    pub fn note_remarks(&mut self, place: &Place, list: Validated<'_>) {
        for remark in list.remarks() {
            self.note(place, remark);
        }
    }

    /// Adds a note about `place`.
    pub fn note(&mut self, place: &Place, note: impl Display) {
        Arc::make_mut(&mut self.lines).notes.push(format!("{place}: {note}"));
    }

    /// Adds everything in `other`.
    pub fn append(&mut self, other: Self) {
        let (lines, more) = (Arc::make_mut(&mut self.lines), Arc::unwrap_or_clone(other.lines));
        lines.entries.extend(more.entries);
        lines.notes.extend(more.notes);
        self.loops.extend(other.loops);
        self.pipes.extend(other.pipes);
    }

    /// Every line.
    pub fn entries(&self) -> &[Entry] {
        &self.lines.entries
    }

    /// The lines with this outcome.
    pub fn with_outcome(&self, outcome: Outcome) -> impl Iterator<Item = &Entry> {
        self.entries().iter().filter(move |entry| entry.outcome == outcome)
    }

    /// The first line about the property or feature named `name`.
    pub fn find(&self, name: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.name == name)
    }

    /// Advice on combinations that are allowed but doubtful.
    pub fn notes(&self) -> &[String] {
        &self.lines.notes
    }

    /// Strict mode: fails if anything was ignored or refused.
    pub fn strict(&self) -> Result<(), NotEmitted> {
        let is_lost = |entry: &&Entry| matches!(entry.outcome, Outcome::Ignored | Outcome::Refused);
        let entries: Vec<_> = self.entries().iter().filter(is_lost).cloned().collect();
        if entries.is_empty() { Ok(()) } else { Err(NotEmitted { entries }) }
    }
}

impl From<Vec<Entry>> for Report {
    fn from(entries: Vec<Entry>) -> Self {
        Self { lines: Arc::new(Lines { entries, notes: Vec::new() }), ..Self::default() }
    }
}

impl Display for Report {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        for entry in self.entries() {
            writeln!(formatter, "{entry}")?;
        }
        for note in self.notes() {
            writeln!(formatter, "note     {note}")?;
        }
        for LoopTrips { place, location, runs, min, max, total } in &self.loops {
            let mean = *total as f64 / *runs as f64;
            let trips = format_args!("min {min}, mean {mean:.1}, max {max}, runs {runs}");
            writeln!(formatter, "trips    {place}: {trips} ({location})")?;
        }
        for PipeFill { name, depth, highest } in &self.pipes {
            writeln!(formatter, "fill     pipe {}: at most {highest} of {depth}", Printable(name))?;
        }
        Ok(())
    }
}

/// The error of strict mode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotEmitted {
    /// What the target would have done without.
    pub entries: Vec<Entry>,
}

impl Display for NotEmitted {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str("strict mode: the target cannot express all that was asked for")?;
        self.entries.iter().try_for_each(|entry| write!(formatter, "\n  {entry}"))
    }
}

impl std::error::Error for NotEmitted {}
