//! Loops.

use super::{UNLIMITED, key};
use crate::Form;

catalogue! {
    /// Copies the loop body `N` times.
    ///
    /// The copies run side by side, so each cycle does `N` iterations. Use it to raise
    /// throughput when memory can feed the copies. If it is wrong, area grows without gain. For
    /// `#pragma unroll 0`, write `nounroll`.
    ///
    /// - Range: at least 1.
    /// - Rules: Not with `unroll_full` or `nounroll`.
    /// - SPIR-V: loop control `PartialCount`.
    /// - LLVM: `llvm.loop.unroll.count`.
    /// - DPC++: `#pragma unroll N`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Unroll<4>];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct Unroll<const N: u32> as unroll {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(1..=u32::MAX),
        conflicts [key::unroll_full, key::nounroll]
            => "a loop takes one unroll directive, but this one has {Name} and {Other}.";
    }

    /// Copies the loop body once for every iteration.
    ///
    /// The loop and its control vanish into one datapath. The trip count must be a constant. Use it
    /// for short inner loops, such as the taps of a filter or a shift register. If it is wrong, a
    /// long loop fills the chip.
    ///
    /// - Rules: Not with `unroll` or `nounroll`.
    /// - SPIR-V: loop control `Unroll`.
    /// - LLVM: `llvm.loop.unroll.enable`.
    /// - DPC++: `#pragma unroll`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![UnrollFull];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct UnrollFull as unroll_full {
        class: Hint,
        scopes: [Loop],
        form: Form::Flag,
        conflicts [key::nounroll]
            => "a loop takes one unroll directive, but this one has {Name} and {Other}.";
    }

    /// Keeps the loop rolled.
    ///
    /// One copy of the body serves all iterations, even if the compiler would have unrolled it. Use
    /// it to save area in code that is seldom run. If it is wrong, the loop around it may slow
    /// down.
    ///
    /// - Rules: Not with `unroll` or `unroll_full`.
    /// - SPIR-V: loop control `DontUnroll`.
    /// - LLVM: `llvm.loop.unroll.disable`.
    /// - DPC++: `#pragma nounroll`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Nounroll];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct Nounroll as nounroll {
        class: Hint,
        scopes: [Loop],
        form: Form::Flag,
    }

    /// Promises that iterations closer than `SAFE_LENGTH` share no data through memory.
    ///
    /// The compiler starts an iteration without waiting for the stores of those before it. Use it
    /// when an index that the compiler cannot analyse lengthens the initiation interval. If it is
    /// wrong, an iteration reads stale data, and results are wrong.
    ///
    /// - Range: at least 2, or by default `UNLIMITED`.
    /// - Rules: Not with `disable_loop_pipelining`.
    /// - SPIR-V: loop control `DependencyLength` or `DependencyInfinite`.
    /// - LLVM: `llvm.loop.ivdep.safelen` or `llvm.loop.ivdep.enable`.
    /// - DPC++: `[[intel::ivdep(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Ivdep<8>];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct Ivdep<const SAFE_LENGTH: u32 = UNLIMITED> as ivdep {
        class: Promise,
        scopes: [Loop],
        form: Form::Numbers(2..=u32::MAX),
    }

    /// Turns a nest of loops into one loop.
    ///
    /// `LEVELS` loops, counted from this one inwards, share one control, and the pipeline no longer
    /// drains between runs of the inner ones. Use it for nests whose inner loops are short. If it
    /// is wrong, the combined exit condition may lengthen the initiation interval.
    ///
    /// - Range: at least 1, or by default `UNLIMITED`.
    /// - SPIR-V: loop control `LoopCoalesceINTEL`.
    /// - LLVM: `llvm.loop.coalesce.count` or `llvm.loop.coalesce.enable`.
    /// - DPC++: `[[intel::loop_coalesce(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![LoopCoalesce<2>];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct LoopCoalesce<const LEVELS: u32 = UNLIMITED> as loop_coalesce {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// Whether runs of an inner loop may interleave: 0 allows it, 1 does not.
    ///
    /// An inner loop with an initiation interval above 1 has idle cycles, which the compiler fills
    /// with iterations of its next run. Use it with 1, to save the area of that logic. If it is
    /// wrong, the idle cycles stay idle.
    ///
    /// - Range: 0 or 1.
    /// - SPIR-V: loop control `MaxInterleavingINTEL`.
    /// - LLVM: `llvm.loop.max_interleaving.count`.
    /// - DPC++: `[[intel::max_interleaving(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![MaxInterleaving<1>];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct MaxInterleaving<const N: u32> as max_interleaving {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(0..=1),
    }

    /// How many iterations start before the exit condition is known.
    ///
    /// The extra iterations have no effect, but give a slow exit condition more cycles. Use it with
    /// a larger value when the exit condition limits the loop, and with 0 for a short loop that is
    /// entered often. If it is wrong, too few lengthen the initiation interval, and too many delay
    /// the next run.
    ///
    /// - Range: any.
    /// - Rules: Not with `disable_loop_pipelining`.
    /// - SPIR-V: loop control `SpeculatedIterationsINTEL`.
    /// - LLVM: `llvm.loop.intel.speculated.iterations.count`.
    /// - DPC++: `[[intel::speculated_iterations(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![SpeculatedIterations<2>];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct SpeculatedIterations<const N: u32> as speculated_iterations {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(0..=u32::MAX),
    }

    /// Keeps the loop apart from its neighbours.
    ///
    /// The compiler does not fuse it with an adjacent loop, as it may when their trip counts are
    /// equal. Use it when a slow loop would hold back a fast one. If it is wrong, two loops each
    /// pay for their own control.
    ///
    /// - SPIR-V: loop control `NoFusionINTEL`.
    /// - LLVM: `llvm.loop.fusion.disable`.
    /// - DPC++: `[[intel::nofusion]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Nofusion];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct Nofusion as nofusion {
        class: Hint,
        scopes: [Loop],
        form: Form::Flag,
    }

    /// Promises at least `N` iterations.
    ///
    /// The compiler may leave out the logic that handles a shorter run. Use it when the trip count
    /// is not a constant, but has a known floor. If it is wrong, a shorter run may give wrong
    /// results.
    ///
    /// - Range: any.
    /// - Rules: At most `loop_count_avg` and `loop_count_max`.
    /// - SPIR-V: loop control `LoopCountINTEL`.
    /// - LLVM: `llvm.loop.intel.loopcount_min`.
    /// - DPC++: `[[intel::loop_count_min(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![LoopCountMin<1>];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct LoopCountMin<const N: u32> as loop_count_min {
        class: Promise,
        scopes: [Loop],
        form: Form::Numbers(0..=u32::MAX),
        check |list| {
            match list.number::<key::loop_count_max>() {
                Some(limit) if N > limit => Some([N, limit]),
                _ => None,
            }
        } => "{Name} is {A}, above the loop_count_max of {B}.";
    }

    /// The expected number of iterations.
    ///
    /// It guides the compiler's estimates and trade-offs, and binds nothing. Use it when the trip
    /// count is not a constant. If it is wrong, the compiler tunes for the wrong case.
    ///
    /// - Range: any.
    /// - Rules: From `loop_count_min` to `loop_count_max`.
    /// - SPIR-V: loop control `LoopCountINTEL`.
    /// - LLVM: `llvm.loop.intel.loopcount_avg`.
    /// - DPC++: `[[intel::loop_count_avg(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![LoopCountMin<1>, LoopCountAvg<16>, LoopCountMax<64>];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct LoopCountAvg<const N: u32> as loop_count_avg {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(0..=u32::MAX),
        check |list| {
            match list.number::<key::loop_count_min>() {
                Some(limit) if N < limit => Some([N, limit]),
                _ => None,
            }
        } => "{Name} is {A}, below the loop_count_min of {B}.";
        check |list| {
            match list.number::<key::loop_count_max>() {
                Some(limit) if N > limit => Some([N, limit]),
                _ => None,
            }
        } => "{Name} is {A}, above the loop_count_max of {B}.";
    }

    /// Promises at most `N` iterations.
    ///
    /// The compiler may build the loop's counter no wider than that needs. Use it when the trip
    /// count is not a constant, but has a known ceiling. If it is wrong, a longer run may give
    /// wrong results.
    ///
    /// - Range: any.
    /// - Rules: At least `loop_count_min` and `loop_count_avg`.
    /// - SPIR-V: loop control `LoopCountINTEL`.
    /// - LLVM: `llvm.loop.intel.loopcount_max`.
    /// - DPC++: `[[intel::loop_count_max(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![LoopCountMax<64>];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct LoopCountMax<const N: u32> as loop_count_max {
        class: Promise,
        scopes: [Loop],
        form: Form::Numbers(0..=u32::MAX),
    }

    /// The most cycles between two runs of the loop.
    ///
    /// The delay is counted from the start of one run's last iteration to the start of the next
    /// run's first. Use it with 1, for a short inner loop that must follow itself without a gap. If
    /// it is wrong, a short delay costs clock speed or initiation interval.
    ///
    /// - Range: at least 1.
    /// - Rules: Not with `disable_loop_pipelining`.
    /// - SPIR-V: loop control `MaxReinvocationDelayINTEL`.
    /// - LLVM: `llvm.loop.intel.max_reinvocation_delay.count`.
    /// - DPC++: `[[intel::max_reinvocation_delay(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![MaxReinvocationDelay<1>];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct MaxReinvocationDelay<const N: u32> as max_reinvocation_delay {
        class: Hint,
        scopes: [Loop],
        form: Form::Numbers(1..=u32::MAX),
    }
}
