//! What SPIR-V a device takes.

mod emulator;
#[cfg(feature = "serde")]
mod json;

use std::collections::BTreeSet;

use crate::{Error, SpirvVersion};

/// The answer to a `supports_*` question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Support {
    /// The device reports it, or its specification guarantees it.
    Yes,
    /// The device was asked, and does not report it.
    No,
    /// The device cannot be asked, and nothing guarantees it.
    Unknown,
}

/// The SPIR-V versions, extended instruction sets, extensions and capabilities of a device.
///
/// ```
/// use kernel_knobs_spirv::{Profile, SpirvVersion, Support};
///
/// let profile = Profile::new("my device", [SpirvVersion::V1_2]).with_capabilities([4, 6]);
/// assert_eq!(profile.supports_capability(6), Support::Yes);
/// assert_eq!(profile.supports_capability(10), Support::Unknown);
/// assert_eq!(profile.complete().supports_capability(10), Support::No);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    name: String,
    complete: bool,
    versions: BTreeSet<SpirvVersion>,
    instruction_sets: BTreeSet<String>,
    extensions: BTreeSet<String>,
    capabilities: BTreeSet<u32>,
    sub_group_sizes: BTreeSet<u32>,
}

impl Profile {
    /// A device that takes these versions. With none, it takes no SPIR-V and every answer is no.
    pub fn new(name: impl Into<String>, versions: impl IntoIterator<Item = SpirvVersion>) -> Self {
        Self {
            name: name.into(),
            complete: false,
            versions: versions.into_iter().collect(),
            instruction_sets: BTreeSet::new(),
            extensions: BTreeSet::new(),
            capabilities: BTreeSet::new(),
            sub_group_sizes: BTreeSet::new(),
        }
    }

    /// Says that the lists are the device's own answers, so that what they lack is a no.
    #[must_use]
    pub fn complete(self) -> Self {
        Self { complete: true, ..self }
    }

    /// Gives the profile another name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Adds extended instruction sets, such as `OpenCL.std`.
    #[must_use]
    pub fn with_instruction_sets(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.instruction_sets.extend(names.into_iter().map(Into::into));
        self
    }

    /// Adds extensions, such as `SPV_KHR_linkonce_odr`.
    #[must_use]
    pub fn with_extensions(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.extensions.extend(names.into_iter().map(Into::into));
        self
    }

    /// Adds capabilities. A number need not be one that this library knows.
    #[must_use]
    pub fn with_capabilities(mut self, numbers: impl IntoIterator<Item = u32>) -> Self {
        self.capabilities.extend(numbers);
        self
    }

    /// Adds the sizes that `reqd_sub_group_size` may have. With none, the driver decides.
    #[must_use]
    pub fn with_sub_group_sizes(mut self, sizes: impl IntoIterator<Item = u32>) -> Self {
        self.sub_group_sizes.extend(sizes);
        self
    }

    /// The name of the device.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the device takes SPIR-V at all.
    pub fn takes_spirv(&self) -> bool {
        !self.versions.is_empty()
    }

    /// Whether the lists hold all that the device takes. If not, they hold what is guaranteed.
    pub fn is_complete(&self) -> bool {
        self.complete || !self.takes_spirv()
    }

    /// The versions of SPIR-V, which every device can be asked for.
    pub fn versions(&self) -> &BTreeSet<SpirvVersion> {
        &self.versions
    }

    /// The extended instruction sets that the device is known to take.
    pub fn instruction_sets(&self) -> &BTreeSet<String> {
        &self.instruction_sets
    }

    /// The extensions that the device is known to take.
    pub fn extensions(&self) -> &BTreeSet<String> {
        &self.extensions
    }

    /// The capabilities that the device is known to take.
    pub fn capabilities(&self) -> &BTreeSet<u32> {
        &self.capabilities
    }

    /// The sizes of sub-groups, if the device tells them.
    pub fn sub_group_sizes(&self) -> &BTreeSet<u32> {
        &self.sub_group_sizes
    }

    /// Whether the device takes exactly this version: 1.4 does not imply 1.2.
    pub fn supports_version(&self, version: SpirvVersion) -> bool {
        self.versions.contains(&version)
    }

    /// Whether a module may import this extended instruction set.
    pub fn supports_instruction_set(&self, name: &str) -> Support {
        self.answer(self.instruction_sets.contains(name))
    }

    /// Whether a module may declare the extension of exactly this name.
    pub fn supports_extension(&self, name: &str) -> Support {
        self.answer(self.extensions.contains(name))
    }

    /// Whether a module may declare this capability.
    pub fn supports_capability(&self, number: u32) -> Support {
        self.answer(self.capabilities.contains(&number))
    }

    /// Whether a kernel may require sub-groups of this size.
    pub fn supports_sub_group_size(&self, size: u32) -> Support {
        match self.sub_group_sizes.contains(&size) {
            true => Support::Yes,
            false if self.sub_group_sizes.is_empty() && self.takes_spirv() => Support::Unknown,
            false => Support::No,
        }
    }

    fn answer(&self, listed: bool) -> Support {
        match (listed, self.is_complete()) {
            (true, _) => Support::Yes,
            (false, true) => Support::No,
            (false, false) => Support::Unknown,
        }
    }

    /// Fails unless the device takes modules of this version.
    pub(crate) fn check_version(&self, module: SpirvVersion) -> Result<(), Error> {
        if self.supports_version(module) {
            return Ok(());
        }
        let (device, supported) = (self.name.clone(), self.versions.iter().copied().collect());
        Err(match self.takes_spirv() {
            true => Error::Version { module, device, supported },
            false => Error::NoSpirv { device },
        })
    }
}
