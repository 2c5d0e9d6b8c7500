//! Random lists get the same verdict and message as types and as data.

use fastrand::Rng;
use kernel_knobs_properties::{Definition, Form, Label, PropertySet, Scope, Setting};

use crate::rustc;

/// Mostly of the right scope and within range, so that the rules between properties are reached.
pub(crate) fn random_set(random: &mut Rng, scope: Scope) -> PropertySet {
    let mut candidates: Vec<_> = Definition::built_ins()
        .filter(|property| property.scopes().contains(&scope) || random.u8(..100) == 0)
        .collect();
    candidates.extend(random.choice(candidates.clone()));
    random.shuffle(&mut candidates);
    candidates.truncate(random.usize(1..=5));
    candidates.into_iter().map(|property| random_setting(random, property)).collect()
}

fn random_setting(random: &mut Rng, property: &'static Definition) -> Setting {
    let form = property.form();
    let number = |_| match (form, random.choice(form.words())) {
        (Form::Switch, _) => random.u32(..2),
        (_, Some((_, constant))) if random.u8(..10) > 0 => *constant,
        _ => random.choice([0, 1, 1, 1, 2, 2, 2, 3, 4, 4, 8, 128, 1_048_577, u32::MAX]).unwrap(),
    };
    let numbers: Vec<_> = property.defaults().iter().map(number).collect();
    let label = if matches!(form, Form::LabelledChoice(_)) { "a \"b\"" } else { "" };
    Setting::new(property, &numbers).labelled(Label::new(label).unwrap())
}

fn random_lists(seed: u64, count: usize) -> Vec<(Scope, PropertySet)> {
    let mut random = Rng::with_seed(seed);
    // Each scope comes up as often as it has properties.
    let weighted: Vec<_> = Definition::built_ins().flat_map(Definition::scopes).collect();
    let list = |_| {
        let scope = **random.choice(&weighted).unwrap();
        (scope, random_set(&mut random, scope))
    };
    (0..count).map(list).collect()
}

#[test]
fn types_and_sets_give_the_same_verdict_and_message() {
    let lists = random_lists(1, 600);
    let valid = lists.iter().filter(|(scope, set)| set.validate(*scope).is_ok()).count();
    assert!((150..450).contains(&valid), "{valid} valid lists make a poor sample");
    rustc::assert_types_agree(&lists);
}

#[test]
fn order_never_changes_a_verdict() {
    let mut random = Rng::with_seed(2);
    for (scope, set) in random_lists(3, 5000) {
        let mut settings: Vec<_> = set.iter().copied().collect();
        random.shuffle(&mut settings);
        let shuffled = PropertySet::from_iter(settings);
        assert_eq!(shuffled, set);
        assert_eq!(shuffled.validate(scope).ok(), set.validate(scope).ok());
    }
}

#[test]
fn a_valid_set_survives_serde_and_displays_as_toml() {
    for (scope, set) in random_lists(4, 5000) {
        let Ok(list) = set.validate(scope) else { continue };
        let json = serde_json::to_string(&set).unwrap();
        assert_eq!(serde_json::from_str::<PropertySet>(&json).unwrap(), set, "{json}");
        let lines: String = list.iter().map(|setting| format!("{setting}\n")).collect();
        assert_eq!(toml::from_str::<PropertySet>(&lines).unwrap(), set, "{lines}");
    }
}
