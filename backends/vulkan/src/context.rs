//! An open device and its allocator, which every other object keeps alive.

use std::mem::ManuallyDrop;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use ash::{khr, vk};
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, AllocatorDebugSettings};
use kernel_knobs_core::{Error, Printable};

use crate::PhysicalDevice;
use crate::error::Action;
use crate::limits::Limits;
use crate::physical::Source::{Core, Extension};

pub(crate) struct Context {
    pub(crate) device: ash::Device,
    pub(crate) allocator: ManuallyDrop<Mutex<Allocator>>,
    /// The family of the one queue.
    pub(crate) family: u32,
    pub(crate) limits: Limits,
    is_abandoned: AtomicBool,
}

impl Context {
    pub(crate) fn new(physical: &PhysicalDevice) -> Result<Self, Error> {
        let answers = &physical.answers;
        let lacks = |what| Error::Device(format!("{} lacks {what}", Printable(physical.name())));
        if !answers.has(Core(2)) {
            return Err(lacks("Vulkan 1.2"));
        }
        let (instance, handle) = (answers.instance, answers.handle);
        // SAFETY: `handle` comes from `instance`.
        let families = unsafe { instance.get_physical_device_queue_family_properties(handle) };
        // A queue that cannot draw is not shared with the desktop, and starts kernels sooner.
        let (family, _) = ((0..).zip(families))
            .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
            .min_by_key(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
            .ok_or_else(|| lacks("a queue for compute shaders"))?;

        // These are all that the recorder can ask for. It guards accesses itself, so the slower
        // `robustBufferAccess` stays off.
        let features = vk::PhysicalDeviceFeatures {
            shader_int16: answers.features.shader_int16,
            shader_int64: answers.features.shader_int64,
            shader_float64: answers.features.shader_float64,
            ..Default::default()
        };
        let offered: vk::PhysicalDeviceVulkan11Features<'_> = answers.features(Core(2));
        let mut features_1_1 = vk::PhysicalDeviceVulkan11Features {
            storage_buffer16_bit_access: offered.storage_buffer16_bit_access,
            ..Default::default()
        };
        let offered: vk::PhysicalDeviceVulkan12Features<'_> = answers.features(Core(2));
        let mut features_1_2 = vk::PhysicalDeviceVulkan12Features {
            shader_int8: offered.shader_int8,
            storage_buffer8_bit_access: offered.storage_buffer8_bit_access,
            ..Default::default()
        };
        let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(family);
        let queues = [queue.queue_priorities(&[1.0])];
        // A device that offers this extension must not be opened without it.
        let subset = khr::portability_subset::NAME;
        let extensions = answers.has(Extension(subset)).then_some(subset.as_ptr());
        let info = vk::DeviceCreateInfo::default()
            .enabled_extension_names(extensions.as_slice())
            .queue_create_infos(&queues)
            .enabled_features(&features)
            .push_next(&mut features_1_1)
            .push_next(&mut features_1_2);
        // SAFETY: the device has offered this family, these extensions and these features.
        let device =
            unsafe { instance.create_device(handle, &info, None) }.to("open the device")?;

        let limits = Limits::new(answers);
        let mut debug_settings = AllocatorDebugSettings::default();
        debug_settings.log_leaks_on_shutdown = false;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device: handle,
            debug_settings,
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(limits.block_bytes, limits.block_bytes),
        });
        let allocator = allocator.expect("it refuses only a null handle");
        let allocator = ManuallyDrop::new(Mutex::new(allocator));
        Ok(Self { device, allocator, family, limits, is_abandoned: AtomicBool::new(false) })
    }

    /// Gives up on a submission whose end cannot be seen. The device may go on using its objects,
    /// so from now on all are leaked.
    pub(crate) fn abandon(&self) {
        self.is_abandoned.store(true, Ordering::Release);
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Ordering::Acquire)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if self.is_abandoned() {
            return;
        }
        // SAFETY: each object of the device holds the context, so none is left but the allocator's
        // blocks. No work is pending, since each submission is waited for.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_device(None);
        }
    }
}
