//! Why an operation failed.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use kernel_knobs_core::{Place, Printable};
use kernel_knobs_properties::{Setting, Violation};

use crate::SpirvVersion;

/// Why a module could not be read, tuned or retargeted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is something else.
    #[error("not a SPIR-V module: this is {found}")]
    NotSpirv {
        /// What it is.
        found: &'static str,
    },
    /// The module breaks the binary format.
    #[error("malformed SPIR-V at word {word}: {problem}")]
    Malformed {
        /// The offset of the fault, in 32-bit words.
        word: usize,
        /// What is wrong there.
        problem: &'static str,
    },
    /// The input is past one of the stated limits.
    #[error("too large: the limit is {limit} {what}")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
    },
    /// No entry point has this name.
    #[error("the module has no kernel named {}; it has {}", Printable(name), Names(known))]
    UnknownKernel {
        /// The name that was asked for.
        name: String,
        /// The kernels that exist.
        known: Vec<String>,
    },
    /// The name does not pick out one function to tune.
    #[error("kernel {} cannot be tuned: {problem}", Printable(name))]
    AmbiguousKernel {
        /// The name that was asked for.
        name: String,
        /// What else it stands for.
        problem: Cow<'static, str>,
    },
    /// The kernel has no argument or loop of this number.
    #[error("there is no {place}: it has {count}, numbered from 0")]
    NoSuchPart {
        /// What was asked for.
        place: Place,
        /// How many of that kind the kernel has.
        count: usize,
    },
    /// Tuning this loop would tune another kernel too.
    #[error(
        "{place} is in function {}, which kernel {} also calls, so it cannot be tuned alone",
        Printable(function),
        Printable(other)
    )]
    SharedLoop {
        /// The loop.
        place: Place,
        /// The function that holds it.
        function: String,
        /// Another kernel that reaches the function.
        other: String,
    },
    /// The list breaks a rule.
    #[error("{place}: {violation}")]
    Invalid {
        /// Where it was to be attached.
        place: Place,
        /// The rule.
        violation: Box<Violation>,
    },
    /// The list breaks a rule together with a property that the module has.
    #[error("{place}: {violation} (The module has {existing}; override to remove it.)")]
    Conflict {
        /// Where it was to be attached.
        place: Place,
        /// The module's property.
        existing: Box<Setting>,
        /// The rule.
        violation: Box<Violation>,
    },
    /// A property that may not be ignored cannot be expressed.
    #[error("{place}: {setting} cannot be met: {reason}")]
    Unmet {
        /// Where it was to be attached.
        place: Place,
        /// The property.
        setting: Box<Setting>,
        /// Why not.
        reason: Cow<'static, str>,
    },
    /// The module needs features that have meaning, and that the target lacks.
    #[error("{target} cannot take this module: {}", Refusals(refusals))]
    Refused {
        /// The target, as it displays.
        target: String,
        /// Each feature, with the kernels that need it.
        refusals: Vec<Refusal>,
    },
    /// The device takes no SPIR-V.
    #[error("{} does not take SPIR-V", Printable(device))]
    NoSpirv {
        /// The name of the device.
        device: String,
    },
    /// The device does not take the module's version of SPIR-V.
    #[error("the module is SPIR-V {module}, but {} takes {}", Printable(device), Names(supported))]
    Version {
        /// The version of the module.
        module: SpirvVersion,
        /// The name of the device.
        device: String,
        /// The versions that it takes.
        supported: Vec<SpirvVersion>,
    },
    /// The text is not of the form `1.4`.
    #[error("{} is not a SPIR-V version such as 1.4", Printable(text))]
    NotAVersion {
        /// The text.
        text: String,
    },
    /// The text names no target.
    #[error("{} is not one of the targets fpga, fpga-emulator and portable", Printable(name))]
    UnknownTarget {
        /// The text.
        name: String,
    },
    /// A saved profile cannot be read.
    #[error("not a device profile: {}", Printable(problem))]
    Profile {
        /// The line of the fault, from 1.
        line: usize,
        /// What is wrong, and where.
        problem: String,
    },
}

impl Error {
    pub(crate) fn malformed(word: usize, problem: &'static str) -> Self {
        Self::Malformed { word, problem }
    }

    pub(crate) fn unmet(
        place: &Place,
        setting: &Setting,
        reason: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self::Unmet { place: place.clone(), setting: Box::new(*setting), reason: reason.into() }
    }
}

/// A feature that a target lacks, and that cannot be removed or lowered.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The name of an extension, capability or instruction set, or a requirement with its value.
    pub feature: String,
    /// The kernels that need it, or `None` if the module as a whole does.
    pub kernels: Option<Vec<String>>,
}

struct Refusals<'a>(&'a [Refusal]);

impl Display for Refusals<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        for (index, Refusal { feature, kernels }) in self.0.iter().enumerate() {
            write!(formatter, "{}{}", if index == 0 { "" } else { "; " }, Printable(feature))?;
            match kernels.as_deref() {
                None => formatter.write_str(" is needed by the module as a whole")?,
                Some([]) => formatter.write_str(" is needed by code that no kernel reaches")?,
                Some(kernels) => write!(formatter, " is needed by {}", Names(kernels))?,
            }
        }
        Ok(())
    }
}

/// A list in a message, cut short if it would fill the screen.
pub(crate) struct Names<'a, T>(pub(crate) &'a [T]);

impl<T: Display> Display for Names<'_, T> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let (shown, hidden) = self.0.split_at(self.0.len().min(50));
        let Some((first, rest)) = shown.split_first() else { return formatter.write_str("none") };
        write!(formatter, "{}", Printable(&first.to_string()))?;
        for name in rest {
            write!(formatter, ", {}", Printable(&name.to_string()))?;
        }
        if hidden.is_empty() { Ok(()) } else { write!(formatter, " and {} more", hidden.len()) }
    }
}
