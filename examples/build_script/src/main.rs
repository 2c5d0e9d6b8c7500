//! Embeds the module that `build.rs` tuned, and shows what it holds.

use kernel_knobs::Scope;
use kernel_knobs::prelude::*;

static TUNED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/scale.spv"));

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let module = Module::from_bytes(TUNED)?;
    let properties = module.kernel_properties("_ZTS5scale")?;
    let fmax = properties.get::<key::scheduler_target_fmax_mhz>();
    assert_eq!(fmax.map(|setting| setting.number()), Some(480));
    println!("_ZTS5scale has {}", properties.validate(Scope::Kernel)?);
    Ok(())
}
