//! Lists as data.

use kernel_knobs_properties::catalogue::*;
use kernel_knobs_properties::{Label, PropertySet, Scope, Setting, Valid, With, props};

fn set<P: Valid>(_: P) -> PropertySet {
    P::LIST.into()
}

#[test]
fn sets_compose_as_types_do() {
    type Base = props![Pipelined, InitiationInterval<2>];
    type Over = props![InitiationInterval<3>, MaxConcurrency<4>];
    let (base, over) = (set(props![Base]), set(props![Over]));
    assert_eq!(base.clone().overridden(&over), set(props![With<Base, Over>]));
    assert_eq!(base.clone().without::<key::pipelined>(), set(props![InitiationInterval<2>]));
    assert_eq!(base.clone().merged(&set(PreferDsp)), set(props![PreferDsp, Base]));
    assert!(
        over.difference(&base).map(Setting::name).eq(["initiation_interval", "max_concurrency"])
    );
    assert_eq!(
        base.merged(&over).validate(Scope::Kernel).unwrap_err().to_string(),
        "initiation_interval is given more than once."
    );
}

#[test]
fn a_setting_that_no_type_could_spell_is_refused() {
    let label = Label::new("taps").unwrap();
    for (setting, message) in [
        (Setting::of::<key::pipelined>(&[1]), "pipelined is given 1 values, but has 0."),
        (
            Setting::of::<key::initiation_interval>(&[]),
            "initiation_interval is given 0 values, but has 1.",
        ),
        (
            Setting::of::<key::reqd_work_group_size>(&[1; 4]),
            "reqd_work_group_size is given 4 values, but has 3.",
        ),
        (Setting::of::<key::pipelined>(&[]).labelled(label), "pipelined takes no label."),
    ] {
        let set = PropertySet::from_iter([setting]);
        assert_eq!(set.validate(Scope::Kernel).unwrap_err().to_string(), message);
        assert_eq!(serde_json::to_string(&set).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_label_is_short_and_printable() {
    assert_eq!(Label::new("größe: 16 bytes").map(|it| it.as_str().len()), None);
    assert_eq!(Label::new("größe").unwrap().as_str(), "größe");
    for text in ["a\0", "\x1b[2J", "\u{9b}2J"] {
        assert_eq!(Label::new(text), None);
    }
}

#[test]
fn a_sweep_of_10_000_variants_keeps_the_valid_ones() {
    let variants = (0..100).flat_map(|size| (0..100).map(move |lanes| (size, lanes)));
    for (size, lanes) in variants {
        let set = PropertySet::new()
            .with::<key::reqd_work_group_size>(&[size])
            .with::<key::num_simd_work_items>(&[lanes]);
        let divides = size > 0 && lanes > 0 && size % lanes == 0;
        assert_eq!(set.validate(Scope::Kernel).is_ok(), divides, "{set:?}");
    }
}

#[test]
fn a_set_that_would_not_read_back_is_not_written() {
    let twice = set(Pipelined).merged(&set(Pipelined));
    let endless = PropertySet::new().with::<key::bank_bits>(&[0, u32::MAX]);
    assert!(serde_json::to_string(&twice).is_err());
    assert!(serde_json::to_string(&endless).is_err());
}

#[test]
fn joining_displaces_only_what_the_new_list_excludes() {
    let existing = set(props![IpInterfaceCsr, IpWaitForDoneWrite, InitiationInterval<2>])
        .with::<key::scheduler_target_fmax_mhz>(&[2_000_000]);
    let new = set(props![IpInterfaceStreaming, InitiationInterval<3>]);
    let joined = existing.joined(&new, Scope::Kernel).unwrap();
    assert_eq!(joined.set, new);
    let displaced = joined.displaced.iter().map(|(old, _)| old.name());
    assert!(displaced.eq(["ip_interface_csr", "ip_wait_for_done_write"]));

    let needy = PropertySet::new().with::<key::ip_stall_free_return>(&[]);
    assert_eq!(new.joined(&needy, Scope::Kernel).unwrap().set.len(), 3);
    assert!(existing.joined(&needy, Scope::Kernel).is_err());
}

#[test]
fn values_that_break_the_rules_are_shown_as_they_are() {
    let set =
        PropertySet::new().with::<key::wait_request>(&[2]).with::<key::device_has>(&[FP16 | 1]);
    assert_eq!(serde_json::to_string(&set).unwrap(), r#"{"device_has":65537,"wait_request":2}"#);
    assert!(set.iter().map(Setting::to_string).eq(["wait_request = 2", "device_has = 65537"]));
}

#[test]
fn joining_displaces_all_that_conflicts_even_from_a_broken_set() {
    let broken = PropertySet::new()
        .with::<key::reqd_work_group_size>(&[8, 1, 1])
        .with::<key::max_work_group_size>(&[2, 2, 2]);
    let new = PropertySet::new().with::<key::max_global_work_dim>(&[0]);
    let joined = broken.joined(&new, Scope::Kernel).unwrap();
    assert!(joined.displaced.iter().map(|(old, _)| old).eq(broken.iter()));
    assert_eq!(joined.set, new);
}
