//! Single loads and stores.

use super::key;
use crate::Form;

catalogue! {
    /// Gathers neighbouring accesses into bursts.
    pub struct BurstCoalesce as burst_coalesce {
        class: Hint,
        scopes: [Load, Store],
        form: Form::Flag,
    }

    /// Gives the load a cache of its own.
    pub struct Cache<const BYTES: u32> as cache {
        class: Hint,
        scopes: [Load],
        form: Form::Numbers(0..=u32::MAX),
        needs [key::burst_coalesce]
            => "{Name} needs burst_coalesce on the same load.";
    }

    /// Keeps the access apart from its neighbours.
    pub struct DontStaticallyCoalesce as dont_statically_coalesce {
        class: Hint,
        scopes: [Load, Store],
        form: Form::Flag,
    }

    /// Reads ahead of a load that walks through memory.
    pub struct Prefetch as prefetch {
        class: Hint,
        scopes: [Load],
        form: Form::Flag,
        conflicts [key::burst_coalesce]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }
}
