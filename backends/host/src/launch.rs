//! Runs one kernel, on as many cores as are worth waking.

use std::time::{Duration, Instant};

use corosensei::stack::DefaultStack;
use kernel_knobs_core::launch::{Launch, Prepared};
use kernel_knobs_core::{Error, Report};

use crate::checked::{self, Trips};
use crate::chunk::{Chunk, Ports, Slot};
use crate::{Entry, fault};

/// Runs kernels on the host. It ignores hints and enforces requirements.
#[derive(Clone, Copy, Debug, Default)]
pub struct Emulator {
    /// Whether it tests promises, finds races and counts trips and fills.
    pub checked: bool,
    /// Whether a property that it would ignore is an error.
    pub strict: bool,
}

/// Work that takes less than this is done before another core would have woken.
const WAKING_TIME: Duration = Duration::from_micros(30);

/// In less time than this, a sample shows mostly the cost of starting it.
const SHORTEST_SAMPLE: Duration = Duration::from_micros(3);

/// A kernel that goes over its items twice finds this many still in the cache.
const MOST_ITEMS_PER_CHUNK: usize = 1 << 18;

impl Emulator {
    /// Runs `launch`, whose kernel `code` is, to its end.
    pub fn launch(self, launch: Launch<'_>, code: &Entry) -> Result<Report, Error> {
        let (kernel, name) = (launch.kernel(), launch.kernel().program().name());
        let mut report = self.admit(&launch, name)?;
        let trips = Run { kernel, code, checked: self.checked }.spread(Chunk::whole(launch)?)?;
        report.loops = trips.into_report(kernel.program(), name);
        Ok(report)
    }
}

#[derive(Clone, Copy)]
struct Run<'a> {
    kernel: &'a Prepared,
    code: &'a Entry,
    checked: bool,
}

impl Run<'_> {
    fn spread(self, mut chunk: Chunk<'_>) -> Result<Trips, Error> {
        let slabs = chunk.slabs.len() as u32;
        // Races on shared memory show only to a monitor that sees every access.
        let is_shared = |slot: &Slot<'_>| matches!(slot, Slot::Shared(_));
        if slabs <= 1 || (self.checked && chunk.slots.iter().any(is_shared)) {
            return self.on_this_thread(chunk);
        }
        let parts = 16 * rayon::current_num_threads() as u32;
        let mut trips = Trips::default();
        // Time a growing sample, until it is long enough to tell whether the rest is worth sharing.
        let (start, mut sample) = (Instant::now(), slabs.div_ceil(8 * parts));
        while slabs >= parts && sample < chunk.slabs.len() as u32 {
            trips = trips.merged(self.on_this_thread(chunk.take_front(sample))?);
            let (elapsed, left) = (start.elapsed(), chunk.slabs.len() as u32);
            if elapsed * (left / (slabs - left)) < WAKING_TIME {
                return Ok(trips.merged(self.on_this_thread(chunk)?));
            }
            if elapsed > SHORTEST_SAMPLE {
                break;
            }
            sample = sample.saturating_mul(8);
        }
        let cached = (MOST_ITEMS_PER_CHUNK / chunk.layout.items_per_slab()) as u32;
        Ok(trips.merged(self.in_parallel(chunk, (slabs / parts).min(cached).max(1))?))
    }

    fn in_parallel(self, mut chunk: Chunk<'_>, most_slabs: u32) -> Result<Trips, Error> {
        let slabs = chunk.slabs.len() as u32;
        if slabs <= most_slabs {
            return self.on_this_thread(chunk);
        }
        let front = chunk.take_front(slabs / 2);
        let run = |half| self.in_parallel(half, most_slabs);
        let (front, back) = rayon::join(|| run(front), || run(chunk));
        Ok(front?.merged(back?))
    }

    fn on_this_thread(self, mut chunk: Chunk<'_>) -> Result<Trips, Error> {
        if chunk.slabs.is_empty() {
            return Ok(Trips::default());
        }
        let mut run = || {
            let name = self.kernel.program().name();
            let mut monitor = self.checked.then(|| checked::Monitor::new(self.kernel, &chunk));
            let result = checked::under(&mut monitor, || {
                fault::catch(|| self.code.run(self.checked, &mut chunk, Ports::default()))
            });
            result.map(|()| Trips::of(monitor)).map_err(|raised| raised.in_kernel(name))
        };
        if self.kernel.program().array_bytes() <= 16 << 10 {
            return run();
        }
        corosensei::on_stack(stack_for(self.kernel)?, run)
    }
}

/// A stack with room for the kernel's arrays, and the copies that a debug build makes of them.
pub(crate) fn stack_for(kernel: &Prepared) -> Result<DefaultStack, Error> {
    let bytes = (2 << 20) + 12 * kernel.program().array_bytes() as usize;
    DefaultStack::new(bytes).map_err(|error| Error::Launch {
        kernel: kernel.program().name().clone(),
        problem: format!("there is no memory for its stack: {error}"),
    })
}
