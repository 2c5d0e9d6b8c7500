//! The shape of a launch.

use super::key;
use crate::Form;

catalogue! {
    /// The size of every work-group, x first.
    ///
    /// The compiler sizes local memory and barriers for exactly this group. `Y` and `Z` default to
    /// 1. Use it when the code relies on the size, and to save area in any kernel with barriers. If
    /// it is wrong, a launch with another size is refused, in emulation too.
    ///
    /// - Range: at least 1 in each dimension.
    /// - Rules: At most `max_work_group_size`, 1 beyond `max_global_work_dim`, and in x a multiple
    ///   of `num_simd_work_items`.
    /// - SPIR-V: execution mode `LocalSize`.
    /// - LLVM: `!reqd_work_group_size`.
    /// - DPC++: `work_group_size<Z, Y, X>`, in reverse order.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![ReqdWorkGroupSize<8, 4>];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct ReqdWorkGroupSize<const X: u32, const Y: u32 = 1, const Z: u32 = 1> as reqd_work_group_size {
        class: Requirement,
        scopes: [Kernel],
        form: Form::Numbers(1..=u32::MAX),
        check |list| { exceeds([X, Y, Z], list.numbers::<key::max_work_group_size>()) }
            => "{Name} is {A} in dimension {B} (x is 0), above the max_work_group_size of {C}.";
    }

    /// The work-group size that the kernel is most likely launched with.
    ///
    /// The compiler may tune for this size, x first, but every size still works. Use it when one
    /// size is usual and others must stay possible. If it is wrong, the kernel may be slower.
    ///
    /// - Range: at least 1 in each dimension.
    /// - SPIR-V: execution mode `LocalSizeHint`.
    /// - LLVM: `!work_group_size_hint`.
    /// - DPC++: `work_group_size_hint<Z, Y, X>`, in reverse order.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![WorkGroupSizeHint<64>];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct WorkGroupSizeHint<const X: u32, const Y: u32 = 1, const Z: u32 = 1> as work_group_size_hint {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// The largest work-group that the kernel is launched with.
    ///
    /// The compiler builds the storage for work-items that wait at a barrier for this size, x
    /// first, and no larger. Use it when the size varies, but has a bound. If it is wrong, a device
    /// refuses a launch with a larger group.
    ///
    /// - Range: at least 1 in each dimension.
    /// - Rules: At least `reqd_work_group_size`, and 1 beyond `max_global_work_dim`.
    /// - SPIR-V: execution mode `MaxWorkgroupSizeINTEL`.
    /// - LLVM: `!max_work_group_size`.
    /// - DPC++: `[[intel::max_work_group_size(Z, Y, X)]]`, in reverse order.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![MaxWorkGroupSize<64, 1, 1>];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct MaxWorkGroupSize<const X: u32, const Y: u32, const Z: u32> as max_work_group_size {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// The number of work-items in every sub-group.
    ///
    /// It fixes the vector width that a CPU or GPU runs work-items at. Use it when the code relies
    /// on the size of a sub-group. If it is wrong, a device without that size is refused.
    ///
    /// - Range: 1 to 2147483647.
    /// - SPIR-V: execution mode `SubgroupSize`.
    /// - LLVM: `!intel_reqd_sub_group_size`.
    /// - DPC++: `sub_group_size<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![ReqdSubGroupSize<16>];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct ReqdSubGroupSize<const N: u32> as reqd_sub_group_size {
        class: Requirement,
        scopes: [Kernel],
        // LLVM holds it as an `i32`, and gives negative sizes other meanings.
        form: Form::Numbers(1..=i32::MAX as u32),
    }

    /// The most dimensions that a launch has; 0 is a single task.
    ///
    /// The compiler leaves out the logic that counts ids in further dimensions, and with 0 all of
    /// it. Use it to save area in a kernel that is launched in few dimensions. If it is wrong, a
    /// launch in more dimensions cannot run on the hardware.
    ///
    /// - Range: 0 to 3.
    /// - Rules: Beyond that many dimensions, `reqd_work_group_size` and `max_work_group_size` must
    ///   be 1.
    /// - SPIR-V: execution mode `MaxWorkDimINTEL`.
    /// - LLVM: `!max_global_work_dim`.
    /// - DPC++: `[[intel::max_global_work_dim(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![MaxGlobalWorkDim<1>];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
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
    ///
    /// The compiler leaves out the adders that apply an offset to the ids. Use it on any kernel
    /// that is launched without an offset. If it is wrong, a launch with an offset cannot run on
    /// the hardware.
    ///
    /// - SPIR-V: execution mode `NoGlobalOffsetINTEL`.
    /// - LLVM: `!no_global_work_offset`.
    /// - DPC++: `[[intel::no_global_work_offset]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![NoGlobalWorkOffset];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct NoGlobalWorkOffset as no_global_work_offset {
        class: Hint,
        scopes: [Kernel],
        form: Form::Flag,
    }

    /// How many work-items the hardware runs side by side.
    ///
    /// The datapath becomes `N` lanes wide under one control, and neighbouring accesses merge into
    /// wide ones. Use it to raise the throughput of a work-group kernel whose work-items take the
    /// same branches. If it is wrong, area grows without gain once memory is the limit.
    ///
    /// - Range: at least 1.
    /// - Rules: Must divide the x of `reqd_work_group_size`.
    /// - SPIR-V: execution mode `NumSIMDWorkitemsINTEL`.
    /// - LLVM: `!num_simd_work_items`.
    /// - DPC++: `[[intel::num_simd_work_items(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![ReqdWorkGroupSize<64>, NumSimdWorkItems<4>];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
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
