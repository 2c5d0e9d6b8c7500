//! Tuning properties for FPGA and accelerator kernels, as zero-sized types and as data.
//!
//! A property is a type, a list is a tuple of them, and the rules are one trait bound, [`Valid`]:
//!
//! ```
//! use kernel_knobs_properties::{catalogue::*, key, props, Valid, Validated};
//!
//! fn backend<P: Valid>(_: P) -> Validated<'static> {
//!     P::LIST
//! }
//!
//! type StreamingIp = (IpInterfaceStreaming, IpStallFreeReturn);
//! let list = backend(props![StreamingIp, SchedulerTargetFmaxMhz<480>]);
//! assert_eq!(list.number::<key::scheduler_target_fmax_mhz>(), Some(480));
//! ```
//!
//! A backend takes only a [`Validated`] list, and every way to make one runs every rule.
//! [`property!`] defines further properties, in any crate.
//!
//! | Feature | Adds | Needs |
//! |---|---|---|
//! | `alloc` | `PropertySet`, a list that is built at run time | an allocator |
//! | `serde` | `Serialize` and `Deserialize` for sets | an allocator |
//! | `files` | `PropertyFile`, in TOML and JSON | `std` |

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "files")]
extern crate std;

pub mod catalogue;
#[cfg(feature = "serde")]
mod data;
mod define;
mod definition;
mod form;
#[cfg(feature = "alloc")]
mod join;
mod printable;
pub mod scope;
#[cfg(feature = "alloc")]
mod set;
mod setting;
mod text;
mod typed;
mod validated;
mod violation;

pub use catalogue::key;
#[cfg(feature = "serde")]
pub use data::vocabulary::{UnknownProperty, Vocabulary};
#[cfg(feature = "files")]
pub use data::{
    file::{FileError, KernelProperties, PropertyFile},
    format::Format,
};
pub use definition::{Class, Conflict, Definition, Key, KeyName};
pub use form::{Form, Label, Word, label};
#[cfg(feature = "alloc")]
pub use join::{Joined, OnConflict};
pub use printable::Printable;
pub use scope::Scope;
#[cfg(feature = "alloc")]
pub use set::PropertySet;
pub use setting::{Setting, Settings};
pub use typed::compose::{Accepts, Get, Has, Properties, Valid, With, WithDefaults, Without};
pub use typed::computed::Computed;
pub use typed::list::Property;
pub use typenum;
pub use validated::Validated;
pub use violation::Violation;

/// What the macros expand to. Not part of the interface.
#[doc(hidden)]
pub mod private {
    pub use crate::definition::{Declaration, Declared, hash};
    pub use crate::typed::list::{List, Nil, ValueRules};
    pub use crate::typed::literal::{Literal, Literal::*};
    pub use crate::typed::logic::{Bool, Digit, False, Hex, True};
    pub use crate::typed::verdict::{Fine, Pass, Verdict, in_range, known_word, unique};
}
