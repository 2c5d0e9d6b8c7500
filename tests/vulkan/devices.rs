//! Finding devices, and what they say of SPIR-V.

use kernel_knobs::prelude::*;
use kernel_knobs::spirv::rspirv::spirv::Capability;
use kernel_knobs::spirv::{SpirvVersion, Support};
use kernel_knobs::vulkan::{PhysicalDevice, devices};

use crate::layers::{alone, restart_validated, validated};
use crate::message;

#[test]
fn a_machine_without_a_driver_has_no_device() {
    let nowhere = concat!(env!("CARGO_TARGET_TMPDIR"), "/no-driver.json");
    alone(&[("VK_DRIVER_FILES", nowhere), ("VK_ICD_FILENAMES", nowhere)], || {
        assert!(devices().unwrap().is_empty());
        assert_eq!(
            message("vulkan".parse::<Device>()),
            "there is no Vulkan device; install the Vulkan loader and a driver"
        );
    });
}

#[test]
#[ignore = "needs lavapipe; run scripts/conformance"]
fn a_portability_driver_is_listed() {
    let manifest = concat!(env!("CARGO_TARGET_TMPDIR"), "/portability-driver.json");
    let text = r#"{"file_format_version": "1.0.1", "ICD": {
        "library_path": "libvulkan_lvp.so", "api_version": "1.3.0", "is_portability_driver": true
    }}"#;
    std::fs::write(manifest, text).unwrap();
    alone(&[("VK_DRIVER_FILES", manifest), ("VK_ICD_FILENAMES", manifest)], || {
        assert!(crate::open().name().contains("llvmpipe"));
    });
}

/// Shows that the silence of the layers in the other tests means something.
#[test]
#[ignore = "needs Vulkan and its validation layers; run scripts/conformance"]
#[expect(unsafe_code, reason = "the backend makes no invalid call")]
fn the_layers_end_a_test_that_breaks_a_rule() {
    let output = restart_validated(|| {
        // SAFETY: only a tag is wrong, which drivers do not read, and the layers stop the call.
        unsafe {
            let entry = ash::Entry::load().unwrap();
            let instance = entry.create_instance(&Default::default(), None).unwrap();
            let device = instance.enumerate_physical_devices().unwrap()[0];
            let info =
                ash::vk::DeviceCreateInfo { s_type: Default::default(), ..Default::default() };
            let _ = instance.create_device(device, &info, None);
        }
    });
    if let Some(output) = output {
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(!output.status.success() && printed.contains("Validation Error"), "{printed}");
    }
}

validated_tests! {
    fn any_part_of_a_name_finds_its_device(device) {
        assert_eq!(device.name(), devices().unwrap()[0].name());
        let part = device.name()[1..6].to_uppercase();
        assert_eq!(format!("vulkan:{part}").parse::<Device>().unwrap().name(), device.name());
        let unknown = message("vulkan:abacus\n".parse::<Device>());
        assert!(unknown.starts_with(r"no Vulkan device has `abacus\n` in its name"), "{unknown}");
        assert!(unknown.contains(device.name()), "{unknown}");
    }
}

#[test]
#[ignore = "needs lavapipe and the validation layers; run scripts/conformance"]
fn lavapipe_answers_the_spirv_queries() {
    validated(|| {
        let device = PhysicalDevice::find("llvmpipe").unwrap();
        let profile = device.profile();
        // It has Vulkan 1.3, which requires every version up to 1.6, and the first two capabilities.
        assert!(profile.versions().iter().copied().eq((0..=6).map(|it| SpirvVersion::new(1, it))));
        let answer = |capability| profile.supports_capability(capability as u32);
        use Capability::*;
        for capability in [VulkanMemoryModel, DotProduct, Shader, Int8, Int16, Int64, Float64] {
            assert_eq!(answer(capability), Support::Yes, "{capability:?}");
        }
        for capability in [Kernel, Addresses, Pipes, ShaderSMBuiltinsNV] {
            assert_eq!(answer(capability), Support::No, "{capability:?}");
        }
        assert_eq!(profile.supports_instruction_set("GLSL.std.450"), Support::Yes);
        assert_eq!(profile.supports_instruction_set("OpenCL.std"), Support::No);
        assert_eq!(profile.supports_extension("SPV_KHR_8bit_storage"), Support::Yes);
        assert_eq!(profile.supports_extension("SPV_INTEL_kernel_attributes"), Support::No);
    });
}
