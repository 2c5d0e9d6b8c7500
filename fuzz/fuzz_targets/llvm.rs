//! LLVM IR as text, and tuning its functions.

#![no_main]

#[path = "../../backends/spirv/tests/modules/random.rs"]
mod random;

use fastrand::Rng;
use kernel_knobs_core::{Outcome, Report};
use kernel_knobs_llvm::{Error, Function, Module, Options, Target};
use kernel_knobs_properties::{OnConflict, PropertySet, Scope, key};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let module = match Module::from_bytes(bytes) {
        Ok(module) => module,
        Err(error) => return assert!(!error.to_string().contains(char::is_control), "{error:?}"),
    };
    let mut source = module.to_string();
    assert_eq!(source, str::from_utf8(bytes).unwrap().trim_start_matches('\u{feff}'));
    let mut rng = Rng::with_seed(bytes.len() as u64);
    for function in module.functions().take(3) {
        // Each list meets what those before it have written.
        for scope in [function.scope(), Scope::Pointer, Scope::Scalar].repeat(2) {
            let argument = (scope != function.scope()).then(|| rng.u32(..3));
            let list = random::list(&mut rng, scope);
            source = check(&source, function.name(), argument, list, &mut rng);
        }
    }
});

/// The result is IR again, holds what was emitted, and is the same after a second time.
fn check(
    source: &str,
    name: &str,
    argument: Option<u32>,
    list: PropertySet,
    rng: &mut Rng,
) -> String {
    let target = [Target::Fpga, Target::FpgaEmulator, Target::Portable][rng.usize(..3)];
    let options = Options { target, on_conflict: OnConflict::Override, encodings: &[] };
    let apply = |function: &mut Function| -> Result<Report, Error> {
        match argument {
            Some(number) => function.apply_to_argument(number, list.clone(), &options),
            None => function.apply(list.clone(), &options),
        }
    };
    let mut module = Module::parse(source).unwrap();
    let Ok(report) = apply(module.function(name).unwrap()) else {
        assert_eq!(module.to_string(), source, "an error changed the module");
        return source.into();
    };
    let tuned = module.to_string();
    let mut module = Module::parse(&tuned).expect(&tuned);
    let function = module.function(name).unwrap();
    let found = match argument {
        Some(number) => function.argument_properties(number, &options).unwrap(),
        None => function.properties(&options),
    };
    for setting in report.with_outcome(Outcome::Emitted).filter_map(|entry| entry.setting) {
        let is_on_arguments = setting.is::<key::kernel_args_restrict>();
        let is_read = found.find(setting.definition()) == Some(&setting);
        assert!(is_read || is_on_arguments, "{setting} is not read back from\n{tuned}");
    }
    apply(function).expect(&tuned);
    assert_eq!(module.to_string(), tuned, "applying twice changes the module:\n{report}");
    tuned
}
