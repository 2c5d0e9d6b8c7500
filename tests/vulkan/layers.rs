//! Runs a test in a process of its own, under the Khronos validation layers.

use std::process::{Command, Output};

const IS_CHILD: &str = "KERNEL_KNOBS_TEST_IS_ALONE";

/// A message ends the process that caused it, so one in an example that a test starts counts too.
const SETTINGS: &str = "\
khronos_validation.report_flags = error,warn,perf
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK
khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
khronos_validation.disables = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHING_EXT
";

/// Starts the current test again with `variables` set. Only there does it run `test`, and give `None`.
fn restart(variables: &[(&str, &str)], test: impl FnOnce()) -> Option<Output> {
    if std::env::var_os(IS_CHILD).is_some() {
        test();
        return None;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "--include-ignored", std::thread::current().name().unwrap()]);
    Some(command.env(IS_CHILD, "1").envs(variables.iter().copied()).output().unwrap())
}

/// Like [`restart`], under the layers. It fails if they are missing.
pub(crate) fn restart_validated(test: impl FnOnce()) -> Option<Output> {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("vk_layer_settings.txt"), SETTINGS).unwrap();
    let variables = [
        ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
        ("VK_LAYER_SETTINGS_PATH", directory.path().to_str().unwrap()),
        ("VK_LOADER_DEBUG", "layer"),
    ];
    let output = restart(&variables, test)?;
    let log = String::from_utf8_lossy(&output.stderr);
    let names_layers =
        |line: &str| line.contains("Insert") && line.contains("VK_LAYER_KHRONOS_validation");
    assert!(log.lines().any(names_layers), "the validation layers did not load:\n{log}");
    Some(output)
}

/// Runs `test`, and fails if the layers say anything.
pub(crate) fn validated(test: impl FnOnce()) {
    restart_validated(test).inspect(assert_passed);
}

/// Runs `test` with `variables` set, and no other test in its process.
#[allow(dead_code, reason = "two test crates share this file")]
pub(crate) fn alone(variables: &[(&str, &str)], test: impl FnOnce()) {
    restart(variables, test).inspect(assert_passed);
}

fn assert_passed(output: &Output) {
    let printed = String::from_utf8_lossy(&output.stdout);
    let passed = output.status.success() && printed.contains("1 passed");
    assert!(passed && !printed.contains("Validation "), "{}\n{printed}", output.status);
}
