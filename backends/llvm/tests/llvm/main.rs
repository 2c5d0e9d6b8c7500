//! The tests of the LLVM backend, in one binary.

mod bad_input;
mod editing;
mod oracle;
mod samples;
mod third_party;
mod translator;

use kernel_knobs_llvm::{Error, Module, Options};
use kernel_knobs_properties::PropertySet;

/// A list as a property file spells it, with `;` between lines.
fn set(text: &str) -> PropertySet {
    toml::from_str(&text.replace(';', "\n")).unwrap()
}

/// `source` with `list` on the function `k`, or on one of its arguments.
fn tune(
    source: &str,
    argument: Option<u32>,
    list: &str,
    options: &Options<'_>,
) -> Result<String, Error> {
    let mut module = Module::parse(source)?;
    let function = module.function("k")?;
    match argument {
        Some(number) => function.apply_to_argument(number, set(list), options)?,
        None => function.apply(set(list), options)?,
    };
    Ok(module.to_string())
}
