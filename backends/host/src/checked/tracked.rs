//! What checked emulation keeps beside each array and each view of memory.

use std::panic::Location;

use super::monitor::{self, Element};
use super::race::Shadow;
use super::{HAS_PROMISE, ITEM, Monitor, Sharing, Touch, change_promises, with_monitor};
use crate::native::{Tag, Tracker};

/// An array's number in the monitor and, if a group shares it, the shadow of each element.
pub struct Lease {
    memory: u32,
    shadows: Vec<Shadow>,
}

impl Drop for Lease {
    #[inline(always)]
    fn drop(&mut self) {
        free_array(self.memory);
    }
}

fn add_array() -> u32 {
    with_monitor(Monitor::add_array)
}

fn free_array(memory: u32) {
    // A task that is dropped while it waits for a pipe unwinds without its monitor.
    if !std::thread::panicking() {
        with_monitor(|monitor| monitor.free_array(memory));
    }
}

impl Tracker for Lease {
    type Tag<'a> = Tracked<'a>;

    #[inline(always)]
    fn of_array(shared_length: usize) -> Self {
        Self { memory: add_array(), shadows: vec![Shadow::default(); shared_length] }
    }

    #[inline(always)]
    fn tag(&self) -> Tracked<'_> {
        Tracked { memory: self.memory, offset: 0, shadows: &self.shadows, sharing: Sharing::None }
    }

    #[inline(always)]
    fn tag_argument<'a>(index: usize, sharing: Sharing) -> Tracked<'a> {
        Tracked { memory: index as u32, offset: 0, shadows: &[], sharing }
    }
}

/// Which of the monitor's memories a view is part of.
#[derive(Clone, Copy)]
pub struct Tracked<'a> {
    memory: u32,
    /// Where the view starts in it.
    offset: u32,
    /// Those of a local array, which is touched too often to ask the monitor each time.
    shadows: &'a [Shadow],
    /// Who else can reach an argument. The monitor has its shadows.
    sharing: Sharing,
}

impl Tag for Tracked<'_> {
    #[inline(always)]
    fn advance(self, start: u32) -> Self {
        Self { offset: self.offset + start, ..self }
    }

    #[inline(always)]
    fn touch(self, index: u32, touch: Touch) {
        let (index, location) = (self.offset + index, Location::caller());
        if let Some(shadow) = self.shadows.get(index as usize) {
            shadow.note("work-item", ITEM.get(), index, touch, location);
        }
        let element = Element { memory: self.memory, index };
        if self.sharing != Sharing::None {
            monitor::check_race(element, touch, self.sharing, location);
        }
        if HAS_PROMISE.get() {
            std::hint::cold_path();
            monitor::check_promises(element, touch, location);
        }
    }

    fn promise_independent(self, safe_length: u32) {
        change_promises(|monitor| monitor.next_loop.push((Some(self.memory), safe_length)));
    }
}
