//! Values that generic code computes, with typenum.

use core::marker::PhantomData;

use typenum::{Const, IsGreater, IsLess, ToUInt, U, Unsigned};

use super::list::Property;
use super::logic::Bool;
use super::verdict::{Fine, Or, Pass, Verdict, When};
use crate::Key;

/// The numeric property that `K` names, with typenum numbers as its parameters.
///
/// Stable Rust cannot write `Foo<{ 2 * N }>`, but it can write `Prod<U2, N>`. The range is then a
/// trait bound even in generic code, so `cargo check` reports it at the caller's line.
///
/// ```
/// use core::ops::Mul;
/// use kernel_knobs_properties::typenum::{Prod, U2, U240};
/// use kernel_knobs_properties::{key, Computed, Valid};
///
/// type Doubled<N> = Computed<key::scheduler_target_fmax_mhz, Prod<N, U2>>;
///
/// fn describe<N: Mul<U2>>() -> &'static str where Doubled<N>: Valid {
///     <Doubled<N>>::DESCRIPTION
/// }
///
/// assert_eq!(describe::<U240>(), "scheduler_target_fmax_mhz = 480");
/// ```
///
/// The ends of the property's range must be numbers that [`typenum::U`] has, as those of all
/// built-in properties are.
#[derive(Clone, Copy, Debug, Default)]
pub struct Computed<K, X, Y = (), Z = ()>(PhantomData<(K, X, Y, Z)>);

impl<K, X, Y, Z> Property for Computed<K, X, Y, Z>
where
    K: Key + Copy,
    X: Parameter<K, K::Min, K::Max>,
    Y: Parameter<K, K::Min, K::Max>,
    Z: Parameter<K, K::Min, K::Max>,
{
    type Key = K;
    const PARAMETERS: &'static [u128] = match (X::VALUE, Y::VALUE, Z::VALUE) {
        (Some(_), None, None) => &[X::NUMBER],
        (Some(_), Some(_), None) => &[X::NUMBER, Y::NUMBER],
        (Some(_), Some(_), Some(_)) => &[X::NUMBER, Y::NUMBER, Z::NUMBER],
        _ => panic!("only the last parameters of `Computed` can be left out"),
    };
    const UNIT: Self = Self(PhantomData);
    type Range = Or<X::Range, Or<Y::Range, Z::Range>>;
}

/// A typenum number, or `()` for a parameter that is left out.
pub trait Parameter<K, Min, Max>: Copy + 'static {
    const VALUE: Option<u64>;
    const NUMBER: u128 = if let Some(value) = Self::VALUE { value as u128 } else { 0 };
    type Range: Verdict;
}

impl<K, Min, Max> Parameter<K, Min, Max> for () {
    const VALUE: Option<u64> = None;
    type Range = Fine;
}

macro_rules! number {
    ([$($parameters:tt)*] $number:ty) => {
        impl<$($parameters)* K, const MIN: usize, const MAX: usize>
            Parameter<K, Const<MIN>, Const<MAX>> for $number
        where
            Const<MIN>: ToUInt,
            Const<MAX>: ToUInt,
            Self: Unsigned + IsLess<U<MIN>, Output: Bool> + IsGreater<U<MAX>, Output: Bool>,
        {
            const VALUE: Option<u64> = Some(Self::U64);
            type Range = Or<
                When<typenum::Le<Self, U<MIN>>, TooSmall<K, MIN>>,
                When<typenum::Gr<Self, U<MAX>>, TooLarge<K, MAX>>,
            >;
        }
    };
}

number!([] typenum::UTerm);
number!([High, Low,] typenum::UInt<High, Low>);

// The compiler prints a typenum number as a nest of bits, so these messages leave the value out.
crate::__verdict!(TooSmall[Name, const MIN: usize][Name, MIN]);
crate::__rule!(AtLeast[Name, const MIN: usize][Name, MIN]
    "the value computed for {Name} is below its minimum of {MIN}.");
impl<Name, const MIN: usize> Pass for TooSmall<Name, MIN> where (): AtLeast<Name, MIN> {}

crate::__verdict!(TooLarge[Name, const MAX: usize][Name, MAX]);
crate::__rule!(AtMost[Name, const MAX: usize][Name, MAX]
    "the value computed for {Name} is above its maximum of {MAX}.");
impl<Name, const MAX: usize> Pass for TooLarge<Name, MAX> where (): AtMost<Name, MAX> {}
