//! The devices of the machine, and what each says of itself.

use std::ffi::CStr;
use std::fmt;

use ash::vk;
use kernel_knobs_core::{Error, Printable};
use kernel_knobs_spirv::Profile;

use crate::error::Action;
use crate::instance::{API_VERSION, instance};
use crate::profile::profile;

/// Every Vulkan device, the fastest kind first. A machine without a loader or a driver has none.
pub fn devices() -> Result<Vec<PhysicalDevice>, Error> {
    let Some(instance) = instance()? else { return Ok(Vec::new()) };
    // SAFETY: the instance is never destroyed.
    let handles = match unsafe { instance.enumerate_physical_devices() } {
        // The loader's answer when no driver finds its hardware.
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        handles => handles.to("list its devices")?,
    };
    let describe = |handle| {
        let answers = Answers::new(instance, handle)?;
        Ok(PhysicalDevice { profile: profile(&answers), answers })
    };
    let mut devices = handles.into_iter().map(describe).collect::<Result<Vec<_>, Error>>()?;
    devices.sort_by_key(|device| match device.answers.properties.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => 0,
        vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
        vk::PhysicalDeviceType::CPU => 3,
        _ => 2,
    });
    Ok(devices)
}

/// A device that Vulkan lists. [`Gpu::new`](crate::Gpu::new) opens it.
#[derive(Clone)]
pub struct PhysicalDevice {
    pub(crate) answers: Answers,
    profile: Profile,
}

impl PhysicalDevice {
    /// The first of [`devices`] that has `part` in its name, in either case.
    pub fn find(part: &str) -> Result<Self, Error> {
        let (devices, wanted) = (devices()?, part.to_lowercase());
        if let Some(device) = devices.iter().find(|it| it.name().to_lowercase().contains(&wanted)) {
            return Ok(device.clone());
        }
        let names = Vec::from_iter(devices.iter().map(|it| Printable(it.name()).to_string()));
        Err(Error::Device(if names.is_empty() {
            "there is no Vulkan device; install the Vulkan loader and a driver".into()
        } else {
            let (part, names) = (Printable(part), names.join("; "));
            format!("no Vulkan device has `{part}` in its name; there are: {names}")
        }))
    }

    /// The name that its driver gives.
    pub fn name(&self) -> &str {
        self.profile.name()
    }

    /// The SPIR-V that its version, features and extensions allow in a compute shader.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }
}

impl fmt::Debug for PhysicalDevice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("PhysicalDevice").field(&self.name()).finish()
    }
}

/// Asks a device only what its version and extensions let it answer. The rest reads as zeros.
#[derive(Clone)]
pub(crate) struct Answers {
    pub(crate) instance: &'static ash::Instance,
    pub(crate) handle: vk::PhysicalDevice,
    pub(crate) properties: vk::PhysicalDeviceProperties,
    pub(crate) features: vk::PhysicalDeviceFeatures,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    extensions: Vec<vk::ExtensionProperties>,
}

/// What makes something available.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// Vulkan 1.x, with this x.
    Core(u32),
    Extension(&'static CStr),
    Either(u32, &'static CStr),
}

impl Answers {
    fn new(instance: &'static ash::Instance, handle: vk::PhysicalDevice) -> Result<Self, Error> {
        // SAFETY: `handle` comes from `instance`.
        let (properties, features, memory, extensions) = unsafe {
            (
                instance.get_physical_device_properties(handle),
                instance.get_physical_device_features(handle),
                instance.get_physical_device_memory_properties(handle),
                instance.enumerate_device_extension_properties(handle).to("list extensions")?,
            )
        };
        Ok(Self { instance, handle, properties, features, memory, extensions })
    }

    pub(crate) fn has(&self, source: Source) -> bool {
        match source {
            Source::Core(minor) => {
                self.properties.api_version.min(API_VERSION) >= vk::make_api_version(0, 1, minor, 0)
            }
            Source::Extension(name) => {
                self.extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(name))
            }
            Source::Either(minor, name) => {
                self.has(Source::Core(minor)) || self.has(Source::Extension(name))
            }
        }
    }

    /// The features `T`, which `source` defines.
    pub(crate) fn features<T>(&self, source: Source) -> T
    where
        T: vk::ExtendsPhysicalDeviceFeatures2 + Default,
    {
        let mut answer = T::default();
        if self.has(Source::Core(1)) && self.has(source) {
            let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut answer);
            // SAFETY: the device knows this call and this structure.
            unsafe { self.instance.get_physical_device_features2(self.handle, &mut chain) };
        }
        answer
    }

    /// The properties `T`, which `source` defines.
    pub(crate) fn properties<T>(&self, source: Source) -> T
    where
        T: vk::ExtendsPhysicalDeviceProperties2 + Default,
    {
        let mut answer = T::default();
        if self.has(Source::Core(1)) && self.has(source) {
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut answer);
            // SAFETY: the device knows this call and this structure.
            unsafe { self.instance.get_physical_device_properties2(self.handle, &mut chain) };
        }
        answer
    }
}
