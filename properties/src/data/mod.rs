//! Sets as serde data, and property files.

#[cfg(feature = "files")]
pub(crate) mod file;
#[cfg(feature = "files")]
pub(crate) mod format;
mod spelling;
mod value;
pub(crate) mod vocabulary;
