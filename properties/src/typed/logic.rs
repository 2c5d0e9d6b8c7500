//! Booleans, and equality of keys.

pub use typenum::{False, True};

use super::compose::Properties;
use super::list::{Cons, List, Property};
use super::verdict::{Fine, Verdict};
use crate::Key;

/// `True` or `False`. A type cannot be generic over traits, so each kind of result has its own `if`.
pub trait Bool: typenum::Bit {
    type Not: Bool;
    type Or<Other: Bool>: Bool;
    /// `Broken` if true, else `Fine`.
    type Then<Broken: Verdict>: Verdict;
    /// `Tail` if true, else `Head` followed by `Tail`.
    type ThenSkip<Head: Property, Tail: List>: List;
    // The compiler evaluates arguments first, so these two take operands and not results.
    /// Whether `A` and `B` are equal, if true.
    type AndEqual<A: Digits, B: Digits>: Bool;
    /// `Head` if true, else the property `K` of `Tail`.
    type OrFind<Head: Property, Tail: List, K: Key>: Properties;
}

impl Bool for True {
    type Not = False;
    type Or<Other: Bool> = True;
    type Then<Broken: Verdict> = Broken;
    type ThenSkip<Head: Property, Tail: List> = Tail;
    type AndEqual<A: Digits, B: Digits> = A::Equals<B>;
    type OrFind<Head: Property, Tail: List, K: Key> = Head;
}

impl Bool for False {
    type Not = True;
    type Or<Other: Bool> = Other;
    type Then<Broken: Verdict> = Fine;
    type ThenSkip<Head: Property, Tail: List> = Cons<Head, Tail>;
    type AndEqual<A: Digits, B: Digits> = False;
    type OrFind<Head: Property, Tail: List, K: Key> = Tail::Get<K>;
}

/// A hexadecimal digit.
pub struct Digit<const VALUE: u32>;

/// Each digit answers sixteen questions, "are you 0?" to "are you 15?", and asks another its own.
macro_rules! digits {
    ($($value:literal $is:ident)*) => {
        pub trait Hex {
            type Equals<Other: Hex>: Bool;
            $(type $is: Bool;)*
        }
        digits!(@each [] $($value $is)*);
    };
    (@each $lower:tt) => {};
    (@each [$($lower:ident)*] $value:literal $is:ident $($next:literal $higher:ident)*) => {
        impl Hex for Digit<$value> {
            type Equals<Other: Hex> = Other::$is;
            type $is = True;
            $(type $lower = False;)*
            $(type $higher = False;)*
        }
        digits!(@each [$($lower)* $is] $($next $higher)*);
    };
}

digits! {
    0 Is0 1 Is1 2 Is2 3 Is3 4 Is4 5 Is5 6 Is6 7 Is7
    8 Is8 9 Is9 10 IsA 11 IsB 12 IsC 13 IsD 14 IsE 15 IsF
}

/// The hash of a key's name as nested pairs of digits. Stable Rust cannot ask whether two types
/// differ, but it can compare these, and no crate has to register a number.
pub trait Digits {
    type First: Hex;
    type Rest: Digits;
    type Equals<Other: Digits>: Bool;
}

impl Digits for () {
    type First = Digit<0>;
    type Rest = ();
    type Equals<Other: Digits> = True;
}

impl<First: Hex, Rest: Digits> Digits for (First, Rest) {
    type First = First;
    type Rest = Rest;
    type Equals<Other: Digits> = <First::Equals<Other::First> as Bool>::AndEqual<Rest, Other::Rest>;
}

pub(crate) type SameKey<A, B> = <<A as Key>::Id as Digits>::Equals<<B as Key>::Id>;
pub(crate) type Not<B> = <B as Bool>::Not;
