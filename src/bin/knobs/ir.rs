//! `knobs apply` and `knobs inspect` for LLVM IR.

use std::fmt::Write;

use anyhow::{Result, bail, ensure};
use kernel_knobs::llvm::{self, Function, Module, Options};
use kernel_knobs::spirv::Target;
use kernel_knobs::{
    KernelProperties, OnConflict, Printable, PropertyFile, PropertySet, Report, Scope,
};
use serde_json::{Value, json};

pub(crate) fn apply(
    bytes: &[u8],
    file: PropertyFile,
    target: &Target,
    on_conflict: OnConflict,
) -> Result<(Vec<u8>, Report)> {
    let target = match target {
        Target::Fpga => llvm::Target::Fpga,
        Target::FpgaEmulator => llvm::Target::FpgaEmulator,
        Target::Portable => llvm::Target::Portable,
        _ => bail!(
            "a device takes SPIR-V; for LLVM IR the target is fpga, fpga-emulator or portable"
        ),
    };
    let options = Options { target, on_conflict, ..Default::default() };
    let (mut module, mut report) = (Module::from_bytes(bytes)?, Report::default());
    for (name, KernelProperties { kernel, arguments, loops }) in file.kernels {
        ensure!(
            loops.is_empty(),
            "the loops of {} have no numbers in LLVM IR; translate it to SPIR-V, and tune that",
            Printable(&name)
        );
        let function = module.function(&name)?;
        report.append(function.apply(kernel, &options)?);
        for (number, set) in arguments {
            report.append(function.apply_to_argument(number, set, &options)?);
        }
    }
    if target != llvm::Target::Fpga {
        report.append(module.strip(&options)?);
    }
    Ok((module.to_string().into_bytes(), report))
}

/// The kernels, then the other functions that have properties.
fn listed<'m>(module: &'m Module<'_>) -> (Vec<&'m Function>, Vec<&'m Function>) {
    let is_kernel = |function: &&Function| function.scope() == Scope::Kernel;
    let has_properties = |it: &&Function| !it.properties(&Options::default()).is_empty();
    module.functions().filter(|it| is_kernel(it) || has_properties(it)).partition(is_kernel)
}

/// The kind and properties of each argument. Only those of a kernel have any.
fn arguments(function: &Function) -> impl Iterator<Item = (&'static str, PropertySet)> {
    function.arguments().zip(0..).map_while(|(scope, number)| {
        let kind = if scope == Scope::Pointer { "pointer" } else { "scalar" };
        Some((kind, function.argument_properties(number, &Options::default()).ok()?))
    })
}

pub(crate) fn inspect_as_text(bytes: &[u8]) -> Result<String> {
    let (module, mut text) = (Module::from_bytes(bytes)?, String::from("LLVM IR\n"));
    let (kernels, functions) = listed(&module);
    for function in kernels.into_iter().chain(functions) {
        writeln!(text, "\n{} {}", function.scope().noun(), Printable(function.name()))?;
        for setting in &function.properties(&Options::default()) {
            writeln!(text, "  {setting}")?;
        }
        for (number, (kind, properties)) in arguments(function).enumerate() {
            let properties: Vec<_> = properties.iter().map(ToString::to_string).collect();
            let line = format!("  argument {number}  {kind:7}  {}", properties.join(", "));
            writeln!(text, "{}", line.trim_end())?;
        }
    }
    Ok(text)
}

/// The keys are those that a SPIR-V module has for the same things.
pub(crate) fn inspect_as_json(bytes: &[u8]) -> Result<Value> {
    let argument = |(kind, set)| json!({ "type": { "kind": kind }, "properties": set });
    let describe = |function: &Function| {
        json!({
            "name": function.name(),
            "properties": function.properties(&Options::default()),
            "arguments": arguments(function).map(argument).collect::<Value>(),
        })
    };
    let module = Module::from_bytes(bytes)?;
    let (kernels, functions) = listed(&module);
    let [kernels, functions] =
        [kernels, functions].map(|all| all.into_iter().map(describe).collect::<Value>());
    Ok(json!({ "kernels": kernels, "functions": functions }))
}
