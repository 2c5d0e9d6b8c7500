//! The tests of the property system, in one binary.

mod agreement;
mod composition;
mod diagnostics;
mod documentation;
mod files;
mod rustc;
mod sets;
mod third_party;
mod verdicts;
