//! A context of one device, and buffers in it.

use std::ptr;
use std::sync::{Arc, OnceLock};

use cl3::context::{create_context, release_context};
use cl3::ext::{CL_CONTEXT_PLATFORM, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE};
use cl3::memory::{create_buffer, release_mem_object};
use kernel_knobs_core::Error;

use super::{DeviceId, Owned, failed};

pub(crate) struct Context {
    pub(super) handle: Owned,
    pub(super) id: DeviceId,
    /// Set when the driver ends a command.
    pub(super) loss: Arc<OnceLock<()>>,
}

/// A buffer in the memory of a device.
pub(crate) struct Memory {
    pub(super) handle: Owned,
}

impl Context {
    pub(crate) fn new(id: DeviceId) -> Result<Self, Error> {
        let properties = [CL_CONTEXT_PLATFORM, id.platform.0.expose_provenance() as isize, 0];
        let raw = create_context(&[id.device.0], properties.as_ptr(), None, ptr::null_mut())
            .map_err(failed("clCreateContext"))?;
        // SAFETY: it is a new context.
        Ok(Self { handle: unsafe { Owned::new(raw, release_context) }, id, loss: Arc::default() })
    }

    /// Whether the driver has ended a command, after which it need not keep the context working.
    pub(crate) fn is_lost(&self) -> bool {
        self.loss.get().is_some()
    }

    /// A buffer that starts with a copy of `bytes`.
    pub(crate) fn buffer(&self, bytes: &[u8]) -> Result<Memory, Error> {
        // OpenCL has no empty buffer.
        let bytes = if bytes.is_empty() { &[0] } else { bytes };
        let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        // SAFETY: with these flags the driver only reads `bytes`, and only during the call.
        let handle = unsafe {
            let raw = create_buffer(self.handle.get(), flags, bytes.len(), bytes.as_ptr() as _);
            Owned::new(raw.map_err(failed("clCreateBuffer"))?, release_mem_object)
        };
        Ok(Memory { handle })
    }
}
