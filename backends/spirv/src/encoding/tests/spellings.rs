//! DPC++'s spellings as properties.

use kernel_knobs_properties::catalogue::{
    ATOMIC64, BLOCK_RAM, DEPTH, FP16, FP64, MLAB, READ, READ_WRITE, WIDTH, WRITE,
};
use kernel_knobs_properties::{Definition, Label, PropertySet, Setting};

/// The properties that `knobs` come to, or `None` if the catalogue lacks one. `ivdep` of a named
/// array is a dependency array, and no property.
pub(super) fn translate(knobs: &[&str]) -> Option<PropertySet> {
    let mut set = PropertySet::new();
    for knob in knobs {
        let (name, arguments) = knob.split_once(['(', '<']).unwrap_or((knob, ""));
        let arguments = arguments.trim_end_matches([')', '>']);
        let numbers = arguments.split(',').filter_map(|number| number.parse().ok());
        for (name, numbers) in spelled(name, arguments, numbers.collect()) {
            let label = Label::new(if name == "merge" { "grp" } else { "" })?;
            set.push(Setting::new(Definition::find(name)?, &numbers).labelled(label));
        }
    }
    Some(set)
}

fn spelled<'n>(name: &'n str, arguments: &str, numbers: Vec<u32>) -> Vec<(&'n str, Vec<u32>)> {
    let flags = |names: &[&'n str]| names.iter().map(|&name| (name, vec![])).collect();
    let has = |word: &str| arguments.contains(word);
    let one = |name, number| vec![(name, vec![number])];
    let reversed = || numbers.iter().rev().copied().collect();
    match (name, numbers.as_slice()) {
        ("work_group_size", _) => vec![("reqd_work_group_size", reversed())],
        ("reqd_work_group_size" | "work_group_size_hint" | "max_work_group_size", _) => {
            vec![(name, reversed())]
        }
        ("no_global_work_offset", [0]) => vec![],
        ("no_global_work_offset" | "burst_coalesce", _) => flags(&[name]),
        ("streaming_interface" | "streaming_interface_accept_downstream_stall", _) => {
            flags(&["ip_interface_streaming"])
        }
        ("streaming_interface_remove_downstream_stall", _) => {
            flags(&["ip_interface_streaming", "ip_stall_free_return"])
        }
        ("register_map_interface" | "register_map_interface_do_not_wait_for_done_write", _) => {
            flags(&["ip_interface_csr"])
        }
        ("register_map_interface_wait_for_done_write", _) => {
            flags(&["ip_interface_csr", "ip_wait_for_done_write"])
        }
        ("pipelined", [0]) => flags(&["disable_loop_pipelining"]),
        ("pipelined", [_]) => vec![("pipelined", vec![]), ("initiation_interval", numbers)],
        ("device_has", _) => {
            let aspects = [("fp16", FP16), ("fp64", FP64), ("atomic64", ATOMIC64)];
            one(name, aspects.iter().filter(|(word, _)| has(word)).map(|(_, bit)| bit).sum())
        }
        ("math_dsp_control", _) => {
            let preference = if has("Softlogic") { "prefer_softlogic" } else { "prefer_dsp" };
            let propagates = has("::On") && !has("Compiler_default");
            flags(&[preference, "propagate_dsp_preference"][..1 + usize::from(propagates)])
        }
        ("read_write_mode_read", _) => one("read_write_mode", READ),
        ("read_write_mode_write", _) => one("read_write_mode", WRITE),
        ("read_write_mode_readwrite", _) => one("read_write_mode", READ_WRITE),
        ("wait_request_requested", _) => one("wait_request", 1),
        ("wait_request_not_requested", _) => one("wait_request", 0),
        ("unroll" | "loop_unroll" | "clang loop unroll", []) => flags(&["unroll_full"]),
        ("loop_unroll", [1]) => flags(&["nounroll"]),
        ("ivdep", _) if arguments.starts_with(char::is_alphabetic) => vec![],
        ("fpga_memory", _) if has("MLAB") => one(name, MLAB),
        ("fpga_memory", _) if has("BLOCK_RAM") => one(name, BLOCK_RAM),
        ("resource_mlab", _) => one("fpga_memory", MLAB),
        ("resource_block_ram", _) => one("fpga_memory", BLOCK_RAM),
        ("merge", _) => one(name, if has("depth") { DEPTH } else { WIDTH }),
        ("ram_stitching_min_ram", _) => one("force_pow2_depth", 0),
        ("ram_stitching_max_fmax", _) => one("force_pow2_depth", 1),
        _ => vec![(renamed(name), numbers)],
    }
}

fn renamed(name: &str) -> &str {
    match name {
        "sub_group_size" => "reqd_sub_group_size",
        "grf_size" | "grf_size_automatic" => "maximum_registers",
        "stall_free_clusters" => "use_stall_free_clusters",
        "fpga_loop_fuse" => "loop_fuse",
        "fpga_loop_fuse_independent" => "loop_fuse_independent",
        "__restrict" => "restrict",
        "loop_unroll" => "unroll",
        "enable_loop_pipelining" => "pipelined",
        "fpga_mem" => "fpga_memory",
        "num_banks" => "numbanks",
        "bi_directional_ports_true" => "true_dual_port",
        "bi_directional_ports_false" => "simple_dual_port",
        "clock_2x_true" => "doublepump",
        "clock_2x_false" => "singlepump",
        "max_private_copies" => "private_copies",
        "num_replicates" => "max_replicates",
        "statically_coalesce" => "dont_statically_coalesce",
        other => other,
    }
}
