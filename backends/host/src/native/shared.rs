//! Memory that all threads write. Every access is a relaxed atomic, so a race is no undefined
//! behaviour.

#![expect(unsafe_code, reason = "stable Rust has no safe view of a slice as atomics")]

use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use kernel_knobs_core::backend::{List, Load, Store, Update, WellTyped};
use kernel_knobs_core::language::Number;
use kernel_knobs_core::program::Atomic;

use super::memory::{checked_index, checked_range};
use super::{Native, Tag, TagOf};
use crate::Mode;
use crate::checked::Touch;

/// A buffer that was borrowed exclusively, and is now accessed only as atomics of one width.
#[derive(Clone, Copy)]
pub(crate) struct SharedBytes<'a> {
    start: *mut u8,
    length: usize,
    width: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: the pointer is only ever turned into references to atomics, which are `Sync`.
unsafe impl Send for SharedBytes<'_> {}

impl<'a> SharedBytes<'a> {
    /// Returns `None` unless `bytes` is aligned to `width`.
    pub(crate) fn new(bytes: &'a mut [u8], width: usize) -> Option<Self> {
        let (length, start) = (bytes.len() / width, bytes.as_mut_ptr());
        (start.addr().is_multiple_of(width) || length == 0).then_some(Self {
            start,
            length,
            width,
            borrow: PhantomData,
        })
    }

    #[inline(always)]
    pub(crate) fn view<T: Number, Tag>(self, tag: Tag) -> Atomics<'a, T, Tag> {
        assert_eq!(size_of::<T>(), self.width);
        Atomics { start: self.start.cast(), length: self.length, tag, borrow: PhantomData }
    }
}

/// `length` elements of a [`SharedBytes`].
#[derive(Clone, Copy)]
pub struct Atomics<'a, T, Tag> {
    start: *mut T,
    length: usize,
    tag: Tag,
    borrow: PhantomData<&'a mut [u8]>,
}

/// Binds `$atomic` to the element at `$index`, as the atomic integer of its width.
macro_rules! with_atomic {
    ($view:ident[$index:ident] as $touch:ident, |$atomic:ident| $action:expr) => {{
        let element = $view.start.wrapping_add(checked_index($index, $view.length));
        $view.tag.touch($index, Touch::$touch);
        with_atomic!(element, $atomic, $action, 1 AtomicU8, 2 AtomicU16, 4 AtomicU32, 8 AtomicU64)
    }};
    ($element:ident, $atomic:ident, $action:expr, $($width:literal $type:ty),*) => {
        match size_of::<T>() {
            $($width => {
                // SAFETY: the element is within the borrowed buffer, which is aligned to this width
                // and is accessed only through atomics of it for as long as it is borrowed.
                let $atomic = unsafe { <$type>::from_ptr($element.cast()) };
                $action
            })*
            _ => unreachable!("numbers have 1, 2, 4 or 8 bytes"),
        }
    };
}

#[inline(always)]
fn number<T: Number>(bits: impl Into<u64>) -> T {
    T::from_word(bits.into())
}

impl<'a, M: Mode, T: Number> Load<Native<M>, T> for Atomics<'a, T, TagOf<'a, M>> {
    #[inline(always)]
    fn load(self, index: u32, _: List) -> T {
        with_atomic!(self[index] as Read, |atomic| number(atomic.load(Relaxed)))
    }

    #[inline(always)]
    fn window(self, start: u32, length: u32) -> Self {
        let range = checked_range(start, length, self.length);
        let tag = self.tag.advance(start);
        Self { start: self.start.wrapping_add(range.start), length: range.len(), tag, ..self }
    }
}

impl<'a, M: Mode, T: Number> Store<Native<M>, T> for Atomics<'a, T, TagOf<'a, M>> {
    #[inline(always)]
    fn store(self, index: u32, value: T, _: List) {
        with_atomic!(self[index] as Write, |atomic| atomic.store(value.to_word() as _, Relaxed));
    }

    #[inline(always)]
    fn promise_independent(self, safe_length: u32) {
        self.tag.promise_independent(safe_length);
    }
}

impl<'a, M: Mode, T: Number> Update<Native<M>, T> for Atomics<'a, T, TagOf<'a, M>> {
    #[inline(always)]
    fn update(
        self,
        name: WellTyped<Atomic>,
        index: u32,
        operand: T,
        native: impl Fn(T, T) -> T,
    ) -> T {
        with_atomic!(self[index] as Update, |atomic| number(match name.get() {
            // The usual update is one instruction, and the others are loops anyway.
            Atomic::Add => atomic.fetch_add(operand.to_word() as _, Relaxed),
            _ => atomic.update(Relaxed, Relaxed, |old| native(number(old), operand).to_word() as _),
        }))
    }

    #[inline(always)]
    fn compare_exchange(self, _: WellTyped<()>, index: u32, expected: T, new: T) -> T {
        let (expected, new) = (expected.to_word(), new.to_word());
        with_atomic!(self[index] as Update, |atomic| {
            let (Ok(old) | Err(old)) =
                atomic.compare_exchange(expected as _, new as _, Relaxed, Relaxed);
            number(old)
        })
    }
}
