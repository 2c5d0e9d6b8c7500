//! A generic Rust function as the body of a kernel.

use core::fmt;
use core::marker::PhantomData;

use kernel_knobs_core::Error;
use kernel_knobs_core::launch::{Prepared, Signature, Traceable, WellFormed};
use kernel_knobs_host::{Code, Entry};

use crate::Properties;

/// Makes the body of a [`Kernel`](crate::Kernel) of a function that is generic over its backend.
///
/// A generic function is no value, so this names it once for each backend. If it has further
/// generic parameters, write `_` for the backend: `body!(fir::<_, 32>)`.
#[macro_export]
macro_rules! body {
    ($function:expr) => {
        $crate::Function::new($function, ($function, $function, $function, $function))
    };
}

/// What [`body!`] gives: a function with the signature `S`, for the tracer and for the host. It has
/// no size. Generic code names it by the bound [`RustBody`].
pub struct Function<S, Traced, Native> {
    traced: Traced,
    native: Native,
    signature: PhantomData<fn(S)>,
}

impl<S: WellFormed, Traced: Traceable<S>, Native: Code<S>> Function<S, Traced, Native> {
    #[doc(hidden)]
    pub const fn new(traced: Traced, native: Native) -> Self {
        Self { traced, native, signature: PhantomData }
    }
}

impl<S, Traced: Copy, Native: Copy> Clone for Function<S, Traced, Native> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, Traced: Copy, Native: Copy> Copy for Function<S, Traced, Native> {}

impl<S, Traced, Native> fmt::Debug for Function<S, Traced, Native> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(core::any::type_name::<Traced>())
    }
}

/// A body that [`body!`] made.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a body that can be launched",
    note = "make one of a generic function, with `body!(function)`"
)]
pub trait RustBody: Copy {
    /// Its parameters.
    type Signature: Signature;

    /// The traced function with the properties `P`, for a backend to translate.
    fn prepare<P: Properties>(&self) -> Result<&'static Prepared, Error>;

    #[doc(hidden)]
    fn entry(&self) -> Entry;
}

#[diagnostic::do_not_recommend]
impl<S: Signature, Traced: Traceable<S>, Native: Code<S>> RustBody for Function<S, Traced, Native> {
    type Signature = S;

    fn prepare<P: Properties>(&self) -> Result<&'static Prepared, Error> {
        Prepared::of::<S, Traced, P>(self.traced)
    }

    fn entry(&self) -> Entry {
        self.native.entry()
    }
}
