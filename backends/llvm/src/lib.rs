//! Attaches kernel-knobs properties to LLVM IR as metadata. It works on text, and does not link LLVM.
//!
//! ```
//! use kernel_knobs_llvm::{Module, Options};
//! use kernel_knobs_properties::{catalogue::*, props, scope};
//!
//! let mut module = Module::parse("define spir_kernel void @fir() { ret void }")?;
//! module.function("fir")?.apply(scope::Kernel::list(props![IpInterfaceCsr]), &Options::default())?;
//! assert_eq!(
//!     module.to_string(),
//!     r#"define spir_kernel void @fir() !ip_interface !{!"csr"} { ret void }"#
//! );
//! # Ok::<(), kernel_knobs_llvm::Error>(())
//! ```
//!
//! A program that writes IR makes a [`Function`] of its own, and takes the metadata from it and
//! from [`loop_metadata`].

#![forbid(unsafe_code)]

mod carriers;
mod encoding;
mod error;
mod function;
mod loops;
mod metadata;
mod options;
mod table;
mod text;

pub use encoding::{Encoding, Operand};
pub use error::Error;
pub use function::Function;
pub use loops::loop_metadata;
pub use metadata::Metadata;
pub use options::{Options, Target};
pub use text::Module;
