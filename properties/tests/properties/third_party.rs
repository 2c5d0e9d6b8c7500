//! Properties and backends that another crate defines.

use kernel_knobs_properties::catalogue::*;
use kernel_knobs_properties::{
    Form, Format, Key, PropertyFile, PropertySet, Scope, Valid, Vocabulary, With, property, props,
};
use serde::de::DeserializeSeed;

property! {
    /// Caps the power of the kernel, in milliwatts.
    struct AcmePower<const MILLIWATTS: u32> as acme_power {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(1..=900),
        conflicts [key::ip_interface_csr] => "{Name} cannot be used with {Other}.";
        check |list| {
            match list.number::<key::scheduler_target_fmax_mhz>() {
                Some(mhz) if mhz > MILLIWATTS => Some([MILLIWATTS, mhz]),
                _ => None,
            }
        } => "{A} mW are too few for {B} MHz.";
    }
}

#[test]
fn it_composes_with_built_in_properties_and_any_backend_can_walk_it() {
    type Tuned = With<props![AcmePower<100>, Pipelined], AcmePower<500>>;
    let walked = <Tuned as Valid>::LIST.iter().map(|it| (it.name(), it.numbers()));
    assert!(walked.eq([("acme_power", &[500][..]), ("pipelined", &[])]));
}

#[test]
fn its_rules_hold_for_sets() {
    let power = PropertySet::new().with::<acme_power>(&[200]);
    let message = |set: PropertySet| set.validate(Scope::Kernel).unwrap_err().to_string();
    assert_eq!(
        message(power.clone().with::<key::ip_interface_csr>(&[])),
        "acme_power cannot be used with ip_interface_csr."
    );
    assert_eq!(
        message(power.with::<key::scheduler_target_fmax_mhz>(&[480])),
        "200 mW are too few for 480 MHz."
    );
}

#[test]
fn data_can_name_it_once_it_is_passed_in() {
    let known = Vocabulary::with(&[acme_power::DEFINITION]);
    let expected = PropertySet::new().with::<acme_power>(&[200]);
    let text = "[kernels.k]\nacme_power = 200\n";
    assert!(PropertyFile::parse(text, Format::Toml).is_err());
    let file = PropertyFile::parse_with(text, Format::Toml, known).unwrap();
    assert_eq!(file.kernels["k"].kernel, expected);
    assert_eq!(file.to_text(Format::Toml).unwrap(), text);
    assert_eq!(known.deserialize(serde_json::json!({ "acme_power": 200 })).unwrap(), expected);
    assert_eq!(known.find("acme_powr").unwrap_err().nearest, "acme_power");
}

mod many {
    use super::*;

    macro_rules! flags {
        ($($name:ident $key:ident)*) => {
            property! {$(struct $name as $key { class: Hint, scopes: [Kernel], form: Form::Flag, })*}
            type Flags = ($($name,)*);
        };
    }

    flags!(A acme_a B acme_b C acme_c D acme_d E acme_e F acme_f G acme_g H acme_h I acme_i J acme_j
        K acme_k L acme_l M acme_m N acme_n);

    #[test]
    fn a_list_of_32_properties_compiles() {
        type Long = props![
            Flags,
            AcmePower<900>,
            SchedulerTargetFmaxMhz<480>,
            IpInterfaceStreaming,
            IpStallFreeReturn,
            MaximumRegisters<128>,
            KernelArgsRestrict,
            DeviceHas<FP64>,
            ReqdWorkGroupSize<8, 4>,
            WorkGroupSizeHint<8, 4>,
            MaxWorkGroupSize<8, 8, 1>,
            ReqdSubGroupSize<8>,
            MaxGlobalWorkDim<2>,
            NoGlobalWorkOffset,
            NumSimdWorkItems<4>,
            Pipelined,
            InitiationInterval<2>,
            MaxConcurrency<4>,
            PreferDsp,
        ];
        assert_eq!(<Long as Valid>::LIST.iter().count(), 32);
        assert_eq!(<With<Long, Long> as Valid>::LIST, <Long as Valid>::LIST);
    }
}
