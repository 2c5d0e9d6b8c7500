//! The command on LLVM IR.

use serde_json::json;

use crate::modules::inspect;
use crate::{Desk, assert_has};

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
    desk.write("none.toml", "[kernels]");
    let report = desk.succeeds("apply out.ll -p none.toml --target fpga-emulator -o out.ll");
    assert_eq!(inspect(&desk, "out.ll")["kernels"][0]["properties"], json!({}));
    assert_has(&report, "ignored  kernel k: scheduler_target_fmax_mhz = 480");
    desk.write("loop.toml", "kernels.k.loops.0.unroll = 2");
    assert_has(
        &desk.refuses("apply K.LL --properties loop.toml -o out.ll"),
        "translate it to SPIR-V",
    );
}

#[test]
fn inspect_lists_kernels_and_tuned_functions() {
    let desk = Desk::with(&[]);
    desk.write(
        "a.ll",
        "define void @plain() { ret void }
         define void @helper(ptr %p) !prefer_dsp !{i32 1} { ret void }
         define spir_kernel void @k(ptr align 8 %p, i32 %n) !max_concurrency !{i32 2} { ret void }",
    );
    assert_eq!(
        desk.succeeds("inspect a.ll"),
        "LLVM IR\n\nkernel k\n  max_concurrency = 2\n  argument 0  pointer  alignment = 8\n  \
         argument 1  scalar\n\nfunction helper\n  prefer_dsp = true\n"
    );
    let found = inspect(&desk, "a.ll");
    assert_eq!(found["kernels"][0]["arguments"][0]["properties"], json!({ "alignment": 8 }));
    assert_eq!(found["functions"][0]["properties"], json!({ "prefer_dsp": true }));
}

#[test]
fn nothing_pretends_to_translate() {
    let desk = Desk::with(&["scale_plain.spv"]);
    desk.write("a.ll", "define spir_kernel void @k() { ret void }");
    desk.write("a.toml", "[kernels]");
    assert_has(&desk.refuses("apply a.ll -p a.toml -o b.spv"), "b.spv would hold LLVM IR");
    assert_has(&desk.refuses("apply scale_plain.spv -p a.toml -o b.ll"), "b.ll would hold SPIR-V");
    assert_has(&desk.refuses("retarget a.ll -t portable -o b.ll"), "translate LLVM IR to SPIR-V");
}
