//! The bytes of a kernel's buffer, on the device.

use std::any::Any;
use std::sync::{Arc, Mutex};

use ash::vk;
use kernel_knobs_core::Error;
use kernel_knobs_core::launch::DeviceMemory;
use kernel_knobs_spirv::record::MIN_BINDING_BYTES;

use crate::buffer::Buffer;
use crate::context::Context;
use crate::lock;
use crate::queue::Queue;

pub(crate) struct Memory {
    /// It may be longer than `byte_count`.
    pub(crate) buffer: Buffer,
    byte_count: usize,
    queue: Arc<Mutex<Queue>>,
}

impl Memory {
    /// A copy of `bytes`. `queue` is that of `context`.
    pub(crate) fn new(
        context: &Arc<Context>,
        queue: &Arc<Mutex<Queue>>,
        bytes: &[u8],
    ) -> Result<Self, Error> {
        let buffer = Buffer::on_device(context, bytes.len().max(MIN_BINDING_BYTES))?;
        let mut memory = Self { buffer, byte_count: bytes.len(), queue: queue.clone() };
        memory.write(bytes)?;
        Ok(memory)
    }

    /// `memory`, if it is on the device of `queue`.
    pub(crate) fn of<'a>(
        memory: &'a dyn DeviceMemory,
        queue: &Arc<Mutex<Queue>>,
    ) -> Option<&'a Self> {
        (memory as &dyn Any).downcast_ref::<Self>().filter(|it| Arc::ptr_eq(&it.queue, queue))
    }

    /// Copies the bytes to other memory of the same device.
    pub(crate) fn copy_to(&self, other: &mut dyn DeviceMemory) -> Result<(), Error> {
        let Some(other) = Self::of(other, &self.queue) else { return Err(foreign()) };
        other.check_length(self.byte_count)?;
        let region = vk::BufferCopy::default().size(self.byte_count.max(1) as u64);
        // SAFETY: `&mut` makes them two buffers, of one device, and of one size that is not 0.
        unsafe { lock(&self.queue).copy(self.buffer.handle, other.buffer.handle, region) }
    }

    fn check_length(&self, given: usize) -> Result<(), Error> {
        match self.byte_count {
            own if own == given => Ok(()),
            own => Err(Error::Device(format!("a buffer of {own} bytes does not match {given}"))),
        }
    }
}

/// The error for a copy that would leave the device.
pub(crate) fn foreign() -> Error {
    Error::Device("cannot copy a buffer of another device".into())
}

impl DeviceMemory for Memory {
    fn byte_count(&self) -> usize {
        self.byte_count
    }

    fn read(&self, bytes: &mut [u8]) -> Result<(), Error> {
        self.check_length(bytes.len())?;
        // SAFETY: the buffer is of the queue's device, and has that many bytes.
        unsafe { lock(&self.queue).download(&self.buffer, bytes) }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.check_length(bytes.len())?;
        // SAFETY: the buffer is of the queue's device, and has that many bytes.
        unsafe { lock(&self.queue).upload(bytes, &self.buffer) }
    }
}
