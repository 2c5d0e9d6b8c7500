//! Lists that between them use every row of the table.

use kernel_knobs_properties::{Definition, Scope};

use crate::set;

/// A list, and the knobs of the record in `encodings.json` that says the same, if one does.
pub(crate) type Sample = (&'static str, &'static str);

pub(crate) const KERNEL: &[Sample] = &[
    ("scheduler_target_fmax_mhz = 480", "scheduler_target_fmax_mhz(480)"),
    ("scheduler_target_fmax_mhz = 0", "scheduler_target_fmax_mhz(0)"),
    ("ip_interface_streaming = true", "streaming_interface<>"),
    (
        "ip_interface_streaming = true; ip_stall_free_return = true",
        "streaming_interface_remove_downstream_stall",
    ),
    ("ip_interface_csr = true", "register_map_interface<>"),
    (
        "ip_interface_csr = true; ip_wait_for_done_write = true",
        "register_map_interface_wait_for_done_write",
    ),
    ("reqd_work_group_size = [2, 4, 8]", "reqd_work_group_size(8,4,2)"),
    ("work_group_size_hint = [2, 4, 8]", "work_group_size_hint(8,4,2)"),
    ("max_work_group_size = [2, 4, 8]", "max_work_group_size(8,4,2)"),
    ("reqd_sub_group_size = 16", "reqd_sub_group_size(16)"),
    ("max_global_work_dim = 2", "max_global_work_dim(2)"),
    ("no_global_work_offset = true", "no_global_work_offset"),
    ("num_simd_work_items = 4", "num_simd_work_items(4)"),
    ("device_has = ['fp64']", "device_has(aspect::fp64)"),
    ("disable_loop_pipelining = true", "disable_loop_pipelining"),
    ("initiation_interval = 3", "initiation_interval(3)"),
    ("max_concurrency = 4", "max_concurrency(4)"),
    ("use_stall_enable_clusters = true", "use_stall_enable_clusters"),
    ("loop_fuse = 2", "loop_fuse(2)"),
    ("loop_fuse_independent = 2", "loop_fuse_independent(2)"),
    ("pipelined = true", ""),
    ("use_stall_free_clusters = true", ""),
    ("maximum_registers = 256", ""),
    ("maximum_registers = true", ""),
    ("kernel_args_restrict = true", ""),
    ("prefer_softlogic = true; propagate_dsp_preference = true", ""),
];

pub(crate) const FUNCTION: &[Sample] = &[
    ("prefer_dsp = true", "prefer_dsp"),
    ("prefer_softlogic = true", "prefer_softlogic"),
    ("prefer_dsp = true; propagate_dsp_preference = true", "prefer_dsp propagate_dsp_preference"),
    ("loop_fuse = true", "loop_fuse"),
];

pub(crate) const ARGUMENT: &[Sample] = &[
    ("conduit = true", "conduit"),
    ("register_map = true", "register_map"),
    ("stable = true", "stable"),
    ("buffer_location = 3", "buffer_location<3>"),
    ("buffer_location = 1; awidth = 32", "buffer_location<1> awidth<32>"),
    ("buffer_location = 1; dwidth = 256", "buffer_location<1> dwidth<256>"),
    ("buffer_location = 1; latency = 7", "buffer_location<1> latency<7>"),
    ("buffer_location = 1; read_write_mode = 'read'", "buffer_location<1> read_write_mode_read"),
    ("buffer_location = 1; read_write_mode = 'write'", "buffer_location<1> read_write_mode_write"),
    (
        "buffer_location = 1; read_write_mode = 'read_write'",
        "buffer_location<1> read_write_mode_readwrite",
    ),
    ("buffer_location = 1; maxburst = 8", "buffer_location<1> maxburst<8>"),
    ("buffer_location = 1; wait_request = true", "buffer_location<1> wait_request_requested"),
    ("buffer_location = 1; wait_request = false", "buffer_location<1> wait_request_not_requested"),
    ("alignment = 64", "alignment<64>"),
    ("restrict = true", ""),
];

pub(crate) const LOOP: &[Sample] = &[
    ("unroll_full = true", "unroll"),
    ("unroll = 4", "unroll(4)"),
    ("nounroll = true", "nounroll"),
    ("initiation_interval = 3", "initiation_interval(3)"),
    ("max_concurrency = 4", "max_concurrency(4)"),
    ("ivdep = true", "ivdep"),
    ("ivdep = 4", "ivdep(4)"),
    ("disable_loop_pipelining = true", "disable_loop_pipelining"),
    ("pipelined = true", "enable_loop_pipelining"),
    ("loop_coalesce = true", "loop_coalesce"),
    ("loop_coalesce = 2", "loop_coalesce(2)"),
    ("max_interleaving = 1", "max_interleaving(1)"),
    ("speculated_iterations = 5", "speculated_iterations(5)"),
    ("nofusion = true", "nofusion"),
    ("loop_count_min = 2", "loop_count_min(2)"),
    ("loop_count_avg = 10", "loop_count_avg(10)"),
    ("loop_count_max = 100", "loop_count_max(100)"),
    ("max_reinvocation_delay = 6", "max_reinvocation_delay(6)"),
    ("speculated_iterations = 5; initiation_interval = 2; max_concurrency = 3", ""),
];

/// The other tests assert that each sample is emitted, so this fails for a property without a row.
#[test]
fn every_property_of_a_function_argument_or_loop_has_a_sample() {
    for (scope, samples) in [
        (Scope::Kernel, [KERNEL, FUNCTION].concat()),
        (Scope::Pointer, ARGUMENT.into()),
        (Scope::Loop, LOOP.into()),
    ] {
        for property in Definition::built_ins().filter(|it| it.scopes().contains(&scope)) {
            let is_sampled = samples.iter().any(|(list, _)| set(list).find(property).is_some());
            assert!(is_sampled, "{property:?} on a {}", scope.noun());
        }
    }
}
