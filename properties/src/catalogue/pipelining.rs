//! Overlap between the invocations of a kernel or function, or the iterations of a loop.

use super::key;
use crate::Form;

catalogue! {
    /// Lets invocations or iterations overlap.
    pub struct Pipelined as pipelined {
        class: Hint,
        scopes: [Kernel, Function, Loop],
        form: Form::Flag,
        remark [key::ip_interface_csr]
            => "the vendor documents {Name} for streaming kernels only, and this one has {Other}.";
    }

    /// Runs one invocation or iteration at a time.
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
    pub struct InitiationInterval<const N: u32> as initiation_interval {
        class: Hint,
        scopes: [Kernel, Function, Loop],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// The most invocations or iterations in flight; 0 is no limit.
    pub struct MaxConcurrency<const N: u32> as max_concurrency {
        class: Hint,
        scopes: [Kernel, Function, Loop],
        form: Form::Numbers(0..=u32::MAX),
    }
}
