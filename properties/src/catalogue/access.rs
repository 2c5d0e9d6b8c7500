//! Single loads and stores.

use super::key;
use crate::Form;

catalogue! {
    /// Gathers neighbouring accesses into bursts.
    ///
    /// The unit that makes the access buffers requests until it can send a large one. Use it for
    /// external memory that is reached mostly in order. If it is wrong, the buffers cost area and
    /// latency for no gain.
    ///
    /// - Rules: Not with `prefetch`.
    /// - SPIR-V: decoration `BurstCoalesceINTEL`.
    /// - LLVM: none.
    /// - DPC++: `lsu<burst_coalesce<true>>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![BurstCoalesce];
    /// # let _ = <Tuned as Valid<scope::Load>>::LIST;
    /// ```
    pub struct BurstCoalesce as burst_coalesce {
        class: Hint,
        scopes: [Load, Store],
        form: Form::Flag,
    }

    /// Gives the load a cache of its own.
    ///
    /// The cache holds `BYTES` bytes on the chip. 0 is no cache. Use it for data that is read again
    /// and again in no fixed order. If it is wrong, RAM is spent on a cache that never hits.
    ///
    /// - Range: any.
    /// - Rules: Needs `burst_coalesce`.
    /// - SPIR-V: decoration `CacheSizeINTEL`.
    /// - LLVM: none.
    /// - DPC++: `lsu<cache<N>>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![BurstCoalesce, Cache<1024>];
    /// # let _ = <Tuned as Valid<scope::Load>>::LIST;
    /// ```
    pub struct Cache<const BYTES: u32> as cache {
        class: Hint,
        scopes: [Load],
        form: Form::Numbers(0..=u32::MAX),
        needs [key::burst_coalesce]
            => "{Name} needs burst_coalesce on the same load.";
    }

    /// Keeps the access apart from its neighbours.
    ///
    /// The compiler does not merge it with accesses to adjacent addresses into one wide access. Use
    /// it when a merged access would be wider than the port, or misaligned. If it is wrong, several
    /// narrow accesses do the work of one wide one.
    ///
    /// - SPIR-V: decoration `DontStaticallyCoalesceINTEL`.
    /// - LLVM: none.
    /// - DPC++: `lsu<statically_coalesce<false>>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![DontStaticallyCoalesce];
    /// # let _ = <Tuned as Valid<scope::Load>>::LIST;
    /// ```
    pub struct DontStaticallyCoalesce as dont_statically_coalesce {
        class: Hint,
        scopes: [Load, Store],
        form: Form::Flag,
    }

    /// Reads ahead of a load that walks through memory.
    ///
    /// A FIFO is filled from the addresses that follow the last one read. Use it for a load that
    /// reads consecutive addresses. If it is wrong, each jump empties the FIFO, which is slow.
    ///
    /// - Rules: Not with `burst_coalesce`.
    /// - SPIR-V: decoration `PrefetchINTEL`.
    /// - LLVM: none.
    /// - DPC++: `lsu<prefetch<true>>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Prefetch];
    /// # let _ = <Tuned as Valid<scope::Load>>::LIST;
    /// ```
    pub struct Prefetch as prefetch {
        class: Hint,
        scopes: [Load],
        form: Form::Flag,
        conflicts [key::burst_coalesce]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }
}
