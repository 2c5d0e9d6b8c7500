//! What SPIR-V a device takes.

mod guaranteed;

use cl3::ext::*;
use kernel_knobs_core::Error;
use kernel_knobs_spirv::{Profile, SpirvVersion};

use crate::api::DeviceId;

pub(crate) fn query(id: DeviceId, platform: &str) -> Result<Profile, Error> {
    let languages = id.text(CL_DEVICE_IL_VERSION)?;
    let versions = (languages.split_whitespace())
        .filter_map(|language| language.strip_prefix("SPIR-V_")?.parse::<SpirvVersion>().ok());
    let mut profile = Profile::new(id.text(CL_DEVICE_NAME)?, versions);
    if !profile.takes_spirv() {
        return Ok(profile);
    }
    let extensions = id.text(CL_DEVICE_EXTENSIONS)?;
    let extensions: Vec<_> = extensions.split_whitespace().collect();
    if extensions.contains(&"cl_intel_required_subgroup_size") {
        let sizes = id.list::<usize>(CL_DEVICE_SUB_GROUP_SIZES_INTEL)?;
        profile = profile.with_sub_group_sizes(sizes.into_iter().map(|size| size as u32));
    }
    if extensions.contains(&"cl_khr_spirv_queries") {
        let [instruction_sets, extensions] = id.spirv_names()?;
        return Ok(profile
            .with_instruction_sets(instruction_sets)
            .with_extensions(extensions)
            .with_capabilities(id.list(CL_DEVICE_SPIRV_CAPABILITIES_KHR)?)
            .complete());
    }
    profile = guaranteed::add(profile, id, &extensions)?;
    if is_fpga_emulator(platform) {
        let known = Profile::fpga_emulator();
        profile = (profile.with_extensions(known.extensions()))
            .with_capabilities(known.capabilities().iter().copied());
    }
    Ok(profile)
}

/// Its vendor id and its extensions are those of Intel's boards too, which compile nothing.
pub(crate) fn is_fpga_emulator(platform: &str) -> bool {
    platform.contains("FPGA Emulation Platform")
}
