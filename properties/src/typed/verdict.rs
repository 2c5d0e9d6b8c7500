//! How a broken rule becomes one compiler error.
//!
//! All rules of a list fold into one [`Verdict`]: [`Fine`], or the first rule that is broken. Only
//! that type has to implement [`Pass`], hence one error. A broken rule implements it on a condition
//! that never holds: a trait of its own, which carries the message.
//!
//! No impl on the way from `Valid` to that trait may be `do_not_recommend`, or the compiler stops
//! above the message.

use super::logic::Bool;

pub trait Verdict {
    /// This verdict if it is broken, else `Next`.
    type Or<Next: Verdict>: Verdict;
    /// `Next` if this verdict is fine, else `Fine`: a mistake is not reported twice.
    type IfFine<Next: Verdict>: Verdict;
}

#[diagnostic::on_unimplemented(
    message = "this generic property list is not known to be valid",
    note = "add the bound `P: Valid`, or `P: Accepts<Extra>` to add `Extra` to it"
)]
pub trait Pass {}

pub struct Fine;

impl Verdict for Fine {
    type Or<Next: Verdict> = Next;
    type IfFine<Next: Verdict> = Next;
}

impl Pass for Fine {}

pub(crate) type Or<First, Next> = <First as Verdict>::Or<Next>;
pub(crate) type When<Condition, Broken> = <Condition as Bool>::Then<Broken>;

/// Declares a type that is a broken verdict: `name[parameters][arguments]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __verdict {
    ($name:ident[$subject:ident $($parameters:tt)*][$($arguments:tt)*]) => {
        pub struct $name<$subject $($parameters)*>($subject);

        impl<$subject $($parameters)*> $crate::private::Verdict for $name<$($arguments)*> {
            type Or<Next: $crate::private::Verdict> = Self;
            type IfFine<Next: $crate::private::Verdict> = $crate::private::Fine;
        }
    };
}

/// Declares the trait that carries a message: `name[parameters][arguments] "message"`.
#[doc(hidden)]
#[macro_export]
macro_rules! __rule {
    ($name:ident[$($parameters:tt)*][$($arguments:tt)*] $message:tt) => {
        #[diagnostic::on_unimplemented(message = $message, label = "in this property list")]
        pub trait $name<$($parameters)*> {}

        // With no impl at all, the compiler would suggest adding one.
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> $name<$($arguments)*> for ::core::convert::Infallible {}
    };
}

/// A rule that all properties share, with its message for the compiler and for run time.
macro_rules! shared_rule {
    ($module:ident $message:tt) => {
        pub mod $module {
            pub const MESSAGE: &str = $message;

            crate::__rule!(Rule[Name, const A: u32, const B: u32, const C: u32][Name, A, B, C] $message);
        }
    };
}

shared_rule!(unique "{Name} is given more than once.");
shared_rule!(in_range "{Name} is {A}, outside the range [{B}, {C}].");
shared_rule!(known_word "{Name} is {A}, which is none of the constants that it takes.");

crate::__verdict!(Duplicate[Name][Name]);
impl<Name> Pass for Duplicate<Name> where (): unique::Rule<Name, 0, 0, 0> {}
