//! The table from property to metadata, as DPC++ writes it and llvm-spirv reads it.

use kernel_knobs_properties::catalogue::{
    ATOMIC64, AUTOMATIC, FP16, FP64, READ, READ_WRITE, UNLIMITED, WRITE,
};
use kernel_knobs_properties::key;

use crate::Encoding;
use crate::Operand::{Filler, Is, Number, Text};
use crate::encoding::Carrier::*;

macro_rules! table {
    ($($key:ident $(= $only:tt)?: $carrier:ident $($name:literal)? [$($operand:expr),*] $($mark:ident)*;)*) => {
        pub(crate) static TABLE: &[Encoding] = &[$(
            Encoding::new::<key::$key>($carrier $(($name))?, &[$($operand),*])
                $(.only($only))? $(.$mark())*,
        )*];
    };
}

table! {
    scheduler_target_fmax_mhz: Attachment "scheduler_target_fmax_mhz" [Number];
    ip_interface_csr: Member "ip_interface" [Text("csr")];
    ip_interface_streaming: Member "ip_interface" [Text("streaming")];
    ip_stall_free_return: Member "ip_interface" [Text("stall_free_return")];
    ip_wait_for_done_write: Member "ip_interface" [Text("wait_for_done_write")];
    // DPC++ has an enumeration here, where llvm-spirv 19 has a count.
    maximum_registers = AUTOMATIC: Attachment "RegisterAllocMode" [Is(0)] read_only;
    maximum_registers = 128: Attachment "RegisterAllocMode" [Is(1)] read_only;
    maximum_registers = 256: Attachment "RegisterAllocMode" [Is(2)] read_only;
    maximum_registers = AUTOMATIC: Attachment "RegisterAllocMode" [Text("AutoINTEL")] portable;
    maximum_registers: Attachment "RegisterAllocMode" [Number] portable;
    kernel_args_restrict: EveryPointer "noalias" [] portable;
    // The numbers of `sycl::aspect`.
    device_has = FP16: Member "sycl_declared_aspects" [Is(5)] portable;
    device_has = FP64: Member "sycl_declared_aspects" [Is(6)] portable;
    device_has = ATOMIC64: Member "sycl_declared_aspects" [Is(28)] portable;

    reqd_work_group_size: Attachment "reqd_work_group_size" [Number, Number, Number] portable;
    work_group_size_hint: Attachment "work_group_size_hint" [Number, Number, Number] portable;
    max_work_group_size: Attachment "max_work_group_size" [Number, Number, Number];
    reqd_sub_group_size: Attachment "intel_reqd_sub_group_size" [Number] portable;
    max_global_work_dim: Attachment "max_global_work_dim" [Number];
    no_global_work_offset: Attachment "no_global_work_offset" [];
    num_simd_work_items: Attachment "num_simd_work_items" [Number];

    pipelined: Attachment "pipeline_kernel" [Is(1)];
    pipelined: FunctionDecoration [Is(5919), Is(1)] read_only;
    disable_loop_pipelining: Attachment "pipeline_kernel" [Is(0)];
    disable_loop_pipelining: FunctionDecoration [Is(5919), Is(0)] read_only;
    initiation_interval: Attachment "initiation_interval" [Number];
    initiation_interval: FunctionDecoration [Is(5917), Number] read_only;
    max_concurrency: Attachment "max_concurrency" [Number];
    max_concurrency: FunctionDecoration [Is(5918), Number] read_only;
    use_stall_enable_clusters: Attachment "stall_enable" [Is(1)];
    use_stall_free_clusters: Attachment "stall_free" [Is(1)];
    loop_fuse: Attachment "loop_fuse" [Number, Is(0)];
    loop_fuse_independent: Attachment "loop_fuse" [Number, Is(1)];
    prefer_dsp: Attachment "prefer_dsp" [Is(1)];
    prefer_softlogic: Attachment "prefer_dsp" [Is(0)];
    propagate_dsp_preference: Attachment "propagate_dsp_preference" [Is(1)];

    conduit: ParameterDecoration [Is(6175), Filler(1)];
    register_map: ParameterDecoration [Is(6176), Filler(1)];
    stable: ParameterDecoration [Is(6183), Filler(1)];
    buffer_location: ParameterDecoration [Is(5921), Number];
    buffer_location: PerParameter "kernel_arg_buffer_location" [Number] read_only;
    awidth: ParameterDecoration [Is(6177), Number];
    dwidth: ParameterDecoration [Is(6178), Number];
    latency: ParameterDecoration [Is(6179), Number];
    read_write_mode = READ: ParameterDecoration [Is(6180), Is(0)];
    read_write_mode = WRITE: ParameterDecoration [Is(6180), Is(1)];
    read_write_mode = READ_WRITE: ParameterDecoration [Is(6180), Is(2)];
    maxburst: ParameterDecoration [Is(6181), Number];
    wait_request: ParameterDecoration [Is(6182), Number];
    alignment: Attribute "align" [Number] portable;
    restrict: Attribute "noalias" [] portable;

    unroll: Loop "llvm.loop.unroll.count" [Number] portable;
    unroll_full: Loop "llvm.loop.unroll.enable" [] portable;
    nounroll: Loop "llvm.loop.unroll.disable" [] portable;
    ivdep = UNLIMITED: Loop "llvm.loop.ivdep.enable" [] portable;
    ivdep: Loop "llvm.loop.ivdep.safelen" [Number] portable;
    pipelined: Loop "llvm.loop.intel.pipelining.enable" [Is(1)];
    disable_loop_pipelining: Loop "llvm.loop.intel.pipelining.enable" [Is(0)];
    initiation_interval: Loop "llvm.loop.ii.count" [Number];
    max_concurrency: Loop "llvm.loop.max_concurrency.count" [Number];
    loop_coalesce = UNLIMITED: Loop "llvm.loop.coalesce.enable" [];
    loop_coalesce: Loop "llvm.loop.coalesce.count" [Number];
    max_interleaving: Loop "llvm.loop.max_interleaving.count" [Number];
    speculated_iterations: Loop "llvm.loop.intel.speculated.iterations.count" [Number];
    nofusion: Loop "llvm.loop.fusion.disable" [];
    loop_count_min: Loop "llvm.loop.intel.loopcount_min" [Number];
    loop_count_avg: Loop "llvm.loop.intel.loopcount_avg" [Number];
    loop_count_max: Loop "llvm.loop.intel.loopcount_max" [Number];
    max_reinvocation_delay: Loop "llvm.loop.intel.max_reinvocation_delay.count" [Number];
}
