//! Tuning knobs for FPGA and accelerator kernels, as plain Rust types.
//!
//! A [`Kernel`] is a body with a list of properties from the [`catalogue`], and an invalid list
//! does not compile. The body is a generic function in the kernel `language`, or an entry point of
//! a module that any compiler made. Start with [`prelude`], and with the manual in `docs/`.
//!
//! | Feature | Adds |
//! |---|---|
//! | none | the properties and [`Kernel`]; `no_std`, and without allocation |
//! | `host` (default) | Rust functions as bodies, `Device` and `Design`, native and checked emulation |
//! | `spirv` (default) | kernels as SPIR-V; reading, tuning and retargeting modules |
//! | `llvm` | properties as LLVM metadata |
//! | `opencl`, `vulkan` | those devices; their drivers are loaded at run time |
//! | `serde`, `files` | run-time sets and profiles through serde; TOML and JSON property files |
//! | `cli` | the `knobs` command |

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
#[cfg(all(doctest, feature = "files", feature = "llvm", feature = "opencl", feature = "vulkan"))]
mod manual;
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
