//! The documentation of each built-in property keeps up with its rules.

use kernel_knobs_properties::Definition;

fn assert_names(property: &Definition, other: &str) {
    let is_named = property.documentation().contains(&format!("`{other}`"));
    assert!(is_named || property.name() == other, "{property:?} does not mention {other}");
}

#[test]
fn both_sides_of_a_conflict_name_each_other() {
    for property in Definition::built_ins() {
        for conflict in property.conflicts() {
            conflict.unless.iter().for_each(|needed| assert_names(property, needed.as_str()));
            for other in conflict.with {
                assert_names(property, other.as_str());
                assert_names(Definition::find(other.as_str()).unwrap(), property.name());
            }
        }
    }
}

#[test]
fn each_has_every_part() {
    for property in Definition::built_ins() {
        let text = property.documentation().split_whitespace().collect::<Vec<_>>().join(" ");
        let example = text.split_once("type Tuned = ").map_or("", |(_, example)| example);
        assert!(example.contains(property.type_name()), "{property:?} has no example");
        for part in ["Use it ", "If it is wrong, ", "- SPIR-V: ", "- LLVM: ", "- DPC++: "] {
            assert!(text.contains(part), "{property:?} lacks {part:?}");
        }
        assert_eq!(text.contains("- Range: "), !property.defaults().is_empty(), "{property:?}");
    }
}
