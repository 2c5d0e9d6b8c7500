//! The only code that is compiled anew for each kernel: its loop over the groups of a chunk.

use std::cell::Cell;
use std::marker::PhantomData;
use std::slice;

use kernel_knobs_core::backend::{Backend, Supply};
use kernel_knobs_core::language::{Number, Scalar};
use kernel_knobs_core::launch::{Instance, Kind, Signature};
use kernel_knobs_core::program::Space;

use crate::checked::{self, Sharing};
use crate::chunk::{Chunk, Layout, Ports, Slot};
use crate::native::{Cells, Port, TagOf, Tracker};
use crate::{Avx2, Avx512, Baseline, Checked, Mode, Native};

/// A kernel's function with the signature `S`, once for each [`Mode`].
pub trait Code<S>: Copy {
    /// The same without its types.
    fn entry(self) -> Entry;
}

/// The native code of a kernel. Functions have no size, so making one allocates nothing.
pub struct Entry(Box<RunChunk>);

/// Takes whether to run checked.
type RunChunk = dyn Fn(bool, &mut Chunk<'_>, Ports<'_>) + Send + Sync;

impl Entry {
    pub(crate) fn run(&self, checked: bool, chunk: &mut Chunk<'_>, ports: Ports<'_>) {
        self.0(checked, chunk, ports);
    }
}

impl<S: Signature, C, W, V, B> Code<S> for (C, W, V, B)
where
    C: Instance<Native<Checked>, S>,
    W: Instance<Native<Avx512>, S>,
    V: Instance<Native<Avx2>, S>,
    B: Instance<Native<Baseline>, S>,
{
    fn entry(self) -> Entry {
        Entry(Box::new(move |checked, chunk, ports| {
            if checked {
                return self.0.run_chunk(Checked, chunk, ports);
            }
            // The constant spares other architectures from compiling these two.
            if const { cfg!(target_arch = "x86_64") } {
                if let Some(mode) = Avx512::detect() {
                    return self.1.run_chunk(mode, chunk, ports);
                }
                if let Some(mode) = Avx2::detect() {
                    return self.2.run_chunk(mode, chunk, ports);
                }
            }
            self.3.run_chunk(Baseline, chunk, ports);
        }))
    }
}

/// A kernel gets vector instructions only if it is inlined into the function that enables them,
/// and without `#[inline]` only if both are in one codegen unit. rustc puts a trait method in the
/// unit of its `Self` type, and here that is the kernel's function.
trait BesideKernel<S: Signature, M: Mode>: Instance<Native<M>, S> {
    #[inline(never)]
    fn run_chunk(self, mode: M, chunk: &mut Chunk<'_>, ports: Ports<'_>) {
        run_groups(self, mode, chunk, ports);
    }
}

impl<S: Signature, M: Mode, F: Instance<Native<M>, S>> BesideKernel<S, M> for F {}

#[inline(always)]
fn run_groups<S: Signature, M: Mode>(
    function: impl Instance<Native<M>, S>,
    mode: M,
    chunk: &mut Chunk<'_>,
    ports: Ports<'_>,
) {
    let Layout { extent, group, groups, axis } = chunk.layout;
    let (mut first, mut end) = ([0; 3], groups);
    (first[axis], end[axis]) = (chunk.slabs.start, chunk.slabs.end);
    let box_size = [end[0] - first[0], end[1] - first[1], end[2] - first[2]];
    // A `Grid` runs once for the whole box, so that its loops are long.
    let (size, runs) = match S::Kind::SPACE {
        Space::Grid => (box_size, 1),
        _ => (group, box_size[0] * box_size[1] * box_size[2]),
    };
    let first_item = chunk.slabs.start * chunk.layout.items_per_slab() as u32;
    let slots = &mut chunk.slots[..];
    mode.enable(
        #[inline(always)]
        move || {
            let mut id = first;
            for run in 0..runs {
                if M::CHECKED {
                    checked::start_group(id);
                }
                let origin = [id[0] * group[0], id[1] * group[1], id[2] * group[2]];
                let (slots, ports) = (slots.iter_mut(), ports.0.iter());
                let mut supply = Supplier { slots, ports, run: run as usize, first_item, index: 0 };
                function.run(
                    Native { mode: PhantomData, extent, group_id: id, origin, size },
                    &mut supply,
                );
                id = successor(id, end);
            }
        },
    );
}

/// The position after `[x, y, z]`, x fastest. Only the slowest dimension starts above 0.
#[inline(always)]
fn successor([x, y, z]: [u32; 3], end: [u32; 3]) -> [u32; 3] {
    match (x + 1 < end[0], y + 1 < end[1]) {
        (true, _) => [x + 1, y, z],
        (false, true) => [0, y + 1, z],
        (false, false) => [0, 0, z + 1],
    }
}

/// Gives one group or task its views of the arguments.
struct Supplier<'a, 'chunk> {
    slots: slice::IterMut<'a, Slot<'chunk>>,
    ports: slice::Iter<'a, Port<'a>>,
    /// How many groups or tasks of the chunk came before.
    run: usize,
    first_item: u32,
    index: usize,
}

macro_rules! next_slot {
    ($supplier:ident, $slot:pat) => {
        $supplier.index += 1;
        let Some($slot) = $supplier.slots.next() else { mismatch() };
    };
}

#[cold]
fn mismatch() -> ! {
    unreachable!("the launch was checked against another kernel's parameters")
}

#[inline(always)]
fn cells<T: Number>(bytes: &mut [u8]) -> &[Cell<T>] {
    Cell::from_mut(bytemuck::cast_slice_mut(bytes)).as_slice_of_cells()
}

impl<'a, M: Mode> Supply<'a, Native<M>> for Supplier<'a, '_> {
    #[inline(always)]
    fn scalar<T: Scalar>(&mut self) -> T {
        next_slot!(self, Slot::Value(bits));
        T::from_word(*bits)
    }

    #[inline(always)]
    fn readable<T: Number>(&mut self) -> &'a [T] {
        next_slot!(self, &mut Slot::Read(bytes, each));
        bytemuck::cast_slice(if each == 0 { bytes } else { &bytes[self.run * each..][..each] })
    }

    #[inline(always)]
    fn writable<T: Number>(&mut self) -> Cells<'a, T, TagOf<'a, M>> {
        next_slot!(self, Slot::Own(bytes, each));
        let tag = M::Tracker::tag_argument(self.index - 1, Sharing::None);
        Cells { cells: cells(&mut bytes[self.run * *each..][..*each]), tag }
    }

    #[inline(always)]
    fn per_group<T: Number>(&mut self, length: u32) -> Cells<'a, T, TagOf<'a, M>> {
        next_slot!(self, Slot::Own(bytes, _));
        let tag = M::Tracker::tag_argument(self.index - 1, Sharing::Group);
        Cells { cells: &cells(bytes)[self.run * length as usize..][..length as usize], tag }
    }

    #[inline(always)]
    fn per_item<T: Number>(&mut self) -> (Cells<'a, T, TagOf<'a, M>>, u32) {
        next_slot!(self, Slot::Own(bytes, _));
        let tag = M::Tracker::tag_argument(self.index - 1, Sharing::None);
        (Cells { cells: cells(bytes), tag }, self.first_item)
    }

    #[inline(always)]
    fn shared<T: Number>(&mut self) -> <Native<M> as Backend>::Shared<'a, T> {
        next_slot!(self, Slot::Shared(bytes));
        bytes.view(M::Tracker::tag_argument(self.index - 1, Sharing::Launch))
    }

    #[inline(always)]
    fn pipe<T: Number>(&mut self, _: bool) -> Port<'a> {
        next_slot!(self, Slot::Pipe(_));
        *self.ports.next().unwrap_or_else(|| mismatch())
    }
}
