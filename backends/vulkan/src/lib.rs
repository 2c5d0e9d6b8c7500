//! Queries Vulkan devices and launches kernel-knobs kernels on them, as compute shaders.
//!
//! [`devices`] lists what the machine has, and [`Gpu`] is the driver of one of them. The Vulkan
//! loader is opened on first use, so a program starts on a machine that lacks it.

#![allow(unsafe_code, reason = "every call of Vulkan is unsafe")]

mod buffer;
mod context;
mod error;
mod gpu;
mod instance;
mod limits;
mod memory;
mod physical;
mod pipeline;
mod profile;
mod queue;
mod spill;
#[cfg(test)]
mod tests;

pub use gpu::Gpu;
pub use physical::{PhysicalDevice, devices};

/// A panic leaves nothing that these locks guard half changed.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
