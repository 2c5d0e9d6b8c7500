//! The three kinds of kernel. A kernel's first parameter says which it is.

use std::ops::Deref;

use kernel_knobs_properties::{Valid, scope};

use super::{Array, AsIndex, Context, Pure, Shape, U32, Val};
use crate::backend::{Backend, Region, Run};

/// A kernel that runs once, as most FPGA kernels do.
#[derive(Clone, Copy)]
pub struct Task<B: Backend>(pub(crate) Context<B>);

/// A kernel of independent work-items in one to three dimensions, which the device groups as it likes.
#[derive(Clone, Copy)]
pub struct Grid<B: Backend>(pub(crate) Context<B>);

/// A kernel of work-groups of `X` by `Y` by `Z` items, which share memory and meet at barriers.
///
/// The size here is the kernel's `reqd_work_group_size`. A launch need not be a multiple of it.
///
/// Code outside [`items`](Self::items) and its like is the same for the whole group. It may read
/// arguments, loop and branch, but it cannot touch memory that items write. So every item reaches
/// every barrier.
#[derive(Clone, Copy)]
pub struct Group<B: Backend, const X: usize, const Y: usize = 1, const Z: usize = 1>(
    pub(crate) Context<B>,
);

/// One work-item. As an index, it stands for its [`index`](Self::index).
#[derive(Clone, Copy)]
pub struct Item<B: Backend> {
    local: [U32<B>; 3],
    global: [U32<B>; 3],
    index: U32<B>,
    /// Its `start` is counted as `index` is.
    run: Run<U32<B>>,
    extent: [U32<B>; 3],
    /// How far it is known to be from the edges of the launch.
    margin: [u32; 3],
}

macro_rules! coordinates {
    ($($method:ident $field:ident $dimension:literal $meaning:literal)*) => {$(
        #[doc = $meaning]
        #[inline(always)]
        pub fn $method(self) -> U32<B> {
            self.$field[$dimension]
        }
    )*};
}

impl<B: Backend> Item<B> {
    coordinates! {
        x global 0 "The position in the launch, in the first and fastest dimension."
        y global 1 "The position in the launch, in the second dimension."
        z global 2 "The position in the launch, in the third dimension."
        local_x local 0 "The position in the work-group, in the first dimension; 0 in a `Grid`."
        local_y local 1 "The position in the work-group, in the second dimension; 0 in a `Grid`."
        local_z local 2 "The position in the work-group, in the third dimension; 0 in a `Grid`."
    }

    /// The position in the launch, counted row by row.
    #[inline(always)]
    pub fn index(self) -> U32<B> {
        self.index
    }

    /// Its run, `distance` further on. The sum wraps.
    #[inline(always)]
    #[track_caller]
    pub(super) fn run_at(self, distance: U32<B>) -> Run<B::Scalar<u32>> {
        let Run { start, length, offset } = self.run;
        Run { start: (start + distance).0, length: length.0, offset: offset.0 }
    }

    /// The number of items in the launch.
    #[inline(always)]
    #[track_caller]
    pub(super) fn count(self) -> U32<B> {
        self.extent[0] * self.extent[1] * self.extent[2]
    }

    /// How much further on the index of the neighbour at `steps` is.
    #[inline(always)]
    #[track_caller]
    pub(super) fn distance_to<const D: usize>(self, steps: [i32; D]) -> U32<B> {
        const { assert!(D <= 3, "a launch has at most three dimensions") };
        let mut distance = Val::new(0);
        for dimension in (0..D).rev() {
            if steps[dimension].unsigned_abs() > self.margin[dimension] {
                B::misuse("`near` reaches further than the margin of the `interior` around it");
            }
            distance = distance * self.extent[dimension] + steps[dimension] as u32;
        }
        distance
    }
}

#[inline(always)]
fn values<B: Backend>([x, y, z]: [B::Scalar<u32>; 3]) -> [U32<B>; 3] {
    [Val(x), Val(y), Val(z)]
}

#[inline(always)]
#[track_caller]
fn for_items<B: Backend, const D: usize>(
    backend: B,
    group: Option<[u32; 3]>,
    margin: [u32; D],
    is_border: bool,
    body: impl Fn(Item<B>),
) {
    const { assert!(D <= 3, "a launch has at most three dimensions") };
    let mut margins = [0; 3];
    margins[..D].copy_from_slice(&margin);
    let margin = if is_border { [0; 3] } else { margins };
    let extent @ [width, height, _] = values::<B>(backend.extent());
    backend.items(
        group,
        Region { margin: margins, is_border },
        #[inline(always)]
        move |local, global, Run { start, length, offset }| {
            let global @ [x, y, z] = values::<B>(global);
            let row = (z * height + y) * width;
            let run = Run { start: row + Val(start), length: Val(length), offset: Val(offset) };
            body(Item { local: values::<B>(local), global, index: row + x, run, extent, margin });
        },
    );
}

macro_rules! contexts {
    ($($space:ident $([$($size:ident)*])?;)*) => {$(
        impl<B: Backend $($(, const $size: usize)*)?> Deref for $space<B $($(, $size)*)?> {
            type Target = Context<B>;

            #[inline(always)]
            fn deref(&self) -> &Context<B> {
                &self.0
            }
        }
    )*};
}

contexts!(Task; Grid; Group[X Y Z];);

macro_rules! item_methods {
    ($group:expr) => {
        /// The size of the launch, x first.
        #[inline(always)]
        pub fn size(self) -> [U32<B>; 3] {
            values::<B>(self.0.0.extent())
        }

        /// Runs `body` for each work-item. In a `Group`, a barrier follows.
        #[inline(always)]
        #[track_caller]
        pub fn items(self, body: impl Fn(Item<B>) + Pure) {
            for_items(self.0.0, $group, [], false, body);
        }

        /// Like `items`, for those at least `margin` from both edges in each dimension, x first.
        ///
        /// With [`near`](super::In::near), this is how to write a stencil: unlike a test in each item, it costs the host nothing.
        #[inline(always)]
        #[track_caller]
        pub fn interior<const D: usize>(self, margin: [u32; D], body: impl Fn(Item<B>) + Pure) {
            for_items(self.0.0, $group, margin, false, body);
        }

        /// Like `items`, for those that `interior` leaves out.
        #[inline(always)]
        #[track_caller]
        pub fn border<const D: usize>(self, margin: [u32; D], body: impl Fn(Item<B>) + Pure) {
            for_items(self.0.0, $group, margin, true, body);
        }
    };
}

impl<B: Backend> Grid<B> {
    item_methods!(None);
}

impl<B: Backend, const X: usize, const Y: usize, const Z: usize> Group<B, X, Y, Z> {
    pub(crate) const SIZE: [u32; 3] = {
        assert!(X > 0 && Y > 0 && Z > 0, "a work-group has at least one item in each dimension");
        assert!(X * Y * Z <= u32::MAX as usize, "a work-group has at most 2^32 - 1 items");
        [X as u32, Y as u32, Z as u32]
    };

    item_methods!(Some(Self::SIZE));

    /// Which group this is, in each dimension.
    #[inline(always)]
    pub fn id(self) -> [U32<B>; 3] {
        values::<B>(self.0.0.group_id())
    }

    /// An array of zeros that the items of the group share.
    #[inline(always)]
    #[track_caller]
    pub fn local<S: Shape>(self, properties: impl Valid<scope::Memory>) -> Array<B, S> {
        Array::new(self.0.0, true, properties)
    }

    /// Runs `body` with the local position of each item, then a barrier. Unlike
    /// [`items`](Self::items), it includes those that a partial group has outside the launch.
    #[inline(always)]
    #[track_caller]
    pub fn lanes(self, body: impl Fn([U32<B>; 3]) + Pure) {
        let [x, y, z] = Self::SIZE;
        self.0.0.lanes(
            [B::literal(x), B::literal(y), B::literal(z)],
            #[inline(always)]
            move |local| body(values::<B>(local)),
        );
    }

    /// Like [`lanes`](Self::lanes), for the first `count` items of the group's first row.
    ///
    /// This is how to write `if (id < count)`: the host visits no other item.
    #[inline(always)]
    #[track_caller]
    pub fn first(self, count: impl AsIndex<B>, body: impl Fn(U32<B>) + Pure) {
        self.0.0.lanes(
            [count.as_index().min(Self::SIZE[0]).0, B::literal(1), B::literal(1)],
            #[inline(always)]
            move |[x, ..]| body(Val(x)),
        );
    }
}
