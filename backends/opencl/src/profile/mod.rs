//! What SPIR-V a device takes.

mod guaranteed;

use cl3::ext::*;
use kernel_knobs_core::Error;
use kernel_knobs_spirv::{Profile, SpirvVersion};

use crate::api::DeviceId;
use crate::quirks::is_fpga_emulator;

pub(crate) fn query(id: DeviceId, platform: &str) -> Result<Profile, Error> {
    let languages = id.text(CL_DEVICE_IL_VERSION)?;
    let versions = (languages.split_whitespace())
        .filter_map(|language| language.strip_prefix("SPIR-V_")?.parse::<SpirvVersion>().ok());
    let mut profile = Profile::new(id.text(CL_DEVICE_NAME)?, versions);
    if !profile.takes_spirv() {
        return Ok(profile);
    }
    let extensions = id.extensions()?;
    if extensions.contains("cl_intel_required_subgroup_size") {
        let sizes = id.list::<usize>(CL_DEVICE_SUB_GROUP_SIZES_INTEL)?;
        // PoCL's list starts at 0.
        let sizes = sizes.into_iter().filter(|&size| size > 0).map(|size| size as u32);
        profile = profile.with_sub_group_sizes(sizes);
    }
    if extensions.contains("cl_khr_spirv_queries") || id.version()? >= (3, 1) {
        let [instruction_sets, extensions] = id.spirv_names()?;
        return Ok(profile
            .with_instruction_sets(instruction_sets)
            .with_extensions(extensions)
            .with_capabilities(id.list(CL_DEVICE_SPIRV_CAPABILITIES_KHR)?)
            .complete());
    }
    profile = guaranteed::add(profile, id)?;
    if is_fpga_emulator(platform) {
        let known = Profile::fpga_emulator();
        profile = (profile.with_extensions(known.extensions()))
            .with_capabilities(known.capabilities().iter().copied());
    }
    Ok(profile)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Drivers that can be asked are the oracle for those that cannot.
    #[test]
    #[ignore = "needs OpenCL drivers; run scripts/conformance"]
    fn nothing_is_derived_that_a_driver_denies() {
        let ids = crate::api::device_ids().unwrap();
        let asked = ids.into_iter().map(|id| (id, query(id, "").unwrap()));
        let asked = Vec::from_iter(asked.filter(|(_, profile)| profile.is_complete()));
        assert!(asked.len() >= 2, "two drivers should answer");
        for (id, answers) in asked {
            let derived =
                guaranteed::add(Profile::new("", answers.versions().clone()), id).unwrap();
            let denied = derived.capabilities() - answers.capabilities();
            assert!(denied.is_empty(), "{} denies {denied:?}", answers.name());
            assert!(derived.extensions().is_subset(answers.extensions()), "{derived:?}");
            assert!(derived.capabilities().len() > 20, "{derived:?}");
        }
    }
}
