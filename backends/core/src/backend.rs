//! The primitives that the kernel language is built on.
//!
//! There are two implementations: the host's, where values are numbers, and the
//! [`Tracer`](crate::program::Tracer), where they are names. A new target translates the tracer's
//! [`Program`](crate::program::Program) and implements [`Driver`](crate::launch::Driver).

#![allow(missing_docs, reason = "the items that kernels use are documented in `language`")]

use std::fmt::Debug;

use kernel_knobs_properties::{Valid, Validated, scope};

use crate::language::{Number, Scalar, Shape, Value};
use crate::program::{Atomic, Binary, Unary};

/// The properties of a memory, an argument or an access.
pub type List = &'static Validated<'static>;

type Index<B> = <B as Backend>::Scalar<u32>;
type Condition<B> = <B as Backend>::Scalar<bool>;

/// An operation that the language has matched with the types of its operands. Only the language
/// can make one, so kernels cannot record an ill-typed program.
#[derive(Clone, Copy, Debug)]
pub struct WellTyped<Operation>(pub(crate) Operation);

impl<Operation> WellTyped<Operation> {
    #[inline(always)]
    pub fn get(self) -> Operation {
        self.0
    }
}

/// Some of the items of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    /// Items that are at least this far from both edges, in each dimension, are the interior.
    pub margin: [u32; 3],
    /// Whether the region is all the other items.
    pub is_border: bool,
}

/// Consecutive items of a row that a backend runs in one loop. Bounds that are checked for all of
/// them at once leave that loop without checks.
#[derive(Clone, Copy, Debug)]
pub struct Run<Index> {
    /// Where the first one is.
    pub start: Index,
    pub length: Index,
    /// Which of them is running.
    pub offset: Index,
}

/// What a kernel runs on. Kernels are generic over this trait, and never call it themselves.
pub trait Backend: Copy + 'static {
    #[doc(hidden)]
    type Scalar<T: Scalar>: Copy + Debug;
    #[doc(hidden)]
    type Variable<V: Value<Self>>;
    #[doc(hidden)]
    type Array<S: Shape>;
    #[doc(hidden)]
    type Readable<'a, T: Number>: Load<Self, T>;
    #[doc(hidden)]
    type Writable<'a, T: Number>: Store<Self, T>;
    #[doc(hidden)]
    type Shared<'a, T: Number>: Update<Self, T>;
    #[doc(hidden)]
    type Pipe<'a, T: Number>: Transfer<Self, T>;

    #[doc(hidden)]
    fn literal<T: Scalar>(value: T) -> Self::Scalar<T>;

    /// `native` is the meaning of the operation.
    #[doc(hidden)]
    #[track_caller]
    fn unary<T: Scalar, U: Scalar>(
        operation: WellTyped<Unary>,
        operand: Self::Scalar<T>,
        native: impl Fn(T) -> U,
    ) -> Self::Scalar<U>;

    #[doc(hidden)]
    #[track_caller]
    fn binary<T: Scalar, U: Scalar>(
        operation: WellTyped<Binary>,
        left: Self::Scalar<T>,
        right: Self::Scalar<T>,
        native: impl Fn(T, T) -> U,
    ) -> Self::Scalar<U>;

    #[doc(hidden)]
    #[track_caller]
    fn select<V: Value<Self>>(condition: Condition<Self>, then: V, otherwise: V) -> V;

    #[doc(hidden)]
    #[track_caller]
    fn check_divisor<T: Number>(divisor: Self::Scalar<T>);

    #[doc(hidden)]
    #[track_caller]
    fn check_index(index: Index<Self>, length: u32);

    /// The tracer reports `problem`. Every kernel is traced before it runs, so others need not.
    #[doc(hidden)]
    #[track_caller]
    #[inline(always)]
    fn misuse(_problem: &str) {}

    /// The tracer reports a misuse, unless the body of a loop goes on to give a condition.
    #[doc(hidden)]
    #[track_caller]
    #[inline(always)]
    fn expect_exit() {}

    #[doc(hidden)]
    #[track_caller]
    #[inline(always)]
    fn tune_scalar<T: Scalar>(_argument: Self::Scalar<T>, _list: List) {}

    #[doc(hidden)]
    #[track_caller]
    fn branch<V: Value<Self>>(
        condition: Condition<Self>,
        then: impl Fn() -> V,
        otherwise: impl Fn() -> V,
    ) -> V;

    /// Runs `body` for `start..end`, or until it gives a true condition.
    #[doc(hidden)]
    #[track_caller]
    fn count<P: Valid<scope::Loop>>(
        self,
        start: Index<Self>,
        end: Index<Self>,
        body: impl Fn(Index<Self>) -> Option<Condition<Self>>,
    );

    /// Runs `body` while `test` holds, or until it gives a true condition.
    #[doc(hidden)]
    #[track_caller]
    fn repeat<P: Valid<scope::Loop>>(
        self,
        test: impl Fn() -> Condition<Self>,
        body: impl Fn() -> Option<Condition<Self>>,
    );

    #[doc(hidden)]
    #[track_caller]
    fn call<P: Valid<scope::Function>, V: Value<Self>>(self, name: &str, body: impl Fn() -> V)
    -> V;

    #[doc(hidden)]
    #[track_caller]
    fn variable<V: Value<Self>>(initial: V) -> Self::Variable<V>;
    #[doc(hidden)]
    #[track_caller]
    fn get<V: Value<Self>>(variable: &Self::Variable<V>) -> V;
    #[doc(hidden)]
    #[track_caller]
    fn set<V: Value<Self>>(variable: &Self::Variable<V>, value: V);

    /// A zeroed array; a `local` one is shared by the work-group.
    #[doc(hidden)]
    #[track_caller]
    fn array<S: Shape>(self, local: bool, list: List) -> Self::Array<S>;
    #[doc(hidden)]
    fn elements<S: Shape>(array: &Self::Array<S>) -> Self::Writable<'_, S::Element>;
    #[doc(hidden)]
    #[track_caller]
    fn table<T: Number>(self, elements: &[T], list: List) -> Self::Readable<'_, T>;

    #[doc(hidden)]
    fn extent(self) -> [Index<Self>; 3];
    #[doc(hidden)]
    fn group_id(self) -> [Index<Self>; 3];

    /// Runs `body` with the local and global id of each item in `region`. A barrier follows if there
    /// is a `group` size.
    #[doc(hidden)]
    #[track_caller]
    fn items(
        self,
        group: Option<[u32; 3]>,
        region: Region,
        body: impl Fn([Index<Self>; 3], [Index<Self>; 3], Run<Index<Self>>),
    );

    /// Runs `body` with each local id below `counts`, inside the launch or not, then a barrier.
    #[doc(hidden)]
    #[track_caller]
    fn lanes(self, counts: [Index<Self>; 3], body: impl Fn([Index<Self>; 3]));
}

/// Memory that can be read.
pub trait Load<B: Backend, T: Number>: Copy {
    #[track_caller]
    fn load(self, index: Index<B>, list: List) -> B::Scalar<T>;

    #[track_caller]
    fn window(self, start: Index<B>, length: Index<B>) -> Self;

    /// A view, and the index in it, of the element at `run.start + run.offset`.
    #[track_caller]
    #[inline(always)]
    fn for_run(self, run: Run<Index<B>>) -> (Self, Index<B>) {
        (self.window(run.start, run.length), run.offset)
    }

    /// Gives the argument that this memory is part of its properties.
    #[track_caller]
    #[inline(always)]
    fn tune(self, _list: List) {}
}

/// Memory that can be written.
pub trait Store<B: Backend, T: Number>: Load<B, T> {
    #[track_caller]
    fn store(self, index: Index<B>, value: B::Scalar<T>, list: List);

    /// Applies `ivdep` to this memory alone, in the loop that starts next.
    #[track_caller]
    fn promise_independent(self, safe_length: u32);
}

/// Memory that all work-items share.
pub trait Update<B: Backend, T: Number>: Store<B, T> {
    /// Atomically replaces an element by `native(element, operand)`, and gives the old one.
    #[track_caller]
    fn update(
        self,
        operation: WellTyped<Atomic>,
        index: Index<B>,
        operand: B::Scalar<T>,
        native: impl Fn(T, T) -> T,
    ) -> B::Scalar<T>;

    #[track_caller]
    fn compare_exchange(
        self,
        proof: WellTyped<()>,
        index: Index<B>,
        expected: B::Scalar<T>,
        new: B::Scalar<T>,
    ) -> B::Scalar<T>;
}

/// An end of a pipe. Both calls give whether an item was moved.
pub trait Transfer<B: Backend, T: Number>: Copy {
    #[track_caller]
    fn read(self, blocking: bool) -> (B::Scalar<T>, Condition<B>);
    #[track_caller]
    fn write(self, value: B::Scalar<T>, blocking: bool) -> Condition<B>;
}

/// Gives a kernel its arguments, in order.
pub trait Supply<'a, B: Backend> {
    fn scalar<T: Scalar>(&mut self) -> B::Scalar<T>;
    fn readable<T: Number>(&mut self) -> B::Readable<'a, T>;
    fn writable<T: Number>(&mut self) -> B::Writable<'a, T>;
    /// The `length` elements of the running work-group.
    fn per_group<T: Number>(&mut self, length: u32) -> B::Writable<'a, T>;
    /// Elements that include those of the running items, and the index of the first one.
    fn per_item<T: Number>(&mut self) -> (B::Writable<'a, T>, Index<B>);
    fn shared<T: Number>(&mut self) -> B::Shared<'a, T>;
    fn pipe<T: Number>(&mut self, writes: bool) -> B::Pipe<'a, T>;
}

/// Combines the scalars of two values of one type, pair by pair.
pub trait Zip<B: Backend> {
    fn merge<T: Scalar>(&mut self, left: B::Scalar<T>, right: B::Scalar<T>) -> B::Scalar<T>;
}
