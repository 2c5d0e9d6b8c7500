//! Why a kernel did not run, or did not run to its end.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use kernel_knobs_properties::Violation;

use crate::{NotEmitted, Place, Printable};

/// A line in the source of a kernel.
pub type Location = &'static std::panic::Location<'static>;

/// Why a kernel did not run, or did not run to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The kernel does something that the language does not allow. Found before it first runs.
    #[error("{location}: in kernel {kernel}: {problem}")]
    Misuse {
        /// The kernel.
        kernel: Arc<str>,
        /// Where it does so.
        location: Location,
        /// What it does.
        problem: String,
    },
    /// Lists that are valid apart break a rule together, or with what the kernel's type implies.
    #[error("{place}: {violation}")]
    Properties {
        /// Where they are attached.
        place: Place,
        /// The rule.
        violation: Violation,
    },
    /// The size or the arguments of a launch do not fit the kernel or the device.
    #[error("cannot launch {}: {problem}", Printable(kernel))]
    Launch {
        /// The kernel.
        kernel: Arc<str>,
        /// What does not fit.
        problem: String,
    },
    /// The kernel went wrong while it ran. What its outputs hold is unspecified.
    #[error("{location}: in kernel {kernel}: {fault}")]
    Fault {
        /// The kernel.
        kernel: Arc<str>,
        /// Where it went wrong.
        location: Location,
        /// How.
        fault: Fault,
    },
    /// Every unfinished kernel of a design waits for a pipe.
    #[error("deadlock:{}", .0.iter().map(|stage| format!("\n  {stage}")).collect::<String>())]
    Deadlock(Vec<Blocked>),
    /// A pipe is not joined up, or its depth is out of range.
    #[error("pipe {}: {problem}", Printable(pipe))]
    Pipe {
        /// The pipe.
        pipe: Arc<str>,
        /// What is wrong with it.
        problem: String,
    },
    /// A device does not exist, or cannot do what it was asked.
    #[error("{0}")]
    Device(String),
    /// Strict mode, and a property that would have been ignored.
    #[error(transparent)]
    Strict(#[from] NotEmitted),
    /// The error of a backend or driver.
    #[error(transparent)]
    Backend(Box<dyn std::error::Error + Send + Sync>),
}

/// How a kernel went wrong while it ran.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// An access or a window reached past the end, on the host.
    #[error("index {index} is out of bounds for a length of {length}")]
    OutOfBounds {
        /// The index, or the last index of the window.
        index: u64,
        /// The number of elements.
        length: u64,
    },
    /// The same on a device, which reports the line but not the numbers.
    #[error("an index is out of bounds")]
    OutOfBoundsOnDevice,
    /// An integer was divided by zero, or a loop has a step of zero.
    #[error("division by zero")]
    DivideByZero,
    /// Checked emulation found a promise to be false.
    #[error("the promise {property} is false: {evidence}")]
    BrokenPromise {
        /// The name of the property.
        property: &'static str,
        /// What happened, with the index or the count.
        evidence: String,
    },
    /// Checked emulation found two work-items whose accesses have no defined order.
    #[error("race on index {index}: {evidence}")]
    Race {
        /// The element that both access.
        index: u64,
        /// Who does what.
        evidence: String,
    },
}

/// A kernel that waits for a pipe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blocked {
    /// The kernel.
    pub kernel: Arc<str>,
    /// The pipe.
    pub pipe: Arc<str>,
    /// Whether it waits to write to a full pipe, and not to read from an empty one.
    pub writing: bool,
    /// The line of the read or write.
    pub location: Location,
}

impl Display for Blocked {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let Self { kernel, pipe, writing, location } = self;
        let wish = if *writing { "write to the full" } else { "read from the empty" };
        write!(formatter, "{kernel} waits to {wish} pipe {} at {location}", Printable(pipe))
    }
}
