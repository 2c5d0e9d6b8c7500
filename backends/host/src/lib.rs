//! Native and checked emulation of kernel-knobs kernels.
//!
//! A kernel's function is compiled for the host as it stands: values are numbers, and loops are
//! loops. Work-groups run on all cores, with vector instructions that are chosen at run time.
//!
//! A fault unwinds out of the kernel, so with `panic = "abort"` it ends the process.

mod checked;
mod chunk;
mod code;
mod dataflow;
mod fault;
mod launch;
mod mode;
mod native;
mod report;

pub use code::{Code, Entry};
pub use dataflow::MAX_IDLE_POLLS;
pub use launch::Emulator;
pub use mode::{Avx2, Avx512, Baseline, Checked, Mode};
pub use native::Native;
