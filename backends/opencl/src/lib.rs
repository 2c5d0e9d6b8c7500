//! Queries OpenCL devices and launches kernel-knobs kernels on them.
//!
//! [`devices`] lists the devices, and [`Device::select`] picks one. A [`Device`] is a
//! [`Driver`](kernel_knobs_core::launch::Driver) for Rust kernels, and [`Device::load`] takes the
//! module of any compiler. The OpenCL library is loaded when it is first needed.

mod api;
mod device;
mod driver;
mod foreign;
mod limits;
mod memory;
mod profile;
mod quirks;
mod select;
mod session;

pub use device::{Device, Kind, devices};
pub use foreign::{Argument, Program};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock of this crate guards anything that a panic could leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
