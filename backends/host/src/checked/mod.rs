//! Checked emulation: the kernel tells a [`Monitor`] what it does, and that tests its promises.

mod fusion;
mod loops;
mod monitor;
mod race;
mod tracked;
mod watch;

use std::cell::{Cell, RefCell};

pub(crate) use loops::{LoopRun, Trips};
pub(crate) use monitor::Monitor;
use race::Turn;
pub(crate) use tracked::Lease;

thread_local! {
    /// Loads and stores have no way to pass it along.
    static MONITOR: RefCell<Option<Box<Monitor>>> = const { RefCell::new(None) };
    /// Whether a promise on dependencies is in force, or waits for the next loop. Most accesses ask only this.
    static HAS_PROMISE: Cell<bool> = const { Cell::new(false) };
    /// The running work-item.
    static ITEM: Cell<Turn> = const { Cell::new(Turn::FIRST) };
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
    barrier();
    change_promises(|monitor| monitor.start_group(id));
}

#[inline(always)]
pub(crate) fn start_item(position: [u32; 3], within: [u32; 3]) {
    ITEM.set(ITEM.get().of(row_major(position, within)));
}

#[inline(always)]
pub(crate) fn barrier() {
    ITEM.set(ITEM.get().after_barrier());
}

#[inline(always)]
fn row_major([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> u64 {
    u64::from((z * height + y) * width + x)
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
