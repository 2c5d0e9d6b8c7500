//! The scalar types, and what each operation on them means.

use std::fmt::Debug;
use std::ops::{BitAnd, BitOr, BitXor, Neg, Not};
use std::panic::RefUnwindSafe;

use crate::program::Type;

/// `bool`, an integer of 8 to 64 bits, `f32` or `f64`.
#[diagnostic::on_unimplemented(
    message = "kernels have no values of type `{Self}`",
    note = "they have `bool`, `u8` to `u64`, `i8` to `i64`, `f32` and `f64`"
)]
pub trait Scalar:
    native::Sealed + Copy + Default + Debug + PartialOrd + Send + Sync + RefUnwindSafe + 'static
{
    /// The type as data.
    const TYPE: Type;

    /// The bits of the value, padded with zeros.
    fn to_word(self) -> u64;

    /// Undoes [`Scalar::to_word`].
    fn from_word(word: u64) -> Self;
}

/// A [`Scalar`] other than `bool`. Buffers, arrays and pipes hold these.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of number that kernels have",
    note = "they have `u8` to `u64`, `i8` to `i64`, `f32` and `f64`"
)]
pub trait Number: Scalar + bytemuck::Pod + native::Number {}

/// An integer or `bool`: what `&`, `|`, `^` and `!` apply to.
pub trait Bits:
    Scalar + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

/// An integer of 8 to 64 bits.
pub trait Integer: Number + Bits + Ord + native::Integer {}

/// `u32` or `i32`, the types that every device can update atomically.
#[diagnostic::on_unimplemented(message = "atomic operations take `u32` or `i32`, not `{Self}`")]
pub trait AtomicInteger: Integer {}

/// A number that has a sign.
pub trait Signed: Number + native::Signed {}

/// `f32` or `f64`.
pub trait Float: Signed + native::Float {}

/// The host computes with these, and every other backend must give their results.
pub(super) mod native {
    pub trait Sealed {}

    pub trait Number: Sized {
        const ZERO: Self;
        fn plus(self, other: Self) -> Self;
        fn minus(self, other: Self) -> Self;
        fn times(self, other: Self) -> Self;
        fn over(self, other: Self) -> Self;
        /// `self as U`, through the widest type of its kind.
        fn convert<U: Number>(self) -> U;
        fn of_u64(value: u64) -> Self;
        fn of_i64(value: i64) -> Self;
        fn of_f32(value: f32) -> Self;
        fn of_f64(value: f64) -> Self;
    }

    pub trait Integer {
        fn remainder(self, other: Self) -> Self;
        fn shifted_left(self, count: Self) -> Self;
        fn shifted_right(self, count: Self) -> Self;
    }

    pub trait Signed {
        fn negated(self) -> Self;
        fn magnitude(self) -> Self;
    }

    pub trait Float: Sized {
        fn evaluate(self, function: crate::program::Maths) -> Self;
        fn power(self, exponent: Self) -> Self;
        fn angle(self, x: Self) -> Self;
    }
}

/// Methods that take `self` and give `Self`, each as one expression.
macro_rules! methods {
    ($(fn $name:ident($this:ident $(, $other:ident)?) => $result:expr;)*) => {$(
        #[inline(always)]
        fn $name($this $(, $other: Self)?) -> Self {
            $result
        }
    )*};
}

macro_rules! conversions {
    ($through:ident: $($name:ident $source:ty),*) => {
        #[inline(always)]
        fn convert<U: native::Number>(self) -> U {
            U::$through(self.into())
        }
        $(
            #[inline(always)]
            fn $name(value: $source) -> Self {
                value as Self
            }
        )*
    };
    ($through:ident) => { conversions!($through: of_u64 u64, of_i64 i64, of_f32 f32, of_f64 f64); };
}

macro_rules! scalar {
    ($type:ty, $name:ident, |$value:ident| $to_word:expr, |$word:ident| $from_word:expr) => {
        impl native::Sealed for $type {}
        impl Scalar for $type {
            const TYPE: Type = Type::$name;
            #[inline(always)]
            fn to_word(self) -> u64 {
                let $value = self;
                $to_word.into()
            }
            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from_word
            }
        }
    };
}

macro_rules! integers {
    ($($type:ty, $name:ident, $unsigned:ty, $through:ident;)*) => {$(
        scalar!($type, $name, |value| value as $unsigned, |word| word as Self);
        impl Number for $type {}
        impl Bits for $type {}
        impl Integer for $type {}
        impl native::Number for $type {
            const ZERO: Self = 0;
            conversions!($through);
            methods! {
                fn plus(self, other) => self.wrapping_add(other);
                fn minus(self, other) => self.wrapping_sub(other);
                fn times(self, other) => self.wrapping_mul(other);
                fn over(self, other) => if other == 0 { 0 } else { self.wrapping_div(other) };
            }
        }
        impl native::Integer for $type {
            methods! {
                fn remainder(self, other) => if other == 0 { 0 } else { self.wrapping_rem(other) };
                fn shifted_left(self, count) => self.wrapping_shl(count as u32);
                fn shifted_right(self, count) => self.wrapping_shr(count as u32);
            }
        }
    )*};
}

macro_rules! signed {
    ($negated:ident, $magnitude:ident: $($type:ty),*) => {$(
        impl Signed for $type {}
        impl native::Signed for $type {
            methods! {
                fn negated(self) => self.$negated();
                fn magnitude(self) => self.$magnitude();
            }
        }
    )*};
}

macro_rules! floats {
    ($($type:ty, $name:ident, $through:ident;)*) => {$(
        scalar!($type, $name, |value| value.to_bits(), |word| Self::from_bits(word as _));
        impl Number for $type {}
        impl Float for $type {}
        impl native::Number for $type {
            const ZERO: Self = 0.0;
            conversions!($through);
            methods! {
                fn plus(self, other) => self + other;
                fn minus(self, other) => self - other;
                fn times(self, other) => self * other;
                fn over(self, other) => self / other;
            }
        }
        impl native::Float for $type {
            #[inline(always)]
            fn evaluate(self, function: crate::program::Maths) -> Self {
                use crate::program::Maths::*;
                match function {
                    Sqrt => self.sqrt(),
                    Exp => self.exp(),
                    Exp2 => self.exp2(),
                    Ln => self.ln(),
                    Log2 => self.log2(),
                    Sin => self.sin(),
                    Cos => self.cos(),
                    Tan => self.tan(),
                    Tanh => self.tanh(),
                    Floor => self.floor(),
                    Ceil => self.ceil(),
                    Trunc => self.trunc(),
                    RoundTiesEven => self.round_ties_even(),
                }
            }
            methods! {
                fn power(self, exponent) => self.powf(exponent);
                fn angle(self, x) => self.atan2(x);
            }
        }
    )*};
}

scalar!(bool, Bool, |value| value, |word| word != 0);
impl Bits for bool {}

integers! {
    u8, U8, u8, of_u64;
    u16, U16, u16, of_u64;
    u32, U32, u32, of_u64;
    u64, U64, u64, of_u64;
    i8, I8, u8, of_i64;
    i16, I16, u16, of_i64;
    i32, I32, u32, of_i64;
    i64, I64, u64, of_i64;
}
impl AtomicInteger for u32 {}
impl AtomicInteger for i32 {}

floats! {
    f32, F32, of_f32;
    f64, F64, of_f64;
}

signed!(wrapping_neg, wrapping_abs: i8, i16, i32, i64);
signed!(neg, abs: f32, f64);
