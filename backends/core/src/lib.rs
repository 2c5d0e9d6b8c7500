//! The kernel language of kernel-knobs, and what its backends share.
//!
//! A kernel is a function that is generic over a [`Backend`](backend::Backend). The host backend
//! makes it native code. The [`Tracer`](program::Tracer) runs it once to get a
//! [`Program`](program::Program), which finds misuse and is what other backends translate.

#![forbid(unsafe_code)]

pub mod backend;
mod error;
pub mod language;
pub mod launch;
pub mod program;
mod report;

pub use error::{Blocked, Error, Fault, Location};
pub use kernel_knobs_properties::Printable;
pub use report::{Entry, LoopTrips, NotEmitted, Outcome, PipeFill, Place, Report, Site};
