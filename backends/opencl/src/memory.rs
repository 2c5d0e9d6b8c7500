//! Buffers on a device, and the arguments of a launch as such buffers.

use std::any::Any;
use std::sync::Arc;

use kernel_knobs_core::launch::{Argument, Data, DataMut, DeviceMemory};
use kernel_knobs_core::{Error, Printable};

use crate::Device;
use crate::api::{Memory, Queue};
use crate::session::Session;

pub(crate) struct Resident {
    memory: Arc<Memory>,
    byte_count: usize,
    session: Arc<Session>,
}

impl DeviceMemory for Resident {
    fn byte_count(&self) -> usize {
        self.byte_count
    }

    fn read(&self, bytes: &mut [u8]) -> Result<(), Error> {
        self.session.with_lane(|lane| lane.queue.read(&self.memory, bytes))
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.session.with_lane(|lane| lane.queue.write(&self.memory, bytes))
    }
}

impl Device {
    pub(crate) fn upload(&self, session: &Arc<Session>, bytes: &[u8]) -> Result<Resident, Error> {
        let (byte_count, limit) = (bytes.len(), self.limits().buffer_bytes);
        if byte_count as u64 > limit {
            let name = Printable(self.name());
            return Err(Error::Device(format!(
                "a buffer of {byte_count} bytes is above the limit of {limit} on {name}"
            )));
        }
        let session = session.clone();
        Ok(Resident { memory: session.context.buffer(bytes)?.into(), byte_count, session })
    }

    /// The buffer that stands for argument `index` of `kernel`: its own, or a copy of a slice.
    pub(crate) fn place(
        &self,
        session: &Arc<Session>,
        kernel: &str,
        index: usize,
        data: Data<'_>,
    ) -> Result<Arc<Memory>, Error> {
        let memory: &dyn Any = match data {
            Data::Host(bytes) => return Ok(self.upload(session, bytes)?.memory),
            Data::Device(memory) => memory,
        };
        let origin = match memory.downcast_ref::<Resident>() {
            Some(own) if Arc::ptr_eq(&own.session, session) => return Ok(own.memory.clone()),
            Some(old) if old.session.context.is_lost() => "from before the driver ended a kernel",
            _ => "of another device",
        };
        let problem = format!("argument {index} is a buffer {origin}");
        Err(Error::Launch { kernel: kernel.into(), problem })
    }
}

/// Brings what a kernel wrote to the copy of a slice back to the slice.
pub(crate) fn copy_back(
    queue: &Queue,
    memory: Option<&Memory>,
    argument: Argument<'_>,
) -> Result<(), Error> {
    match (memory, argument) {
        (Some(memory), Argument::Write(DataMut::Host(bytes))) => queue.read(memory, bytes),
        _ => Ok(()),
    }
}
