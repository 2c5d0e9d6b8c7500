//! The methods of numbers, under the names that the standard library has.

use super::{Float, Integer, IntoVal, Number, Signed, U32, Val};
use crate::backend::Backend;
use crate::program::{Binary, Maths, Unary};

impl<B: Backend, T: Number> Val<B, T> {
    /// `other` if it is less than `self`, else `self`. So with a NaN, it is `self`.
    #[inline(always)]
    #[track_caller]
    pub fn min(self, other: impl IntoVal<B, Self>) -> Self {
        self.gt(other).select(other.val(), self)
    }

    /// `other` if it is greater than `self`, else `self`. So with a NaN, it is `self`.
    #[inline(always)]
    #[track_caller]
    pub fn max(self, other: impl IntoVal<B, Self>) -> Self {
        self.lt(other).select(other.val(), self)
    }

    /// `self.max(low).min(high)`.
    #[inline(always)]
    #[track_caller]
    pub fn clamp(self, low: impl IntoVal<B, Self>, high: impl IntoVal<B, Self>) -> Self {
        self.max(low).min(high)
    }
}

impl<B: Backend, T: Signed> Val<B, T> {
    /// The magnitude. That of the least integer wraps to itself.
    #[inline(always)]
    #[track_caller]
    pub fn abs(self) -> Self {
        self.unary(Unary::Abs, T::magnitude)
    }
}

impl<B: Backend, T: Integer> Val<B, T> {
    /// The number of bits that are set.
    #[inline(always)]
    #[track_caller]
    pub fn count_ones(self) -> U32<B> {
        self.unary(Unary::CountOnes, |value| value.to_word().count_ones())
    }

    /// The number of zero bits above the highest bit that is set.
    #[inline(always)]
    #[track_caller]
    pub fn leading_zeros(self) -> U32<B> {
        let mut smeared = self;
        for step in 0..T::TYPE.bits().ilog2() {
            smeared |= smeared >> T::of_u64(1 << step);
        }
        (!smeared).count_ones()
    }

    /// The number of zero bits below the lowest bit that is set.
    #[inline(always)]
    #[track_caller]
    pub fn trailing_zeros(self) -> U32<B> {
        (!self & (self - T::of_u64(1))).count_ones()
    }

    /// `self - other`, or 0 if `other` is the greater.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn excess_over(self, other: Self) -> Self {
        self.max(other) - other
    }

    /// The quotient of non-negative numbers, rounded up.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn div_ceil(self, divisor: Self) -> Self {
        self / divisor + (self % divisor).ne(T::ZERO).cast::<T>()
    }
}

macro_rules! functions {
    ($($method:ident $name:ident $meaning:literal)*) => {$(
        #[doc = $meaning]
        #[inline(always)]
        #[track_caller]
        pub fn $method(self) -> Self {
            self.unary(Unary::Maths(Maths::$name), |value| value.evaluate(Maths::$name))
        }
    )*};
}

impl<B: Backend, T: Float> Val<B, T> {
    functions! {
        sqrt Sqrt "The square root."
        exp Exp "`e` to this power."
        exp2 Exp2 "2 to this power."
        ln Ln "The natural logarithm."
        log2 Log2 "The logarithm to base 2."
        sin Sin "The sine of an angle in radians."
        cos Cos "The cosine of an angle in radians."
        tan Tan "The tangent of an angle in radians."
        tanh Tanh "The hyperbolic tangent."
        floor Floor "Rounds down."
        ceil Ceil "Rounds up."
        trunc Trunc "Rounds towards zero."
        round_ties_even RoundTiesEven "Rounds to the nearest integer, and a half to the even one."
    }

    /// `self` to the power of `exponent`.
    #[inline(always)]
    #[track_caller]
    pub fn powf(self, exponent: impl IntoVal<B, Self>) -> Self {
        self.binary(Binary::Power, exponent.val(), T::power)
    }

    /// The angle of the point (`x`, `self`), in radians.
    #[inline(always)]
    #[track_caller]
    pub fn atan2(self, x: impl IntoVal<B, Self>) -> Self {
        self.binary(Binary::Atan2, x.val(), T::angle)
    }

    /// Whether this is NaN.
    #[inline(always)]
    #[track_caller]
    pub fn is_nan(self) -> Val<B, bool> {
        self.ne(self)
    }
}
