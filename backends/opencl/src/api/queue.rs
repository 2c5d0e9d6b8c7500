//! Commands, in order. No transfer outlasts its call, and no kernel its [`Running`].

use std::ptr::null;
use std::sync::{Arc, OnceLock, PoisonError, RwLockWriteGuard};

use cl3::command_queue::{create_command_queue, enqueue_nd_range_kernel, enqueue_read_buffer};
use cl3::command_queue::{enqueue_write_buffer, flush, release_command_queue};
use cl3::event::{create_user_event, set_user_event_status, wait_for_events};
use cl3::ext::{CL_BLOCKING, CL_COMPLETE, CL_INVALID_OPERATION};
use kernel_knobs_core::Error;

use super::{Binding, Context, Kernel, Memory, Owned, RELEASES, failed};
use crate::lock;

pub(crate) struct Queue {
    handle: Owned,
    /// That of its context.
    loss: Arc<OnceLock<()>>,
}

/// The work-items of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) dimensions: u32,
    pub(crate) items: [usize; 3],
    /// The size of work-groups, unless the driver is to choose.
    pub(crate) group: Option<[usize; 3]>,
}

/// A kernel that has been submitted. Dropping it waits too, since it writes to borrowed buffers.
pub(crate) struct Running<'q> {
    event: Option<Owned>,
    queue: &'q Queue,
}

/// Holds kernels back until it is opened. Dropping it cancels them.
/// Until then, its thread must drop no other object but a [`Running`].
pub(crate) struct Gate {
    event: Owned,
    _releases: RwLockWriteGuard<'static, ()>,
}

impl Context {
    pub(crate) fn queue(&self) -> Result<Queue, Error> {
        // SAFETY: the device is that of the context, and the queue is new.
        let handle = unsafe {
            let raw = create_command_queue(self.handle.get(), self.id.device.0, 0);
            Owned::new(raw.map_err(failed("clCreateCommandQueue"))?, release_command_queue)
        };
        Ok(Queue { handle, loss: self.loss.clone() })
    }

    pub(crate) fn gate(&self) -> Result<Gate, Error> {
        let raw = create_user_event(self.handle.get()).map_err(failed("clCreateUserEvent"))?;
        // SAFETY: it is a new event.
        let event = unsafe { Owned::event(raw) };
        Ok(Gate { event, _releases: RELEASES.write().unwrap_or_else(PoisonError::into_inner) })
    }
}

impl Queue {
    /// Copies the start of `memory` to `bytes`.
    pub(crate) fn read(&self, memory: &Memory, bytes: &mut [u8]) -> Result<(), Error> {
        if bytes.is_empty() {
            return Ok(());
        }
        let (queue, buffer) = (self.handle.get(), memory.handle.get());
        let (size, to) = (bytes.len(), bytes.as_mut_ptr().cast());
        // SAFETY: the call blocks, the driver checks `size` against the buffer, and the event is new.
        unsafe {
            let event = enqueue_read_buffer(queue, buffer, CL_BLOCKING, 0, size, to, 0, null());
            Owned::event(event.map_err(failed("clEnqueueReadBuffer"))?);
        }
        Ok(())
    }

    /// Copies `bytes` to the start of `memory`, where other queues then see them.
    pub(crate) fn write(&self, memory: &Memory, bytes: &[u8]) -> Result<(), Error> {
        if bytes.is_empty() {
            return Ok(());
        }
        let (queue, buffer) = (self.handle.get(), memory.handle.get());
        let (size, from) = (bytes.len(), bytes.as_ptr().cast());
        // SAFETY: as for `read`.
        let event = unsafe {
            let event = enqueue_write_buffer(queue, buffer, CL_BLOCKING, 0, size, from, 0, null());
            Owned::event(event.map_err(failed("clEnqueueWriteBuffer"))?)
        };
        // A blocking write may return as soon as the driver has a copy of its own.
        self.wait_for(&event).map_err(failed("clWaitForEvents"))
    }

    fn wait_for(&self, event: &Owned) -> Result<(), i32> {
        wait_for_events(&[event.get()]).inspect_err(|_| _ = self.loss.set(()))
    }

    /// Submits a kernel, which starts when `gate` opens if there is one.
    ///
    /// # Safety
    ///
    /// `bindings` are the kernel's arguments, and with them it is sound to run over `range`.
    pub(crate) unsafe fn start(
        &self,
        kernel: &Kernel,
        bindings: &[Binding<'_>],
        range: Range,
        gate: Option<&Gate>,
    ) -> Result<Running<'_>, Error> {
        let kernel = lock(&kernel.handle);
        let group = range.group.as_ref().map_or(null(), |group| group.as_ptr());
        let gates = gate.map_or(null(), |gate| &raw const gate.event.raw.0);
        // SAFETY: the caller vouches for the kernel, whose arguments the lock guards. The arrays
        // have as many elements as are read, and the event is new.
        let event = unsafe {
            (0..).zip(bindings).try_for_each(|(index, binding)| binding.set(&kernel, index))?;
            let event = enqueue_nd_range_kernel(
                self.handle.get(),
                kernel.get(),
                range.dimensions,
                null(),
                range.items.as_ptr(),
                group,
                gate.is_some().into(),
                gates,
            );
            Owned::event(event.map_err(failed("clEnqueueNDRangeKernel"))?)
        };
        Ok(Running { event: Some(event), queue: self })
    }

    /// Makes sure that the device gets the commands, though nobody waits for this queue.
    pub(crate) fn flush(&self) -> Result<(), Error> {
        flush(self.handle.get()).map_err(failed("clFlush"))
    }
}

impl Running<'_> {
    /// Waits for the kernel, and fails if the driver ended it.
    pub(crate) fn wait(&mut self) -> Result<(), Error> {
        let Some(event) = self.event.take() else { return Ok(()) };
        self.queue.wait_for(&event).map_err(failed("the kernel"))
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.wait();
    }
}

impl Gate {
    pub(crate) fn open(self) -> Result<(), Error> {
        set_user_event_status(self.event.get(), CL_COMPLETE).map_err(failed("clSetUserEventStatus"))
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        // Any negative status ends the commands that wait. An open gate refuses a second status.
        let _ = set_user_event_status(self.event.get(), CL_INVALID_OPERATION);
    }
}
