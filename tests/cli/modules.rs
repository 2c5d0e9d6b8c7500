//! `knobs inspect`, `apply` and `retarget` on what DPC++ made.

use kernel_knobs::spirv::Profile;
use serde_json::{Map, Value, json};

use crate::{Desk, assert_has};

fn inspect(desk: &Desk, module: &str) -> Value {
    serde_json::from_str(&desk.succeeds(&format!("inspect {module} --json"))).unwrap()
}

/// The properties of a module, as a property file.
fn as_file(inspection: &Value) -> Value {
    let kernel = |kernel: &Value| {
        let mut table = kernel["properties"].clone();
        for part in ["arguments", "loops"] {
            let parts = kernel[part].as_array().unwrap().iter().enumerate();
            table[part] =
                parts.map(|(at, it)| (at.to_string(), it["properties"].clone())).collect();
        }
        (kernel["name"].as_str().unwrap().to_owned(), table)
    };
    json!({ "kernels": Map::from_iter(inspection["kernels"].as_array().unwrap().iter().map(kernel)) })
}

#[test]
fn a_plain_module_with_a_file_has_the_properties_of_the_tuned_one() {
    for name in ["scale", "grid", "ports"] {
        let (plain, tuned) = (format!("{name}_plain.spv"), format!("{name}_tuned.spv"));
        let desk = Desk::with(&[&plain, &tuned]);
        let wanted = as_file(&inspect(&desk, &tuned));
        assert_ne!(as_file(&inspect(&desk, &plain)), wanted);
        desk.write("knobs.json", wanted.to_string());
        desk.succeeds(&format!("apply {plain} --properties knobs.json --strict -o {plain}"));
        assert_eq!(as_file(&inspect(&desk, &plain)), wanted);
    }
}

#[test]
fn inspect_prints_tables() {
    let tables = Desk::with(&["scale_tuned.spv"]).succeeds("inspect scale_tuned.spv");
    for part in ["_ZTS5scale", "scheduler_target_fmax_mhz = 480", "SPV_INTEL_kernel_attributes"] {
        assert_has(&tables, part);
    }
}

#[test]
fn a_conflict_with_the_module_needs_override() {
    let desk = Desk::with(&["scale_tuned.spv"]);
    desk.write("csr.toml", "kernels._ZTS5scale.ip_interface_csr = true");
    let apply = "apply scale_tuned.spv --properties csr.toml -o out.spv";
    assert_has(&desk.refuses(apply), "at most one of ip_interface_csr and ip_interface_streaming");
    assert_has(&desk.succeeds(&format!("{apply} --override")), "removed ip_interface_streaming");
    assert_eq!(inspect(&desk, "out.spv")["kernels"][0]["properties"]["ip_interface_csr"], true);
}

#[test]
fn apply_makes_the_whole_module_fit_its_target() {
    let desk = Desk::with(&["scale_tuned.spv"]);
    desk.write("a.toml", "kernels._ZTS5scale.max_concurrency = 7");
    let apply = "apply scale_tuned.spv --properties a.toml --target portable -o out.spv";
    let report = desk.succeeds(apply);
    assert_has(&report, "ignored  kernel _ZTS5scale: max_concurrency = 7");
    assert_has(&report, "ignored  kernel _ZTS5scale: scheduler_target_fmax_mhz = 480");
    let extensions = inspect(&desk, "out.spv")["extensions"].take();
    let names: Vec<_> = extensions.as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["SPV_KHR_linkonce_odr"]);
    assert_has(&desk.refuses(&format!("{apply} --strict")), "strict mode");
}

#[test]
fn retarget_takes_a_name_or_a_profile() {
    let desk = Desk::with(&["scale_tuned.spv", "pipes.spv"]);
    desk.write("board.json", format!("\u{feff}{}", Profile::fpga_emulator().to_json()));
    assert_has(
        &desk.succeeds("retarget scale_tuned.spv --target board.json -o out.spv"),
        "_ZTS5scale",
    );
    desk.succeeds("retarget pipes.spv --target fpga -o out.spv");
    assert_eq!(desk.read("out.spv"), desk.read("pipes.spv"));
    assert_has(&desk.refuses("retarget pipes.spv --target portable -o out.spv"), "pipe");
    assert_has(&desk.refuses("retarget pipes.spv --target fgpa -o out.spv"), "fpga-emulator");
    assert_has(
        &desk.refuses("retarget pipes.spv --target pipes.spv -o out.spv"),
        "pipes.spv: not UTF-8",
    );
}

#[test]
fn apply_tunes_llvm_ir() {
    let desk = Desk::with(&[]);
    desk.write("K.LL", "define spir_kernel void @k(ptr %p) {\n  ret void\n}\n");
    desk.write(
        "a.toml",
        "[kernels.k]\nscheduler_target_fmax_mhz = 480\narguments.0.alignment = 64",
    );
    desk.succeeds("apply K.LL --properties a.toml -o out.ll");
    assert_eq!(
        desk.read("out.ll"),
        b"define spir_kernel void @k(ptr align 64 %p) !scheduler_target_fmax_mhz !{i32 480} {\n  ret void\n}\n"
    );
    let report = desk.succeeds("apply K.LL --properties a.toml --target fpga-emulator -o out.ll");
    assert_has(&report, "ignored  kernel k: scheduler_target_fmax_mhz = 480");
    desk.write("loop.toml", "kernels.k.loops.0.unroll = 2");
    assert_has(
        &desk.refuses("apply K.LL --properties loop.toml -o out.ll"),
        "translate it to SPIR-V",
    );
}

#[test]
fn what_is_no_module_is_named() {
    let desk = Desk::with(&["scale_plain.spv"]);
    desk.write("a.toml", "kernels.fir.pipelined = true");
    let module = desk.read("scale_plain.spv");
    for (name, contents, cause) in [
        ("a.spv", &b""[..], "empty file"),
        ("a.spv", b"BC\xc0\xde", "LLVM bitcode"),
        ("a.spv", b"OpCapability Kernel", "SPIR-V assembly"),
        ("a.spv", &module[..101], "malformed"),
        ("a.spv", &module, "it has _ZTS5scale"),
        ("a.ll", &module, "a SPIR-V module"),
    ] {
        desk.write(name, contents);
        let error = desk.refuses(&format!("apply {name} --properties a.toml -o out"));
        assert!(error.starts_with(&format!("error: {name}: ")) && error.contains(cause), "{error}");
    }
    std::fs::File::create(desk.0.path().join("huge.spv")).unwrap().set_len(1 << 31).unwrap();
    assert_has(&desk.refuses("inspect huge.spv"), "too large");
}
