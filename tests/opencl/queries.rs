//! What the drivers answer, and how one is picked.

use std::collections::BTreeSet;

use kernel_knobs::opencl::{self, Kind};
use kernel_knobs::spirv::rspirv::spirv::Capability;
use kernel_knobs::spirv::{Profile, Support};
use serde_json::{Value, from_value};

use crate::{EMULATOR, INTEL_CPU, POCL, assert_fails, on_every_driver, select};

on_every_driver!(answers_match_the_saved_ones);

fn answers_match_the_saved_ones(driver: &str) {
    let device = select(driver);
    let all: Vec<Value> =
        serde_json::from_str(include_str!("../fixtures/opencl/queries.json")).unwrap();
    let saved = all.iter().find(|saved| saved["platform_name"] == device.platform()).unwrap();
    let names = |key: &str| from_value::<BTreeSet<String>>(saved[key].clone()).unwrap();
    let profile = device.profile();

    assert_eq!(saved["driver_version"], device.driver_version());
    assert_eq!(
        device.kind(),
        if saved["device_type"] == 2 { Kind::Cpu } else { Kind::Accelerator }
    );
    let versions = profile.versions().iter().map(|version| format!("SPIR-V {version}"));
    assert_eq!(BTreeSet::from_iter(versions), names("ils_with_version"));
    assert_eq!(saved["cl_khr_spirv_queries"], profile.is_complete());
    if profile.is_complete() {
        assert_eq!(*profile.instruction_sets(), names("spirv_extended_instruction_sets"));
        assert_eq!(*profile.extensions(), names("spirv_extensions"));
        let capabilities: BTreeSet<u32> = from_value(saved["spirv_capabilities"].clone()).unwrap();
        assert_eq!(*profile.capabilities(), capabilities);
        assert_eq!(profile.supports_extension("SPV_INTEL_blocking_pipes"), Support::No);
    } else {
        assert!(profile.capabilities().is_superset(Profile::fpga_emulator().capabilities()));
        assert_eq!(profile.supports_extension("SPV_INTEL_blocking_pipes"), Support::Yes);
        assert_eq!(profile.supports_capability(Capability::Float16 as u32), Support::Unknown);
    }
}

#[test]
#[ignore = "needs OpenCL drivers; run scripts/conformance"]
fn a_device_is_picked_by_name_or_kind() {
    let listed = opencl::devices().unwrap();
    for driver in [EMULATOR, INTEL_CPU, POCL] {
        let device = select(driver);
        assert!(listed.iter().any(|it| it.platform() == device.platform()));
        assert_eq!(select(&device.name().to_uppercase()).platform(), device.platform());
    }
    assert_eq!(select("accelerator").platform(), select("emulation dev").platform());
    assert_eq!(select("CPU").kind(), Kind::Cpu);
    assert_fails(opencl::Device::select("abacus"), "matches `abacus`; there are:\n  Intel(R) FPGA");
}
