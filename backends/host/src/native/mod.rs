//! The backend whose values are plain numbers and whose control flow is plain control flow.

mod memory;
mod pipe;
mod positions;
mod shared;

use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::Location;

use kernel_knobs_core::Fault;
use kernel_knobs_core::backend::{Backend, List, Region, Run, WellTyped};
use kernel_knobs_core::language::{Number, Scalar, Shape, Value};
use kernel_knobs_core::program::{Binary, Unary};
use kernel_knobs_properties::{Valid, key, scope};
pub(crate) use memory::{Cells, Tag, TagOf, Tracker};
pub(crate) use pipe::{Port, Ring, Wait};
pub(crate) use shared::SharedBytes;

use crate::checked::{self, LoopRun};
use crate::{Mode, fault};

/// The backend that runs a kernel on the host, compiled in the [`Mode`] `M`.
///
/// It stands for one work-group, one task, or a box of a `Grid`'s items.
#[derive(Clone, Copy, Debug)]
pub struct Native<M> {
    pub(crate) mode: PhantomData<M>,
    pub(crate) extent: [u32; 3],
    pub(crate) group_id: [u32; 3],
    /// The position of the first item.
    pub(crate) origin: [u32; 3],
    /// The size of the group or box.
    pub(crate) size: [u32; 3],
}

/// An array on the stack, aligned so that no vector straddles two cache lines.
#[repr(align(64))]
pub struct Array<S: Shape, T> {
    cells: S::Cells,
    tracker: T,
}

impl<M: Mode> Backend for Native<M> {
    type Scalar<T: Scalar> = T;
    type Variable<V: Value<Self>> = Cell<V>;
    type Array<S: Shape> = Array<S, M::Tracker>;
    type Readable<'a, T: Number> = &'a [T];
    type Writable<'a, T: Number> = Cells<'a, T, TagOf<'a, M>>;
    type Shared<'a, T: Number> = shared::Atomics<'a, T, TagOf<'a, M>>;
    type Pipe<'a, T: Number> = Port<'a>;

    #[inline(always)]
    fn literal<T: Scalar>(value: T) -> T {
        value
    }

    #[inline(always)]
    fn unary<T: Scalar, U: Scalar>(_: WellTyped<Unary>, operand: T, native: impl Fn(T) -> U) -> U {
        native(operand)
    }

    #[inline(always)]
    fn binary<T: Scalar, U: Scalar>(
        _: WellTyped<Binary>,
        left: T,
        right: T,
        native: impl Fn(T, T) -> U,
    ) -> U {
        native(left, right)
    }

    #[inline(always)]
    fn select<V: Value<Self>>(condition: bool, then: V, otherwise: V) -> V {
        if condition { then } else { otherwise }
    }

    #[inline(always)]
    fn check_divisor<T: Number>(divisor: T) {
        if divisor == T::default() {
            fault::raise(Fault::DivideByZero, Location::caller());
        }
    }

    #[inline(always)]
    fn check_index(index: u32, length: u32) {
        if index >= length {
            fault::out_of_bounds(index.into(), length as usize);
        }
    }

    #[inline(always)]
    fn branch<V: Value<Self>>(
        condition: bool,
        then: impl Fn() -> V,
        otherwise: impl Fn() -> V,
    ) -> V {
        if condition { then() } else { otherwise() }
    }

    #[inline(always)]
    fn count<P: Valid<scope::Loop>>(
        self,
        start: u32,
        end: u32,
        body: impl Fn(u32) -> Option<bool>,
    ) {
        if M::CHECKED {
            let mut run = LoopRun::start::<P>();
            let _ = (start..end).any(|counter| run.iterate(|| body(counter)) == Some(true));
            return run.finish::<P>();
        }
        for counter in start..end {
            if body(counter) == Some(true) {
                break;
            }
        }
    }

    #[inline(always)]
    fn repeat<P: Valid<scope::Loop>>(
        self,
        test: impl Fn() -> bool,
        body: impl Fn() -> Option<bool>,
    ) {
        if M::CHECKED {
            let mut run = LoopRun::start::<P>();
            while run.test(&test) && run.iterate(&body) != Some(true) {}
            return run.finish::<P>();
        }
        while test() && body() != Some(true) {}
    }

    #[inline(always)]
    fn call<P: Valid<scope::Function>, V: Value<Self>>(self, _: &str, body: impl Fn() -> V) -> V {
        if M::CHECKED {
            return checked::fusing(const { P::LIST.number::<key::loop_fuse_independent>() }, body);
        }
        body()
    }

    #[inline(always)]
    fn variable<V: Value<Self>>(initial: V) -> Cell<V> {
        Cell::new(initial)
    }

    #[inline(always)]
    fn get<V: Value<Self>>(variable: &Cell<V>) -> V {
        variable.get()
    }

    #[inline(always)]
    fn set<V: Value<Self>>(variable: &Cell<V>, value: V) {
        variable.set(value);
    }

    #[inline(always)]
    fn array<S: Shape>(self, local: bool, _: List) -> Self::Array<S> {
        Array { cells: S::zeroed(), tracker: Tracker::of_array(if local { S::LENGTH } else { 0 }) }
    }

    #[inline(always)]
    fn elements<S: Shape>(array: &Self::Array<S>) -> Self::Writable<'_, S::Element> {
        Cells { cells: S::cells(&array.cells), tag: array.tracker.tag() }
    }

    #[inline(always)]
    fn table<T: Number>(self, elements: &[T], _: List) -> &[T] {
        elements
    }

    #[inline(always)]
    fn extent(self) -> [u32; 3] {
        self.extent
    }

    #[inline(always)]
    fn group_id(self) -> [u32; 3] {
        self.group_id
    }

    #[inline(always)]
    fn items(
        self,
        group: Option<[u32; 3]>,
        region: Region,
        body: impl Fn([u32; 3], [u32; 3], Run<u32>),
    ) {
        // The constant size lets LLVM drop the checks on arrays that a local id indexes.
        let (Self { origin, extent, .. }, size) = (self, group.unwrap_or(self.size));
        let (margin, mut first, mut end) = (region.margin, [0; 3], [0; 3]);
        let mut launched = [0; 3];
        for dimension in 0..3 {
            let inner_end = extent[dimension].saturating_sub(margin[dimension]);
            first[dimension] = margin[dimension].saturating_sub(origin[dimension]);
            end[dimension] = inner_end.saturating_sub(origin[dimension]).min(size[dimension]);
            launched[dimension] = (extent[dimension] - origin[dimension]).min(size[dimension]);
        }
        positions::in_rows(
            first..end,
            region.is_border.then_some(launched),
            group.is_some(),
            #[inline(always)]
            move |offset @ [x, y, z], run| {
                let global = [origin[0] + x, origin[1] + y, origin[2] + z];
                if M::CHECKED {
                    let (item, within) =
                        if group.is_some() { (offset, size) } else { (global, extent) };
                    checked::start_item(item, within);
                }
                body(
                    if group.is_some() { offset } else { [0; 3] },
                    global,
                    Run { start: origin[0] + run.start, ..run },
                );
            },
        );
        if M::CHECKED && group.is_some() {
            checked::barrier();
        }
    }

    #[inline(always)]
    fn lanes(self, counts: [u32; 3], body: impl Fn([u32; 3])) {
        positions::below(
            counts,
            #[inline(always)]
            move |local| {
                if M::CHECKED {
                    checked::start_item(local, self.size);
                }
                body(local);
            },
        );
        if M::CHECKED {
            checked::barrier();
        }
    }
}
