//! What holds for any input at all. The fuzz target uses this file too.

use std::fmt::Display;

use fastrand::Rng;
use kernel_knobs_core::{Entry, Outcome, Site};
use kernel_knobs_properties::{Scope, key};
use kernel_knobs_spirv::rspirv::spirv::Capability;
use kernel_knobs_spirv::{
    ArgumentType, Error, KernelInfo, KernelTuning, Module, OnConflict, OnRefusal, Profile,
    SpirvVersion, Target,
};

use crate::random;

/// A CPU driver that answers the queries, and has no extension at all.
pub(crate) fn cpu() -> Profile {
    use Capability::*;
    let capabilities = [Addresses, Linkage, Kernel, Int8, Int16, Int64, GenericPointer, Pipes];
    Profile::new("a CPU", (0..=4).map(|minor| SpirvVersion::new(1, minor)))
        .with_instruction_sets(["OpenCL.std"])
        .with_capabilities(capabilities.map(|capability| capability as u32))
        .complete()
}

pub(crate) fn targets() -> [Target; 4] {
    [Target::Fpga, Target::FpgaEmulator, Target::Portable, cpu().into()]
}

/// Puts `bytes` through every pass. Returns whether a tuning was applied and read back.
pub(crate) fn check(bytes: &[u8], rng: &mut Rng) -> bool {
    let Some(module) = shown(Module::from_bytes(bytes)) else { return false };
    assert!(module.to_bytes() == bytes, "reading changed the module");
    let inspection = shown(module.inspect()).inspect(assert_is_text);
    let target = &targets()[rng.usize(..4)];
    check_retarget(&module, target, inspection.is_some());

    let kernel = match &inspection {
        Some(inspection) => rng.choice(&inspection.kernels).cloned(),
        None => rng.choice(module.kernel_names().unwrap()).map(|name| {
            let mut kernel = KernelInfo::default();
            kernel.name = name;
            kernel
        }),
    };
    let Some(kernel) = kernel else { return false };
    let target = if rng.bool() { target } else { &Target::Fpga };
    let is_readable = inspection.is_some();
    let Some(tuned) = check_apply(&module, tuning(&kernel, rng), target, is_readable) else {
        return false;
    };
    check_apply(&tuned, tuning(&kernel, rng), target, is_readable);
    check_retarget(&tuned, &targets()[rng.usize(..4)], is_readable);
    is_readable
}

/// Lists for the kernel, and for some of its arguments and loops.
pub(crate) fn tuning(kernel: &KernelInfo, rng: &mut Rng) -> KernelTuning {
    let mut tuning = KernelTuning::new(&kernel.name, random::list(rng, Scope::Kernel));
    for (argument, number) in kernel.arguments.iter().zip(0..8) {
        let is_pointer = matches!(argument.type_, ArgumentType::Pointer { .. });
        let scope = if is_pointer { Scope::Pointer } else { Scope::Scalar };
        tuning.arguments.extend(rng.bool().then(|| (number, random::list(rng, scope))));
    }
    for (_, number) in kernel.loops.iter().zip(0..8) {
        tuning.loops.extend(rng.bool().then(|| (number, random::list(rng, Scope::Loop))));
    }
    tuning
}

fn check_retarget(module: &Module<'_>, target: &Target, is_readable: bool) {
    let Some((fitted, report)) = shown(module.retarget_with(target, OnRefusal::DropKernels)) else {
        return;
    };
    assert_is_text(&report);
    let (again, second) = fitted.retarget(target).expect("a retargeted module is refused");
    assert_eq!(difference(&fitted, &again), None, "retargeting twice for {target}:\n{second}");
    assert!(second.strict().is_ok(), "{target} was left with hints that it lacks:\n{second}");
    if is_readable {
        fitted.inspect().expect("a retargeted module cannot be read");
    }
}

fn check_apply(
    module: &Module<'_>,
    tuning: KernelTuning,
    target: &Target,
    is_readable: bool,
) -> Option<Module<'static>> {
    let tunings = [tuning];
    let apply = |to: &Module<'_>| to.apply_all(&tunings, target, OnConflict::Override);
    let (tuned, report) = shown(apply(module))?;
    assert_is_text(&report);
    let (again, _) = apply(&tuned).expect("a tuning is refused the second time");
    assert_eq!(difference(&tuned, &again), None, "applying twice for {target}:\n{report}");
    if is_readable {
        let inspection = tuned.inspect().expect("a tuned module cannot be read");
        let kernel = inspection.kernel(&tunings[0].name).expect("the kernel is gone");
        for entry in report.with_outcome(Outcome::Emitted) {
            assert!(holds(kernel, entry), "not read back: {entry}\n{kernel}");
        }
    }
    Some(tuned)
}

fn holds(kernel: &KernelInfo, entry: &Entry) -> bool {
    let setting = entry.setting.expect("a tuning reports on properties only");
    let knobs = match entry.place.site {
        Site::Argument(number) => &kernel.arguments[number as usize].knobs,
        Site::Loop(number) => &kernel.loops[number as usize].knobs,
        _ => &kernel.knobs,
    };
    let has_pointers =
        kernel.arguments.iter().any(|it| matches!(it.type_, ArgumentType::Pointer { .. }));
    // `device_has` becomes capabilities, which belong to no kernel.
    setting.is::<key::device_has>()
        || setting.is::<key::kernel_args_restrict>() && !has_pointers
        || knobs.properties.find(setting.definition()) == Some(&setting)
}

/// The offset where two modules part, and the next words of each.
fn difference(first: &Module<'_>, second: &Module<'_>) -> Option<(usize, [Vec<u32>; 2])> {
    let at = first.words().iter().zip(second.words()).take_while(|(a, b)| a == b).count();
    let next = |module: &Module<'_>| module.words()[at..].iter().take(12).copied().collect();
    (first != second).then(|| (at, [next(first), next(second)]))
}

fn shown<T>(result: Result<T, Error>) -> Option<T> {
    result.inspect_err(assert_is_text).ok()
}

fn assert_is_text(shown: &impl Display) {
    let text = shown.to_string();
    assert!(!text.contains(|it: char| it.is_control() && it != '\n'), "{text:?}");
}
