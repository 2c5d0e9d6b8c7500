//! `knobs devices`, and a device as a target.

use serde_json::Value;

use crate::{Desk, assert_has};

#[test]
fn without_drivers_the_list_is_empty() {
    let desk = Desk::with(&["scale_tuned.spv"]);
    let run = |arguments| {
        let mut command = desk.command(arguments);
        for variable in ["OCL_ICD_VENDORS", "VK_ICD_FILENAMES", "VK_DRIVER_FILES"] {
            command.env(variable, desk.0.path());
        }
        let output = command.env_remove("OCL_ICD_FILENAMES").output().unwrap();
        (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    assert_eq!(run("devices --json"), (Some(0), "[]\n".into()));
    assert_has(&run("devices").1, "There is no OpenCL or Vulkan device");
    let (status, said) = run("retarget scale_tuned.spv --target opencl:cpu -o out.spv");
    assert_eq!(status, Some(1));
    assert_has(&said, "Install a driver");
    assert_has(&desk.refuses("devices host"), "`host` is not opencl:NAME");
}

/// Standard output. Drivers may write to standard error.
fn output_of(desk: &Desk, arguments: &str) -> String {
    let output = desk.command(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs OpenCL and Vulkan drivers; run scripts/conformance"]
fn every_device_is_listed_with_its_profile() {
    let desk = Desk::with(&[]);
    let text = output_of(&desk, "devices");
    for part in
        ["opencl:Intel(R) FPGA Emulation Device\n", "\nvulkan:", " BlockingPipesINTEL", " 1-4095\n"]
    {
        assert_has(&text, part);
    }
    let all: Vec<Value> = serde_json::from_str(&output_of(&desk, "devices --json")).unwrap();
    assert!(all.len() >= 4, "{all:?}");
    for device in all {
        let name = device["device"].as_str().unwrap();
        let alone = desk.command("devices --json").arg(name).output().unwrap().stdout;
        assert_eq!(serde_json::from_slice::<Value>(&alone).unwrap(), device["profile"]);
    }
}

#[test]
#[ignore = "needs OpenCL and Vulkan drivers; run scripts/conformance"]
fn a_saved_profile_stands_for_its_device() {
    let desk = Desk::with(&["scale_plain.spv", "scale_tuned.spv"]);
    desk.write("cpu.json", output_of(&desk, "devices opencl:cpu --json"));
    desk.write("a.toml", "[kernels._ZTS5scale]\nscheduler_target_fmax_mhz = 480");
    for command in ["retarget scale_tuned.spv", "apply scale_plain.spv --properties a.toml"] {
        let report = output_of(&desk, &format!("{command} --target opencl:cpu -o device.spv"));
        assert_has(&report, "ignored  kernel _ZTS5scale: scheduler_target_fmax_mhz = 480");
        assert_eq!(desk.succeeds(&format!("{command} --target cpu.json -o saved.spv")), report);
        assert_eq!(desk.read("device.spv"), desk.read("saved.spv"));
    }
    let shader = desk.command("retarget scale_plain.spv --target vulkan -o out.spv").output();
    assert_has(&String::from_utf8_lossy(&shader.unwrap().stderr), "capability Kernel");
}
