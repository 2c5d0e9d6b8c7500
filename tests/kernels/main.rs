//! Rust kernels: their results on every device, their modules, and what checked emulation finds.

#![cfg(all(feature = "host", feature = "spirv"))]

mod control;
mod encodings;
mod examples;
mod faults;
#[cfg(feature = "vulkan")]
#[path = "../vulkan/layers.rs"]
mod layers;
mod memory;
mod misuse;
mod operators;
mod pipes;
mod promises;
mod properties;
mod races;
mod retuning;
mod rig;
mod shapes;
