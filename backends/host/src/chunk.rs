//! A part of a launch, with the parts of the buffers that only it writes.
//!
//! A launch is cut across its slowest dimension into slabs, each one work-group thick. The
//! elements that a slab owns are consecutive, so threads get theirs from `split_at_mut`.

use std::ops::Range;

use kernel_knobs_core::Error;
use kernel_knobs_core::launch::{Argument, Data, DataMut, Launch};
use kernel_knobs_core::program::{Passing, Space};

use crate::native::{Port, SharedBytes};

/// An argument, as far as a chunk sees it.
pub(crate) enum Slot<'a> {
    Value(u64),
    /// The bytes, and how many belong to each slab; 0 if every slab sees them all.
    Read(&'a [u8], usize),
    /// The bytes, and how many belong to each slab. The last slab may have fewer.
    Own(&'a mut [u8], usize),
    Shared(SharedBytes<'a>),
    /// The number of a pipe.
    Pipe(usize),
}

/// The shape of a launch.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub(crate) extent: [u32; 3],
    /// The size of a work-group; 1 for tasks and for the items of a `Grid`.
    pub(crate) group: [u32; 3],
    pub(crate) groups: [u32; 3],
    /// The dimension that is cut.
    pub(crate) axis: usize,
}

impl Layout {
    fn of(launch: &Launch<'_>) -> Self {
        let extent = launch.size();
        let (group, groups) = match launch.kernel().program().space() {
            Space::Group(group) => (group, launch.group_counts()),
            Space::Task | Space::Grid => ([1; 3], extent),
        };
        Self { extent, group, groups, axis: extent.iter().rposition(|&size| size > 1).unwrap_or(0) }
    }

    pub(crate) fn items_per_slab(&self) -> usize {
        let thickness = self.group[self.axis].min(self.extent[self.axis]);
        (self.extent[..self.axis].iter().product::<u32>() * thickness) as usize
    }

    fn groups_per_slab(&self) -> usize {
        self.groups[..self.axis].iter().product::<u32>() as usize
    }
}

/// Consecutive slabs of a launch.
pub(crate) struct Chunk<'a> {
    pub(crate) layout: Layout,
    pub(crate) slabs: Range<u32>,
    pub(crate) slots: Vec<Slot<'a>>,
}

/// The pipe ends of a task in a design, in the order of its parameters.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ports<'a>(pub(crate) &'a [Port<'a>]);

impl<'a> Chunk<'a> {
    pub(crate) fn whole(launch: Launch<'a>) -> Result<Self, Error> {
        let (layout, program) = (Layout::of(&launch), launch.kernel().program());
        let slabs = if layout.extent.contains(&0) { 0 } else { layout.groups[layout.axis] };
        let slots = launch.into_arguments().into_iter().zip(program.parameters()).enumerate();
        let slots = slots.map(|(index, (argument, parameter))| {
            let refuse = |problem| Error::Launch {
                kernel: program.name().clone(),
                problem: format!("argument {index} {problem}"),
            };
            let width = parameter.element.bytes() as usize;
            let equal_part = |bytes: &[u8]| bytes.len() / slabs.max(1) as usize;
            Ok(match argument {
                Argument::Value(bits) => Slot::Value(bits),
                Argument::Pipe { index, .. } => Slot::Pipe(index),
                Argument::Read { data: Data::Host(bytes), each } => {
                    let is_split = each && program.space() == Space::Task;
                    Slot::Read(bytes, if is_split { equal_part(bytes) } else { 0 })
                }
                Argument::Write(DataMut::Host(bytes)) => {
                    let per_slab = match parameter.passing {
                        Passing::Shared => {
                            let shared = SharedBytes::new(bytes, width).map(Slot::Shared);
                            return shared
                                .ok_or_else(|| refuse("is not aligned for atomic access"));
                        }
                        Passing::PerItem => layout.items_per_slab() * width,
                        Passing::PerGroup(each) => layout.groups_per_slab() * each as usize * width,
                        _ => equal_part(bytes),
                    };
                    Slot::Own(bytes, per_slab)
                }
                _ => return Err(refuse("is a buffer on another device")),
            })
        });
        Ok(Self { layout, slabs: 0..slabs, slots: slots.collect::<Result<_, _>>()? })
    }

    /// Takes the first `count` slabs off this chunk. It has more than that.
    pub(crate) fn take_front(&mut self, count: u32) -> Self {
        let slots = self.slots.iter_mut().map(|slot| match slot {
            Slot::Value(bits) => Slot::Value(*bits),
            Slot::Shared(bytes) => Slot::Shared(*bytes),
            Slot::Pipe(index) => Slot::Pipe(*index),
            Slot::Read(bytes, 0) => Slot::Read(bytes, 0),
            Slot::Read(bytes, each) => {
                Slot::Read(bytes.split_off(..count as usize * *each).expect("there is more"), *each)
            }
            Slot::Own(bytes, each) => Slot::Own(
                bytes.split_off_mut(..count as usize * *each).expect("there is more"),
                *each,
            ),
        });
        let slabs = self.slabs.start..self.slabs.start + count;
        self.slabs.start = slabs.end;
        Self { layout: self.layout, slabs, slots: slots.collect() }
    }
}
