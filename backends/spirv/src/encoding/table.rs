//! The table from property to encoding.
//!
//! A row's capability and extension follow from its enumerant: see [`features`](super::features).

use std::sync::LazyLock;

use kernel_knobs_properties::catalogue::{
    ANY_RAM, AUTOMATIC, BLOCK_RAM, DEPTH, MLAB, READ, READ_WRITE, UNLIMITED, WIDTH, WRITE,
};
use kernel_knobs_properties::{Setting, key};
use rspirv::spirv::{
    AccessQualifier, Decoration, ExecutionMode, FunctionParameterAttribute, LoopControl,
};

use super::Operand::{Any, Is, Label, Number, Run, Text};
use super::{Encoding, Kind, Slot};
use crate::{SpirvVersion, Target};

macro_rules! table {
    ($($key:ident $(= $only:ident)?: $kind:ident $enumerant:ident $operands:tt $(since $version:ident)?;)*) => {
        static TABLE: &[Encoding] = &[$(
            Encoding::$kind::<key::$key>(table!(@$kind $enumerant), &$operands)
                $(.only($only))? $(.since(SpirvVersion::$version))?,
        )*];
    };
    (@execution_mode $name:ident) => { ExecutionMode::$name as u32 };
    (@decoration $name:ident) => { Decoration::$name as u32 };
    (@loop_control $name:ident) => { LoopControl::$name.bits() };
}

/// Half of a 64-bit loop count, which is negative when it is not given.
const UNSET: super::Operand = Any(u32::MAX);

table! {
    scheduler_target_fmax_mhz: execution_mode SchedulerTargetFmaxMhzINTEL [Number];
    ip_interface_csr: execution_mode RegisterMapInterfaceINTEL [Any(0)];
    ip_wait_for_done_write: execution_mode RegisterMapInterfaceINTEL [Is(1)];
    ip_interface_streaming: execution_mode StreamingInterfaceINTEL [Any(0)];
    ip_stall_free_return: execution_mode StreamingInterfaceINTEL [Is(1)];
    reqd_work_group_size: execution_mode LocalSize [Number, Number, Number];
    work_group_size_hint: execution_mode LocalSizeHint [Number, Number, Number];
    max_work_group_size: execution_mode MaxWorkgroupSizeINTEL [Number, Number, Number];
    reqd_sub_group_size: execution_mode SubgroupSize [Number] since V1_1;
    max_global_work_dim: execution_mode MaxWorkDimINTEL [Number];
    no_global_work_offset: execution_mode NoGlobalOffsetINTEL [];
    num_simd_work_items: execution_mode NumSIMDWorkitemsINTEL [Number];
    maximum_registers = AUTOMATIC: execution_mode NamedMaximumRegistersINTEL [Is(0)];
    maximum_registers: execution_mode MaximumRegistersINTEL [Number];

    pipelined: decoration PipelineEnableALTERA [Is(1)];
    disable_loop_pipelining: decoration PipelineEnableALTERA [Is(0)];
    initiation_interval: decoration InitiationIntervalALTERA [Number];
    max_concurrency: decoration MaxConcurrencyALTERA [Number];
    use_stall_enable_clusters: decoration StallEnableALTERA [];
    use_stall_free_clusters: decoration StallFreeALTERA [];
    loop_fuse: decoration FuseLoopsInFunctionALTERA [Number, Is(0)];
    loop_fuse_independent: decoration FuseLoopsInFunctionALTERA [Number, Is(1)];
    // As DPC++ writes the mode. The extension has 1 for soft logic and 2 for DSP.
    prefer_dsp: decoration MathOpDSPModeALTERA [Is(1), Any(0)];
    prefer_softlogic: decoration MathOpDSPModeALTERA [Is(0), Any(0)];
    propagate_dsp_preference: decoration MathOpDSPModeALTERA [Any(0), Is(1)];

    conduit: decoration ConduitKernelArgumentALTERA [];
    register_map: decoration RegisterMapKernelArgumentALTERA [];
    stable: decoration StableKernelArgumentALTERA [];
    buffer_location: decoration BufferLocationALTERA [Number];
    awidth: decoration MMHostInterfaceAddressWidthALTERA [Number];
    dwidth: decoration MMHostInterfaceDataWidthALTERA [Number];
    latency: decoration MMHostInterfaceLatencyALTERA [Number];
    read_write_mode = READ:
        decoration MMHostInterfaceReadWriteModeALTERA [Is(AccessQualifier::ReadOnly as u32)];
    read_write_mode = WRITE:
        decoration MMHostInterfaceReadWriteModeALTERA [Is(AccessQualifier::WriteOnly as u32)];
    read_write_mode = READ_WRITE:
        decoration MMHostInterfaceReadWriteModeALTERA [Is(AccessQualifier::ReadWrite as u32)];
    maxburst: decoration MMHostInterfaceMaxBurstALTERA [Number];
    wait_request: decoration MMHostInterfaceWaitRequestALTERA [Number];
    alignment: decoration Alignment [Number];
    restrict: decoration FuncParamAttr [Is(FunctionParameterAttribute::NoAlias as u32)];

    unroll_full: loop_control UNROLL [];
    nounroll: loop_control DONT_UNROLL [];
    ivdep = UNLIMITED: loop_control DEPENDENCY_INFINITE [] since V1_1;
    ivdep: loop_control DEPENDENCY_LENGTH [Number] since V1_1;
    unroll: loop_control PARTIAL_COUNT [Number] since V1_4;
    initiation_interval: loop_control INITIATION_INTERVAL_ALTERA [Number];
    max_concurrency: loop_control MAX_CONCURRENCY_ALTERA [Number];
    pipelined: loop_control PIPELINE_ENABLE_ALTERA [Is(1)];
    disable_loop_pipelining: loop_control PIPELINE_ENABLE_ALTERA [Is(0)];
    loop_coalesce = UNLIMITED: loop_control LOOP_COALESCE_ALTERA [Is(0)];
    loop_coalesce: loop_control LOOP_COALESCE_ALTERA [Number];
    max_interleaving: loop_control MAX_INTERLEAVING_ALTERA [Number];
    speculated_iterations: loop_control SPECULATED_ITERATIONS_ALTERA [Number];
    nofusion: loop_control NO_FUSION_ALTERA [];
    loop_count_min: loop_control LOOP_COUNT_ALTERA [Number, Is(0), UNSET, UNSET, UNSET, UNSET];
    loop_count_max: loop_control LOOP_COUNT_ALTERA [UNSET, UNSET, Number, Is(0), UNSET, UNSET];
    loop_count_avg: loop_control LOOP_COUNT_ALTERA [UNSET, UNSET, UNSET, UNSET, Number, Is(0)];
    max_reinvocation_delay: loop_control MAX_REINVOCATION_DELAY_ALTERA [Number];

    fpga_register: decoration RegisterALTERA [];
    fpga_memory = ANY_RAM: decoration MemoryALTERA [Text("DEFAULT")];
    fpga_memory = MLAB: decoration MemoryALTERA [Text("MLAB")];
    fpga_memory = BLOCK_RAM: decoration MemoryALTERA [Text("BLOCK_RAM")];
    numbanks: decoration NumbanksALTERA [Number];
    bankwidth: decoration BankwidthALTERA [Number];
    bank_bits: decoration BankBitsALTERA [Run];
    singlepump: decoration SinglepumpALTERA [];
    doublepump: decoration DoublepumpALTERA [];
    max_replicates: decoration MaxReplicatesALTERA [Number];
    private_copies: decoration MaxPrivateCopiesALTERA [Number];
    simple_dual_port: decoration SimpleDualPortALTERA [];
    true_dual_port: decoration TrueDualPortALTERA [];
    force_pow2_depth: decoration ForcePow2DepthALTERA [Number];
    merge = DEPTH: decoration MergeALTERA [Label, Text("depth")];
    merge = WIDTH: decoration MergeALTERA [Label, Text("width")];
    stride_size: decoration StridesizeALTERA [Number];
    word_size: decoration WordsizeALTERA [Number];

    burst_coalesce: decoration BurstCoalesceALTERA [];
    cache: decoration CacheSizeALTERA [Number];
    dont_statically_coalesce: decoration DontStaticallyCoalesceALTERA [];
    prefetch: decoration PrefetchALTERA [Any(0)];
}

/// The row that writes `setting`, on a loop or on anything else.
pub(crate) fn row_for<'t>(
    setting: &Setting,
    on_loop: bool,
    target: &'t Target,
) -> Option<&'t Encoding> {
    let is_loop_row = |row: &Encoding| row.slot.kind == Kind::LoopBit;
    TABLE
        .iter()
        .chain(target.encodings())
        .find(|row| row.fits(setting) && is_loop_row(row) == on_loop)
}

/// The rows that write to `slot`.
#[inline]
pub(crate) fn rows_of(slot: Slot, target: &Target) -> impl Iterator<Item = &Encoding> {
    const BUCKETS: usize = 251;
    fn bucket(slot: Slot) -> usize {
        slot.enumerant as usize % BUCKETS
    }
    static BY_SLOT: LazyLock<[Vec<&Encoding>; BUCKETS]> = LazyLock::new(|| {
        let mut buckets = [const { Vec::new() }; BUCKETS];
        TABLE.iter().for_each(|row| buckets[bucket(row.slot)].push(row));
        buckets
    });
    let built_in = BY_SLOT[bucket(slot)].iter().copied();
    built_in.chain(target.encodings()).filter(move |row| row.slot == slot)
}

/// The properties that one mode, decoration or loop control stands for.
#[inline]
pub(crate) fn read(slot: Slot, operands: &[u32], target: &Target) -> impl Iterator<Item = Setting> {
    // Of a property's rows, the first that matches is the most exact.
    let mut last = None;
    let settings = rows_of(slot, target).filter_map(|row| row.read(operands));
    settings.filter(move |setting| last.replace(setting.definition()) != Some(setting.definition()))
}
