//! A Vulkan buffer with its memory.

use std::mem;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};
use gpu_allocator::{AllocationError, MemoryLocation};
use kernel_knobs_core::Error;

use crate::context::Context;
use crate::error::Action;
use crate::lock;

pub(crate) struct Buffer {
    context: Arc<Context>,
    pub(crate) handle: vk::Buffer,
    allocation: Allocation,
}

impl Buffer {
    /// `size` bytes of the device's own memory.
    pub(crate) fn on_device(context: &Arc<Context>, size: usize) -> Result<Self, Error> {
        Self::new(context, size, MemoryLocation::GpuOnly)
    }

    /// `size` bytes that the host can reach, and that need no flushing.
    pub(crate) fn on_host(context: &Arc<Context>, size: usize) -> Result<Self, Error> {
        Self::new(context, size, MemoryLocation::GpuToCpu)
    }

    fn new(context: &Arc<Context>, size: usize, location: MemoryLocation) -> Result<Self, Error> {
        use vk::BufferUsageFlags as Usage;
        context.limits.check_buffer(size)?;
        let device = &context.device;
        let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: no caller asks for 0 bytes, and the size is within the limit.
        let handle = unsafe { device.create_buffer(&info, None) }.to("make a buffer")?;
        let mut buffer =
            Self { context: context.clone(), handle, allocation: Allocation::default() };
        let wanted = AllocationCreateDesc {
            name: "",
            // SAFETY: the buffer is this device's.
            requirements: unsafe { device.get_buffer_memory_requirements(handle) },
            location,
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let mut allocator = lock(&context.allocator);
        context.limits.check_allocations(&allocator)?;
        buffer.allocation = allocator.allocate(&wanted).map_err(|error| {
            let cause = match error {
                AllocationError::OutOfMemory => "the device is out of memory".into(),
                other => other.to_string(),
            };
            Error::Device(format!("Vulkan cannot allocate {size} bytes: {cause}"))
        })?;
        drop(allocator);
        let allocation = &buffer.allocation;
        // SAFETY: the allocation meets the buffer's requirements, and is freed after the buffer.
        unsafe { device.bind_buffer_memory(handle, allocation.memory(), allocation.offset()) }
            .to("give a buffer its memory")?;
        Ok(buffer)
    }

    /// The contents of a buffer on the host.
    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        self.allocation.mapped_slice_mut().expect("memory on the host is mapped")
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.context.is_abandoned() {
            return;
        }
        // SAFETY: each submission borrows its buffers until it has ended.
        unsafe { self.context.device.destroy_buffer(self.handle, None) };
        let freed = lock(&self.context.allocator).free(mem::take(&mut self.allocation));
        debug_assert!(freed.is_ok(), "the allocation is this allocator's");
    }
}
