//! Our metadata against what DPC++ wrote for the same knobs.

use std::sync::LazyLock;

use kernel_knobs_core::{Place, Site};
use kernel_knobs_llvm::{Function, Metadata, Module, Options, loop_metadata};
use kernel_knobs_properties::Scope;
use serde_json::Value;

use crate::samples::{ARGUMENT, FUNCTION, KERNEL, LOOP};
use crate::set;

/// The lines of IR in the record of `knobs`.
fn recorded(scope: &str, knobs: &str) -> Vec<&'static str> {
    static RECORDS: LazyLock<Vec<Value>> = LazyLock::new(|| {
        let text = std::fs::read_to_string("../../tests/fixtures/dpcpp/encodings.json").unwrap();
        serde_json::from_str(&text).unwrap()
    });
    let strings = |list: &'static Value| list.as_array().unwrap().iter().filter_map(Value::as_str);
    let is_wanted =
        |it: &&'static Value| it["scope"] == scope && strings(&it["knobs"]).eq(knobs.split(' '));
    strings(&RECORDS.iter().find(is_wanted).expect(knobs)["llvm"]["dpcpp"]).collect()
}

/// The attachments that a record has on the kernel, or on the function `helper`.
fn attachments(scope: &str, knobs: &str) -> String {
    let lines = recorded(scope, knobs).into_iter().filter_map(|line| line.split_once(": "));
    let attached = lines
        .filter(|(on, what)| ["kernel", "function helper"].contains(on) && what.starts_with('!'));
    attached.map(|(_, what)| what).collect::<Vec<_>>().join(" ")
}

#[test]
fn functions_get_the_attachments_of_dpcpp() {
    for (scope, samples, plain) in [
        ("kernel", KERNEL, Function::kernel("k", &[])),
        ("function", FUNCTION, Function::called("k")),
    ] {
        for (list, knobs) in samples {
            let mut function = plain.clone();
            function.apply(set(list), &Options::default()).unwrap().strict().unwrap();
            if !knobs.is_empty() {
                assert_eq!(function.attachments_text(), attachments(scope, knobs));
            }
        }
    }
}

#[test]
fn arguments_get_the_decorations_of_dpcpp() {
    for (list, knobs) in ARGUMENT {
        let mut kernel = Function::kernel("k", &[Scope::Pointer, Scope::Scalar]);
        kernel.apply_to_argument(0, set(list), &Options::default()).unwrap().strict().unwrap();
        if !knobs.is_empty() {
            assert_eq!(kernel.attachments_text(), attachments("argument", knobs));
            let attributes = kernel.attributes_text(0).unwrap();
            assert!(recorded("argument", knobs).iter().any(|line| line.ends_with(&attributes)));
        }
    }
}

#[test]
fn loops_get_the_hints_of_dpcpp() {
    let place = Place::new("k", Site::Loop(0));
    for (list, knobs) in LOOP {
        let (node, report) = loop_metadata(set(list), 0, &place, &Options::default()).unwrap();
        report.strict().unwrap();
        let Metadata::Tuple(operands) = node else { panic!("{node}") };
        if !knobs.is_empty() {
            // For ivdep, DPC++ also lists the arrays of the loop, which only its caller knows.
            assert_eq!((operands.len(), &operands[0]), (2, &Metadata::Reference(0)));
            let theirs = recorded("loop", knobs).pop().unwrap();
            assert!(theirs.ends_with(&format!(", {}}}", operands[1])), "{theirs}");
        }
    }
}

#[test]
fn the_other_spellings_of_dpcpp_are_read() {
    for (knobs, list) in [
        ("pipelined<5>", "pipelined = true; initiation_interval = 5"),
        ("pipelined<0>", "disable_loop_pipelining = true"),
        ("work_group_size<8,4>", "reqd_work_group_size = [4, 8]"),
        ("grf_size<128>", "maximum_registers = 128"),
        ("grf_size<256>", "maximum_registers = 256"),
        ("grf_size_automatic", "maximum_registers = true"),
    ] {
        let source = format!("define spir_kernel void @k() {} {{}}", attachments("kernel", knobs));
        let mut module = Module::parse(&source).unwrap();
        assert_eq!(module.function("k").unwrap().properties(&Options::default()), set(list));
    }
}
