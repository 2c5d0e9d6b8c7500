//! Branches, and what loops run over.

use std::ops::{Range, RangeTo};
use std::panic::RefUnwindSafe;

use kernel_knobs_properties::{Valid, key, scope};

use super::{AsIndex, Bool, U32, Value};
use crate::backend::Backend;

/// A closure that captures no `Cell` or `RefCell`. With `Fn`, this keeps all state in the kernel's
/// own variables: a recorded closure runs once, however often the device runs its code.
#[diagnostic::on_unimplemented(
    message = "a kernel's closure cannot capture a `Cell` or `RefCell`",
    label = "this is recorded once, however often a device runs it",
    note = "keep state in a `var` or an `array`; give a closure parameter the bound `Pure`"
)]
pub trait Pure: RefUnwindSafe {}

#[diagnostic::do_not_recommend]
impl<T: RefUnwindSafe> Pure for T {}

/// Runs `then` if `condition` is true.
#[inline(always)]
#[track_caller]
pub fn if_<B: Backend>(condition: Bool<B>, then: impl Fn() + Pure) {
    B::branch(condition.0, then, || ());
}

/// Runs `then` if `condition` is true, else `otherwise`, and gives its value.
#[inline(always)]
#[track_caller]
pub fn if_else<B: Backend, V: Value<B>>(
    condition: Bool<B>,
    then: impl Fn() -> V + Pure,
    otherwise: impl Fn() -> V + Pure,
) -> V {
    B::branch(condition.0, then, otherwise)
}

/// What [`break_if`] gives.
#[must_use = "a loop ends early only if its body returns this: remove the `;`"]
pub struct Break<B: Backend>(Bool<B>);

/// As the last expression of a loop's body, ends the loop if `condition` is true.
#[inline(always)]
#[track_caller]
pub fn break_if<B: Backend>(condition: Bool<B>) -> Break<B> {
    B::expect_exit();
    Break(condition)
}

/// What the body of a loop gives: `()`, or a [`Break`].
#[diagnostic::on_unimplemented(
    message = "the body of a loop gives `()` or `break_if(..)`, not `{Self}`",
    note = "to carry a value from one iteration to the next, use `fold` or a `var`"
)]
pub trait Flow<B: Backend> {
    #[doc(hidden)]
    fn exit(self) -> Option<B::Scalar<bool>>;
}

impl<B: Backend> Flow<B> for () {
    #[inline(always)]
    fn exit(self) -> Option<B::Scalar<bool>> {
        None
    }
}

impl<B: Backend> Flow<B> for Break<B> {
    #[inline(always)]
    fn exit(self) -> Option<B::Scalar<bool>> {
        Some(self.0.0)
    }
}

/// The counts that a loop runs over: `0..32`, `..n`, `first..n`, or `(1, n)` when one end is a plain
/// integer and the other a kernel value.
#[diagnostic::on_unimplemented(
    message = "a loop cannot run over `{Self}`",
    note = "write `0..32`, `..n` or `(1, n)`, with plain integers or `U32` values"
)]
pub trait Span<B: Backend>: Sized + RefUnwindSafe {
    /// The range of the loop's own counter.
    #[doc(hidden)]
    #[track_caller]
    fn bounds(&self) -> (U32<B>, U32<B>);

    /// Called just before the loop starts.
    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    fn promise(&self) {}

    /// What the body sees for a value of that counter.
    #[doc(hidden)]
    #[inline(always)]
    fn position(&self, counter: U32<B>) -> U32<B> {
        counter
    }

    /// Takes every `step`-th count. A step of 0 is a division by zero.
    #[inline(always)]
    #[track_caller]
    fn step(self, step: impl AsIndex<B>) -> Stepped<B, Self> {
        let ((first, end), step) = (self.bounds(), step.as_index());
        Stepped { span: self, first, step, trips: end.excess_over(first).div_ceil(step) }
    }

    /// Applies an `Ivdep` to `memory` alone. In the loop's own list, it covers all memory.
    #[inline(always)]
    fn ivdep<M: Written<B>, P: Valid<scope::Loop>>(
        self,
        memory: &M,
        _: P,
    ) -> Independent<'_, Self, M> {
        let safe_length = const {
            match P::LIST.number::<key::ivdep>() {
                Some(safe_length) if P::LIST.len() == 1 => safe_length,
                _ => panic!("the list of `ivdep` holds one `Ivdep` and nothing else"),
            }
        };
        Independent { span: self, memory, safe_length }
    }
}

impl<B: Backend, I: AsIndex<B> + Pure> Span<B> for Range<I> {
    #[inline(always)]
    fn bounds(&self) -> (U32<B>, U32<B>) {
        (self.start, self.end).bounds()
    }
}

impl<B: Backend, I: AsIndex<B> + Pure> Span<B> for RangeTo<I> {
    #[inline(always)]
    fn bounds(&self) -> (U32<B>, U32<B>) {
        (0, self.end).bounds()
    }
}

impl<B: Backend, Start: AsIndex<B> + Pure, End: AsIndex<B> + Pure> Span<B> for (Start, End) {
    #[inline(always)]
    fn bounds(&self) -> (U32<B>, U32<B>) {
        (self.0.as_index(), self.1.as_index())
    }
}

/// What [`Span::step`] gives. It counts trips, so that the last step cannot overflow.
pub struct Stepped<B: Backend, S> {
    span: S,
    first: U32<B>,
    step: U32<B>,
    trips: U32<B>,
}

impl<B: Backend, S: Span<B>> Span<B> for Stepped<B, S> {
    #[inline(always)]
    fn bounds(&self) -> (U32<B>, U32<B>) {
        (0, self.trips).bounds()
    }

    #[inline(always)]
    fn promise(&self) {
        self.span.promise();
    }

    #[inline(always)]
    fn position(&self, counter: U32<B>) -> U32<B> {
        self.span.position(self.first + counter * self.step)
    }
}

/// An array or a buffer that a kernel writes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array or a buffer that can be written"
)]
pub trait Written<B: Backend>: RefUnwindSafe {
    #[doc(hidden)]
    #[track_caller]
    fn promise_independent(&self, safe_length: u32);
}

/// What [`Span::ivdep`] gives.
pub struct Independent<'a, S, M> {
    span: S,
    memory: &'a M,
    safe_length: u32,
}

impl<B: Backend, S: Span<B>, M: Written<B>> Span<B> for Independent<'_, S, M> {
    #[inline(always)]
    fn bounds(&self) -> (U32<B>, U32<B>) {
        self.span.bounds()
    }

    #[inline(always)]
    fn promise(&self) {
        self.memory.promise_independent(self.safe_length);
        self.span.promise();
    }

    #[inline(always)]
    fn position(&self, counter: U32<B>) -> U32<B> {
        self.span.position(counter)
    }
}
