//! Profiles as JSON, so that a build machine can target a device that it does not have.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Profile;
use crate::{Error, SpirvVersion};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a device profile")]
struct Saved {
    #[serde(deserialize_with = "known_format")]
    format: u32,
    name: String,
    complete: bool,
    versions: BTreeSet<SpirvVersion>,
    instruction_sets: BTreeSet<String>,
    extensions: BTreeSet<String>,
    capabilities: BTreeSet<u32>,
    #[serde(default)]
    sub_group_sizes: BTreeSet<u32>,
}

fn known_format<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        FORMAT => Ok(FORMAT),
        other => Err(de::Error::custom(format!("format {other} is not {FORMAT}, the one known"))),
    }
}

impl Serialize for Profile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let saved = Saved {
            format: FORMAT,
            name: self.name.clone(),
            complete: self.complete,
            versions: self.versions.clone(),
            instruction_sets: self.instruction_sets.clone(),
            extensions: self.extensions.clone(),
            capabilities: self.capabilities.clone(),
            sub_group_sizes: self.sub_group_sizes.clone(),
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Profile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Saved::deserialize(deserializer)?;
        let profile = Self { complete: saved.complete, ..Self::new(saved.name, saved.versions) };
        Ok(profile
            .with_instruction_sets(saved.instruction_sets)
            .with_extensions(saved.extensions)
            .with_capabilities(saved.capabilities)
            .with_sub_group_sizes(saved.sub_group_sizes))
    }
}

impl Profile {
    /// The most bytes that [`Profile::from_json`] reads.
    pub const MAX_JSON_BYTES: usize = 1 << 20;

    /// The profile as a JSON document.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a profile holds only strings and numbers") + "\n"
    }

    /// Reads what [`Profile::to_json`] wrote.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        if text.len() > Self::MAX_JSON_BYTES {
            return Err(Error::TooLarge {
                what: "bytes in a profile",
                limit: Self::MAX_JSON_BYTES,
            });
        }
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Error::Profile { line: error.line(), problem: error.to_string() })
    }
}
