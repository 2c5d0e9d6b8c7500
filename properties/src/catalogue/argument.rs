//! The ports of a kernel.

use super::memory::not_power_of_two;
use super::{READ, READ_WRITE, WRITE, key};
use crate::Form;

catalogue! {
    /// Gives the argument input wires of its own.
    pub struct Conduit as conduit {
        class: Hint,
        scopes: [Pointer, Scalar],
        form: Form::Flag,
        conflicts [key::register_map]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Holds the argument in a control register.
    pub struct RegisterMap as register_map {
        class: Hint,
        scopes: [Pointer, Scalar],
        form: Form::Flag,
    }

    /// Promises that the argument does not change while the kernel runs.
    pub struct Stable as stable {
        class: Promise,
        scopes: [Pointer, Scalar],
        form: Form::Flag,
    }

    /// The global memory that the pointer reaches.
    pub struct BufferLocation<const N: u32> as buffer_location {
        class: Hint,
        scopes: [Pointer],
        form: Form::Numbers(0..=u32::MAX),
    }

    /// The width of the address bus, in bits.
    pub struct Awidth<const N: u32> as awidth {
        class: Hint,
        scopes: [Pointer],
        form: Form::Numbers(0..=u32::MAX),
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// The width of the data bus, in bits.
    pub struct Dwidth<const N: u32> as dwidth {
        class: Hint,
        scopes: [Pointer],
        form: Form::Numbers(0..=u32::MAX),
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// The cycles that a read takes; 0 is variable.
    pub struct Latency<const N: u32> as latency {
        class: Hint,
        scopes: [Pointer],
        form: Form::Numbers(0..=u32::MAX),
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// The directions that the port supports.
    pub struct ReadWriteMode<const MODE: u32> as read_write_mode {
        class: Hint,
        scopes: [Pointer],
        form: Form::Choice(&[("read", READ), ("write", WRITE), ("read_write", READ_WRITE)]),
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// The most transfers in one transaction.
    pub struct Maxburst<const N: u32> as maxburst {
        class: Hint,
        scopes: [Pointer],
        form: Form::Numbers(0..=u32::MAX),
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// Whether the memory may signal that it is busy.
    pub struct WaitRequest<const ON: bool = true> as wait_request {
        class: Hint,
        scopes: [Pointer],
        form: Form::Switch,
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// Promises that the address is a multiple of `N` bytes.
    pub struct Alignment<const N: u32> as alignment {
        class: Promise,
        scopes: [Pointer],
        form: Form::Numbers(1..=u32::MAX),
        check |_| { not_power_of_two(N) } => "{Name} is {A}, which is not a power of two.";
    }

    /// Promises that no other argument reaches the same memory.
    pub struct Restrict as restrict {
        class: Promise,
        scopes: [Pointer],
        form: Form::Flag,
    }
}
