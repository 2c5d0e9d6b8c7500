//! Intel's FPGA emulator, which cannot be asked what it takes.

use rspirv::spirv::Capability;

use super::Profile;
use crate::SpirvVersion;
use crate::encoding::features::{self, Feature};

/// What has meaning, and so must reach the emulator. It would ignore the hints, and it crashes on
/// `SPV_ALTERA_*` names and on USM storage classes in a kernel's parameters.
const FEATURES: &[&Feature] = &[
    &features::PIPES,
    &features::PIPE_STORAGE,
    &features::BLOCKING_PIPES,
    &features::IO_PIPES,
    &features::TASK_SEQUENCE,
    &features::ARBITRARY_INTEGERS,
    &features::ARBITRARY_FIXED_POINT,
    &features::ARBITRARY_FLOATING_POINT,
    &features::DEVICE_GLOBALS,
    &features::FLOAT64,
    &features::LINK_ONCE,
];

const CAPABILITIES: &[Capability] = &[
    Capability::Addresses,
    Capability::Float16Buffer,
    Capability::GenericPointer,
    Capability::Int8,
    Capability::Int16,
    Capability::Int64,
    Capability::Kernel,
    Capability::Linkage,
    Capability::Vector16,
];

impl Profile {
    /// What is safe to give to Intel's FPGA emulator, release 2024.2.
    pub fn fpga_emulator() -> Self {
        let versions = (0..=4).map(|minor| SpirvVersion::new(1, minor));
        Self::new("the FPGA emulator", versions)
            .with_instruction_sets(["OpenCL.std"])
            .with_extensions(FEATURES.iter().filter_map(|feature| feature.extension))
            .with_capabilities(FEATURES.iter().filter_map(|feature| feature.capability))
            .with_capabilities(CAPABILITIES.iter().map(|&capability| capability as u32))
    }
}
