//! Overlap between the invocations of a kernel or function, or the iterations of a loop.

use super::key;
use crate::Form;

catalogue! {
    /// Lets invocations or iterations overlap.
    ///
    /// The next one starts before the last has finished. Loops are pipelined by default; kernels
    /// are not. Use it on a streaming kernel that is started often. The vendor does not document it
    /// with `ip_interface_csr`, and the report notes that. If it is wrong, area is spent on overlap
    /// that never happens.
    ///
    /// - Rules: Not with `disable_loop_pipelining`.
    /// - SPIR-V: decoration `PipelineEnableINTEL 1`, or the loop control of that name.
    /// - LLVM: `!pipeline_kernel`, or `llvm.loop.intel.pipelining.enable`.
    /// - DPC++: `pipelined<>`, `[[intel::enable_loop_pipelining]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![IpInterfaceStreaming, Pipelined];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct Pipelined as pipelined {
        class: Hint,
        scopes: [Kernel, Function, Loop],
        form: Form::Flag,
        remark [key::ip_interface_csr]
            => "the vendor documents {Name} for streaming kernels only, and this one has {Other}.";
    }

    /// Runs one invocation or iteration at a time.
    ///
    /// The hardware needs no logic to keep several in flight, and is smaller. Use it where
    /// dependencies leave nothing to overlap, or speed does not matter. If it is wrong, throughput
    /// falls to one result for each pass through the whole body.
    ///
    /// - Rules: Not with `pipelined`, `initiation_interval`, `max_concurrency`, `ivdep`,
    ///   `speculated_iterations` or `max_reinvocation_delay`.
    /// - SPIR-V: decoration `PipelineEnableINTEL 0`, or the loop control of that name.
    /// - LLVM: `!pipeline_kernel`, or `llvm.loop.intel.pipelining.enable`.
    /// - DPC++: `[[intel::disable_loop_pipelining]]`, `pipelined<0>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![DisableLoopPipelining];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct DisableLoopPipelining as disable_loop_pipelining {
        class: Hint,
        scopes: [Kernel, Function, Loop],
        form: Form::Flag,
        conflicts [
            key::pipelined, key::initiation_interval, key::max_concurrency, key::ivdep,
            key::speculated_iterations, key::max_reinvocation_delay,
        ] => "{Other} needs a pipeline, which {Name} turns off. Remove one of them.";
    }

    /// The clock cycles between two starts.
    ///
    /// With 1, an iteration or invocation starts in every cycle. A longer interval gives the values
    /// that pass from one to the next more cycles, and so allows a faster clock. Use it to insist
    /// on 1 in a hot loop, or to relax a cold loop that holds back the clock. If it is wrong, one
    /// too short lowers the clock or fails the hardware compile; one too long wastes throughput.
    ///
    /// - Range: at least 1.
    /// - Rules: Not with `disable_loop_pipelining`.
    /// - SPIR-V: decoration `InitiationIntervalINTEL`, or the loop control of that name.
    /// - LLVM: `!initiation_interval`, or `llvm.loop.ii.count`.
    /// - DPC++: `[[intel::initiation_interval(N)]]`, `pipelined<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![InitiationInterval<2>];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct InitiationInterval<const N: u32> as initiation_interval {
        class: Hint,
        scopes: [Kernel, Function, Loop],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// The most invocations or iterations in flight; 0 is no limit.
    ///
    /// Each one in flight needs its own copy of the arrays that are declared inside, so a limit
    /// saves RAM. Use it on an outer loop with large local arrays. If it is wrong, too low a limit
    /// leaves the pipeline partly idle.
    ///
    /// - Range: any.
    /// - Rules: Not with `disable_loop_pipelining`.
    /// - SPIR-V: decoration `MaxConcurrencyINTEL`, or the loop control of that name.
    /// - LLVM: `!max_concurrency`, or `llvm.loop.max_concurrency.count`.
    /// - DPC++: `[[intel::max_concurrency(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![MaxConcurrency<4>];
    /// # let _ = <Tuned as Valid<scope::Loop>>::LIST;
    /// ```
    pub struct MaxConcurrency<const N: u32> as max_concurrency {
        class: Hint,
        scopes: [Kernel, Function, Loop],
        form: Form::Numbers(0..=u32::MAX),
    }
}
