//! The shape of a launch.

use super::key;
use crate::Form;

catalogue! {
    /// The size of every work-group, x first.
    pub struct ReqdWorkGroupSize<const X: u32, const Y: u32 = 1, const Z: u32 = 1> as reqd_work_group_size {
        class: Requirement,
        scopes: [Kernel],
        form: Form::Numbers(1..=u32::MAX),
        check |list| { exceeds([X, Y, Z], list.numbers::<key::max_work_group_size>()) }
            => "{Name} is {A} in dimension {B} (x is 0), above the max_work_group_size of {C}.";
    }

    /// The work-group size that the kernel is most likely launched with.
    pub struct WorkGroupSizeHint<const X: u32, const Y: u32 = 1, const Z: u32 = 1> as work_group_size_hint {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// The largest work-group that the kernel is launched with.
    pub struct MaxWorkGroupSize<const X: u32, const Y: u32, const Z: u32> as max_work_group_size {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// The number of work-items in every sub-group.
    pub struct ReqdSubGroupSize<const N: u32> as reqd_sub_group_size {
        class: Requirement,
        scopes: [Kernel],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// The most dimensions that a launch has; 0 is a single task.
    pub struct MaxGlobalWorkDim<const N: u32> as max_global_work_dim {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(0..=3),
        check |list| { beyond(N, list.numbers::<key::reqd_work_group_size>()) }
            => "{Name} is {A}, so reqd_work_group_size must be 1 in dimension {B} (x is 0), but it is {C}.";
        check |list| { beyond(N, list.numbers::<key::max_work_group_size>()) }
            => "{Name} is {A}, so max_work_group_size must be 1 in dimension {B} (x is 0), but it is {C}.";
    }

    /// Says that every launch starts at global id 0.
    pub struct NoGlobalWorkOffset as no_global_work_offset {
        class: Hint,
        scopes: [Kernel],
        form: Form::Flag,
    }

    /// How many work-items the hardware runs side by side.
    pub struct NumSimdWorkItems<const N: u32> as num_simd_work_items {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(1..=u32::MAX),
        check |list| {
            match list.number::<key::reqd_work_group_size>() {
                Some(x) if !x.is_multiple_of(N) => Some([N, x]),
                _ => None,
            }
        } => "{Name} is {A}, which does not divide the reqd_work_group_size of {B} in x.";
    }
}

/// The size, dimension and limit where `size` first exceeds `limit`.
const fn exceeds(size: [u32; 3], limit: Option<[u32; 3]>) -> Option<[u32; 3]> {
    let Some(limit) = limit else { return None };
    let mut dimension = 0;
    while dimension < 3 {
        if size[dimension] > limit[dimension] {
            return Some([size[dimension], dimension as u32, limit[dimension]]);
        }
        dimension += 1;
    }
    None
}

/// `dimensions`, and the dimension and size where `size` first reaches beyond that many.
const fn beyond(dimensions: u32, size: Option<[u32; 3]>) -> Option<[u32; 3]> {
    const ANY: u32 = u32::MAX;
    let limit = [[1, 1, 1], [ANY, 1, 1], [ANY, ANY, 1], [ANY; 3]][dimensions as usize];
    let Some(size) = size else { return None };
    match exceeds(size, Some(limit)) {
        Some([size, dimension, _]) => Some([dimensions, dimension, size]),
        None => None,
    }
}
