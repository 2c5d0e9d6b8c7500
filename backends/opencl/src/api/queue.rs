//! Commands, in order. No transfer outlasts its call, and no kernel its [`Running`].

use std::ptr::null;

use cl3::command_queue::{create_command_queue, enqueue_nd_range_kernel, enqueue_read_buffer};
use cl3::command_queue::{enqueue_write_buffer, flush, release_command_queue};
use cl3::event::{create_user_event, release_event, set_user_event_status, wait_for_events};
use cl3::ext::{CL_BLOCKING, CL_COMPLETE, CL_INVALID_OPERATION};
use kernel_knobs_core::Error;

use super::{Binding, Context, Kernel, Memory, Owned, failed};
use crate::lock;

pub(crate) struct Queue(Owned);

/// The work-items of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) dimensions: u32,
    pub(crate) items: [usize; 3],
    /// The size of work-groups, unless the driver is to choose.
    pub(crate) group: Option<[usize; 3]>,
}

/// A kernel that has been submitted. Dropping it waits too, since it writes to borrowed buffers.
pub(crate) struct Running(Option<Owned>);

/// Holds kernels back until it is opened. Dropping it cancels them.
pub(crate) struct Gate(Owned);

impl Context {
    pub(crate) fn queue(&self) -> Result<Queue, Error> {
        // SAFETY: the device is that of the context, and the queue is new.
        unsafe {
            let raw = create_command_queue(self.handle.get(), self.id.device.0, 0);
            Ok(Queue(Owned::new(
                raw.map_err(failed("clCreateCommandQueue"))?,
                release_command_queue,
            )))
        }
    }

    pub(crate) fn gate(&self) -> Result<Gate, Error> {
        let raw = create_user_event(self.handle.get()).map_err(failed("clCreateUserEvent"))?;
        // SAFETY: it is a new event.
        Ok(Gate(unsafe { Owned::new(raw, release_event) }))
    }
}

impl Queue {
    /// Copies the start of `memory` to `bytes`.
    pub(crate) fn read(&self, memory: &Memory, bytes: &mut [u8]) -> Result<(), Error> {
        if bytes.is_empty() {
            return Ok(());
        }
        let (queue, buffer) = (self.0.get(), memory.handle.get());
        let (size, to) = (bytes.len(), bytes.as_mut_ptr().cast());
        // SAFETY: the call blocks, the driver checks `size` against the buffer, and the event is new.
        unsafe {
            let event = enqueue_read_buffer(queue, buffer, CL_BLOCKING, 0, size, to, 0, null());
            Owned::new(event.map_err(failed("clEnqueueReadBuffer"))?, release_event);
        }
        Ok(())
    }

    /// Copies `bytes` to the start of `memory`, where other queues then see them.
    pub(crate) fn write(&self, memory: &Memory, bytes: &[u8]) -> Result<(), Error> {
        if bytes.is_empty() {
            return Ok(());
        }
        let (queue, buffer) = (self.0.get(), memory.handle.get());
        let (size, from) = (bytes.len(), bytes.as_ptr().cast());
        // SAFETY: as for `read`.
        let event = unsafe {
            let event = enqueue_write_buffer(queue, buffer, CL_BLOCKING, 0, size, from, 0, null());
            Owned::new(event.map_err(failed("clEnqueueWriteBuffer"))?, release_event)
        };
        // A blocking write may return as soon as the driver has a copy of its own.
        wait_for_events(&[event.get()]).map_err(failed("clWaitForEvents"))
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
    ) -> Result<Running, Error> {
        let kernel = lock(&kernel.handle);
        let group = range.group.as_ref().map_or(null(), |group| group.as_ptr());
        let gates = gate.map_or(null(), |gate| &raw const gate.0.raw.0);
        // SAFETY: the caller vouches for the kernel, whose arguments the lock guards. The arrays
        // have as many elements as are read, and the event is new.
        let event = unsafe {
            (0..).zip(bindings).try_for_each(|(index, binding)| binding.set(&kernel, index))?;
            let event = enqueue_nd_range_kernel(
                self.0.get(),
                kernel.get(),
                range.dimensions,
                null(),
                range.items.as_ptr(),
                group,
                gate.is_some().into(),
                gates,
            );
            Owned::new(event.map_err(failed("clEnqueueNDRangeKernel"))?, release_event)
        };
        Ok(Running(Some(event)))
    }

    /// Makes sure that the device gets the commands, though nobody waits for this queue.
    pub(crate) fn flush(&self) -> Result<(), Error> {
        flush(self.0.get()).map_err(failed("clFlush"))
    }
}

impl Running {
    /// Waits for the kernel, and fails if the driver ended it.
    pub(crate) fn wait(&mut self) -> Result<(), Error> {
        let Some(event) = self.0.take() else { return Ok(()) };
        wait_for_events(&[event.get()]).map_err(failed("the kernel"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.wait();
    }
}

impl Gate {
    pub(crate) fn open(self) -> Result<(), Error> {
        set_user_event_status(self.0.get(), CL_COMPLETE).map_err(failed("clSetUserEventStatus"))
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        // Any negative status ends the commands that wait. An open gate refuses a second status.
        let _ = set_user_event_status(self.0.get(), CL_INVALID_OPERATION);
    }
}
