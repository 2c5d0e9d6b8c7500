//! Writes, reads, tunes and retargets SPIR-V modules for kernel-knobs.
//!
//! A [`Module`] from any compiler is kept as a stream of words. An operation returns a new module,
//! in which every word that it had no reason to change is as it was, and a report.

#![forbid(unsafe_code)]

mod apply;
mod encoding;
mod error;
mod inspect;
mod module;
mod profile;
pub mod record;
mod retarget;
mod target;
mod version;

pub use apply::KernelTuning;
pub use encoding::features::capability_name;
pub use encoding::{Encoding, Operand};
pub use error::{Error, Refusal};
pub use inspect::{ArgumentInfo, ArgumentType, Inspection, KernelInfo, Knobs, Need, PartInfo};
pub use kernel_knobs_properties::OnConflict;
pub use module::Module;
pub use profile::{Profile, Support};
pub use retarget::OnRefusal;
pub use rspirv;
pub use target::{Extended, Target};
pub use version::SpirvVersion;
