//! Buffer arguments. Their types say who may write what, which keeps safe code free of data races.

use std::ops::Deref;
use std::panic::RefUnwindSafe;

use kernel_knobs_properties::{Valid, scope};

use super::context::list;
use super::{AsIndex, AtomicInteger, IntoVal, Item, Number, Port, U32, Val, Written};
use crate::backend::{Backend, List, Load, Store, Update, WellTyped};
use crate::program::Atomic;

/// A buffer that the kernel only reads, at any index. The caller passes `&[T]`.
#[derive(Clone, Copy)]
pub struct In<'a, B: Backend, T: Number>(pub(crate) B::Readable<'a, T>);

/// A buffer that a [`Task`](super::Task) reads and writes, at any index. The caller passes `&mut [T]`.
#[derive(Clone, Copy)]
pub struct Out<'a, B: Backend, T: Number>(pub(crate) B::Writable<'a, T>);

/// A buffer with one element for each work-item, in row-major order, which only that item reads and
/// writes. The caller passes `&mut [T]`.
#[derive(Clone, Copy)]
pub struct PerItem<'a, B: Backend, T: Number> {
    pub(crate) elements: B::Writable<'a, T>,
    pub(crate) first: U32<B>,
}

/// A buffer with `N` elements for each work-group. A group sees its own as an [`Out`] of that length.
/// The caller passes `&mut [T]`.
#[derive(Clone, Copy)]
pub struct PerGroup<'a, B: Backend, T: Number, const N: usize = 1>(pub(crate) Out<'a, B, T>);

/// A buffer that any work-item reads and writes at any index, plainly or atomically. The caller
/// passes `&mut [T]`.
///
/// Plain accesses that race have no defined order; checked emulation finds them.
#[derive(Clone, Copy)]
pub struct Shared<'a, B: Backend, T: Number>(pub(crate) B::Shared<'a, T>);

macro_rules! ports {
    ($($buffer:ident.$field:tt $([$length:ident])?;)*) => {$(
        impl<B: Backend, T: Number $(, const $length: usize)?> RefUnwindSafe
            for $buffer<'_, B, T $(, $length)?> {}

        impl<B: Backend, T: Number $(, const $length: usize)?> Port
            for $buffer<'_, B, T $(, $length)?>
        {
            type Scope = scope::Pointer;

            #[inline(always)]
            fn tune(self, list: List) {
                self.$field.tune(list);
            }
        }
    )*};
}

ports!(In.0; Out.0; PerItem.elements; PerGroup.0 [N]; Shared.0;);

macro_rules! readable {
    ($($buffer:ident)*) => {$(
        impl<B: Backend, T: Number> $buffer<'_, B, T> {
            /// Reads an element.
            #[inline(always)]
            #[track_caller]
            pub fn at(self, index: impl AsIndex<B>) -> Val<B, T> {
                self.at_with(index, ())
            }

            /// Reads an element, through a load with properties.
            #[inline(always)]
            #[track_caller]
            pub fn at_with<P: Valid<scope::Load>>(self, index: impl AsIndex<B>, _: P) -> Val<B, T> {
                Val(self.0.load(index.as_index().0, list::<P, _>()))
            }

            /// The `length` elements from `start` on.
            ///
            /// The bounds are checked here, so the host needs no check for a constant index into it.
            #[inline(always)]
            #[track_caller]
            #[must_use]
            pub fn window(self, start: impl AsIndex<B>, length: impl AsIndex<B>) -> Self {
                Self(self.0.window(start.as_index().0, length.as_index().0))
            }
        }
    )*};
}

readable!(In Out Shared);

macro_rules! writable {
    ($($buffer:ident)*) => {$(
        impl<B: Backend, T: Number> $buffer<'_, B, T> {
            /// Writes an element.
            #[inline(always)]
            #[track_caller]
            pub fn set(self, index: impl AsIndex<B>, value: impl IntoVal<B, Val<B, T>>) {
                self.set_with(index, value, ());
            }

            /// Writes an element, through a store with properties.
            #[inline(always)]
            #[track_caller]
            pub fn set_with<P: Valid<scope::Store>>(
                self,
                index: impl AsIndex<B>,
                value: impl IntoVal<B, Val<B, T>>,
                _: P,
            ) {
                self.0.store(index.as_index().0, value.val().0, list::<P, _>());
            }
        }

        impl<B: Backend, T: Number> Written<B> for $buffer<'_, B, T> {
            #[inline(always)]
            fn promise_independent(&self, safe_length: u32) {
                self.0.promise_independent(safe_length);
            }
        }
    )*};
}

writable!(Out Shared);

impl<'a, B: Backend, T: Number, const N: usize> Deref for PerGroup<'a, B, T, N> {
    type Target = Out<'a, B, T>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<B: Backend, T: Number> In<'_, B, T> {
    /// Reads the element of the item that is `steps` from `item`, x first.
    ///
    /// The buffer has an element for each item of the launch, and `steps` is within the margin of the
    /// [`interior`](super::Grid::interior) that gave `item`. The host then checks no single access.
    #[inline(always)]
    #[track_caller]
    pub fn near<const D: usize>(self, item: Item<B>, steps: [i32; D]) -> Val<B, T> {
        let _covers_the_launch = self.window(0, item.count());
        let (view, index) = self.0.for_run(item.run_at(item.distance_to(steps)));
        Self(view).at(Val::<B, u32>(index))
    }
}

impl<'a, B: Backend, T: Number> PerItem<'a, B, T> {
    #[inline(always)]
    #[track_caller]
    fn locate(self, item: Item<B>) -> (Out<'a, B, T>, U32<B>) {
        let (view, index) = self.elements.for_run(item.run_at(Val::new(0) - self.first));
        (Out(view), Val(index))
    }

    /// Reads the element of `item`.
    #[inline(always)]
    #[track_caller]
    pub fn at(self, item: Item<B>) -> Val<B, T> {
        self.at_with(item, ())
    }

    /// Reads the element of `item`, through a load with properties.
    #[inline(always)]
    #[track_caller]
    pub fn at_with(self, item: Item<B>, properties: impl Valid<scope::Load>) -> Val<B, T> {
        let (view, index) = self.locate(item);
        view.at_with(index, properties)
    }

    /// Writes the element of `item`.
    #[inline(always)]
    #[track_caller]
    pub fn set(self, item: Item<B>, value: impl IntoVal<B, Val<B, T>>) {
        self.set_with(item, value, ());
    }

    /// Writes the element of `item`, through a store with properties.
    #[inline(always)]
    #[track_caller]
    pub fn set_with(
        self,
        item: Item<B>,
        value: impl IntoVal<B, Val<B, T>>,
        properties: impl Valid<scope::Store>,
    ) {
        let (view, index) = self.locate(item);
        view.set_with(index, value, properties);
    }
}

macro_rules! atomics {
    ($($method:ident $name:ident $native:expr, $meaning:literal;)*) => {$(
        #[doc = concat!("Atomically ", $meaning, ", and gives the element as it was.")]
        #[inline(always)]
        #[track_caller]
        pub fn $method(self, index: impl AsIndex<B>, value: impl IntoVal<B, Val<B, T>>) -> Val<B, T> {
            Val(self.0.update(WellTyped(Atomic::$name), index.as_index().0, value.val().0, $native))
        }
    )*};
}

/// Atomic operations are relaxed: they order no other access.
impl<B: Backend, T: AtomicInteger> Shared<'_, B, T> {
    atomics! {
        fetch_add Add T::plus, "adds `value` to an element";
        fetch_sub Sub T::minus, "subtracts `value` from an element";
        fetch_min Min T::min, "lowers an element to `value`";
        fetch_max Max T::max, "raises an element to `value`";
        fetch_and And T::bitand, "clears the bits of an element that `value` lacks";
        fetch_or Or T::bitor, "sets the bits of `value` in an element";
        fetch_xor Xor T::bitxor, "flips the bits of `value` in an element";
        swap Swap |_, value| value, "replaces an element by `value`";
    }

    /// Atomically replaces an element by `new` if it is `expected`, and gives the element as it was.
    #[inline(always)]
    #[track_caller]
    pub fn compare_exchange(
        self,
        index: impl AsIndex<B>,
        expected: impl IntoVal<B, Val<B, T>>,
        new: impl IntoVal<B, Val<B, T>>,
    ) -> Val<B, T> {
        let (index, expected, new) = (index.as_index().0, expected.val().0, new.val().0);
        Val(self.0.compare_exchange(WellTyped(()), index, expected, new))
    }
}
