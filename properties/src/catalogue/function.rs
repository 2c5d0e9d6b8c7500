//! How the code of a kernel or function becomes hardware.

use super::key;
use crate::Form;

catalogue! {
    /// Builds clusters that freeze on a stall.
    ///
    /// A cluster is a group of operations with a fixed schedule. This kind has an enable signal on
    /// every register, and no FIFO at its exit. Use it to save area and latency in small kernels.
    /// If it is wrong, the enable signal, which reaches far, lowers the clock.
    ///
    /// - Rules: Not with `use_stall_free_clusters`.
    /// - SPIR-V: decoration `StallEnableINTEL`.
    /// - LLVM: `!stall_enable`.
    /// - DPC++: `[[intel::use_stall_enable_clusters]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![UseStallEnableClusters];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct UseStallEnableClusters as use_stall_enable_clusters {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Flag,
        conflicts [key::use_stall_free_clusters]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Builds clusters that drain into a FIFO on a stall.
    ///
    /// A cluster is a group of operations with a fixed schedule. This kind never stops, and a FIFO
    /// at its exit holds what is in flight. Use it for the fastest clock. If it is wrong, the FIFOs
    /// cost area and latency.
    ///
    /// - Rules: Not with `use_stall_enable_clusters`.
    /// - SPIR-V: decoration `StallFreeINTEL`.
    /// - LLVM: `!stall_free`.
    /// - DPC++: none in release 2024.2.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![UseStallFreeClusters];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct UseStallFreeClusters as use_stall_free_clusters {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Flag,
    }

    /// Fuses adjacent loops where that is safe.
    ///
    /// Fused loops share their control and run at the same time, even if their trip counts differ.
    /// `LEVELS` is how deep into nests it reaches. Use it to save area and time on neighbouring
    /// loops that the compiler leaves apart. If it is wrong, the fused loop runs at the pace of the
    /// slower one.
    ///
    /// - Range: any; 1 by default.
    /// - Rules: Not with `loop_fuse_independent`.
    /// - SPIR-V: decoration `FuseLoopsInFunctionINTEL`.
    /// - LLVM: `!loop_fuse`.
    /// - DPC++: `[[intel::loop_fuse(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![LoopFuse<2>];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct LoopFuse<const LEVELS: u32 = 1> as loop_fuse {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Numbers(0..=u32::MAX),
        conflicts [key::loop_fuse_independent]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Fuses adjacent loops, and promises that this is safe.
    ///
    /// The compiler fuses down to `LEVELS` deep without proving that no loop reads what an earlier
    /// loop writes in a later iteration. Use it when the compiler declines to fuse because of a
    /// dependency that does not exist. If it is wrong, results are wrong.
    ///
    /// - Range: any; 1 by default.
    /// - Rules: Not with `loop_fuse`.
    /// - SPIR-V: decoration `FuseLoopsInFunctionINTEL` with the independent operand 1.
    /// - LLVM: `!loop_fuse`.
    /// - DPC++: `[[intel::loop_fuse_independent(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![LoopFuseIndependent];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct LoopFuseIndependent<const LEVELS: u32 = 1> as loop_fuse_independent {
        class: Promise,
        scopes: [Kernel, Function],
        form: Form::Numbers(0..=u32::MAX),
    }

    /// Builds arithmetic from DSP blocks.
    ///
    /// Operations that can be built either way take the chip's hard multiplier and adder blocks.
    /// Use it when general logic runs short. If it is wrong, the DSP blocks run out.
    ///
    /// - Rules: Not with `prefer_softlogic`.
    /// - SPIR-V: decoration `MathOpDSPModeINTEL` with mode 1, as DPC++ writes it.
    /// - LLVM: `!prefer_dsp !{i32 1}`.
    /// - DPC++: `math_dsp_control<Preference::DSP>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![PreferDsp];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct PreferDsp as prefer_dsp {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Flag,
        conflicts [key::prefer_softlogic]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Builds arithmetic from general logic.
    ///
    /// Operations that can be built either way take look-up tables and registers. Use it when DSP
    /// blocks run short. If it is wrong, the design grows, and its clock may fall.
    ///
    /// - Rules: Not with `prefer_dsp`.
    /// - SPIR-V: decoration `MathOpDSPModeINTEL` with mode 0, as DPC++ writes it.
    /// - LLVM: `!prefer_dsp !{i32 0}`.
    /// - DPC++: `math_dsp_control<Preference::Softlogic>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![PreferSoftlogic];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct PreferSoftlogic as prefer_softlogic {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Flag,
    }

    /// Extends the DSP preference to called functions.
    ///
    /// Without it, the preference covers only the operations in the body itself. Use it when the
    /// arithmetic is in helper functions. If it is wrong, helpers take a kind of resource that was
    /// meant for other code.
    ///
    /// - Rules: Needs `prefer_dsp` or `prefer_softlogic`.
    /// - SPIR-V: the second operand of `MathOpDSPModeINTEL`.
    /// - LLVM: `!propagate_dsp_preference`.
    /// - DPC++: `math_dsp_control<.., Propagate::On>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![PreferDsp, PropagateDspPreference];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct PropagateDspPreference as propagate_dsp_preference {
        class: Hint,
        scopes: [Kernel, Function],
        form: Form::Flag,
        needs [key::prefer_dsp, key::prefer_softlogic]
            => "{Name} needs prefer_dsp or prefer_softlogic, or there is nothing to propagate.";
    }
}
