//! What `--target` names.

use std::path::Path;

use anyhow::{Context, Result, bail};
use kernel_knobs::spirv::{Profile, Target};

use crate::{devices, files};

pub(crate) const HELP: &str =
    "fpga, fpga-emulator, portable, opencl:NAME, vulkan, or the file of a saved device profile";

pub(crate) fn find(name: &str) -> Result<Target> {
    let path = Path::new(name);
    match name.parse() {
        Ok(target) => Ok(target),
        Err(_) if let Some(device) = devices::find(name)? => Ok(device.profile.into()),
        Err(_) if path.exists() => {
            let text = String::from_utf8(files::read(path, Profile::MAX_JSON_BYTES)?);
            let profile = text.context("not UTF-8").and_then(|text| Ok(Profile::from_json(&text)?));
            Ok(profile.with_context(|| files::name(path))?.into())
        }
        Err(unknown) => {
            bail!("{unknown}, no device such as opencl:NAME, and there is no such profile file")
        }
    }
}
