//! What a module is made for.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use kernel_knobs_core::Printable;

use crate::encoding::Slot;
use crate::encoding::features::{self, Feature};
use crate::{Encoding, Error, Profile, SpirvVersion, Support};

/// What a module is made for. The named targets parse from `fpga`, `fpga-emulator` and `portable`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// Everything is emitted.
    #[default]
    Fpga,
    /// Hints are ignored. Pipes and what else has meaning stay.
    FpgaEmulator,
    /// Nothing that needs an FPGA extension stays.
    Portable,
    /// Exactly what a device's versions, extensions, capabilities and instruction sets allow.
    Profile(Arc<Profile>),
    /// Another target, with encodings for further properties: see [`Target::with_encodings`].
    Extended(Arc<Extended>),
}

/// The contents of [`Target::Extended`].
#[derive(Debug, PartialEq, Eq)]
pub struct Extended {
    base: Target,
    encodings: Vec<Encoding>,
}

impl Target {
    /// This target, able to write, read and filter properties that another crate defines.
    #[must_use]
    pub fn with_encodings(self, more: &[Encoding]) -> Self {
        let (base, encodings) = (self.base().clone(), [self.encodings(), more].concat());
        Self::Extended(Arc::new(Extended { base, encodings }))
    }

    /// The device that the target stands for, if it stands for one.
    pub fn profile(&self) -> Option<&Profile> {
        static EMULATOR: LazyLock<Profile> = LazyLock::new(Profile::fpga_emulator);
        match self.base() {
            Self::FpgaEmulator => Some(&EMULATOR),
            Self::Profile(profile) => Some(profile),
            _ => None,
        }
    }

    fn base(&self) -> &Self {
        if let Self::Extended(extended) = self { &extended.base } else { self }
    }

    pub(crate) fn encodings(&self) -> &[Encoding] {
        if let Self::Extended(extended) = self { &extended.encodings } else { &[] }
    }

    /// The feature that a mode, decoration or loop control belongs to.
    #[inline]
    pub(crate) fn feature_of(&self, slot: Slot) -> &Feature {
        let own = self.encodings().iter().find(|row| row.slot == slot);
        own.map_or_else(|| Feature::of(slot), |row| &row.feature)
    }

    /// The built-in features, and those of the target's own encodings.
    pub(crate) fn features(&self) -> impl Iterator<Item = &Feature> + Clone {
        features::ALL.iter().chain(self.encodings().iter().map(|row| &row.feature))
    }

    /// Whether even the hints of core SPIR-V are left out.
    pub(crate) fn ignores_hints(&self) -> bool {
        matches!(self.base(), Self::FpgaEmulator)
    }

    /// Whether a module may use `feature`. What a device cannot be asked about, it is not given.
    pub(crate) fn has(&self, feature: &Feature) -> bool {
        let Some(profile) = self.profile() else {
            return !(feature.is_fpga && matches!(self.base(), Self::Portable));
        };
        let has_capability = |number| profile.supports_capability(number) == Support::Yes;
        let has_extension = |name| profile.supports_extension(&self.spell(name)) == Support::Yes;
        feature.capability.is_none_or(has_capability) && feature.extension.is_none_or(has_extension)
    }

    /// Whether a module may be of this version or a later one.
    pub(crate) fn reaches(&self, version: SpirvVersion) -> bool {
        self.profile().is_none_or(|profile| profile.versions().last() >= Some(&version))
    }

    /// The name to declare an extension by: its `SPV_INTEL_` one, unless the device has only the
    /// `SPV_ALTERA_` one.
    pub(crate) fn spell(&self, extension: &'static str) -> Cow<'static, str> {
        if let Some(profile) = self.profile()
            && let Some(name) = extension.strip_prefix("SPV_INTEL_")
            && !profile.extensions().contains(extension)
            && let altera = format!("SPV_ALTERA_{name}")
            && profile.extensions().contains(&altera)
        {
            return altera.into();
        }
        extension.into()
    }
}

impl From<Profile> for Target {
    fn from(profile: Profile) -> Self {
        Self::Profile(Arc::new(profile))
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut named = [Self::Fpga, Self::FpgaEmulator, Self::Portable].into_iter();
        named
            .find(|target| target.to_string() == name)
            .ok_or_else(|| Error::UnknownTarget { name: name.into() })
    }
}

impl Display for Target {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fpga => formatter.write_str("fpga"),
            Self::FpgaEmulator => formatter.write_str("fpga-emulator"),
            Self::Portable => formatter.write_str("portable"),
            Self::Profile(profile) => Printable(profile.name()).fmt(formatter),
            Self::Extended(extended) => extended.base.fmt(formatter),
        }
    }
}
