//! The built-in properties, and the constants that some of them take.
//!
//! Each says what it changes in the hardware, as the vendors document it, and what the SPIR-V and
//! LLVM backends emit for an FPGA. What other targets do follows from its [`Class`](crate::Class).

use crate::{Definition, KeyName};

/// [`property!`](crate::property) for one file of the catalogue, which also lists its entries.
macro_rules! catalogue {
    ($($(#[doc = $doc:literal])* pub struct $name:ident
        $(<$(const $parameter:ident: $type:ty $(= $default:tt)?),+>)? as $key:ident $body:tt
    )*) => {
        $(crate::__property! {
            built_in [$($doc)*] pub $name [$($($parameter: $type $(= $default)?),+)?] $key $body
        })*

        pub(super) mod types {
            pub use super::{$($name),*};
        }

        pub(super) mod keys {
            pub use super::{$($key),*};
        }

        pub(super) const NAMES: &[crate::KeyName] = &[$(<$key as crate::Key>::NAME),*];
        pub(super) const DEFINITIONS: &[&crate::Definition] =
            &[$(<$key as crate::Key>::DEFINITION),*];
    };
}

macro_rules! sections {
    ($($section:ident)*) => {
        $(pub use $section::types::*;)*

        /// The keys of the built-in properties, which name them without a value.
        pub mod key {
            $(pub use super::$section::keys::*;)*
        }

        const NAMES: &[&[KeyName]] = &[$($section::NAMES),*];
        const DEFINITIONS: &[&[&Definition]] = &[$($section::DEFINITIONS),*];
    };
}

mod access;
mod argument;
mod banks;
mod constants;
mod function;
mod kernel;
mod loops;
mod memory;
mod pipelining;
mod work_group;

pub use constants::*;

sections!(kernel work_group pipelining function argument loops memory banks access);

impl Definition {
    /// Every built-in property.
    pub fn built_ins() -> impl Iterator<Item = &'static Self> + Clone {
        DEFINITIONS.iter().flat_map(|section| section.iter().copied())
    }

    /// The built-in property of this name.
    pub fn find(name: &str) -> Option<&'static Self> {
        Self::built_ins().find(|definition| definition.name() == name)
    }
}

pub(crate) const fn has_id(id: u32) -> bool {
    let mut sections = NAMES;
    while let [section, later @ ..] = sections {
        let mut names = *section;
        while let [name, rest @ ..] = names {
            if name.id == id {
                return true;
            }
            names = rest;
        }
        sections = later;
    }
    false
}
