//! How the code of a kernel or function becomes hardware.

use super::key;
use crate::Form;

catalogue! {
    /// Builds clusters that freeze on a stall.
    pub struct UseStallEnableClusters as use_stall_enable_clusters {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Flag,
        conflicts [key::use_stall_free_clusters]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Builds clusters that drain into a FIFO on a stall.
    pub struct UseStallFreeClusters as use_stall_free_clusters {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Flag,
    }

    /// Fuses adjacent loops where that is safe.
    pub struct LoopFuse<const LEVELS: u32 = 1> as loop_fuse {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Numbers(0..=u32::MAX),
        conflicts [key::loop_fuse_independent]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Fuses adjacent loops, and promises that this is safe.
    pub struct LoopFuseIndependent<const LEVELS: u32 = 1> as loop_fuse_independent {
        class: Promise,
        scopes: [Kernel, Function],
        form: Form::Numbers(0..=u32::MAX),
    }

    /// Builds arithmetic from DSP blocks.
    pub struct PreferDsp as prefer_dsp {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Flag,
        conflicts [key::prefer_softlogic]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Builds arithmetic from general logic.
    pub struct PreferSoftlogic as prefer_softlogic {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Flag,
    }

    /// Extends the DSP preference to called functions.
    pub struct PropagateDspPreference as propagate_dsp_preference {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Flag,
        needs [key::prefer_dsp, key::prefer_softlogic]
            => "{Name} needs prefer_dsp or prefer_softlogic, or there is nothing to propagate.";
    }
}
