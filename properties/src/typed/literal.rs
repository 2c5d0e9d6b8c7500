//! [`props!`](crate::props): makes the rules on values trait bounds.
//!
//! A bound cannot compute on a const parameter, but a const argument can, when its inputs are not
//! generic. So the macro runs the value rules in const arguments at the user's line, and passes the
//! outcome on as numbers, which [`Literal`] turns back into a verdict.

use core::convert::Infallible;
use core::marker::PhantomData;

use super::compose::{Flat, Properties};
use super::list::List;
use super::verdict::{Fine, Verdict};
use crate::definition::hash;
use crate::validated::value_violation;

/// A list of properties whose values are all checked by `cargo check`. It is a type and a value.
///
/// ```
/// use kernel_knobs_properties::{catalogue::*, props, Valid};
///
/// type Fast = props![Pipelined, SchedulerTargetFmaxMhz<480>];
/// let list = props![Fast, InitiationInterval<2>];
/// assert_eq!(size_of_val(&list), 0);
/// assert_eq!(<Fast as Valid>::DESCRIPTION, "pipelined = true, scheduler_target_fmax_mhz = 480");
/// ```
///
/// Stable Rust allows no generic parameter in here. Generic code writes a plain tuple, whose
/// values are checked by `cargo build`, or takes them from typenum with [`Computed`](crate::Computed).
#[macro_export]
macro_rules! props {
    (@list $list:ty) => {
        $crate::private::Literal::<
            $list,
            { <$list as $crate::Properties>::BLAME[0] },
            { <$list as $crate::Properties>::BLAME[1] },
            { <$list as $crate::Properties>::BLAME[2] },
            { <$list as $crate::Properties>::BLAME[3] },
            { <$list as $crate::Properties>::BLAME[4] },
        >
    };
    ($($property:ty),* $(,)?) => { $crate::props!(@list ($($property,)*)) };
}

/// The first value rule that `L` breaks: the position of its property from 1, the rule and its
/// numbers. All are 0 if there is none.
pub(crate) const fn blame<L: List>() -> [u32; 5] {
    let Some(violation) = value_violation::<L>() else { return [0; 5] };
    let (culprit, [a, b, c]) = (hash(violation.property()), violation.numbers);
    let (mut rest, mut position) = (L::SETTINGS, 1);
    while matches!(rest.pop(), Some(setting) if setting.definition().id() != culprit) {
        position += 1;
    }
    [position, hash(violation.template), a, b, c]
}

/// `P` with the outcome of `blame`. An enum, so that one path is both the type and its value.
#[derive(Clone, Copy, Debug, Default)]
pub enum Literal<P, const AT: u32, const RULE: u32, const A: u32, const B: u32, const C: u32> {
    #[default]
    Literal,
    Never(Infallible, PhantomData<P>),
}

#[diagnostic::do_not_recommend]
impl<P: Properties, const AT: u32, const RULE: u32, const A: u32, const B: u32, const C: u32>
    Properties for Literal<P, AT, RULE, A, B, C>
where
    At<AT>: Position,
{
    const NEW: Self = Self::Literal;
    type Prepend<Rest: List> = P::Prepend<Rest>;
    type Values = <At<AT> as Position>::Breaks<Flat<P>, RULE, A, B, C>;
}

pub struct At<const POSITION: u32>;

/// Walks down a list to the property whose rule is broken.
pub trait Position {
    type Breaks<L: List, const RULE: u32, const A: u32, const B: u32, const C: u32>: Verdict;
}

macro_rules! position {
    ($position:literal => $verdict:ty) => {
        impl Position for At<$position> {
            type Breaks<L: List, const RULE: u32, const A: u32, const B: u32, const C: u32> =
                $verdict;
        }
    };
    ($($position:literal)*) => {$(
        position!($position => <At<{ $position - 1 }> as Position>::Breaks<L::Tail, RULE, A, B, C>);
    )*};
}

position!(0 => Fine);
position!(1 => L::HeadBreaks<RULE, A, B, C>);
position! {
    2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60
}
