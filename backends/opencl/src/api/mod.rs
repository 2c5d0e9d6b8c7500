//! OpenCL's objects as owners of their handles. Every call into a driver is made here.

#![allow(unsafe_code)]

mod context;
mod info;
mod program;
mod queue;

use std::ffi::c_void;
use std::sync::RwLock;

use cl3::error_codes::error_text;
use cl3::event::release_event;
use kernel_knobs_core::Error;

pub(crate) use context::{Context, Memory};
pub(crate) use info::{DeviceId, device_ids};
pub(crate) use program::{Binding, Kernel};
pub(crate) use queue::{Gate, Queue, Range, Running};

/// The driver's name for one of its objects.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
struct Raw(*mut c_void);

// SAFETY: every OpenCL call is thread-safe, except those that set a kernel's arguments
// (specification, "Multiple Host Threads"). `Kernel` makes those under a lock.
unsafe impl Send for Raw {}
// SAFETY: as above.
unsafe impl Sync for Raw {}

/// Only events may be released while a command waits for a user event (specification,
/// `clSetUserEventStatus`). So each other release shares this lock, and a [`Gate`] has it alone.
static RELEASES: RwLock<()> = RwLock::new(());

/// One reference to an object. The driver keeps the object for as long as others depend on it.
struct Owned {
    raw: Raw,
    release: unsafe fn(*mut c_void) -> Result<(), i32>,
    is_event: bool,
}

impl Owned {
    /// # Safety
    ///
    /// The caller gives up a reference to `raw`, and `release` is the function for its type.
    unsafe fn new(raw: *mut c_void, release: unsafe fn(*mut c_void) -> Result<(), i32>) -> Self {
        Self { raw: Raw(raw), release, is_event: false }
    }

    /// # Safety
    ///
    /// The caller gives up a reference to the event `raw`.
    unsafe fn event(raw: *mut c_void) -> Self {
        Self { raw: Raw(raw), release: release_event, is_event: true }
    }

    fn get(&self) -> *mut c_void {
        self.raw.0
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        let _turn = (!self.is_event).then(|| RELEASES.read());
        // SAFETY: this is the one release of the reference that `new` was given.
        let _ = unsafe { (self.release)(self.get()) };
    }
}

/// Makes the error for a status that `call` returned.
fn failed(call: &'static str) -> impl Fn(i32) -> Error {
    move |status| Error::Device(format!("{call} failed with {} ({status})", error_text(status)))
}

/// A string of the driver's, which ends at its first NUL.
fn text(bytes: &[u8]) -> String {
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).trim().into()
}

/// A `cl_uint`, `cl_bool`, `cl_ulong`, `cl_bitfield` or `size_t`. Any other answer counts as 0.
fn number(bytes: &[u8]) -> u64 {
    let narrow = || bytes.try_into().map_or(0, |bytes| u32::from_ne_bytes(bytes).into());
    bytes.try_into().map_or_else(|_| narrow(), u64::from_ne_bytes)
}
