//! Faults leave a kernel by unwinding, which costs its loops nothing while there are none.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use kernel_knobs_core::{Error, Fault, Location};

pub(crate) struct Raised(Fault, Location);

impl Raised {
    pub(crate) fn in_kernel(self, kernel: &Arc<str>) -> Error {
        Error::Fault { kernel: kernel.clone(), location: self.1, fault: self.0 }
    }
}

/// Unlike `panic!`, this prints nothing.
#[cold]
#[inline(never)]
pub(crate) fn raise(fault: Fault, location: Location) -> ! {
    panic::resume_unwind(Box::new(Raised(fault, location)))
}

#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn out_of_bounds(index: u64, length: usize) -> ! {
    raise(Fault::OutOfBounds { index, length: length as u64 }, panic::Location::caller())
}

/// Runs a kernel up to its first fault. A panic of the kernel's own code passes through.
pub(crate) fn catch(kernel: impl FnOnce()) -> Result<(), Raised> {
    panic::catch_unwind(AssertUnwindSafe(kernel)).map_err(|payload| match payload.downcast() {
        Ok(raised) => *raised,
        Err(other) => panic::resume_unwind(other),
    })
}
