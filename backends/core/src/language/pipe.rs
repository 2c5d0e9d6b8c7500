//! The ends of a pipe, as a task sees them.

use std::panic::RefUnwindSafe;

use super::{Bool, IntoVal, Number, Val};
use crate::backend::{Backend, Transfer};

/// The end of a pipe that a task reads. The caller passes a [`Receiver`](crate::launch::Receiver).
#[derive(Clone, Copy)]
pub struct Rx<'a, B: Backend, T: Number>(pub(crate) B::Pipe<'a, T>);

/// The end of a pipe that a task writes. The caller passes a [`Sender`](crate::launch::Sender).
#[derive(Clone, Copy)]
pub struct Tx<'a, B: Backend, T: Number>(pub(crate) B::Pipe<'a, T>);

impl<B: Backend, T: Number> RefUnwindSafe for Rx<'_, B, T> {}
impl<B: Backend, T: Number> RefUnwindSafe for Tx<'_, B, T> {}

impl<B: Backend, T: Number> Rx<'_, B, T> {
    /// Takes the next item, and waits for it while the pipe is empty.
    #[inline(always)]
    #[track_caller]
    pub fn read(self) -> Val<B, T> {
        Val(self.0.read(true).0)
    }

    /// Gives the next item and true, or 0 and false if the pipe is empty.
    #[inline(always)]
    #[track_caller]
    pub fn try_read(self) -> (Val<B, T>, Bool<B>) {
        let (item, taken) = self.0.read(false);
        (Val::<B, bool>(taken).select(Val::<B, T>(item), Val::new(T::ZERO)), Val(taken))
    }
}

impl<B: Backend, T: Number> Tx<'_, B, T> {
    /// Adds an item, and waits for room while the pipe is full.
    #[inline(always)]
    #[track_caller]
    pub fn write(self, item: impl IntoVal<B, Val<B, T>>) {
        self.0.write(item.val().0, true);
    }

    /// Adds an item if there is room, and gives whether there was.
    #[inline(always)]
    #[track_caller]
    #[must_use = "the item is lost if the pipe was full"]
    pub fn try_write(self, item: impl IntoVal<B, Val<B, T>>) -> Bool<B> {
        Val(self.0.write(item.val().0, false))
    }
}
