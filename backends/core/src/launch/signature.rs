//! Reads a kernel's parameters from the type of its function.
//!
//! A generic function has no type until its backend is chosen. The signature of its [`Tracer`]
//! instance stands for all of them, and [`Parameter::On`] maps it to any other backend.

#![allow(missing_docs, reason = "these traits are bounds that users meet but do not implement")]

use crate::backend::{Backend, Supply};
use crate::language::{Context, Grid, Group, In, Number, Out, PerGroup, PerItem, Rx, Scalar};
use crate::language::{Shared, Task, Tx, Val};
use crate::program::{Space, Tracer};

/// The first parameter of a kernel.
pub trait Kind: 'static {
    const SPACE: Space;
    type On<B: Backend>;
    fn on<B: Backend>(backend: B) -> Self::On<B>;
}

macro_rules! kinds {
    ($($kind:ident $([$($size:ident)*])? = $space:expr;)*) => {$(
        impl<$($(const $size: usize),*)?> Kind for $kind<Tracer $($(, $size)*)?> {
            const SPACE: Space = $space;
            type On<B: Backend> = $kind<B $($(, $size)*)?>;

            #[inline(always)]
            fn on<B: Backend>(backend: B) -> Self::On<B> {
                $kind(Context(backend))
            }
        }
    )*};
}

kinds! {
    Task = Space::Task;
    Grid = Space::Grid;
    Group[X Y Z] = Space::Group(Self::SIZE);
}

/// The kind of kernel that runs once.
#[diagnostic::on_unimplemented(
    message = "this kernel has work-items, and is not a `Task`",
    note = "give it a size, with `device.launch(&kernel, size, arguments)`"
)]
pub trait Single {}

#[diagnostic::do_not_recommend]
impl Single for Task<Tracer> {}

/// The kinds of kernel that have work-items.
#[diagnostic::on_unimplemented(
    message = "this kernel is a `Task`, which has no size",
    note = "call `device.run(&kernel, arguments)`, or `batch` for many inputs"
)]
pub trait Parallel {}

#[diagnostic::do_not_recommend]
impl Parallel for Grid<Tracer> {}
#[diagnostic::do_not_recommend]
impl<const X: usize, const Y: usize, const Z: usize> Parallel for Group<Tracer, X, Y, Z> {}

/// A further parameter of a kernel.
pub trait Parameter: 'static {
    type On<'a, B: Backend>;
    fn take<'a, B: Backend>(supply: &mut impl Supply<'a, B>) -> Self::On<'a, B>;
}

impl<T: Scalar> Parameter for Val<Tracer, T> {
    type On<'a, B: Backend> = Val<B, T>;

    #[inline(always)]
    fn take<'a, B: Backend>(supply: &mut impl Supply<'a, B>) -> Val<B, T> {
        Val(supply.scalar::<T>())
    }
}

impl<P: Parameter, const N: usize> Parameter for [P; N] {
    type On<'a, B: Backend> = [P::On<'a, B>; N];

    #[inline(always)]
    fn take<'a, B: Backend>(supply: &mut impl Supply<'a, B>) -> Self::On<'a, B> {
        std::array::from_fn(|_| P::take(supply))
    }
}

macro_rules! parameters {
    ($($parameter:ident $([$length:ident])? |$supply:ident| $take:expr;)*) => {$(
        impl<T: Number $(, const $length: usize)?> Parameter
            for $parameter<'static, Tracer, T $(, $length)?>
        {
            type On<'a, B: Backend> = $parameter<'a, B, T $(, $length)?>;

            #[inline(always)]
            fn take<'a, B: Backend>($supply: &mut impl Supply<'a, B>) -> Self::On<'a, B> {
                $take
            }
        }
    )*};
}

parameters! {
    In |supply| In(supply.readable::<T>());
    Out |supply| Out(supply.writable::<T>());
    Shared |supply| Shared(supply.shared::<T>());
    Rx |supply| Rx(supply.pipe::<T>(false));
    Tx |supply| Tx(supply.pipe::<T>(true));
    PerGroup[N] |supply| {
        const { assert!(N <= u32::MAX as usize, "a buffer has at most 2^32 - 1 elements") };
        PerGroup(Out(supply.per_group::<T>(N as u32)))
    };
    PerItem |supply| {
        let (elements, first) = supply.per_item::<T>();
        PerItem { elements, first: Val(first) }
    };
}

/// A kind of kernel that can have the parameter `P`.
#[diagnostic::on_unimplemented(
    message = "this kind of kernel cannot have a parameter of type `{P}`",
    label = "its first parameter is `{Self}`",
    note = "a `Task` writes to `Out`, `Shared` or `Tx`; a `Grid` to `PerItem` or `Shared`; a `Group` to those or `PerGroup`"
)]
pub trait Allows<P> {}

macro_rules! allow {
    ($([$($generics:tt)*] $kind:ty: $parameter:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Allows<$parameter> for $kind {}
    )*};
}

allow! {
    [K, T: Scalar] K: Val<Tracer, T>;
    [K, T: Number] K: In<'static, Tracer, T>;
    [K, T: Number] K: Shared<'static, Tracer, T>;
    [K: Allows<P>, P, const N: usize] K: [P; N];
    [T: Number] Task<Tracer>: Out<'static, Tracer, T>;
    [T: Number] Task<Tracer>: Rx<'static, Tracer, T>;
    [T: Number] Task<Tracer>: Tx<'static, Tracer, T>;
    [T: Number] Grid<Tracer>: PerItem<'static, Tracer, T>;
    [T: Number, const X: usize, const Y: usize, const Z: usize]
        Group<Tracer, X, Y, Z>: PerItem<'static, Tracer, T>;
    [T: Number, const N: usize, const X: usize, const Y: usize, const Z: usize]
        Group<Tracer, X, Y, Z>: PerGroup<'static, Tracer, T, N>;
}

/// The parameters of a kernel, as the tuple `(kind, parameter, ..)`.
pub trait Signature: 'static {
    type Kind: Kind;
}

/// A signature whose kind allows all of its parameters.
pub trait WellFormed: Signature {}

/// The tracer's instance of a kernel. The compiler infers `S` from this bound.
#[diagnostic::on_unimplemented(
    message = "this is not the function of a kernel",
    note = "a kernel is `fn name<B: Backend>(kind, ..)`, whose first parameter is a `Task`, `Grid` or `Group`",
    note = "up to 16 more are values, `In`, `Out`, `PerItem`, `PerGroup`, `Shared`, `Rx`, `Tx` or arrays of these"
)]
pub trait Traceable<S: Signature>: Copy + 'static {
    fn trace(self, tracer: Tracer, supply: &mut impl Supply<'static, Tracer>);
}

/// The instance for `B` of a kernel with the signature `S`.
pub trait Instance<B: Backend, S: Signature>: Copy + Send + Sync + 'static {
    fn run<'a>(self, backend: B, supply: &mut impl Supply<'a, B>);
}

macro_rules! signatures {
    ($($parameter:ident $_argument:ident)*) => {
        impl<K: Kind, $($parameter: Parameter),*> Signature for (K, $($parameter,)*) {
            type Kind = K;
        }

        impl<K: Kind $(+ Allows<$parameter>)*, $($parameter: Parameter),*> WellFormed
            for (K, $($parameter,)*) {}

        #[allow(unused_variables, reason = "for a kernel without parameters")]
        #[diagnostic::do_not_recommend]
        impl<F, K, $($parameter),*> Traceable<(K, $($parameter,)*)> for F
        where
            F: Fn(K, $($parameter),*) + Copy + 'static,
            K: Kind<On<Tracer> = K>,
            $($parameter: Parameter<On<'static, Tracer> = $parameter>,)*
        {
            fn trace(self, tracer: Tracer, supply: &mut impl Supply<'static, Tracer>) {
                self(K::on(tracer), $($parameter::take(supply)),*);
            }
        }

        #[allow(unused_variables, reason = "for a kernel without parameters")]
        impl<F, B: Backend, K: Kind, $($parameter: Parameter),*> Instance<B, (K, $($parameter,)*)> for F
        where
            F: for<'a> Fn(K::On<B>, $($parameter::On<'a, B>),*) + Copy + Send + Sync + 'static,
        {
            #[inline(always)]
            fn run<'a>(self, backend: B, supply: &mut impl Supply<'a, B>) {
                self(K::on(backend), $($parameter::take(supply)),*);
            }
        }
    };
}

/// Calls `$each!` with 0 to 16 pairs of type names.
macro_rules! for_each_arity {
    ($each:ident) => {
        for_each_arity! {
            $each P1 A1 P2 A2 P3 A3 P4 A4 P5 A5 P6 A6 P7 A7 P8 A8
            P9 A9 P10 A10 P11 A11 P12 A12 P13 A13 P14 A14 P15 A15 P16 A16
        }
        $each!();
    };
    ($each:ident $parameter:ident $argument:ident $($rest:ident)*) => {
        $each!($parameter $argument $($rest)*);
        for_each_arity!(@rest $each $($rest)*);
    };
    (@rest $each:ident) => {};
    (@rest $each:ident $($rest:ident)+) => { for_each_arity!($each $($rest)+); };
}

pub(super) use for_each_arity;

for_each_arity!(signatures);
