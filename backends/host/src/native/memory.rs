//! Memory that one thread has to itself, or that nobody writes.

use std::cell::Cell;
use std::ops::Range;

use kernel_knobs_core::backend::{List, Load, Store};
use kernel_knobs_core::language::Number;

use super::Native;
use crate::checked::{Sharing, Touch};
use crate::{Mode, fault};

/// What checked emulation keeps beside an array, for as long as it lives. The other modes keep `()`.
pub trait Tracker: 'static {
    type Tag<'a>: Tag;

    /// Takes the length of an array that a group shares, or 0.
    fn of_array(shared_length: usize) -> Self;
    fn tag(&self) -> Self::Tag<'_>;
    fn tag_argument<'a>(index: usize, sharing: Sharing) -> Self::Tag<'a>;
}

/// What it keeps beside a view of memory.
pub trait Tag: Copy {
    /// For a window that starts at `start`.
    fn advance(self, start: u32) -> Self;
    #[track_caller]
    fn touch(self, index: u32, touch: Touch);
    fn promise_independent(self, safe_length: u32);
}

pub(crate) type TagOf<'a, M> = <<M as Mode>::Tracker as Tracker>::Tag<'a>;

impl Tracker for () {
    type Tag<'a> = ();

    #[inline(always)]
    fn of_array(_: usize) {}
    #[inline(always)]
    fn tag(&self) {}
    #[inline(always)]
    fn tag_argument<'a>(_: usize, _: Sharing) -> Self::Tag<'a> {}
}

impl Tag for () {
    #[inline(always)]
    fn advance(self, _: u32) {}
    #[inline(always)]
    fn touch(self, _: u32, _: Touch) {}
    #[inline(always)]
    fn promise_independent(self, _: u32) {}
}

#[inline(always)]
#[track_caller]
pub(super) fn checked_index(index: u32, length: usize) -> usize {
    if index as usize >= length {
        fault::out_of_bounds(index.into(), length);
    }
    index as usize
}

#[inline(always)]
#[track_caller]
pub(super) fn checked_range(start: u32, count: u32, length: usize) -> Range<usize> {
    let end = u64::from(start) + u64::from(count);
    if end > length as u64 {
        fault::out_of_bounds(end - u64::from(count.min(1)), length);
    }
    start as usize..end as usize
}

impl<M: Mode, T: Number> Load<Native<M>, T> for &[T] {
    #[inline(always)]
    fn load(self, index: u32, _: List) -> T {
        self[checked_index(index, self.len())]
    }

    #[inline(always)]
    fn window(self, start: u32, length: u32) -> Self {
        &self[checked_range(start, length, self.len())]
    }
}

/// Memory that this thread reads and writes.
#[derive(Clone, Copy)]
pub struct Cells<'a, T, Tag> {
    pub(crate) cells: &'a [Cell<T>],
    pub(crate) tag: Tag,
}

impl<'a, M: Mode, T: Number> Load<Native<M>, T> for Cells<'a, T, TagOf<'a, M>> {
    #[inline(always)]
    fn load(self, index: u32, _: List) -> T {
        let cell = &self.cells[checked_index(index, self.cells.len())];
        self.tag.touch(index, Touch::Read);
        cell.get()
    }

    #[inline(always)]
    fn window(self, start: u32, length: u32) -> Self {
        let cells = &self.cells[checked_range(start, length, self.cells.len())];
        Self { cells, tag: self.tag.advance(start) }
    }
}

impl<'a, M: Mode, T: Number> Store<Native<M>, T> for Cells<'a, T, TagOf<'a, M>> {
    #[inline(always)]
    fn store(self, index: u32, value: T, _: List) {
        let cell = &self.cells[checked_index(index, self.cells.len())];
        self.tag.touch(index, Touch::Write);
        cell.set(value);
    }

    #[inline(always)]
    fn promise_independent(self, safe_length: u32) {
        self.tag.promise_independent(safe_length);
    }
}
