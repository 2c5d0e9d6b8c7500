//! The kernel language of kernel-knobs, and what its backends share.

#![forbid(unsafe_code)]

mod report;

pub use report::{Entry, LoopTrips, NotEmitted, Outcome, PipeFill, Place, Printable, Report, Site};
