//! What every kind of kernel can do: loops, variables, arrays, tables and functions.

use std::panic::RefUnwindSafe;

use kernel_knobs_properties::{Valid, scope};

use super::{Array, Bool, Flow, IntoVal, Pure, Scalar, Shape, Span, Table, U32, Val, Value};
use crate::backend::{Backend, List};

/// The list `P` as backends take it.
#[inline(always)]
pub(super) const fn list<P: Valid<S>, S: scope::Marker>() -> List {
    const { &P::LIST }
}

/// The methods that [`Task`](super::Task), [`Grid`](super::Grid) and [`Group`](super::Group) share.
///
/// All three dereference to this, so a helper that takes `&Context<B>` serves any kernel.
#[derive(Clone, Copy)]
pub struct Context<B: Backend>(pub(crate) B);

impl<B: Backend> RefUnwindSafe for Context<B> {}

impl<B: Backend> Context<B> {
    /// A loop with properties, or with `()` for none. A plain `for` is unrolled when recorded.
    #[inline(always)]
    #[track_caller]
    pub fn for_<P: Valid<scope::Loop>, F: Flow<B>>(
        &self,
        span: impl Span<B>,
        _: P,
        body: impl Fn(U32<B>) -> F + Pure,
    ) {
        let (start, end) = span.bounds();
        span.promise();
        self.0.count::<P>(
            start.0,
            end.0,
            #[inline(always)]
            move |counter| body(span.position(Val(counter))).exit(),
        );
    }

    /// A loop that carries a value from one iteration to the next, and gives the last.
    #[inline(always)]
    #[track_caller]
    pub fn fold<P: Valid<scope::Loop>, V: Value<B>>(
        &self,
        span: impl Span<B>,
        properties: P,
        initial: impl IntoVal<B, V>,
        body: impl Fn(V, U32<B>) -> V + Pure,
    ) -> V {
        let carried = self.var(initial);
        self.for_(
            span,
            properties,
            #[inline(always)]
            |position| carried.set(body(carried.get(), position)),
        );
        carried.get()
    }

    /// A loop that runs while `test` is true.
    #[inline(always)]
    #[track_caller]
    pub fn while_<P: Valid<scope::Loop>, F: Flow<B>>(
        &self,
        test: impl Fn() -> Bool<B> + Pure,
        _: P,
        body: impl Fn() -> F + Pure,
    ) {
        self.0.repeat::<P>(
            #[inline(always)]
            move || test().0,
            #[inline(always)]
            move || body().exit(),
        );
    }

    /// A variable, which loops and branches can change.
    #[inline(always)]
    #[track_caller]
    pub fn var<V: Value<B>>(&self, initial: impl IntoVal<B, V>) -> Var<B, V> {
        Var(B::variable(initial.val()))
    }

    /// A private array of zeros, such as `array::<[f32; 32]>(props![FpgaRegister])`.
    #[inline(always)]
    #[track_caller]
    pub fn array<S: Shape>(&self, properties: impl Valid<scope::Memory>) -> Array<B, S> {
        Array::new(self.0, false, properties)
    }

    /// A table of constants, which becomes a ROM on an FPGA.
    #[inline(always)]
    #[track_caller]
    pub fn table<'a, S: Shape, P: Valid<scope::Memory>>(
        &self,
        data: &'a S,
        _: P,
    ) -> Table<'a, B, S> {
        Table(self.0.table(data.elements(), list::<P, _>()))
    }

    /// Emits `body` as a function of its own, with properties, and calls it.
    ///
    /// What the closure captures becomes the function's parameters.
    #[inline(always)]
    #[track_caller]
    pub fn function<P: Valid<scope::Function>, V: Value<B>>(
        &self,
        name: &str,
        _: P,
        body: impl Fn() -> V + Pure,
    ) -> V {
        self.0.call::<P, V>(name, body)
    }

    /// Gives one of the kernel's own arguments properties.
    #[inline(always)]
    #[track_caller]
    pub fn argument<A: Port, P: Valid<A::Scope>>(&self, argument: A, _: P) {
        argument.tune(list::<P, _>());
    }
}

/// An argument that can have properties: a scalar or a buffer.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a scalar or a buffer argument")]
pub trait Port {
    /// Which properties it can have.
    type Scope: scope::Marker;

    #[doc(hidden)]
    #[track_caller]
    fn tune(self, list: List);
}

impl<B: Backend, T: Scalar> Port for Val<B, T> {
    type Scope = scope::Scalar;

    #[inline(always)]
    fn tune(self, list: List) {
        B::tune_scalar::<T>(self.0, list);
    }
}

/// A variable. [`Context::var`] makes one.
pub struct Var<B: Backend, V: Value<B>>(B::Variable<V>);

impl<B: Backend, V: Value<B>> RefUnwindSafe for Var<B, V> {}

impl<B: Backend, V: Value<B>> Var<B, V> {
    /// Its value now.
    #[inline(always)]
    #[track_caller]
    pub fn get(&self) -> V {
        B::get(&self.0)
    }

    /// Changes its value.
    #[inline(always)]
    #[track_caller]
    pub fn set(&self, value: impl IntoVal<B, V>) {
        B::set(&self.0, value.val());
    }
}
