//! Tunes a module that DPC++ compiled, while the program that embeds it is built.

use std::path::Path;
use std::{env, fs};

use kernel_knobs::prelude::*;

const COMPILED: &str = "../../tests/fixtures/dpcpp/scale_plain.spv";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={COMPILED}");
    let bytes = fs::read(COMPILED)?;
    let module = Module::from_bytes(&bytes)?;
    let kernel = Kernel::new(
        EntryPoint::new(&module, "_ZTS5scale"),
        props![IpInterfaceStreaming, SchedulerTargetFmaxMhz<480>],
    );
    let (tuned, report) = kernel.to_spirv(&Target::Fpga)?;
    report.strict()?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("scale.spv"), tuned.to_bytes())?)
}
