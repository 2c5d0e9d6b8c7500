//! Inspecting DPC++'s modules. The expected values come from their C++ sources.

use kernel_knobs_properties::catalogue::BLOCK_RAM;
use kernel_knobs_spirv::rspirv::spirv::Op;
use kernel_knobs_spirv::{ArgumentType, KernelInfo};

use crate::support::*;

fn kernel(module: &str) -> KernelInfo {
    fixture(module).inspect().unwrap().kernels.remove(0)
}

#[test]
fn every_module_lists_its_kernels_with_their_arguments() {
    for name in FIXTURES {
        let kernels = fixture(name).inspect().unwrap().kernels;
        let found: Vec<_> =
            kernels.iter().map(|it| format!("{}/{}", &it.name[5..], it.arguments.len())).collect();
        let expected = match name.split('_').next().unwrap() {
            "debug" | "scale" => "scale/3",
            "grid" => "grid/3",
            "memory" => "histogram/3",
            "pipes" => "produce/2 consume/2 offer/2 take/1",
            "ports" => "ports/3",
            "reg" => "staged/3 spaces/3",
            "shared" => "sum/3 mean/3 fill/2",
            _ => "steps/2",
        };
        assert_eq!(found.join(" "), expected);
    }
}

#[test]
fn a_tuned_module_has_the_properties_of_its_source() {
    for (pair, tuning) in tunings() {
        let found = kernel(&format!("{pair}_tuned"));
        assert_eq!(found.knobs.properties, tuning.properties);
        for (number, expected) in tuning.loops {
            assert_eq!(found.loops[number as usize].knobs.properties, expected);
        }
        for (number, expected) in tuning.arguments {
            let argument = &found.arguments[number as usize];
            let is_pointer = argument.type_ == ArgumentType::Pointer { storage_class: 5 };
            let natural = if is_pointer { set![alignment(4)] } else { set![] };
            assert_eq!(argument.knobs.properties, expected.merged(&natural));
        }
    }
}

#[test]
fn loops_are_found_with_any_marker_or_none() {
    assert_eq!(kernel("scale_plain").loops.len(), 1);
    let loops = kernel("unstructured").loops.into_iter().map(|it| it.knobs.properties);
    assert!(
        loops
            .eq([set![initiation_interval(2), max_concurrency(4)], set![speculated_iterations(3)]])
    );
}

#[test]
fn memories_accesses_and_their_strings_are_listed() {
    let found = kernel("memory");
    let ram =
        set![fpga_memory(BLOCK_RAM), numbanks(4), bankwidth(4), doublepump, max_replicates(2)];
    assert!(found.memories.iter().map(|it| &it.knobs.properties).eq([&ram, &set![fpga_register]]));
    assert_eq!(found.memories[0].knobs.annotations, ["{sizeinfo:4,16}"]);
    assert_eq!(found.accesses[0].knobs.properties, set![burst_coalesce, cache(512)]);
    assert!(found.accesses[0].knobs.annotations.contains(&"{params:3}".into()));
    assert!(
        found.loops[0].knobs.other_hints[0].starts_with("loop control DEPENDENCY_ARRAY_INTEL 1 ")
    );
    assert_eq!(found.loops[1].knobs.properties, set![loop_count_max(4096)]);
    assert!(found.loops[2].knobs.is_empty());
}

#[test]
fn needs_come_from_use_as_well_as_from_declarations() {
    let found = fixture("reg_usm").inspect().unwrap();
    let needs = found.capabilities.iter().chain(&found.extensions);
    let undeclared: Vec<_> = needs.filter(|need| !need.declared).map(|need| &need.name).collect();
    assert_eq!(undeclared, ["KernelAttributesINTEL", "SPV_INTEL_usm_storage_classes"]);

    let pipes = fixture("pipes").inspect().unwrap().extensions;
    let fixed: Vec<_> =
        pipes.iter().filter(|need| !need.removable).map(|need| &need.name).collect();
    assert_eq!(fixed, ["SPV_INTEL_blocking_pipes"]);
}

#[test]
fn it_displays_as_tables() {
    let text = kernel("scale_tuned").to_string();
    let expected = "\
kernel _ZTS5scale
  no_global_work_offset = true
  scheduler_target_fmax_mhz = 480
  ip_interface_streaming = true
  ip_stall_free_return = true
  initiation_interval = 2
  pipelined = true
  argument 0  global pointer  alignment = 4
  argument 1  int32
  argument 2  int32
  loop 0      _ZNK4BodyclEv   initiation_interval = 3, max_concurrency = 4, speculated_iterations = 1
";
    assert_eq!(text, expected);
}

#[test]
fn names_from_a_module_stay_text() {
    let name = "\u{1b}[2J\nkernel";
    let module = rewritten(&fixture("scale_tuned"), |all| {
        for instruction in all {
            match instruction[0] {
                op if op == Op::EntryPoint as u32 => _ = instruction.splice(3.., pack(name)),
                op if op == Op::Name as u32 => _ = instruction.splice(2.., pack(name)),
                _ => {}
            }
        }
    });
    let module = with_extension(&module, name);
    let texts = [
        module.inspect().unwrap().to_string(),
        module.retarget(&kernel_knobs_spirv::Target::Portable).unwrap().1.to_string(),
        module.retarget(&cpu().into()).unwrap_err().to_string(),
        module.kernel_properties("other").unwrap_err().to_string(),
    ];
    for text in texts {
        assert!(text.contains("\\u{1b}[2J\\nkernel") && !text.contains('\u{1b}'), "{text}");
    }
}

#[cfg(feature = "serde")]
#[test]
fn it_serializes_with_properties_as_files_have_them() {
    let json = serde_json::to_value(fixture("ports_tuned").inspect().unwrap()).unwrap();
    let argument = &json["kernels"][0]["arguments"][1];
    assert_eq!(json["version"], "1.4");
    assert_eq!(argument["type"], serde_json::json!({"kind": "pointer", "storage_class": 5}));
    assert_eq!(argument["properties"]["read_write_mode"], "write");
}
