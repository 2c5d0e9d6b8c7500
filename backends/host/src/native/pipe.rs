//! Pipes between tasks that take turns on one thread.

use std::cell::Cell;

use corosensei::Yielder;
use kernel_knobs_core::Location;
use kernel_knobs_core::backend::Transfer;
use kernel_knobs_core::language::Number;

use super::Native;
use crate::Mode;

/// The items in a pipe.
pub(crate) struct Ring {
    /// A power of two of them, so that the counts below can be masked.
    slots: Box<[Cell<u64>]>,
    taken: Cell<usize>,
    added: Cell<usize>,
    pub(crate) depth: usize,
    /// The fill at which a blocking write waits. Checked emulation starts it below the depth.
    pub(crate) room: Cell<usize>,
    pub(crate) highest: Cell<usize>,
}

impl Ring {
    pub(crate) fn new(depth: usize, room: usize) -> Self {
        let slots = vec![Cell::new(0); depth.next_power_of_two()].into();
        let [taken, added, room, highest] = [0, 0, room, 0].map(Cell::new);
        Self { slots, taken, added, depth, room, highest }
    }

    #[inline(always)]
    pub(crate) fn fill(&self) -> usize {
        self.added.get().wrapping_sub(self.taken.get())
    }

    /// A number that changes with every transfer.
    pub(crate) fn transfers(&self) -> usize {
        self.added.get().wrapping_add(self.taken.get())
    }

    /// The slot that `count` points to, which it then moves past.
    #[inline(always)]
    fn step(&self, count: &Cell<usize>) -> &Cell<u64> {
        &self.slots[count.replace(count.get().wrapping_add(1)) & (self.slots.len() - 1)]
    }
}

/// Why a task gave up its turn.
#[derive(Clone, Copy)]
pub(crate) struct Wait {
    pub(crate) pipe: usize,
    pub(crate) writing: bool,
    /// Whether it cannot go on, and has not just found the pipe empty or full.
    pub(crate) blocking: bool,
    pub(crate) location: Location,
}

/// An end of a pipe, in the task that owns it.
#[derive(Clone, Copy)]
pub struct Port<'a> {
    pub(crate) pipe: usize,
    pub(crate) ring: &'a Ring,
    pub(crate) yielder: &'a Yielder<(), Wait>,
}

impl Port<'_> {
    /// Lets the other tasks run. The scheduler resumes a blocked task only once it can go on.
    #[inline(always)]
    #[track_caller]
    fn wait(self, writing: bool, blocking: bool) {
        std::hint::cold_path();
        let location = std::panic::Location::caller();
        self.yielder.suspend(Wait { pipe: self.pipe, writing, blocking, location });
    }
}

impl<M: Mode, T: Number> Transfer<Native<M>, T> for Port<'_> {
    #[inline(always)]
    fn read(self, blocking: bool) -> (T, bool) {
        let ring = self.ring;
        if ring.fill() == 0 {
            self.wait(false, blocking);
            if !blocking {
                return (T::default(), false);
            }
        }
        (T::from_word(ring.step(&ring.taken).get()), true)
    }

    #[inline(always)]
    fn write(self, value: T, blocking: bool) -> bool {
        let ring = self.ring;
        if ring.fill() >= if blocking { ring.room.get() } else { ring.depth } {
            self.wait(true, blocking);
            if !blocking {
                return false;
            }
        }
        ring.step(&ring.added).set(value.to_word());
        if M::CHECKED {
            ring.highest.set(ring.highest.get().max(ring.fill()));
        }
        true
    }
}
