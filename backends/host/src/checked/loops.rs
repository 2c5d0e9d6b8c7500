//! Counts the trips of loops, and holds them against `loop_count_min` and `loop_count_max`.

use std::sync::Arc;

use kernel_knobs_core::program::Program;
use kernel_knobs_core::{Fault, Location, LoopTrips, Place, Site};
use kernel_knobs_properties::{Valid, key, scope};

use super::{HAS_PROMISE, Monitor, change_promises, with_monitor};
use crate::fault;

/// One run of a loop.
pub(crate) struct LoopRun {
    location: Location,
    trips: u64,
    most_trips: Option<u32>,
    /// If any promise on dependencies is in force, how many `ivdep`s belong to outer loops.
    outer_ivdeps: Option<usize>,
}

impl LoopRun {
    #[inline(always)]
    #[track_caller]
    pub(crate) fn start<P: Valid<scope::Loop>>() -> Self {
        let ivdep = const { P::LIST.number::<key::ivdep>() };
        Self {
            location: std::panic::Location::caller(),
            trips: 0,
            most_trips: const { P::LIST.number::<key::loop_count_max>() },
            outer_ivdeps: if ivdep.is_some() || HAS_PROMISE.get() {
                Some(start_promises(ivdep))
            } else {
                None
            },
        }
    }

    /// Runs the test of a `while_`, which belongs to the iteration that it lets start.
    #[inline(always)]
    pub(crate) fn test(&self, test: impl FnOnce() -> bool) -> bool {
        self.announce();
        test()
    }

    #[inline(always)]
    pub(crate) fn iterate<R>(&mut self, body: impl FnOnce() -> R) -> R {
        // Here, and not at the end, because a loop that breaks this promise may have no end.
        if let Some(most) = self.most_trips
            && self.trips == u64::from(most)
        {
            self.fail("loop_count_max", format!("the loop runs more than {most} times"));
        }
        self.announce();
        self.trips += 1;
        body()
    }

    #[inline(always)]
    fn announce(&self) {
        if let Some(outer) = self.outer_ivdeps {
            start_iteration(outer, self.trips);
        }
    }

    #[inline(always)]
    pub(crate) fn finish<P: Valid<scope::Loop>>(self) {
        if let Some(least) = const { P::LIST.number::<key::loop_count_min>() }
            && self.trips < u64::from(least)
        {
            let evidence =
                format!("the loop runs {} times, and not at least {least}", { self.trips });
            self.fail("loop_count_min", evidence);
        }
        end_run(self.location, self.trips, self.outer_ivdeps);
    }

    #[inline(always)]
    fn fail(&self, property: &'static str, evidence: String) -> ! {
        fault::raise(Fault::BrokenPromise { property, evidence }, self.location)
    }
}

#[inline(never)]
fn start_promises(safe_length: Option<u32>) -> usize {
    change_promises(|monitor| {
        monitor.next_loop.extend(safe_length.map(|safe_length| (None, safe_length)));
        monitor.start_loop()
    })
}

#[inline(never)]
fn start_iteration(outer_ivdeps: usize, iteration: u64) {
    with_monitor(|monitor| monitor.start_iteration(outer_ivdeps, iteration));
}

#[inline(never)]
fn end_run(location: Location, trips: u64, outer_ivdeps: Option<usize>) {
    change_promises(|monitor| {
        monitor.trips.add(Count { location, runs: 1, min: trips, max: trips, total: trips });
        if let Some(outer) = outer_ivdeps {
            monitor.end_loop(outer);
        }
    });
}

struct Count {
    location: Location,
    runs: u64,
    min: u64,
    max: u64,
    total: u64,
}

/// The trip counts of each source line that is a loop.
#[derive(Default)]
pub(crate) struct Trips(Vec<Count>);

impl Trips {
    pub(crate) fn of(monitor: Option<Box<Monitor>>) -> Self {
        monitor.map(|monitor| monitor.trips).unwrap_or_default()
    }

    #[inline]
    fn add(&mut self, more: Count) {
        let is_same = |count: &&mut Count| {
            std::ptr::eq(count.location, more.location) || count.location == more.location
        };
        let Some(count) = self.0.iter_mut().find(is_same) else { return self.0.push(more) };
        (count.runs, count.total) = (count.runs + more.runs, count.total + more.total);
        (count.min, count.max) = (count.min.min(more.min), count.max.max(more.max));
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|count| self.add(count));
        self
    }

    /// A line that is several loops, as in a helper that is called twice, counts as the first.
    pub(crate) fn into_report(self, program: &Program, kernel: &Arc<str>) -> Vec<LoopTrips> {
        let loops = self.0.into_iter().filter_map(|Count { location, runs, min, max, total }| {
            let number = program.loops().iter().position(|&known| known == location)?;
            let place = Place::new(kernel.clone(), Site::Loop(number as u32));
            Some(LoopTrips { place, location, runs, min, max, total })
        });
        let mut loops: Vec<_> = loops.collect();
        loops.sort_by(|first, second| first.place.cmp(&second.place));
        loops
    }
}
