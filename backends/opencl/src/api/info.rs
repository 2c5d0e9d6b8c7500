//! Finds devices and asks them questions.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char};

use bytemuck::Pod;
use cl3::device::{get_device_data, get_device_ids};
use cl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED;
use cl3::ext::*;
use cl3::platform::{get_platform_data, get_platform_ids};
use kernel_knobs_core::Error;

use super::{Raw, failed, number, text};

/// A root device, which lives as long as the process does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct DeviceId {
    pub(super) platform: Raw,
    pub(super) device: Raw,
}

/// The devices of all platforms, which are none without a library or a driver.
pub(crate) fn device_ids() -> Result<Vec<DeviceId>, Error> {
    let platforms = match get_platform_ids() {
        Err(DLOPEN_RUNTIME_LOAD_FAILED | CL_PLATFORM_NOT_FOUND_KHR) => Vec::new(),
        answer => answer.map_err(failed("clGetPlatformIDs"))?,
    };
    // A driver that outlived its hardware fails here, and must not hide the others.
    let of_platform = |platform| {
        let devices = get_device_ids(platform, CL_DEVICE_TYPE_ALL).unwrap_or_default();
        let id = move |device| DeviceId { platform: Raw(platform), device: Raw(device) };
        devices.into_iter().map(id)
    };
    Ok(platforms.into_iter().flat_map(of_platform).collect())
}

impl DeviceId {
    pub(crate) fn platform_name(self) -> Result<String, Error> {
        let name = get_platform_data(self.platform.0, CL_PLATFORM_NAME);
        Ok(text(&name.map_err(failed("clGetPlatformInfo"))?))
    }

    /// The answer is empty if the device's version and extensions do not have the query.
    fn ask(self, query: cl_device_info) -> Result<Vec<u8>, Error> {
        match get_device_data(self.device.0, query) {
            Err(CL_INVALID_VALUE | CL_INVALID_OPERATION) => Ok(Vec::new()),
            answer => answer.map_err(failed("clGetDeviceInfo")),
        }
    }

    pub(crate) fn text(self, query: cl_device_info) -> Result<String, Error> {
        Ok(text(&self.ask(query)?))
    }

    pub(crate) fn number(self, query: cl_device_info) -> Result<u64, Error> {
        Ok(number(&self.ask(query)?))
    }

    pub(crate) fn list<T: Pod>(self, query: cl_device_info) -> Result<Vec<T>, Error> {
        Ok(bytemuck::pod_collect_to_vec(&self.ask(query)?))
    }

    /// The version of OpenCL, from `OpenCL <major>.<minor> <the vendor's words>`.
    pub(crate) fn version(self) -> Result<(u32, u32), Error> {
        let text = self.text(CL_DEVICE_VERSION)?;
        let parts = text.split_whitespace().nth(1).and_then(|version| version.split_once('.'));
        let numbers = parts.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
        Ok(numbers.unwrap_or((1, 0)))
    }

    pub(crate) fn extensions(self) -> Result<BTreeSet<String>, Error> {
        Ok(self.text(CL_DEVICE_EXTENSIONS)?.split_whitespace().map(Into::into).collect())
    }

    /// SPIR-V's instruction sets and extensions, from a device that can be asked for them.
    pub(crate) fn spirv_names(self) -> Result<[Vec<String>; 2], Error> {
        let copy = |address| {
            let name = std::ptr::with_exposed_provenance::<c_char>(address);
            // SAFETY: both answers are arrays of pointers to strings that the driver keeps.
            text(unsafe { CStr::from_ptr(name) }.to_bytes())
        };
        let names = |query| -> Result<_, Error> {
            let addresses = self.list::<usize>(query)?.into_iter();
            Ok(addresses.filter(|&address| address != 0).map(copy).collect())
        };
        Ok([
            names(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR)?,
            names(CL_DEVICE_SPIRV_EXTENSIONS_KHR)?,
        ])
    }
}
