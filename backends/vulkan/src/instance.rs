//! The connection to the Vulkan loader.

use std::sync::Mutex;

use ash::{khr, vk};
use kernel_knobs_core::Error;

use crate::error::{Action, failure};
use crate::lock;

/// The latest version whose features this crate knows.
pub(crate) const API_VERSION: u32 = vk::API_VERSION_1_3;

/// The one instance of the process, or `None` if the machine has no loader or no driver.
///
/// It is never destroyed, so no handle outlives it and no driver is unloaded under its own threads.
pub(crate) fn instance() -> Result<Option<&'static ash::Instance>, Error> {
    static LOADED: Mutex<Option<&(ash::Entry, ash::Instance)>> = Mutex::new(None);
    let mut loaded = lock(&LOADED);
    if loaded.is_none() {
        // SAFETY: this is the system's loader, and `entry` is kept as long as the instance.
        let Ok(entry) = (unsafe { ash::Entry::load() }) else { return Ok(None) };
        let application =
            vk::ApplicationInfo::default().engine_name(c"kernel-knobs").api_version(API_VERSION);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: this call needs no instance.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.to("start")?;
        // Unless it is asked, the loader hides drivers such as MoltenVK. Nothing that they may lack
        // is used here.
        let portability = khr::portability_enumeration::NAME;
        let extensions = [portability.as_ptr()];
        if offered.iter().any(|it| it.extension_name_as_c_str() == Ok(portability)) {
            info = (info.enabled_extension_names(&extensions))
                .flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        // SAFETY: `info` asks for no layer, and only for an extension that is offered.
        match unsafe { entry.create_instance(&info, None) } {
            Ok(instance) => *loaded = Some(Box::leak(Box::new((entry, instance)))),
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {}
            Err(code) => return Err(failure("start", code)),
        }
    }
    Ok(loaded.map(|(_, instance)| instance))
}
