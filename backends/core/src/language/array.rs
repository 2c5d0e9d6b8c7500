//! Memory on the chip: arrays and constant tables of one to three dimensions.

use std::cell::Cell;
use std::panic::RefUnwindSafe;

use kernel_knobs_properties::{Valid, scope};

use super::context::list;
use super::{AsIndex, IntoVal, Number, U32, Val, Written};
use crate::backend::{Backend, Load, Store};

/// The type of an array or table: `[T; N]`, `[[T; COLUMNS]; ROWS]`, or a third level.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the type of a kernel's array",
    note = "write `[T; N]` or `[[T; COLUMNS]; ROWS]`, up to three levels, where `T` is a number"
)]
pub trait Shape: sealed::Sealed + 'static {
    /// The type of each element.
    type Element: Number;
    /// The number of elements, over all dimensions.
    const LENGTH: usize;

    /// The same array, of cells.
    #[doc(hidden)]
    type Cells;
    #[doc(hidden)]
    fn zeroed() -> Self::Cells;
    #[doc(hidden)]
    fn cells(cells: &Self::Cells) -> &[Cell<Self::Element>];
    #[doc(hidden)]
    fn elements(&self) -> &[Self::Element];
}

mod sealed {
    pub trait Sealed {}
    impl<T, const N: usize> Sealed for [T; N] {}
}

/// An index into the [`Shape`] `S`: one index, or a tuple of one for each dimension.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot index an array of type `{S}`",
    note = "give one `U32` or plain integer for each dimension, as in `at(i)` or `at((row, column))`"
)]
pub trait Subscript<B: Backend, S> {
    #[doc(hidden)]
    #[track_caller]
    fn flatten(self) -> U32<B>;
}

macro_rules! nest {
    ($element:ty;) => { $element };
    ($element:ty; $outer:ident $($inner:ident)*) => { [nest!($element; $($inner)*); $outer] };
    (@zeros) => { Cell::new(T::ZERO) };
    (@zeros $outer:ident $($inner:ident)*) => { [const { nest!(@zeros $($inner)*) }; $outer] };
}

macro_rules! shapes {
    ($(($($extent:ident $index:ident $position:ident),*) $(.$flatten:ident())*;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Number, $(const $extent: usize),*> Shape for nest!(T; $($extent)*) {
            type Element = T;
            const LENGTH: usize = 1 $(* $extent)*;
            type Cells = nest!(Cell<T>; $($extent)*);

            #[inline(always)]
            fn zeroed() -> Self::Cells {
                nest!(@zeros $($extent)*)
            }

            #[inline(always)]
            fn cells(cells: &Self::Cells) -> &[Cell<T>] {
                cells$(.$flatten())*
            }

            #[inline(always)]
            fn elements(&self) -> &[T] {
                self$(.$flatten())*
            }
        }

        #[allow(unused_parens, reason = "one dimension takes a bare index")]
        #[diagnostic::do_not_recommend]
        impl<B: Backend, T: Number, $($index: AsIndex<B>, const $extent: usize),*>
            Subscript<B, nest!(T; $($extent)*)> for ($($index),*)
        {
            #[inline(always)]
            fn flatten(self) -> U32<B> {
                let (($($position),*), mut flat) = (self, Val::new(0));
                $(
                    let $position = $position.as_index();
                    B::check_index($position.0, $extent as u32);
                    flat = flat * $extent as u32 + $position;
                )*
                flat
            }
        }
    )*};
}

shapes! {
    (X I i);
    (Y J j, X I i).as_flattened();
    (Z K k, Y J j, X I i).as_flattened().as_flattened();
}

/// An array: private from [`Context::array`](super::Context::array), or shared by a work-group from
/// [`Group::local`](super::Group::local).
pub struct Array<B: Backend, S: Shape>(B::Array<S>);

impl<B: Backend, S: Shape> RefUnwindSafe for Array<B, S> {}

impl<B: Backend, S: Shape> Array<B, S> {
    #[inline(always)]
    #[track_caller]
    pub(super) fn new<P: Valid<scope::Memory>>(backend: B, local: bool, _: P) -> Self {
        Self(backend.array::<S>(local, list::<P, _>()))
    }

    /// Reads an element.
    #[inline(always)]
    #[track_caller]
    pub fn at(&self, index: impl Subscript<B, S>) -> Val<B, S::Element> {
        Val(B::elements::<S>(&self.0).load(index.flatten().0, list::<(), scope::Load>()))
    }

    /// Writes an element.
    #[inline(always)]
    #[track_caller]
    pub fn set(&self, index: impl Subscript<B, S>, value: impl IntoVal<B, Val<B, S::Element>>) {
        let (index, value) = (index.flatten().0, value.val().0);
        B::elements::<S>(&self.0).store(index, value, list::<(), scope::Store>());
    }
}

impl<B: Backend, S: Shape> Written<B> for Array<B, S> {
    #[inline(always)]
    fn promise_independent(&self, safe_length: u32) {
        B::elements::<S>(&self.0).promise_independent(safe_length);
    }
}

/// A table of constants. [`Context::table`](super::Context::table) makes one.
pub struct Table<'a, B: Backend, S: Shape>(pub(super) B::Readable<'a, S::Element>);

impl<B: Backend, S: Shape> RefUnwindSafe for Table<'_, B, S> {}

impl<B: Backend, S: Shape> Table<'_, B, S> {
    /// Reads an element.
    #[inline(always)]
    #[track_caller]
    pub fn at(&self, index: impl Subscript<B, S>) -> Val<B, S::Element> {
        Val(self.0.load(index.flatten().0, list::<(), scope::Load>()))
    }
}
