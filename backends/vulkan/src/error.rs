//! Vulkan's error codes, in words.

use ash::vk;
use kernel_knobs_core::Error;

/// The error for `code`, which Vulkan gave when it was asked to do `action`.
pub(crate) fn failure(action: &str, code: vk::Result) -> Error {
    let cause = match code {
        vk::Result::ERROR_DEVICE_LOST => {
            "the device is lost, as when a kernel outlasts the system's watchdog; open it again"
        }
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => "the device is out of memory",
        vk::Result::ERROR_OUT_OF_HOST_MEMORY => "the host is out of memory",
        _ => "the driver reports an error",
    };
    Error::Device(format!("Vulkan cannot {action}: {cause} ({code:?})"))
}

/// Says what a call of Vulkan was for.
pub(crate) trait Action<T> {
    fn to(self, action: &str) -> Result<T, Error>;
}

impl<T> Action<T> for Result<T, vk::Result> {
    fn to(self, action: &str) -> Result<T, Error> {
        self.map_err(|code| failure(action, code))
    }
}
