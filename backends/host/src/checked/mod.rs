//! Checked emulation: the kernel tells a [`Monitor`] what it does, and that tests its promises.

mod fusion;
mod loops;
mod monitor;
mod watch;

use std::cell::{Cell, RefCell};
use std::panic::Location;

pub(crate) use loops::{LoopRun, Trips};
pub(crate) use monitor::Monitor;

use crate::native::Tag;

thread_local! {
    /// Loads and stores have no way to pass it along.
    static MONITOR: RefCell<Option<Box<Monitor>>> = const { RefCell::new(None) };
    /// Whether a promise on dependencies is in force. Most accesses ask only this.
    static HAS_PROMISE: Cell<bool> = const { Cell::new(false) };
    /// The running work-item, and the size of the box that it is counted in.
    static ITEM: Cell<([u32; 3], [u32; 3])> = const { Cell::new(([0; 3], [1; 3])) };
}

/// Runs `code` with `monitor`, if there is one, as this thread's.
pub(crate) fn under<R>(monitor: &mut Option<Box<Monitor>>, code: impl FnOnce() -> R) -> R {
    struct Swapped<'a>(&'a mut Option<Box<Monitor>>);
    impl Swapped<'_> {
        fn swap(&mut self) {
            HAS_PROMISE.set(self.0.as_ref().is_some_and(|monitor| monitor.has_promise()));
            *self.0 = MONITOR.replace(self.0.take());
        }
    }
    impl Drop for Swapped<'_> {
        fn drop(&mut self) {
            self.swap();
        }
    }

    if monitor.is_none() {
        return code();
    }
    let mut swapped = Swapped(monitor);
    swapped.swap();
    code()
}

#[inline]
fn with_monitor<R>(action: impl FnOnce(&mut Monitor) -> R) -> R {
    MONITOR.with_borrow_mut(|monitor| action(monitor.as_mut().expect("the launch installs one")))
}

/// [`with_monitor`], for an action that starts or ends a promise.
fn change_promises<R>(action: impl FnOnce(&mut Monitor) -> R) -> R {
    with_monitor(|monitor| {
        let result = action(monitor);
        HAS_PROMISE.set(monitor.has_promise());
        result
    })
}

pub(crate) fn start_group(id: [u32; 3]) {
    ITEM.set(([0; 3], [1; 3]));
    change_promises(|monitor| monitor.start_group(id));
}

#[inline(always)]
pub(crate) fn start_item(position: [u32; 3], within: [u32; 3]) {
    ITEM.set((position, within));
}

pub(crate) fn barrier() {
    with_monitor(Monitor::barrier);
}

/// Runs a function whose loops are promised to be independent down to `levels`, if that is given.
#[inline(always)]
pub(crate) fn fusing<R>(levels: Option<u32>, body: impl FnOnce() -> R) -> R {
    let Some(levels) = levels else { return body() };
    change_promises(|monitor| monitor.start_fusion(levels));
    let result = body();
    change_promises(Monitor::end_fusion);
    result
}

/// Who else can reach a memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    None,
    Group,
    Launch,
}

/// What an access does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    Read,
    Write,
    Update,
}

impl Touch {
    const ALL: [Self; 3] = [Self::Read, Self::Write, Self::Update];

    fn verb(self) -> &'static str {
        ["reads", "writes", "updates"][self as usize]
    }
}

/// Which of the monitor's memories a view is part of.
#[derive(Clone, Copy)]
pub struct Tracked {
    memory: u32,
    /// Where the view starts in it.
    offset: u32,
    sharing: Sharing,
}

/// Frees an array's place in the monitor when the array goes.
pub struct Lease(Tracked);

impl Drop for Lease {
    fn drop(&mut self) {
        // A task that is dropped while it waits for a pipe unwinds without its monitor.
        if !std::thread::panicking() {
            with_monitor(|monitor| monitor.free_array(self.0.memory));
        }
    }
}

impl Tag for Tracked {
    type Owner = Lease;

    fn own(sharing: Sharing) -> Lease {
        Lease(Self { memory: with_monitor(Monitor::add_array), offset: 0, sharing })
    }

    #[inline(always)]
    fn of_array(owner: &Lease) -> Self {
        owner.0
    }

    #[inline(always)]
    fn of_argument(index: usize, sharing: Sharing) -> Self {
        Self { memory: index as u32, offset: 0, sharing }
    }

    #[inline(always)]
    fn advance(self, start: u32) -> Self {
        Self { offset: self.offset + start, ..self }
    }

    #[inline(always)]
    fn touch(self, index: u32, touch: Touch) {
        let element = monitor::Element { memory: self.memory, index: self.offset + index };
        if self.sharing != Sharing::None {
            monitor::check_race(element, touch, self.sharing, Location::caller());
        }
        if HAS_PROMISE.get() {
            monitor::check_promises(element, touch, Location::caller());
        }
    }

    fn promise_independent(self, safe_length: u32) {
        with_monitor(|monitor| monitor.next_loop.push((Some(self.memory), safe_length)));
    }
}
