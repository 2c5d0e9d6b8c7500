//! Every record of what DPC++ writes for a property of the catalogue.

use std::collections::BTreeSet;

use kernel_knobs_properties::{PropertySet, Scope};
use serde_json::Value;

use super::spellings::translate;
use super::{array, planned, read_back};
use crate::encoding::{Item, Plan, Subject};
use crate::module::{Attachment, text, walk};
use crate::{KernelTuning, Module, OnConflict, Target};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/dpcpp");

/// The records that are of no property, by the start of their knob or name.
const OUTSIDE_THE_CATALOGUE: &[&str] = &[
    "vec_type_hint",
    "loop_count(",
    "lsu",
    "fpga_reg(",
    "device_ptr",
    "host_ptr",
    "latency_anchor_id",
    "streaming_interface + register_map_interface",
    "single_task",
];

/// Why a record differs on purpose from what this crate writes.
fn difference(record: &Record) -> Option<&'static str> {
    let is = |start| record.knobs[0].starts_with(start);
    let is_dropped = record.items.is_empty();
    Some(match record.scope {
        _ if is("device_has") && !is("device_has()") => {
            "it is declared as capabilities, or refused"
        }
        _ if is("grf_size") => "the mode is written, and not a string from sycl-post-link",
        _ if is("clang loop unroll") => "Unroll alone is written, as for #pragma unroll",
        _ if is_dropped && record.knobs[0].ends_with("stall_free_clusters") => "DPC++ lacks it",
        Scope::Pointer if is_dropped => "DPC++ drops restrict",
        Scope::Function if is_dropped => "DPC++ drops it; here it is written, or refused",
        _ if record.json["spirv"][0]["op"] == "OpExecutionModeId" => "the literal form is written",
        _ => return None,
    })
}

struct Record {
    json: Value,
    knobs: Vec<String>,
    scope: Scope,
    /// The opcode, then the enumerant or mask, then the operands. The id of a variable is 77.
    items: BTreeSet<Vec<u32>>,
}

fn records() -> Vec<Record> {
    let json = std::fs::read_to_string(format!("{FIXTURES}/encodings.json")).unwrap();
    let records: Vec<Value> = serde_json::from_str(&json).unwrap();
    records.into_iter().filter(|json| json["observed"] == true).filter_map(Record::new).collect()
}

fn list(json: &Value) -> impl Iterator<Item = &Value> {
    json.as_array().into_iter().flatten()
}

fn number(json: &Value) -> u32 {
    json.as_u64().unwrap_or(0) as u32
}

fn words(item: &Value) -> Vec<u32> {
    let operands = list(&item["operands"]).flat_map(|operand| match operand.as_str() {
        Some(id) if id.starts_with("<id") => vec![77],
        Some(string) => text::words(string),
        None => vec![number(operand)],
    });
    let opcode = if item["op"] == "OpLoopControlINTEL" { 246 } else { number(&item["opcode"]) };
    [opcode, number(&item["value"])].into_iter().chain(operands).collect()
}

impl Record {
    fn new(json: Value) -> Option<Self> {
        let scope = match (json["scope"].as_str()?, json["on"].as_str()) {
            ("kernel", _) => Scope::Kernel,
            ("function", _) => Scope::Function,
            ("argument", Some("annotated_arg<int>")) => Scope::Scalar,
            ("argument", _) => Scope::Pointer,
            ("loop", _) => Scope::Loop,
            ("memory", _) => Scope::Memory,
            ("access", Some("store")) => Scope::Store,
            ("access", _) => Scope::Load,
            _ => return None,
        };
        let mut knobs: Vec<_> =
            list(&json["knobs"]).map(|it| it.as_str().unwrap().to_owned()).collect();
        if knobs.is_empty() {
            // These were made with llvm-spirv, from metadata.
            knobs.push(match (json["name"].as_str()?, number(&json["spirv"][0]["operands"][0])) {
                (name @ ("maximum_registers" | "buffer_location"), value @ 1..) => {
                    format!("{name}({value})")
                }
                (name, _) => name.into(),
            });
        }
        Some(Self { items: list(&json["spirv"]).map(words).collect(), json, knobs, scope })
    }

    fn properties(&self) -> Option<PropertySet> {
        let is_outside = OUTSIDE_THE_CATALOGUE.iter().any(|start| self.knobs[0].starts_with(start));
        let knobs: Vec<_> = self.knobs.iter().map(String::as_str).collect();
        (!is_outside).then(|| translate(&knobs).unwrap_or_else(|| panic!("unknown: {knobs:?}")))
    }

    fn plan(&self, set: &PropertySet) -> Option<Plan> {
        set.validate(self.scope).ok()?;
        let subject = match self.json["on"].as_str() {
            Some("fpga_mem") => Subject::default(),
            Some("const global array") => array(4, 4),
            _ => array(4, 64),
        };
        let mut plan = planned(set, self.scope, subject).unwrap().0;
        let operands: Vec<_> = list(&self.json["spirv"][0]["operands"]).collect();
        let pairs =
            operands.windows(2).filter(|pair| pair[0].is_string() && self.scope == Scope::Loop);
        let pairs: Vec<_> = pairs.map(|pair| (77, number(pair[1]))).collect();
        plan.add_dependency_array(&pairs, &subject, &Target::Fpga).unwrap();
        Some(plan)
    }

    /// The capabilities and extensions, as the specifications have them.
    fn needs(&self) -> (BTreeSet<u32>, BTreeSet<&str>) {
        let capabilities = list(&self.json["capabilities"]).map(|it| number(&it["value"]));
        let mut capabilities: BTreeSet<_> = capabilities.collect();
        let mut extensions: BTreeSet<_> =
            list(&self.json["extensions"]).filter_map(Value::as_str).collect();
        // DPC++ declares the wrong capability for this mode, which its single tasks all have.
        if self.knobs[0].starts_with("max_global_work_dim") && capabilities.remove(&5897) {
            capabilities.insert(5892);
        }
        if capabilities.contains(&6161) {
            capabilities.remove(&5897);
        }
        // These come with the instruction, which is not the table's choice.
        capabilities.remove(&5886);
        extensions.remove("SPV_INTEL_unstructured_loop_controls");
        (capabilities, extensions)
    }
}

fn is_as_recorded(plan: &Plan, record: &Record) -> bool {
    let item =
        |opcode: u32| move |item: &Item| [&[opcode, item.enumerant][..], &item.operands].concat();
    let mut items: BTreeSet<_> = plan.modes.iter().map(item(16)).collect();
    items.extend(plan.decorations.iter().chain(&plan.pointer_decorations).map(item(71)));
    items.extend(
        (record.scope == Scope::Loop).then(|| [vec![246], plan.loop_control.words()].concat()),
    );
    let capabilities = plan.needs.capabilities.iter().copied().collect();
    let extensions = plan.needs.extensions.iter().map(|name| &**name).collect();
    items == record.items && (capabilities, extensions) == record.needs()
}

#[test]
fn the_table_writes_what_dpcpp_writes_but_for_the_listed_differences() {
    let (mut same, mut different) = (0, 0);
    for record in records() {
        let Some(set) = record.properties() else { continue };
        let plan = record.plan(&set);
        let is_same = plan.as_ref().is_some_and(|plan| is_as_recorded(plan, &record));
        assert_eq!(is_same, difference(&record).is_none(), "{:?}: {plan:?}", record.knobs);
        let Some(mut plan) = plan.filter(|_| is_same) else {
            different += 1;
            continue;
        };
        same += 1;
        let read = read_back(&mut plan);
        let lost: Vec<_> = set.difference(&read).map(|setting| setting.name()).collect();
        assert!(matches!(lost[..], [] | ["kernel_args_restrict" | "device_has"]), "{lost:?}");
    }
    assert_eq!((same, different), (178, 25));
}

#[test]
fn wrapper_and_inner_function_get_what_dpcpp_gives_each() {
    // The ids in scale_plain.spv, whose first argument is a pointer and whose second is not.
    const FUNCTIONS: [u32; 2] = [81, 7];
    const PARAMETERS: [[u32; 2]; 2] = [[82, 8], [83, 9]];
    let bytes = std::fs::read(format!("{FIXTURES}/scale_plain.spv")).unwrap();
    let plain = Module::from_bytes(&bytes).unwrap();
    let attached = |module: &Module<'_>| -> BTreeSet<_> {
        let all = walk(module.words(), 5..module.words().len()).filter_map(Attachment::new);
        all.map(|it| (it.target(), [&[it.instruction.opcode()], it.instruction.tail(2)].concat()))
            .collect()
    };
    let mut count = 0;
    for record in records() {
        let is_from_source =
            list(&record.json["knobs"]).count() > 0 && difference(&record).is_none();
        let Some(set) = record.properties().filter(|_| is_from_source) else { continue };
        let argument = usize::from(record.scope == Scope::Scalar);
        let tuning = match record.scope {
            Scope::Kernel => KernelTuning::new("_ZTS5scale", set),
            Scope::Pointer | Scope::Scalar => KernelTuning::new("_ZTS5scale", PropertySet::new())
                .with_argument(argument as u32, set),
            _ => continue,
        };
        let expected = list(&record.json["spirv"]).filter_map(|item| {
            let target = item["target"].as_str()?;
            let side = ["entry point wrapper", "inner kernel function"]
                .iter()
                .position(|it| target.ends_with(it))?;
            let ids =
                if target.starts_with("parameter") { PARAMETERS[argument] } else { FUNCTIONS };
            Some((ids[side], words(item)))
        });
        let (tuned, _) = plain.apply_all(&[tuning], &Target::Fpga, OnConflict::Refuse).unwrap();
        assert_eq!(&attached(&tuned) - &attached(&plain), expected.collect(), "{:?}", record.knobs);
        count += 1;
    }
    assert_eq!(count, 72);
}
