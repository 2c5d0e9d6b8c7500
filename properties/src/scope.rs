//! The things that a property can be attached to, as values and as types.

use crate::typed::logic::{Digit, Hex};
use crate::typed::verdict::Verdict;
use crate::{Valid, Validated};

/// A [`Scope`] as a type, for bounds such as `P: Valid<scope::Loop>`.
pub trait Marker: sealed::Sealed + 'static {
    /// The scope that this type stands for.
    const SCOPE: Scope;
    #[doc(hidden)]
    type Tag: Hex;
    #[doc(hidden)]
    type Misplaced<Name>: Verdict;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! scopes {
    ($($tag:literal $scope:ident $noun:literal $misplaced:tt)*) => {
        /// What a property is attached to.
        ///
        /// Arguments and accesses each come in two kinds, because some properties fit only one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Scope {
            $(#[doc = concat!("A ", $noun, ".")] $scope,)*
        }

        impl Scope {
            /// The scope in plain words, such as `pointer argument`.
            pub const fn noun(self) -> &'static str {
                match self { $(Self::$scope => $noun,)* }
            }

            pub(crate) const fn misplaced_message(self) -> &'static str {
                match self { $(Self::$scope => $misplaced,)* }
            }
        }

        $(
            #[doc = concat!("The scope of a ", $noun, ", as a type.")]
            pub enum $scope {}
            impl sealed::Sealed for $scope {}

            impl $scope {
                /// A typed list as data, for a backend. An invalid one does not compile.
                pub const fn list<P: Valid<Self>>(_properties: P) -> Validated<'static> {
                    P::LIST
                }
            }

            const _: () = {
                crate::__verdict!(Misplaced[Name][Name]);
                crate::__rule!(InScope[Name][Name] $misplaced);
                impl<Name> crate::private::Pass for Misplaced<Name> where (): InScope<Name> {}

                impl Marker for $scope {
                    const SCOPE: Scope = Scope::$scope;
                    type Tag = Digit<$tag>;
                    type Misplaced<Name> = Misplaced<Name>;
                }
            };
        )*
    };
}

scopes! {
    0 Kernel "kernel" "{Name} cannot be applied to a kernel."
    1 Function "function" "{Name} cannot be applied to a called function."
    2 Loop "loop" "{Name} cannot be applied to a loop."
    3 Pointer "pointer argument" "{Name} cannot be applied to a pointer argument."
    4 Scalar "scalar argument" "{Name} cannot be applied to a scalar argument."
    5 Memory "memory" "{Name} cannot be applied to a memory."
    6 Load "load" "{Name} cannot be applied to a load."
    7 Store "store" "{Name} cannot be applied to a store."
}
