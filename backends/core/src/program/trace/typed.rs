//! The tracer's side of each primitive: it strips the types, and calls the code that records.
//!
//! Whatever is generic here is compiled anew in each user's crate, so it does nothing else.

use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::Location;

use kernel_knobs_properties::{Valid, scope};

use super::memory::{self, PipeEnd, View};
use super::state::Name;
use super::{Tracer, arguments, control, scalars};
use crate::backend::{Backend, List, Load, Region, Run, Store, Supply};
use crate::backend::{Transfer, Update, WellTyped, Zip};
use crate::language::{Number, Scalar, Shape, Value};
use crate::program::{Atomic, Binary, Passing, Type, Unary};

/// A [`Name`], [`View`] or [`PipeEnd`] that knows its type, so that no kernel can pass one type off
/// as another.
#[derive(Clone, Copy, Debug)]
pub struct Typed<T, Untyped = Name>(pub(super) Untyped, PhantomData<T>);

fn typed<T, Untyped>(untyped: Untyped) -> Typed<T, Untyped> {
    Typed(untyped, PhantomData)
}

impl Name {
    pub(super) fn typed<T>(self) -> Typed<T> {
        typed(self)
    }
}

fn indices([x, y, z]: [Name; 3]) -> [Typed<u32>; 3] {
    [typed(x), typed(y), typed(z)]
}

impl<F: FnMut(Type, Name, Name) -> Name> Zip<Tracer> for F {
    fn merge<T: Scalar>(&mut self, left: Typed<T>, right: Typed<T>) -> Typed<T> {
        typed(self(T::TYPE, left.0, right.0))
    }
}

/// A traced variable is a value whose scalars name memories.
#[derive(Clone, Copy)]
pub struct Variables<V>(V);

impl<V: Value<Tracer>> Variables<V> {
    /// Declares them `levels` out from the innermost block, and stores `value`.
    fn new(levels: usize, value: V, at: crate::Location) -> Self {
        let variables =
            Self(value.zip(value, &mut |kind, _, _| memory::variable(kind, levels, at)));
        variables.store(value, at);
        variables
    }

    fn store(self, value: V, at: crate::Location) {
        self.0.zip(value, &mut |_, variable, scalar| {
            memory::store_variable(variable, scalar, at);
            variable
        });
    }

    fn load(self, at: crate::Location) -> V {
        self.0.zip(self.0, &mut |kind, variable, _| memory::load_variable(variable, kind, at))
    }
}

impl Backend for Tracer {
    type Scalar<T: Scalar> = Typed<T>;
    type Variable<V: Value<Self>> = Variables<V>;
    type Array<S: Shape> = Typed<S::Element, View>;
    type Readable<'a, T: Number> = Typed<T, View>;
    type Writable<'a, T: Number> = Typed<T, View>;
    type Shared<'a, T: Number> = Typed<T, View>;
    type Pipe<'a, T: Number> = Typed<T, PipeEnd>;

    fn literal<T: Scalar>(value: T) -> Typed<T> {
        typed(scalars::constant(T::TYPE, value.to_word()))
    }

    fn unary<T: Scalar, U: Scalar>(
        operation: WellTyped<Unary>,
        operand: Typed<T>,
        native: impl Fn(T) -> U,
    ) -> Typed<U> {
        let fold = |bits| native(T::from_word(bits)).to_word();
        typed(scalars::unary(operation.0, operand.0, U::TYPE, &fold))
    }

    fn binary<T: Scalar, U: Scalar>(
        operation: WellTyped<Binary>,
        left: Typed<T>,
        right: Typed<T>,
        native: impl Fn(T, T) -> U,
    ) -> Typed<U> {
        let fold = |left, right| native(T::from_word(left), T::from_word(right)).to_word();
        typed(scalars::binary(operation.0, [left.0, right.0], [T::TYPE, U::TYPE], &fold))
    }

    fn select<V: Value<Self>>(condition: Typed<bool>, then: V, otherwise: V) -> V {
        let at = Location::caller();
        then.zip(otherwise, &mut |kind, then, otherwise| {
            scalars::select(condition.0, kind, [then, otherwise], at)
        })
    }

    fn check_divisor<T: Number>(divisor: Typed<T>) {
        scalars::check_divisor(divisor.0);
    }

    fn check_index(index: Typed<u32>, length: u32) {
        scalars::check_index(index.0, length);
    }

    fn misuse(problem: &str) {
        super::with_state(|state| state.misuse(problem));
    }

    fn expect_exit() {
        control::expect_exit();
    }

    fn tune_scalar<T: Scalar>(argument: Typed<T>, list: List) {
        arguments::tune_scalar(argument.0, list);
    }

    fn branch<V: Value<Self>>(
        condition: Typed<bool>,
        then: impl Fn() -> V,
        otherwise: impl Fn() -> V,
    ) -> V {
        let (result, at) = (Cell::new(None), Location::caller());
        let variables = || result.get().expect("`then` is recorded first");
        let then = || result.set(Some(Variables::new(1, then(), at)));
        control::branch(condition.0, &then, &|| Variables::store(variables(), otherwise(), at));
        variables().load(at)
    }

    fn count<P: Valid<scope::Loop>>(
        self,
        start: Typed<u32>,
        end: Typed<u32>,
        body: impl Fn(Typed<u32>) -> Option<Typed<bool>>,
    ) {
        control::count(const { &P::LIST }, start.0, end.0, &|count| Some(body(typed(count))?.0));
    }

    fn repeat<P: Valid<scope::Loop>>(
        self,
        test: impl Fn() -> Typed<bool>,
        body: impl Fn() -> Option<Typed<bool>>,
    ) {
        control::repeat(const { &P::LIST }, &|| test().0, &|| Some(body()?.0), &|| ());
    }

    fn call<P: Valid<scope::Function>, V: Value<Self>>(
        self,
        name: &str,
        body: impl Fn() -> V,
    ) -> V {
        let (result, at) = (Cell::new(None), Location::caller());
        control::call(name, const { &P::LIST }, &|| {
            result.set(Some(Variables::new(1, body(), at)))
        });
        result.get().expect("the body has been recorded").load(at)
    }

    fn variable<V: Value<Self>>(initial: V) -> Variables<V> {
        Variables::new(0, initial, Location::caller())
    }

    fn get<V: Value<Self>>(variable: &Variables<V>) -> V {
        variable.load(Location::caller())
    }

    fn set<V: Value<Self>>(variable: &Variables<V>, value: V) {
        variable.store(value, Location::caller());
    }

    fn array<S: Shape>(self, local: bool, list: List) -> Self::Array<S> {
        typed(View::array(S::Element::TYPE, S::LENGTH, local, list))
    }

    fn elements<S: Shape>(array: &Self::Array<S>) -> Self::Array<S> {
        *array
    }

    fn table<T: Number>(self, elements: &[T], list: List) -> Typed<T, View> {
        typed(View::table(T::TYPE, &mut elements.iter().map(|element| element.to_word()), list))
    }

    fn extent(self) -> [Typed<u32>; 3] {
        indices(control::position().extent)
    }

    fn group_id(self) -> [Typed<u32>; 3] {
        indices(control::position().group)
    }

    fn items(
        self,
        _: Option<[u32; 3]>,
        region: Region,
        body: impl Fn([Typed<u32>; 3], [Typed<u32>; 3], Run<Typed<u32>>),
    ) {
        control::items(region, &|local, global| {
            let alone =
                Run { start: typed(global[0]), length: Self::literal(1), offset: Self::literal(0) };
            body(indices(local), indices(global), alone);
        });
    }

    fn lanes(self, [x, y, z]: [Typed<u32>; 3], body: impl Fn([Typed<u32>; 3])) {
        control::lanes([x.0, y.0, z.0], &|local| body(indices(local)));
    }
}

impl<T: Number> Load<Tracer, T> for Typed<T, View> {
    fn load(self, index: Typed<u32>, list: List) -> Typed<T> {
        typed(self.0.load(index.0, list))
    }

    fn window(self, start: Typed<u32>, length: Typed<u32>) -> Self {
        typed(self.0.window(start.0, length.0))
    }

    /// On a device each item runs alone.
    fn for_run(self, run: Run<Typed<u32>>) -> (Self, Typed<u32>) {
        (self, run.start)
    }

    fn tune(self, list: List) {
        self.0.tune(list);
    }
}

impl<T: Number> Store<Tracer, T> for Typed<T, View> {
    fn store(self, index: Typed<u32>, value: Typed<T>, list: List) {
        self.0.store(index.0, value.0, list);
    }

    fn promise_independent(self, safe_length: u32) {
        self.0.promise_independent(safe_length);
    }
}

impl<T: Number> Update<Tracer, T> for Typed<T, View> {
    fn update(
        self,
        operation: WellTyped<Atomic>,
        index: Typed<u32>,
        operand: Typed<T>,
        _: impl Fn(T, T) -> T,
    ) -> Typed<T> {
        typed(self.0.update(operation.0, index.0, operand.0))
    }

    fn compare_exchange(
        self,
        _: WellTyped<()>,
        index: Typed<u32>,
        expected: Typed<T>,
        new: Typed<T>,
    ) -> Typed<T> {
        typed(self.0.compare_exchange(index.0, expected.0, new.0))
    }
}

impl<T: Number> Transfer<Tracer, T> for Typed<T, PipeEnd> {
    fn read(self, blocking: bool) -> (Typed<T>, Typed<bool>) {
        let taken = self.0.transfer(blocking);
        (typed(memory::load_variable(self.0.item, T::TYPE, Location::caller())), typed(taken))
    }

    fn write(self, value: Typed<T>, blocking: bool) -> Typed<bool> {
        memory::store_variable(self.0.item, value.0, Location::caller());
        typed(self.0.transfer(blocking))
    }
}

/// Declares each parameter as the kernel asks for its argument.
pub(crate) struct TracedArguments;

impl Supply<'static, Tracer> for TracedArguments {
    fn scalar<T: Scalar>(&mut self) -> Typed<T> {
        typed(arguments::scalar(T::TYPE))
    }

    fn readable<T: Number>(&mut self) -> Typed<T, View> {
        typed(arguments::buffer(Passing::In, T::TYPE))
    }

    fn writable<T: Number>(&mut self) -> Typed<T, View> {
        typed(arguments::buffer(Passing::Out, T::TYPE))
    }

    fn per_group<T: Number>(&mut self, length: u32) -> Typed<T, View> {
        typed(arguments::per_group(length, T::TYPE))
    }

    fn per_item<T: Number>(&mut self) -> (Typed<T, View>, Typed<u32>) {
        (typed(arguments::buffer(Passing::PerItem, T::TYPE)), Tracer::literal(0))
    }

    fn shared<T: Number>(&mut self) -> Typed<T, View> {
        typed(arguments::buffer(Passing::Shared, T::TYPE))
    }

    fn pipe<T: Number>(&mut self, writes: bool) -> Typed<T, PipeEnd> {
        typed(arguments::pipe(if writes { Passing::Tx } else { Passing::Rx }, T::TYPE))
    }
}
