//! Typed tuning knobs for FPGA and accelerator kernels.

#![cfg_attr(not(feature = "std"), no_std)]
#![forbid(unsafe_code)]

#[cfg(feature = "host")]
mod design;
#[cfg(feature = "host")]
mod device;
#[cfg(feature = "spirv")]
mod export;
#[cfg(feature = "host")]
mod function;
mod kernel;
pub mod prelude;

#[cfg(feature = "spirv")]
pub use export::{EntryPoint, ToSpirv};
pub use kernel::Kernel;
#[cfg(feature = "std")]
pub use kernel_knobs_core::{
    Blocked, Entry, Error, Fault, LoopTrips, NotEmitted, Outcome, PipeFill, Place, Printable,
    Report, Site, language, launch, program,
};
#[cfg(feature = "llvm")]
pub use kernel_knobs_llvm as llvm;
#[cfg(feature = "opencl")]
pub use kernel_knobs_opencl as opencl;
pub use kernel_knobs_properties::*;
#[cfg(feature = "spirv")]
pub use kernel_knobs_spirv as spirv;
#[cfg(feature = "vulkan")]
pub use kernel_knobs_vulkan as vulkan;
#[cfg(feature = "host")]
pub use {
    design::Design,
    device::Device,
    function::{Function, RustBody},
    kernel_knobs_core::launch::{Buffer, Receiver, Sender, each},
};
