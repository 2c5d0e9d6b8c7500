//! From a kernel's function and a caller's arguments to a [`Launch`] that a [`Driver`] can trust.

mod argument;
mod buffer;
mod dataflow;
mod prepared;
mod shape;
mod signature;

pub use argument::{Argument, Arguments, Data, DataMut, Each, Pass, each};
pub use buffer::{Buffer, DeviceMemory};
pub use dataflow::{Dataflow, MAX_PIPE_DEPTH, Pipe, Receiver, Sender, Stage, Wiring};
pub use prepared::Prepared;
pub use shape::{Extent, Launch, Size, shape_problem};
pub use signature::{
    Allows, Instance, Kind, Parallel, Parameter, Signature, Single, Traceable, WellFormed,
};

use crate::{Error, Report};

/// A device that runs programs.
///
/// A driver keeps every access within the length of its argument, and passes no promise on, so
/// that a safe launch cannot touch other memory.
pub trait Driver: std::any::Any + Send + Sync {
    /// The name of the device.
    fn name(&self) -> &str;

    /// Copies `bytes` into the device's memory.
    fn allocate(&self, bytes: &[u8]) -> Result<Box<dyn DeviceMemory>, Error>;

    /// Runs a kernel to its end. If `strict`, it fails first when [`Report::strict`] does.
    fn launch(&self, launch: Launch<'_>, strict: bool) -> Result<Report, Error>;

    /// Runs the tasks of a design side by side, each to its end.
    fn run_dataflow(&self, dataflow: Dataflow<'_>, strict: bool) -> Result<Report, Error>;
}
