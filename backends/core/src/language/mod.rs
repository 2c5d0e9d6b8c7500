//! What kernel bodies are written with.
//!
//! The functions here are `#[inline(always)]`, so that the host compiles a kernel as it would the
//! same loop written by hand, and `#[track_caller]`, so that errors name the kernel's own line.

mod array;
mod buffer;
mod context;
mod control;
mod index;
mod maths;
mod operators;
mod pipe;
mod scalar;
mod space;
mod value;

pub use array::{Array, Shape, Subscript, Table};
pub use buffer::{In, Out, PerGroup, PerItem, Shared};
pub use context::{Context, Port, Var};
pub use control::{Break, Flow, Independent, Pure, Span, Stepped, Written, break_if, if_, if_else};
pub use index::AsIndex;
pub use operators::ShiftCount;
pub use pipe::{Rx, Tx};
pub use scalar::{AtomicInteger, Bits, Float, Integer, Number, Scalar, Signed};
pub use space::{Grid, Group, Item, Task};
pub use value::{
    Bool, F32, F64, I8, I16, I32, I64, IntoVal, U8, U16, U32, U64, Val, Value, fpga_reg,
};

pub use crate::backend::Backend;
