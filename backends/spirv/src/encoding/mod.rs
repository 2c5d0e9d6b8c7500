//! How properties are written in SPIR-V. One table serves writing, reading and filtering.

pub(crate) mod features;
mod loop_control;
mod memory;
mod needs;
mod plan;
mod row;
mod table;

pub(crate) use loop_control::LoopControl;
pub(crate) use memory::MemoryShape;
pub(crate) use needs::Needs;
pub(crate) use plan::{Plan, Subject, plan};
pub use row::{Encoding, Operand};
pub(crate) use row::{Item, Kind, Slot};
pub(crate) use table::{read, row_for, rows_of};

#[cfg(test)]
mod tests;
