//! What can stand as an index, a length or the end of a loop.

use super::{Item, U32, Val};
use crate::backend::Backend;

/// A [`U32`], a plain integer, or an [`Item`], which stands for its [`index`](Item::index).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an index or a count",
    note = "use a `U32`, a plain integer or an `Item`; convert other values with `.cast::<u32>()`"
)]
pub trait AsIndex<B: Backend>: Copy {
    /// The index as a kernel value.
    #[track_caller]
    fn as_index(self) -> U32<B>;
}

#[diagnostic::do_not_recommend]
impl<B: Backend> AsIndex<B> for U32<B> {
    #[inline(always)]
    fn as_index(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<B: Backend> AsIndex<B> for Item<B> {
    #[inline(always)]
    fn as_index(self) -> U32<B> {
        self.index()
    }
}

macro_rules! plain_integers {
    ($($type:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<B: Backend> AsIndex<B> for $type {
            #[inline(always)]
            fn as_index(self) -> U32<B> {
                if self as u64 > u32::MAX as u64 {
                    B::misuse("an index or a count is negative, or does not fit in a `u32`");
                }
                Val::new(self as u32)
            }
        }
    )*};
}

// `i32` is what an integer literal becomes when nothing else decides.
plain_integers!(u32, usize, i32);
