//! The values of a kernel: scalars, and tuples and arrays of them.

use std::fmt;
use std::panic::RefUnwindSafe;

use super::Scalar;
use crate::backend::{Backend, WellTyped, Zip};
use crate::program::{Binary, Unary};

/// A scalar that a kernel computes. Operators work as on `T`, with literals on either side.
///
/// Integers wrap in every build, and a shift count is taken modulo the width. Comparisons are
/// methods, such as [`lt`](Val::lt), because Rust's `<` must give a plain `bool`.
#[derive(Clone, Copy)]
pub struct Val<B: Backend, T: Scalar>(pub(crate) B::Scalar<T>);

macro_rules! aliases {
    ($($name:ident $type:ty),*) => {$(
        #[doc = concat!("A `", stringify!($type), "` that a kernel computes.")]
        pub type $name<B> = Val<B, $type>;
    )*};
}

aliases!(Bool bool, U8 u8, U16 u16, U32 u32, U64 u64, I8 i8, I16 i16, I32 i32, I64 i64, F32 f32, F64 f64);

impl<B: Backend, T: Scalar> RefUnwindSafe for Val<B, T> {}

impl<B: Backend, T: Scalar> fmt::Debug for Val<B, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<B: Backend, T: Scalar> Val<B, T> {
    /// A literal.
    #[inline(always)]
    pub fn new(value: T) -> Self {
        Self(B::literal(value))
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn unary<U: Scalar>(self, name: Unary, native: impl Fn(T) -> U) -> Val<B, U> {
        Val(B::unary(WellTyped(name), self.0, native))
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn binary<U: Scalar>(
        self,
        name: Binary,
        other: Self,
        native: impl Fn(T, T) -> U,
    ) -> Val<B, U> {
        Val(B::binary(WellTyped(name), self.0, other.0, native))
    }
}

impl<B: Backend> Bool<B> {
    /// `then` if this is true, else `otherwise`. Both have been computed; see [`if_else`](super::if_else).
    #[inline(always)]
    #[track_caller]
    pub fn select<V: Value<B>>(self, then: impl IntoVal<B, V>, otherwise: impl IntoVal<B, V>) -> V {
        B::select(self.0, then.val(), otherwise.val())
    }
}

/// A [`Val`], or a tuple or fixed array of values: what a variable holds and a branch gives.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel value",
    note = "a value is a `Val`, or a tuple or array of values; `.val()` makes one of a literal"
)]
pub trait Value<B: Backend>: Copy + RefUnwindSafe + sealed::Sealed {
    #[doc(hidden)]
    fn zip(self, other: Self, with: &mut impl Zip<B>) -> Self;
}

mod sealed {
    pub trait Sealed {}
}

impl<B: Backend, T: Scalar> sealed::Sealed for Val<B, T> {}
impl<B: Backend, T: Scalar> Value<B> for Val<B, T> {
    #[inline(always)]
    fn zip(self, other: Self, with: &mut impl Zip<B>) -> Self {
        Self(with.merge::<T>(self.0, other.0))
    }
}

impl<V, const N: usize> sealed::Sealed for [V; N] {}
impl<B: Backend, V: Value<B>, const N: usize> Value<B> for [V; N] {
    #[inline(always)]
    fn zip(mut self, other: Self, with: &mut impl Zip<B>) -> Self {
        for (left, right) in self.iter_mut().zip(other) {
            *left = left.zip(right, with);
        }
        self
    }
}

macro_rules! tuples {
    ($(($($value:ident $index:tt),*))*) => {$(
        impl<$($value),*> sealed::Sealed for ($($value,)*) {}
        #[allow(unused_variables, clippy::unused_unit, reason = "for the empty tuple")]
        impl<B: Backend, $($value: Value<B>),*> Value<B> for ($($value,)*) {
            #[inline(always)]
            fn zip(self, other: Self, with: &mut impl Zip<B>) -> Self {
                ($(self.$index.zip(other.$index, with),)*)
            }
        }
    )*};
}

tuples! {
    ()
    (V0 0, V1 1)
    (V0 0, V1 1, V2 2)
    (V0 0, V1 1, V2 2, V3 3)
    (V0 0, V1 1, V2 2, V3 3, V4 4)
    (V0 0, V1 1, V2 2, V3 3, V4 4, V5 5)
}

/// The value `V` itself, or a literal that stands for it.
#[diagnostic::on_unimplemented(
    message = "expected the kernel value `{V}` or a literal of its type, found `{Self}`",
    label = "the types must match",
    note = "convert a value with `.cast()`, and a plain number with `as`"
)]
pub trait IntoVal<B: Backend, V>: Copy {
    /// Makes a literal a kernel value, for the few places that cannot tell.
    fn val(self) -> V;
}

#[diagnostic::do_not_recommend]
impl<B: Backend, V: Value<B>> IntoVal<B, V> for V {
    #[inline(always)]
    fn val(self) -> V {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<B: Backend, T: Scalar> IntoVal<B, Val<B, T>> for T {
    #[inline(always)]
    fn val(self) -> Val<B, T> {
        Val::new(self)
    }
}

/// Puts at least one pipeline register behind `value` on an FPGA. Elsewhere it is `value`.
///
/// Use it to shorten a long or widely fanned-out path that limits the clock.
#[inline(always)]
pub fn fpga_reg<B: Backend, V: Value<B>>(value: V) -> V {
    struct Register;
    impl<B: Backend> Zip<B> for Register {
        #[inline(always)]
        fn merge<T: Scalar>(&mut self, scalar: B::Scalar<T>, _: B::Scalar<T>) -> B::Scalar<T> {
            Val::<B, T>(scalar).unary(Unary::Register, |same| same).0
        }
    }
    value.zip(value, &mut Register)
}
