//! The flat form of a property list.

use core::marker::PhantomData;

use super::compose::Properties;
use super::logic::{Bool, False, Not, SameKey};
use super::verdict::{Duplicate, Fine, Or, Verdict, When};
use crate::{Key, Setting, Settings, Violation, scope};

/// One property with its value, as a type. [`property!`](crate::property) implements this trait.
pub trait Property: Copy + 'static {
    /// Names the property without its value.
    type Key: Key;

    #[doc(hidden)]
    const PARAMETERS: &'static [u128];
    #[doc(hidden)]
    const UNIT: Self;
    /// The verdict on the value, where types can work it out.
    #[doc(hidden)]
    type Range: Verdict;
}

/// A call of value rules, as a type: const evaluation cannot call a function pointer.
pub trait ValueRules {
    const VIOLATION: Option<Violation>;
}

pub trait List: sealed::Sealed {
    const SETTINGS: Settings<'static>;
    /// The first value that is outside the form of its property.
    const FORM_VIOLATION: Option<Violation>;

    type Tail: List;
    type Append<Rest: List>: List;
    type Has<K: Key>: Bool;
    /// The property with the key `K`, or `()`.
    type Get<K: Key>: Properties;
    type Remove<K: Key>: List;
    /// This list without the keys of `Other`.
    type Minus<Other: List>: List;
    /// The verdict on scopes, duplicates and conflicts, for this part of the list `All`.
    type Structure<S: scope::Marker, All: List>: Verdict;
    /// The value rules of this part of the list `All`.
    type ValueRules<All: List>: ValueRules;
    /// The verdict that a value rule of the first property is broken.
    type HeadBreaks<const RULE: u32, const A: u32, const B: u32, const C: u32>: Verdict;
}

pub struct Nil;
pub struct Cons<Head, Tail>(PhantomData<(Head, Tail)>);

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Nil {}
    impl<Head, Tail> Sealed for super::Cons<Head, Tail> {}
}

impl List for Nil {
    const SETTINGS: Settings<'static> = Settings::slice(&[]);
    const FORM_VIOLATION: Option<Violation> = None;

    type Tail = Nil;
    type Append<Rest: List> = Rest;
    type Has<K: Key> = False;
    type Get<K: Key> = ();
    type Remove<K: Key> = Nil;
    type Minus<Other: List> = Nil;
    type Structure<S: scope::Marker, All: List> = Fine;
    type ValueRules<All: List> = Nil;
    type HeadBreaks<const RULE: u32, const A: u32, const B: u32, const C: u32> = Fine;
}

impl<Head: Property, Tail: List> Cons<Head, Tail> {
    const LINK: &'static (Setting, Settings<'static>) = &(Single::<Head>::SETTING, Tail::SETTINGS);
}

impl<Head: Property, Tail: List> List for Cons<Head, Tail> {
    const SETTINGS: Settings<'static> = Settings::chain(Self::LINK);
    const FORM_VIOLATION: Option<Violation> =
        first(Single::<Head>::FORM_VIOLATION, Tail::FORM_VIOLATION);

    type Tail = Tail;
    type Append<Rest: List> = Cons<Head, Tail::Append<Rest>>;
    type Has<K: Key> = <SameKey<Head::Key, K> as Bool>::Or<Tail::Has<K>>;
    type Get<K: Key> = <SameKey<Head::Key, K> as Bool>::OrFind<Head, Tail, K>;
    type Remove<K: Key> = <SameKey<Head::Key, K> as Bool>::ThenSkip<Head, Tail::Remove<K>>;
    type Minus<Other: List> = <Other::Has<Head::Key> as Bool>::ThenSkip<Head, Tail::Minus<Other>>;
    type Structure<S: scope::Marker, All: List> =
        Or<Or<KeyVerdict<Head::Key, S, Tail, All>, Head::Range>, Tail::Structure<S, All>>;
    type ValueRules<All: List> = Cons<<Head::Key as Key>::ValueRules<All>, Tail::ValueRules<All>>;
    type HeadBreaks<const RULE: u32, const A: u32, const B: u32, const C: u32> =
        <Head::Key as Key>::Broken<RULE, A, B, C>;
}

/// Whether the property `K` is in scope, does not come again in `Tail`, and agrees with `All`.
type KeyVerdict<K, S, Tail, All> = Or<
    When<Not<<K as Key>::Fits<S>>, <S as scope::Marker>::Misplaced<K>>,
    Or<When<<Tail as List>::Has<K>, Duplicate<K>>, <K as Key>::Conflicts<All>>,
>;

/// What depends on one property alone, so that the compiler evaluates it once for all lists.
struct Single<P>(P);

impl<P: Property> Single<P> {
    const SETTING: Setting = Setting::from_parameters(P::Key::DECLARED.definition(), P::PARAMETERS);
    const FORM_VIOLATION: Option<Violation> = Self::SETTING.form_violation();
}

impl ValueRules for Nil {
    const VIOLATION: Option<Violation> = None;
}

impl<Head: ValueRules, Tail: ValueRules> ValueRules for Cons<Head, Tail> {
    const VIOLATION: Option<Violation> = first(Head::VIOLATION, Tail::VIOLATION);
}

const fn first(first: Option<Violation>, second: Option<Violation>) -> Option<Violation> {
    if first.is_some() { first } else { second }
}
