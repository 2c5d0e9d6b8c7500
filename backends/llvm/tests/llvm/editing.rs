//! Changing a file that exists.

use fastrand::Rng;
use kernel_knobs_core::Outcome;
use kernel_knobs_llvm::{Error, Module, Options, Target};
use kernel_knobs_properties::{OnConflict, key};

use crate::samples::{ARGUMENT, FUNCTION, KERNEL};
use crate::{set, tune};

pub(crate) const AWKWARD: &str = include_str!("awkward.ll");
pub(crate) const OVERRIDE: Options<'_> =
    Options { target: Target::Fpga, on_conflict: OnConflict::Override, encodings: &[] };

fn kernel(attachments: &str) -> String {
    format!("define spir_kernel void @k() {attachments} {{ ret void }}")
}

#[test]
fn only_the_header_of_the_function_changes() {
    for source in [AWKWARD.into(), AWKWARD.replace('\n', "\r\n")] {
        let list = "reqd_work_group_size = [4, 2]; ip_interface_csr = true";
        let expected = source.replacen(
            "!reqd_work_group_size !1 !kernel_arg_buffer_location !2",
            r#"!reqd_work_group_size !{i32 4, i32 2, i32 1} !kernel_arg_buffer_location !2 !ip_interface !{!"csr"}"#,
            1,
        );
        assert_eq!(tune(&source, None, list, &Options::default()), Ok(expected));
        assert_eq!(
            tune(&source, None, "reqd_work_group_size = 8", &OVERRIDE).as_ref(),
            Ok(&source)
        );
    }
}

#[test]
fn a_quoted_name_is_given_as_plain_text() {
    let mut module = Module::parse(AWKWARD).unwrap();
    module.function("a \"b\" {").unwrap().apply(set("prefer_dsp = true"), &OVERRIDE).unwrap();
    let expected = AWKWARD.replace("ptr @personality {", "ptr @personality !prefer_dsp !{i32 1} {");
    assert_eq!(module.to_string(), expected);
}

#[test]
fn attributes_go_on_real_pointers_only() {
    let tuned = tune(AWKWARD, None, "kernel_args_restrict = true", &OVERRIDE).unwrap();
    let tuned = tune(&tuned, Some(0), "alignment = 64", &OVERRIDE).unwrap();
    let expected = AWKWARD.replace(r#"align 4 "a"="b)" %"#, r#"align 64 "a"="b)" noalias %"#);
    assert_eq!(tuned, expected.replace("%v, ptr)", "%v, ptr noalias)"));
    for scalar in 1..4 {
        let error =
            tune(AWKWARD, Some(scalar), "alignment = 64", &OVERRIDE).unwrap_err().to_string();
        assert!(error.ends_with("alignment cannot be applied to a scalar argument."), "{error}");
    }
    assert_eq!(
        tune(
            "define cc 76 void @k(%T addrspace(1)*%p, i8*) {}",
            None,
            "kernel_args_restrict = true",
            &OVERRIDE
        )
        .unwrap(),
        "define cc 76 void @k(%T addrspace(1)* noalias%p, i8* noalias) {}"
    );
}

#[test]
fn a_new_value_replaces_every_spelling_of_the_old_one() {
    let source = kernel("!spirv.Decorations !{!{i32 5919, i32 1}, !{i32 5917, i32 5}}");
    assert_eq!(
        tune(&source, None, "initiation_interval = 2", &Options::default()).unwrap(),
        kernel("!spirv.Decorations !{!{i32 5919, i32 1}} !initiation_interval !{i32 2}")
    );
    let tuned = tune(AWKWARD, Some(0), "buffer_location = 1", &Options::default()).unwrap();
    assert!(tuned.contains(
        "!kernel_arg_buffer_location !{i32 -1, i32 -1, i32 -1, i32 -1, i32 7} \
         !spirv.ParameterDecorations !{!{!{i32 5921, i32 1}}, !{}, !{}, !{}, !{}} ; the end"
    ));
    assert_eq!(
        tune(
            &kernel("!sycl_declared_aspects !{i32 6, i32 9}"),
            None,
            "device_has = ['fp16', 'atomic64']",
            &OVERRIDE
        )
        .unwrap(),
        kernel("!sycl_declared_aspects !{i32 9, i32 5, i32 28}")
    );
}

#[test]
fn a_conflict_with_the_file_is_an_error_unless_overridden() {
    let source = kernel(r#"!ip_interface !{!"csr", !"wait_for_done_write"}"#);
    assert_eq!(
        tune(&source, None, "ip_interface_streaming = true", &Options::default())
            .unwrap_err()
            .to_string(),
        "kernel k: at most one of ip_interface_csr and ip_interface_streaming can be applied to an \
         IP component. (The IR has ip_interface_csr = true; override to remove it.)"
    );
    assert_eq!(
        tune(&source, None, "ip_interface_streaming = true", &OVERRIDE).unwrap(),
        kernel(r#"!ip_interface !{!"streaming"}"#)
    );
}

#[test]
fn a_property_that_llvm_spirv_would_drop_is_refused() {
    let called = "define spir_func void @k(ptr %p) {}";
    let error = tune(called, None, "scheduler_target_fmax_mhz = 480", &OVERRIDE).unwrap_err();
    assert!(error.to_string().ends_with("cannot be applied to a called function."));
    assert!(matches!(
        tune(called, Some(0), "stable = true", &OVERRIDE),
        Err(Error::NotAKernel { .. })
    ));
    assert!(matches!(
        tune(AWKWARD, Some(5), "", &OVERRIDE),
        Err(Error::NoSuchArgument { count: 5, .. })
    ));
}

#[test]
fn other_targets_ignore_what_they_lack_and_say_so() {
    let list =
        set("scheduler_target_fmax_mhz = 480; work_group_size_hint = 8; reqd_sub_group_size = 8");
    for (target, emitted) in [
        (Target::Portable, "reqd_sub_group_size = 8; work_group_size_hint = 8"),
        (Target::FpgaEmulator, "reqd_sub_group_size = 8"),
    ] {
        let (source, options) = (kernel(""), Options { target, ..Options::default() });
        let mut module = Module::parse(&source).unwrap();
        let function = module.function("k").unwrap();
        let report = function.apply(list.clone(), &options).unwrap();
        assert_eq!(function.properties(&options), set(emitted));
        assert_eq!(report.with_outcome(Outcome::Ignored).count(), 3 - set(emitted).len());
    }
}

#[test]
fn what_is_reported_as_ignored_is_not_in_the_output() {
    let (list, portable) =
        ("max_concurrency = 2", Options { target: Target::Portable, ..OVERRIDE });
    let tuned = tune(&kernel(""), None, list, &OVERRIDE).unwrap();
    assert_eq!(tune(&tuned, None, list, &portable).unwrap(), kernel(""));
}

#[test]
fn stripping_leaves_what_the_target_takes() {
    let source = "define spir_kernel void @k(ptr %p) {}";
    let tuned = tune(source, None, "reqd_sub_group_size = 8; pipelined = true", &OVERRIDE).unwrap();
    let tuned = tune(&tuned, Some(0), "alignment = 8; conduit = true", &OVERRIDE).unwrap();
    let mut module = Module::parse(&tuned).unwrap();
    assert!(module.strip(&OVERRIDE).unwrap().entries().is_empty());

    let report = module.strip(&Options { target: Target::Portable, ..OVERRIDE }).unwrap();
    assert!(report.entries().iter().map(|it| &*it.name).eq(["pipelined", "conduit"]));
    let stripped = module.to_string();
    let mut module = Module::parse(&stripped).unwrap();
    let kernel = module.function("k").unwrap();
    assert_eq!(kernel.properties(&OVERRIDE), set("reqd_sub_group_size = 8"));
    assert_eq!(kernel.argument_properties(0, &OVERRIDE).unwrap(), set("alignment = 8"));
}

#[test]
fn random_retuning_reads_back_and_is_idempotent() {
    let (mut random, mut source) = (Rng::with_seed(1), AWKWARD.to_owned());
    for _ in 0..2000 {
        let argument = random.choice([None, None, Some(0), Some(4)]).unwrap();
        let samples =
            if argument.is_some() { ARGUMENT.into() } else { [KERNEL, FUNCTION].concat() };
        let (list, _) = random.choice(samples).unwrap();
        source = tune(&source, argument, list, &OVERRIDE).unwrap();
        assert_eq!(tune(&source, argument, list, &Options::default()).as_ref(), Ok(&source));

        let mut module = Module::parse(&source).unwrap();
        let function = module.function("k").unwrap();
        let read = match argument {
            Some(number) => function.argument_properties(number, &OVERRIDE).unwrap(),
            None => function.properties(&OVERRIDE),
        };
        let list = set(list).without::<key::kernel_args_restrict>();
        assert_eq!(list.difference(&read).next(), None, "{source}");
    }
    assert!(source.len() < AWKWARD.len() + 1500, "retuning leaves rubbish behind: {source}");
}

#[test]
fn a_file_of_10_000_kernels_is_tuned_in_one_pass() {
    let file = |tail: &str| {
        (0..10_000).map(|it| format!("define spir_kernel void @k{it}(){tail} {{}}\n")).collect()
    };
    let (source, expected): (String, String) = (file(""), file(" !stall_free !{i32 1}"));
    let (mut module, list) =
        (Module::parse(&source).unwrap(), set("use_stall_free_clusters = true"));
    for index in 0..10_000 {
        module.function(&format!("k{index}")).unwrap().apply(list.clone(), &OVERRIDE).unwrap();
    }
    assert!(module.to_string() == expected);
}
