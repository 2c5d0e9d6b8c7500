//! What most programs need: `use kernel_knobs::prelude::*;`.

pub use crate::catalogue::*;
#[cfg(feature = "host")]
pub use crate::language::{
    Array, Backend, Bool, Context, F32, F64, Grid, Group, I8, I16, I32, I64, In, IntoVal, Item,
    Number, Out, PerGroup, PerItem, Pure, Rx, Shared, Span, Task, Tx, U8, U16, U32, U64, Val,
    break_if, fpga_reg, if_, if_else,
};
pub use crate::{
    Accepts, Kernel, Properties, Valid, With, WithDefaults, Without, label, props, scope,
};
#[cfg(feature = "host")]
pub use crate::{Design, Device, RustBody, body, each};
#[cfg(feature = "spirv")]
pub use crate::{EntryPoint, spirv::Module, spirv::Target};
