//! `knobs inspect`, `apply` and `retarget` on what DPC++ made.

use kernel_knobs::spirv::Profile;
use serde_json::{Map, Value, json};

use crate::{Desk, assert_has};

pub(crate) fn inspect(desk: &Desk, module: &str) -> Value {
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
fn retarget_can_keep_just_the_kernels_that_fit() {
    let (desk, retarget) =
        (Desk::with(&["pipes.spv"]), "retarget pipes.spv -t portable -o out.spv");
    assert_has(
        &desk.refuses(retarget),
        "by _ZTS7produce, _ZTS7consume\n`knobs retarget --drop-kernels`",
    );
    assert_has(&desk.refuses(&format!("{retarget} --drop-kernels --strict")), "strict mode");
    assert_has(
        &desk.succeeds(&format!("{retarget} --drop-kernels")),
        "refused  kernel _ZTS7produce",
    );
    let kept = as_file(&inspect(&desk, "out.spv"));
    assert!(kept["kernels"].as_object().unwrap().keys().eq(["_ZTS4take", "_ZTS5offer"]));
}

#[test]
fn what_the_module_has_no_place_for_is_refused() {
    let desk = Desk::with(&["scale_plain.spv"]);
    for (entry, cause) in [
        ("scale = {}", "no kernel named scale"),
        ("_ZTS5scale.arguments.3 = {}", "there is no argument 3"),
        ("_ZTS5scale.arguments.1.buffer_location = 1", "a scalar argument"),
        ("_ZTS5scale.loops.1.unroll = 2", "there is no loop 1"),
        ("_ZTS5scale.memories.0.numbanks = 2", "the only tables in a kernel"),
    ] {
        desk.write("a.toml", format!("kernels.{entry}"));
        assert_has(&desk.refuses("apply scale_plain.spv -p a.toml -o out.spv"), cause);
    }
}

#[test]
fn names_from_a_module_stay_text() {
    // As long as the name that it replaces. `Desk` asserts that no control character is printed.
    let (desk, name) = (Desk::with(&["scale_tuned.spv"]), "\u{1b}[2J\u{9b}\"\u{202e}");
    let mut module = desk.read("scale_tuned.spv");
    while let Some(at) = module.windows(10).position(|it| it == b"_ZTS5scale") {
        module[at..at + 10].copy_from_slice(name.as_bytes());
    }
    desk.write("a.spv", module);
    desk.write("a.ll", r#"define spir_kernel void @"\1B[2J\C2\9B\22\E2\80\AE"() { ret void }"#);
    desk.write("a.json", json!({ "kernels": { name: { "pipelined": true } } }).to_string());
    desk.write("other.toml", "kernels.other = {}");
    let shown = r#"\u{1b}[2J\u{9b}"\u{202e}"#;
    for module in ["a.spv", "a.ll"] {
        assert_eq!(inspect(&desk, module)["kernels"][0]["name"], name);
        assert_has(&desk.succeeds(&format!("inspect {module}")), shown);
        assert_has(&desk.succeeds(&format!("apply {module} -p a.json -o out")), shown);
        assert_has(&desk.refuses(&format!("apply {module} -p other.toml -o out")), shown);
    }
    assert_has(&desk.succeeds("retarget a.spv -t portable -o out"), shown);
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

#[test]
fn a_file_may_need_what_the_module_has() {
    let desk = Desk::with(&["scale_plain.spv"]);
    desk.write("first.toml", "kernels._ZTS5scale.arguments.0.buffer_location = 1");
    desk.write("second.toml", "\nkernels._ZTS5scale.arguments.0.dwidth = 64");
    let error = desk.refuses("apply scale_plain.spv --properties second.toml -o out.spv");
    assert!(error.contains("second.toml:2") && error.contains("buffer_location"), "{error}");
    desk.succeeds("apply scale_plain.spv --properties first.toml -o out.spv");
    let report = desk.succeeds("apply out.spv --properties second.toml -o out.spv");
    assert!(report.contains("emitted  argument 0 of _ZTS5scale: dwidth = 64"), "{report}");
}
