//! What a module must declare.

use std::borrow::Cow;

use super::features::Feature;
use crate::{SpirvVersion, Target};

/// Capabilities and extensions, each once, and the least version of SPIR-V.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    pub(crate) capabilities: Vec<u32>,
    /// Spelled for the target.
    pub(crate) extensions: Vec<Cow<'static, str>>,
    pub(crate) version: SpirvVersion,
}

impl Needs {
    pub(crate) fn add(&mut self, feature: &Feature, target: &Target) {
        add_new(&mut self.capabilities, feature.capability);
        add_new(&mut self.extensions, feature.extension.map(|name| target.spell(name)));
    }

    pub(crate) fn merge(&mut self, other: Self) {
        add_new(&mut self.capabilities, other.capabilities);
        add_new(&mut self.extensions, other.extensions);
        self.version = self.version.max(other.version);
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
