//! The table against the catalogue, the Khronos grammar and DPC++.

mod dpcpp;
mod spellings;

use kernel_knobs_core::{Outcome, Place, Report, Site};
use kernel_knobs_properties::{Definition, Form, PropertySet, Scope, Setting, key};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, ExecutionMode};

use super::features::{self, is_same_extension};
use super::{Kind, MemoryShape, Plan, Slot, Subject, plan, read};
use crate::{Error, Target};

fn place() -> Place {
    Place::new("kernel", Site::Kernel)
}

fn array(element_bytes: u32, length: u32) -> Subject {
    Subject { memory: Some(MemoryShape { element_bytes, length }), ..Subject::default() }
}

fn planned(set: &PropertySet, scope: Scope, subject: Subject) -> Result<(Plan, Report), Error> {
    let mut report = Report::default();
    let plan = plan(set.validate(scope).unwrap(), &place(), &subject, &Target::Fpga, &mut report)?;
    Ok((plan, report))
}

fn read_back(plan: &mut Plan) -> PropertySet {
    let mut set = PropertySet::new();
    for kind in [Kind::Mode, Kind::Decoration, Kind::LoopBit] {
        for item in plan.items(kind) {
            set.extend(read(
                Slot { kind, enumerant: item.enumerant },
                &item.operands,
                &Target::Fpga,
            ));
        }
    }
    set
}

/// A setting for each word of a property and for its default, or else for one number.
fn samples(property: &'static Definition) -> Vec<Setting> {
    let count = property.defaults().len();
    let mut samples: Vec<_> = match property.form() {
        Form::Flag => vec![Setting::new(property, &[])],
        Form::Switch => vec![Setting::new(property, &[0])],
        Form::Numbers(range) => vec![Setting::new(property, &[2.min(*range.end()); 3][..count])],
        Form::Run(_) => vec![Setting::new(property, &[3, 5]), Setting::new(property, &[5, 3])],
        form => form.words().iter().map(|&(_, word)| Setting::new(property, &[word])).collect(),
    };
    samples.extend(
        (count == 1 && property.defaults()[0].is_some()).then(|| Setting::new(property, &[])),
    );
    samples
}

#[test]
fn every_built_in_property_is_written_in_each_of_its_scopes_and_read_back() {
    for setting in Definition::built_ins().flat_map(samples) {
        for &scope in setting.definition().scopes() {
            let mut plan = Plan::default();
            let entry = plan.add(&setting, scope, &place(), &array(4, 64), &Target::Fpga).unwrap();
            let is_read = read_back(&mut plan).iter().any(|found| *found == setting);
            match setting.name() {
                "device_has" => assert!(!plan.needs.capabilities.is_empty()),
                "kernel_args_restrict" => assert!(!plan.pointer_decorations.is_empty()),
                name if name.starts_with("partition_") => {
                    assert_eq!(entry.outcome, Outcome::Lowered)
                }
                _ => assert!(entry.outcome == Outcome::Emitted && is_read, "{entry} on {scope:?}"),
            }
        }
    }
}

#[test]
fn features_agree_with_the_grammar() {
    for feature in features::ALL {
        let Some(capability) = feature.capability.and_then(Capability::from_u32) else { continue };
        let modes = feature.modes.iter().cloned().flatten();
        let decorations = feature.decorations.iter().cloned().flatten();
        let operands = (modes.filter_map(ExecutionMode::from_u32).map(Operand::from))
            .chain(decorations.filter_map(Decoration::from_u32).map(Operand::from));
        for operand in operands {
            assert!(operand.required_capabilities().contains(&capability), "{operand:?}");
        }
        let opcodes = feature.opcodes.iter().cloned().flatten();
        for known in
            opcodes.filter_map(|opcode| rspirv::grammar::INSTRUCTION_TABLE.lookup_opcode(opcode))
        {
            assert!(known.capabilities.contains(&capability), "{}", known.opname);
        }
        let extensions = Operand::from(capability).required_extensions();
        match feature.extension {
            Some(own) => {
                assert!(extensions.iter().any(|name| is_same_extension(own, name)), "{own}")
            }
            None => assert!(extensions.is_empty(), "{}", feature.name),
        }
    }
}

#[test]
fn partitions_become_banks() {
    let banks = |partition: Setting, subject| {
        let (mut plan, report) =
            planned(&[partition].into_iter().collect(), Scope::Memory, subject)?;
        assert_eq!(report.entries()[0].outcome, Outcome::Lowered);
        Ok::<_, Error>(read_back(&mut plan).without::<key::fpga_memory>())
    };
    let (cyclic, block) =
        (Setting::of::<key::partition_cyclic>(&[4]), Setting::of::<key::partition_block>(&[4]));
    let four = PropertySet::new().with::<key::numbanks>(&[4]).with::<key::bankwidth>(&[2]);
    assert_eq!(banks(cyclic, array(2, 10)), Ok(four.clone()));
    assert_eq!(banks(block, array(2, 64)), Ok(four.with::<key::bank_bits>(&[4, 5])));
    let complete = banks(Setting::of::<key::partition_complete>(&[]), array(2, 9));
    assert_eq!(complete, Ok(PropertySet::new().with::<key::fpga_register>(&[])));
    for (partition, subject, reason) in [
        (block, array(2, 48), "address bits cannot cut 48 elements into equal blocks"),
        (cyclic, array(2, 3), "3 elements cannot fill 4 banks"),
        (cyclic, array(12, 8), "a bank cannot be 12 bytes wide"),
    ] {
        assert!(banks(partition, subject).unwrap_err().to_string().contains(reason));
    }
}

#[test]
fn a_safe_launch_gets_no_promise() {
    let set = PropertySet::new()
        .with::<key::ivdep>(&[])
        .with::<key::loop_count_max>(&[4])
        .with::<key::nounroll>(&[]);
    let subject = Subject { safe_launch: true, ..Subject::default() };
    let (mut plan, report) = planned(&set, Scope::Loop, subject).unwrap();
    assert!(plan.add_dependency_array(&[(7, 0)], &subject, &Target::Fpga).is_err());
    assert_eq!(plan.loop_control.words(), [2]);
    assert_eq!(report.with_outcome(Outcome::Ignored).count(), 2);
}
