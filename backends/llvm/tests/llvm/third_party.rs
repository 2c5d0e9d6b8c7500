//! Properties that another crate defines.

use kernel_knobs_core::Outcome;
use kernel_knobs_llvm::{Encoding, Error, Module, Operand, Options};
use kernel_knobs_properties::{Form, PropertySet, Valid, property};

property! {
    struct AcmePower<const N: u32> as acme_power { class: Hint, scopes: [Kernel], form: Form::Numbers(1..=900), }
    struct AcmeVault as acme_vault { class: Requirement, scopes: [Kernel], form: Form::Flag, }
}

const PLAIN: &str = "define spir_kernel void @k() {}";

#[test]
fn its_encoding_is_written_as_text_and_read_back() {
    const OPERANDS: &[Operand] = &[Operand::Text("m\"W\n"), Operand::Number];
    let encodings = &[Encoding::attachment::<acme_power>("1 power", OPERANDS)];
    let (list, options) =
        (<AcmePower<500> as Valid>::LIST, Options { encodings, ..Options::default() });
    let mut module = Module::parse(PLAIN).unwrap();
    module.function("k").unwrap().apply(list, &options).unwrap();
    let tuned = module.to_string();
    assert_eq!(tuned, r#"define spir_kernel void @k() !\31\20power !{!"m\22W\0A", i32 500} {}"#);
    let read = Module::parse(&tuned).unwrap().function("k").unwrap().properties(&options);
    assert_eq!(read, PropertySet::from(list));
}

#[test]
fn without_an_encoding_a_hint_is_ignored_and_a_requirement_refused() {
    let mut module = Module::parse(PLAIN).unwrap();
    let (kernel, options) = (module.function("k").unwrap(), Options::default());
    let report = kernel.apply(<AcmePower<500> as Valid>::LIST, &options).unwrap();
    assert_eq!(report.find("acme_power").unwrap().outcome, Outcome::Ignored);
    let list = <(kernel_knobs_properties::catalogue::Pipelined, AcmeVault) as Valid>::LIST;
    assert!(matches!(kernel.apply(list, &options), Err(Error::Unmet { .. })));
    assert_eq!(module.to_string(), PLAIN);
}
