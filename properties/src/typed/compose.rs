//! Building lists from lists, and the bounds that generic code writes.

use core::marker::PhantomData;

use super::list::{Cons, List, Nil, Property};
use super::literal::blame;
use super::verdict::{Fine, Or, Pass, Verdict};
use crate::text::Text;
use crate::{Key, Validated, scope};

/// A property, or a tuple of `Properties` nested to any depth. Merging two lists is `(A, B)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a property or a tuple of properties",
    label = "in this property list"
)]
pub trait Properties: Copy + 'static {
    /// The one value of this type.
    const NEW: Self;

    #[doc(hidden)]
    const BLAME: [u32; 5] = blame::<Flat<Self>>();
    /// These properties, followed by `Rest`.
    #[doc(hidden)]
    type Prepend<Rest: List>: List;
    /// The verdict on values, where [`props!`](crate::props) worked it out.
    #[doc(hidden)]
    type Values: Verdict;
}

pub(crate) type Flat<P> = <P as Properties>::Prepend<Nil>;

#[diagnostic::do_not_recommend]
impl<P: Property> Properties for P {
    const NEW: Self = P::UNIT;
    type Prepend<Rest: List> = Cons<P, Rest>;
    type Values = Fine;
}

#[diagnostic::do_not_recommend]
impl Properties for () {
    const NEW: Self = ();
    type Prepend<Rest: List> = Rest;
    type Values = Fine;
}

macro_rules! tuples {
    () => {};
    ($head:ident $($tail:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$head: Properties, $($tail: Properties),*> Properties for ($head, $($tail,)*) {
            const NEW: Self = ($head::NEW, $($tail::NEW,)*);
            type Prepend<Rest: List> = $head::Prepend<<($($tail,)*) as Properties>::Prepend<Rest>>;
            type Values = Or<$head::Values, <($($tail,)*) as Properties>::Values>;
        }
        tuples!($($tail)*);
    };
}

tuples! {
    P1 P2 P3 P4 P5 P6 P7 P8 P9 P10 P11 P12 P13 P14 P15 P16
    P17 P18 P19 P20 P21 P22 P23 P24 P25 P26 P27 P28 P29 P30 P31 P32
}

/// Whether `P` has the property that `K` names: [`typenum::True`] or [`typenum::False`].
pub type Has<P, K> = <Flat<P> as List>::Has<K>;

/// The property of `P` that `K` names, or the empty list `()`.
pub type Get<P, K> = <Flat<P> as List>::Get<K>;

/// `Base`, with the properties of `Over` added or replaced.
#[derive(Clone, Copy, Debug, Default)]
pub struct With<Base, Over>(PhantomData<(Base, Over)>);

#[diagnostic::do_not_recommend]
impl<Base: Properties, Over: Properties> Properties for With<Base, Over> {
    const NEW: Self = Self(PhantomData);
    type Prepend<Rest: List> =
        <<Flat<Base> as List>::Minus<Flat<Over>> as List>::Append<Over::Prepend<Rest>>;
    // A wrong value in `Base` may be the one that is replaced.
    type Values = Over::Values;
}

/// `P`, with those properties of `Defaults` added that it lacks.
pub type WithDefaults<P, Defaults> = With<Defaults, P>;

/// `P` without the property that `K` names, whether it had it or not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Without<P, K>(PhantomData<(P, K)>);

#[diagnostic::do_not_recommend]
impl<P: Properties, K: Key + Copy> Properties for Without<P, K> {
    const NEW: Self = Self(PhantomData);
    type Prepend<Rest: List> = <<Flat<P> as List>::Remove<K> as List>::Append<Rest>;
    type Values = Fine;
}

type Judge<P, S> = Or<<Flat<P> as List>::Structure<S, Flat<P>>, <P as Properties>::Values>;

/// A list that breaks no rule in the scope `S`. This is the bound that generic code writes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a property or a tuple of properties",
    label = "in this property list"
)]
pub trait Valid<S: scope::Marker = scope::Kernel>: Properties {
    /// The list as data, for a backend to walk and for `const` code to look into.
    ///
    /// Using it runs every rule once more, so a value that no bound could see fails the build.
    const LIST: Validated<'static> = Validated::of::<Self>(S::SCOPE);

    /// The list as text, in the order of the names: `initiation_interval = 2, pipelined = true`.
    const DESCRIPTION: &'static str = Described::<Self, S>::TEXT.as_str();
}

impl<S: scope::Marker, P: Properties> Valid<S> for P where Judge<P, S>: Pass {}

struct Described<P, S>(P, S);

impl<P: Valid<S>, S: scope::Marker> Described<P, S> {
    const TEXT: &'static Text<4096> = &P::LIST.describe();
}

/// A list that is still valid when `Over` is added to it, replacing what it has.
///
/// This is the one bound that a wrapper needs to add properties to a caller's list.
pub trait Accepts<Over: Properties, S: scope::Marker = scope::Kernel>: Properties {}

impl<P: Properties, Over: Properties, S: scope::Marker> Accepts<Over, S> for P where
    <Judge<P, S> as Verdict>::IfFine<Judge<With<P, Over>, S>>: Pass
{
}
