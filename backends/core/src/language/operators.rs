//! Rust's operators, comparisons and casts on kernel values.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};
use std::ops::{AddAssign, BitAndAssign, BitOrAssign, BitXorAssign, DivAssign, MulAssign};
use std::ops::{RemAssign, ShlAssign, ShrAssign, SubAssign};

use super::{Bits, Bool, Integer, IntoVal, Number, Scalar, Signed, Val};
use crate::backend::Backend;
use crate::program::{Binary, Unary};

/// What `V` can be shifted by: an integer value of any type, or a literal of its own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the count of a shift",
    note = "use an integer value of any type, or a plain integer of the shifted value's type"
)]
pub trait ShiftCount<B: Backend, V>: Copy {
    /// A cast keeps the low bits, which are all that a shift looks at.
    #[doc(hidden)]
    #[track_caller]
    fn count(self) -> V;
}

#[diagnostic::do_not_recommend]
impl<B: Backend, T: Integer, U: Integer> ShiftCount<B, Val<B, T>> for Val<B, U> {
    #[inline(always)]
    fn count(self) -> Val<B, T> {
        self.cast()
    }
}

#[diagnostic::do_not_recommend]
impl<B: Backend, T: Integer> ShiftCount<B, Val<B, T>> for T {
    #[inline(always)]
    fn count(self) -> Val<B, T> {
        Val::new(self)
    }
}

macro_rules! operators {
    ($bound:ident $operand:ident.$convert:ident $literals:tt: $(
        $trait:ident $method:ident, $assign_trait:ident $assign:ident, $native:ident $(, $check:ident)?;
    )*) => {$(
        impl<B: Backend, T: $bound, Right: $operand<B, Self>> $trait<Right> for Val<B, T> {
            type Output = Self;

            #[inline(always)]
            #[track_caller]
            fn $method(self, right: Right) -> Self {
                let right = right.$convert();
                $(if !T::TYPE.is_float() {
                    B::$check::<T>(right.0);
                })?
                self.binary(Binary::$trait, right, T::$native)
            }
        }

        impl<B: Backend, T: $bound, Right: $operand<B, Self>> $assign_trait<Right> for Val<B, T> {
            #[inline(always)]
            #[track_caller]
            fn $assign(&mut self, right: Right) {
                *self = $trait::$method(*self, right);
            }
        }

        operators!(@literal_first $trait $method $literals);
    )*};
    (@literal_first $trait:ident $method:ident [$($type:ty),*]) => {$(
        impl<B: Backend> $trait<Val<B, $type>> for $type {
            type Output = Val<B, $type>;

            #[inline(always)]
            #[track_caller]
            fn $method(self, right: Self::Output) -> Self::Output {
                $trait::$method(Val::<B, $type>::new(self), right)
            }
        }
    )*};
}

operators! { Number IntoVal.val [u8, u16, u32, u64, i8, i16, i32, i64, f32, f64]:
    Add add, AddAssign add_assign, plus;
    Sub sub, SubAssign sub_assign, minus;
    Mul mul, MulAssign mul_assign, times;
    Div div, DivAssign div_assign, over, check_divisor;
}

operators! { Integer IntoVal.val [u8, u16, u32, u64, i8, i16, i32, i64]:
    Rem rem, RemAssign rem_assign, remainder, check_divisor;
}

operators! { Integer ShiftCount.count [u8, u16, u32, u64, i8, i16, i32, i64]:
    Shl shl, ShlAssign shl_assign, shifted_left;
    Shr shr, ShrAssign shr_assign, shifted_right;
}

operators! { Bits IntoVal.val [bool, u8, u16, u32, u64, i8, i16, i32, i64]:
    BitAnd bitand, BitAndAssign bitand_assign, bitand;
    BitOr bitor, BitOrAssign bitor_assign, bitor;
    BitXor bitxor, BitXorAssign bitxor_assign, bitxor;
}

impl<B: Backend, T: Bits> Not for Val<B, T> {
    type Output = Self;

    #[inline(always)]
    #[track_caller]
    fn not(self) -> Self {
        self.unary(Unary::Not, T::not)
    }
}

impl<B: Backend, T: Signed> Neg for Val<B, T> {
    type Output = Self;

    #[inline(always)]
    #[track_caller]
    fn neg(self) -> Self {
        self.unary(Unary::Negate, T::negated)
    }
}

macro_rules! comparisons {
    ($($method:ident $name:ident $symbol:tt)*) => {$(
        #[doc = concat!("`self ", stringify!($symbol), " other`.")]
        #[inline(always)]
        #[track_caller]
        pub fn $method(self, other: impl IntoVal<B, Self>) -> Bool<B> {
            self.binary(Binary::$name, other.val(), |left, right| left $symbol right)
        }
    )*};
}

impl<B: Backend, T: Scalar> Val<B, T> {
    comparisons!(eq Equal == ne NotEqual !=);
}

impl<B: Backend, T: Number> Val<B, T> {
    comparisons!(lt Less < le LessOrEqual <= gt Greater > ge GreaterOrEqual >=);

    /// Converts as Rust's `as` does: integers wrap, and floats saturate with NaN becoming 0.
    #[inline(always)]
    #[track_caller]
    pub fn cast<U: Number>(self) -> Val<B, U> {
        self.unary(Unary::Cast, T::convert)
    }

    /// The same bits as another type of the same width.
    #[inline(always)]
    #[track_caller]
    pub fn bitcast<U: Number>(self) -> Val<B, U> {
        const { assert!(size_of::<T>() == size_of::<U>(), "`bitcast` needs types of one width") };
        self.unary(Unary::Bitcast, |value| U::from_word(value.to_word()))
    }
}

impl<B: Backend> Bool<B> {
    /// 1 if this is true, else 0.
    #[inline(always)]
    #[track_caller]
    pub fn cast<U: Number>(self) -> Val<B, U> {
        self.select(Val::new(U::of_u64(1)), Val::new(U::ZERO))
    }
}
