//! What checked emulation knows about one thread's part of a launch.

use kernel_knobs_core::launch::Prepared;
use kernel_knobs_core::program::Space;
use kernel_knobs_core::{Fault, Location};
use kernel_knobs_properties::key;

use super::fusion::Fusion;
use super::loops::Trips;
use super::race::{Shadow, Turn};
use super::watch::{Watch, grown};
use super::{ITEM, Sharing, Touch, row_major, with_monitor};
use crate::chunk::Chunk;
use crate::fault;

/// An element of an argument or array. Arguments have their own numbers, and arrays those after.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub(super) memory: u32,
    pub(super) index: u32,
}

/// An `ivdep` of a running loop.
#[derive(Default)]
struct Ivdep {
    /// The one memory that it covers, if not all.
    only: Option<u32>,
    safe_length: u64,
    iteration: u64,
    watch: Watch,
}

pub(crate) struct Monitor {
    space: Space,
    group_counts: [u32; 3],
    /// The running group or task, counted row by row.
    group: Turn,
    /// For each argument that is shared and each element, its shadows among items and among groups.
    shadows: Vec<Vec<[Shadow; 2]>>,
    /// The first `running_ivdeps` are in force. The rest are kept for their allocations.
    ivdeps: Vec<Ivdep>,
    running_ivdeps: usize,
    /// The memories and safe lengths of the `ivdep`s of the loop that starts next.
    pub(super) next_loop: Vec<(Option<u32>, u32)>,
    kernel_fusion: Option<u32>,
    fusions: Vec<Fusion>,
    memory_count: u32,
    free_memories: Vec<u32>,
    pub(super) trips: Trips,
}

impl Monitor {
    pub(crate) fn new(kernel: &Prepared, chunk: &Chunk<'_>) -> Box<Self> {
        Box::new(Self {
            space: kernel.program().space(),
            group_counts: chunk.layout.groups,
            group: Turn::FIRST,
            shadows: vec![Vec::new(); chunk.slots.len()],
            ivdeps: Vec::new(),
            running_ivdeps: 0,
            next_loop: Vec::new(),
            kernel_fusion: kernel.properties().number::<key::loop_fuse_independent>(),
            fusions: Vec::new(),
            memory_count: chunk.slots.len() as u32,
            free_memories: Vec::new(),
            trips: Trips::default(),
        })
    }

    pub(super) fn has_promise(&self) -> bool {
        self.running_ivdeps > 0 || !self.next_loop.is_empty() || !self.fusions.is_empty()
    }

    pub(super) fn start_group(&mut self, id: [u32; 3]) {
        self.group = Turn::FIRST.of(row_major(id, self.group_counts));
        self.fusions.clear();
        self.fusions.extend(self.kernel_fusion.map(Fusion::new));
    }

    pub(super) fn start_fusion(&mut self, levels: u32) {
        self.fusions.push(Fusion::new(levels));
    }

    pub(super) fn end_fusion(&mut self) {
        self.fusions.pop();
    }

    pub(super) fn add_array(&mut self) -> u32 {
        let memory = self.free_memories.pop().unwrap_or_else(|| {
            self.memory_count += 1;
            self.memory_count - 1
        });
        for ivdep in &mut self.ivdeps[..self.running_ivdeps] {
            ivdep.watch.forget(memory, ivdep.iteration);
        }
        self.fusions.iter_mut().for_each(|fusion| fusion.forget(memory));
        memory
    }

    pub(super) fn free_array(&mut self, memory: u32) {
        self.free_memories.push(memory);
    }

    /// Starts the promises of a loop, and gives how many `ivdep`s ran before it.
    pub(super) fn start_loop(&mut self) -> usize {
        let outer = self.running_ivdeps;
        for (only, safe_length) in self.next_loop.drain(..) {
            let ivdep = grown(&mut self.ivdeps, self.running_ivdeps);
            (ivdep.only, ivdep.safe_length, ivdep.iteration) = (only, safe_length.into(), 0);
            ivdep.watch.start_run();
            self.running_ivdeps += 1;
        }
        self.fusions.iter_mut().for_each(|fusion| fusion.iterations.push(0));
        outer
    }

    pub(super) fn start_iteration(&mut self, outer_ivdeps: usize, iteration: u64) {
        for ivdep in &mut self.ivdeps[outer_ivdeps..self.running_ivdeps] {
            ivdep.iteration = iteration;
        }
        for innermost in self.fusions.iter_mut().filter_map(|fusion| fusion.iterations.last_mut()) {
            *innermost = iteration as u32;
        }
    }

    pub(super) fn end_loop(&mut self, outer_ivdeps: usize) {
        self.running_ivdeps = outer_ivdeps;
        self.fusions.iter_mut().for_each(|fusion| _ = fusion.iterations.pop());
    }

    fn broken_promise(&mut self, element: Element, touch: Touch) -> Option<Fault> {
        let (index, verb) = (element.index, touch.verb());
        for Ivdep { only, safe_length, iteration, watch } in &mut self.ivdeps[..self.running_ivdeps]
        {
            if only.is_none_or(|only| only == element.memory)
                && let Some((other, earlier)) =
                    watch.record(element, (*iteration, touch), *safe_length)
            {
                let evidence = format!(
                    "iteration {iteration} {verb} index {index}, which iteration {other} {}",
                    earlier.verb()
                );
                return Some(Fault::BrokenPromise { property: "ivdep", evidence });
            }
        }
        let (now, then, earlier) =
            self.fusions.iter_mut().find_map(|it| it.record(element, touch))?;
        let evidence = format!(
            "iteration {:?} {verb} index {index}, which iteration {:?} of an earlier loop {}",
            now.iterations(),
            then.iterations(),
            earlier.verb()
        );
        Some(Fault::BrokenPromise { property: "loop_fuse_independent", evidence })
    }
}

pub(super) fn check_race(element: Element, touch: Touch, sharing: Sharing, location: Location) {
    let (Element { memory, index }, item) = (element, ITEM.get());
    with_monitor(|monitor| {
        let [items, groups] = grown(&mut monitor.shadows[memory as usize], index as usize);
        items.note("work-item", item, index, touch, location);
        if sharing == Sharing::Launch {
            let by = if monitor.space == Space::Task { "task" } else { "work-group" };
            groups.note(by, monitor.group, index, touch, location);
        }
    });
}

pub(super) fn check_promises(element: Element, touch: Touch, location: Location) {
    if let Some(fault) = with_monitor(|monitor| monitor.broken_promise(element, touch)) {
        fault::raise(fault, location);
    }
}
