//! The verdicts of DPC++ on 342 lists of knobs, against ours on types and on data.

use std::fs;

use kernel_knobs_properties::{PropertySet, Scope, key};
use serde_json::{Value, json};

use crate::rustc;

/// Where our verdict is not the one that [`should_accept`] derives from the record.
const DIFFERENCES: &[(&str, &[&str])] = &[
    (
        "A property is given once, even with the same value.",
        &[
            "fpga_memory(\"MLAB\") + fpga_memory(\"MLAB\")",
            "kernel_args_restrict + kernel_args_restrict on nd_range<3>",
            "loop_fuse(2) + loop_fuse(2)",
            "max_global_work_dim(1) + max_global_work_dim(1) on nd_range<3>",
            "max_work_group_size(4,4,4) + max_work_group_size(4,4,4) on nd_range<3>",
            "numbanks(2) + numbanks(2)",
            "reqd_work_group_size(8) + reqd_work_group_size(8) on nd_range<1>",
            "scheduler_target_fmax_mhz(300) + scheduler_target_fmax_mhz(300) on nd_range<3>",
            "use_stall_enable_clusters + use_stall_enable_clusters",
        ],
    ),
    (
        "DPC++ has two spellings with different rules. We follow the stricter one.",
        &["num_banks<3> on fpga_mem", "unroll(0)"],
    ),
    (
        "The catalogue has no properties of global variables, and no ivdep for a single array.",
        &["implement_in_csr_on", "ivdep(a) + ivdep(b,4)"],
    ),
    (
        "DPC++ drops these from a called function. We emit them.",
        &[
            "initiation_interval(1)",
            "initiation_interval(2) + max_concurrency(2)",
            "max_concurrency(0)",
        ],
    ),
    (
        "No specification forbids it, so it is accepted with a note.",
        &["pipelined<2> + register_map_interface<> on single_task"],
    ),
    (
        "A size always has three dimensions, so its rank cannot differ from that of a launch.",
        &["reqd_work_group_size(8,4) on nd_range<3>", "work_group_size<8,4> on nd_range<3>"],
    ),
    (
        "The mistake is in C++ syntax: a list cannot stand on a statement, and a flag has no value.",
        &[
            "initiation_interval(2) on non-loop statement",
            "no_global_work_offset(0) + no_global_work_offset(1) on nd_range<3>",
        ],
    ),
];

struct Case {
    record: Value,
    scope: Scope,
    /// An error if a file cannot say it; then no type can either.
    set: Result<PropertySet, serde_json::Error>,
}

impl Case {
    fn new(record: Value) -> Self {
        let on = record["on"].as_str().unwrap_or_default();
        let scope = match (record["scope"].as_str().unwrap(), on) {
            ("kernel", _) => Scope::Kernel,
            ("function", _) => Scope::Function,
            ("argument", "annotated_arg<int>") | (_, "function parameter") => Scope::Scalar,
            ("argument", _) => Scope::Pointer,
            ("loop", _) => Scope::Loop,
            ("memory" | "global", _) => Scope::Memory,
            ("access", "load") => Scope::Load,
            ("access", "store") => Scope::Store,
            other => panic!("unknown scope {other:?}"),
        };
        let mut knobs = record["knobs"].as_array().unwrap().iter().map(respell);
        let set = knobs.try_fold(PropertySet::new(), |set, table| {
            serde_json::from_value(table).map(|more| set.merged(&more))
        });
        // DPC++ gives this to every single task that does not say otherwise.
        let single_task = PropertySet::new().with::<key::max_global_work_dim>(&[0]);
        let set =
            set.map(|set| if on == "single_task" { single_task.overridden(&set) } else { set });
        Self { record, scope, set }
    }

    fn name(&self) -> String {
        let text = self.record["text"].as_str().unwrap();
        self.record["on"].as_str().map_or(text.into(), |on| format!("{text} on {on}"))
    }

    fn is_accepted(&self) -> bool {
        self.set.as_ref().is_ok_and(|set| set.validate(self.scope).is_ok())
    }

    /// A warning or a finding means that DPC++ drops, alters or miscompiles something.
    fn should_accept(&self) -> bool {
        self.record["verdict"] == "accept" && self.record["finding"].is_null()
    }
}

/// One knob of DPC++ as the table of a property file.
fn respell(knob: &Value) -> Value {
    let (name, values) = (knob["name"].as_str().unwrap(), knob["values"].as_array().unwrap());
    let reversed: Value = values.iter().rev().cloned().collect();
    let plain = match &values[..] {
        [] => json!(true),
        [Value::String(word)] => json!(word.to_lowercase().replace("aspect::", "")),
        [one] => one.clone(),
        several => json!(several),
    };
    match (name, plain.as_i64()) {
        ("work_group_size", _) => json!({ "reqd_work_group_size": reversed }),
        _ if name.contains("work_group_size") => json!({ name: reversed }),
        ("sub_group_size", _) => json!({ "reqd_sub_group_size": plain }),
        ("no_global_work_offset", Some(0)) => json!({}),
        ("no_global_work_offset", _) => json!({ name: true }),
        ("streaming_interface" | "streaming_interface_accept_downstream_stall", _) => {
            json!({ "ip_interface_streaming": true })
        }
        ("streaming_interface_remove_downstream_stall", _) => {
            json!({ "ip_interface_streaming": true, "ip_stall_free_return": true })
        }
        ("register_map_interface", _) => json!({ "ip_interface_csr": true }),
        ("register_map_interface_wait_for_done_write", _) => {
            json!({ "ip_interface_csr": true, "ip_wait_for_done_write": true })
        }
        ("pipelined", Some(-1)) | ("enable_loop_pipelining", _) => json!({ "pipelined": true }),
        ("pipelined", Some(0)) => json!({ "disable_loop_pipelining": true }),
        ("pipelined", _) => json!({ "pipelined": true, "initiation_interval": plain }),
        ("grf_size" | "grf_size_automatic", _) => json!({ "maximum_registers": plain }),
        ("read_write_mode_read", _) => json!({ "read_write_mode": "read" }),
        ("read_write_mode_write", _) => json!({ "read_write_mode": "write" }),
        ("wait_request_requested", _) => json!({ "wait_request": true }),
        ("unroll", None) => json!({ "unroll_full": true }),
        ("loop_unroll", _) => json!({ "unroll": plain }),
        ("force_pow2_depth", Some(on @ (0 | 1))) => json!({ name: on == 1 }),
        ("num_banks", _) => json!({ "numbanks": plain }),
        ("resource_mlab", _) => json!({ "fpga_memory": "mlab" }),
        ("resource_block_ram", _) => json!({ "fpga_memory": "block_ram" }),
        ("statically_coalesce", _) => json!({ "dont_statically_coalesce": plain == false }),
        _ => json!({ name: plain }),
    }
}

fn cases() -> Vec<Case> {
    let text = fs::read_to_string("../tests/fixtures/dpcpp/verdicts.json").unwrap();
    let records: Vec<Value> = serde_json::from_str(&text).unwrap();
    assert_eq!(records.len(), 342);
    records.into_iter().map(Case::new).collect()
}

#[test]
fn sets_differ_from_dpcpp_only_where_a_reason_is_listed() {
    let cases = cases();
    let differing = cases.iter().filter(|case| case.is_accepted() != case.should_accept());
    let mut differing: Vec<_> = differing.map(Case::name).collect();
    let mut listed: Vec<_> = DIFFERENCES.iter().flat_map(|(_, names)| names.to_vec()).collect();
    differing.sort();
    listed.sort();
    assert_eq!(differing, listed);
}

#[test]
fn types_get_the_verdicts_of_sets() {
    let lists = cases().into_iter().filter_map(|case| Some((case.scope, case.set.ok()?)));
    rustc::assert_types_agree(&lists.collect::<Vec<_>>());
}

/// A case must not pass because [`respell`] missed a name.
#[test]
fn only_these_knobs_are_not_in_the_catalogue() {
    let errors = cases().into_iter().filter_map(|case| Some(case.set.err()?.to_string()));
    let unknown = errors.filter_map(|error| {
        Some(error.strip_prefix("there is no property `")?.split_once('`')?.0.to_owned())
    });
    let mut unknown: Vec<_> = unknown.collect();
    unknown.dedup();
    assert_eq!(
        unknown,
        [
            "vec_type_hint",
            "loop_count",
            "init_mode_reset",
            "host_access_read",
            "implement_in_csr_on"
        ]
    );
}

#[test]
fn the_manual_counts_what_only_we_reject() {
    let cases = cases();
    let count = |verdict: &str, finding: Option<&str>| {
        let is_such = |case: &&Case| {
            case.record["verdict"] == verdict && case.record["finding"].as_str() == finding
        };
        let rejected = cases.iter().filter(is_such).filter(|case| !case.is_accepted()).count();
        format!("| {} | {rejected} |", cases.iter().filter(is_such).count())
    };
    let findings = ["forbidden", "contradictory", "unsupported", "altered", "dropped"];
    let mut rows = vec![count("error", None), count("warning", None), count("accept", None)];
    rows.extend(findings.map(|finding| count("accept", Some(finding))));
    let silent = cases.iter().filter(|it| it.record["verdict"] == "accept" && !it.is_accepted());
    rows.push(format!("reject {} that DPC++ compiles without", silent.count()));

    let manual = fs::read_to_string("../docs/migrating.md").unwrap();
    assert!(rows.iter().all(|row| manual.contains(row)), "{rows:#?}");
}
