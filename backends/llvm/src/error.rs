//! Why an operation failed.

use kernel_knobs_core::{Place, Printable};
use kernel_knobs_properties::{Setting, Violation};

/// Why IR could not be read or tuned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is something else.
    #[error("not LLVM IR as text: this is {found}")]
    NotIr {
        /// What it is.
        found: &'static str,
    },
    /// The text breaks the syntax, or one of the stated limits on nesting.
    #[error("malformed LLVM IR on line {line}: {}", Printable(problem))]
    Malformed {
        /// The line of the fault, from 1.
        line: usize,
        /// What is wrong there.
        problem: String,
    },
    /// The input is larger than [`Module::MAX_BYTES`](crate::Module::MAX_BYTES).
    #[error("too large: the limit is {} MiB of LLVM IR", crate::Module::MAX_BYTES >> 20)]
    TooLarge,
    /// No function of this name is defined.
    #[error("the IR defines no function named {}; it has {}", Printable(name), Printable(&some_of(known)))]
    UnknownFunction {
        /// The name that was asked for.
        name: String,
        /// The functions that are defined, kernels first.
        known: Vec<String>,
    },
    /// Only the arguments of a kernel have properties.
    #[error("{} is not a kernel, so its arguments take no properties", Printable(function))]
    NotAKernel {
        /// The name of the function.
        function: String,
    },
    /// The kernel has no argument of this number.
    #[error(
        "there is no argument {number} of {}: it has {count}, numbered from 0",
        Printable(function)
    )]
    NoSuchArgument {
        /// The name of the kernel.
        function: String,
        /// The number that was asked for.
        number: u32,
        /// How many arguments there are.
        count: usize,
    },
    /// The list breaks a rule.
    #[error("{place}: {violation}")]
    Invalid {
        /// Where it was to be attached.
        place: Place,
        /// The rule.
        violation: Box<Violation>,
    },
    /// The list breaks a rule together with a property that the IR has.
    #[error("{place}: {violation} (The IR has {existing}; override to remove it.)")]
    Conflict {
        /// Where it was to be attached.
        place: Place,
        /// The property of the IR.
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
        reason: &'static str,
    },
}

impl Error {
    pub(crate) fn malformed(text: &[u8], offset: usize, problem: impl Into<String>) -> Self {
        let line = 1 + text[..offset].iter().filter(|&&byte| byte == b'\n').count();
        Self::Malformed { line, problem: problem.into() }
    }
}

fn some_of(names: &[String]) -> String {
    match names.split_at(names.len().min(20)) {
        ([], _) => "none".into(),
        (all, []) => all.join(", "),
        (some, more) => format!("{} and {} more", some.join(", "), more.len()),
    }
}
