//! What is kept of a device from one launch to the next.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use kernel_knobs_core::Error;

use crate::api::{Context, DeviceId, Memory, Queue};
use crate::driver::Built;
use crate::lock;

pub(crate) struct Session {
    pub(crate) context: Context,
    /// By the address of a kernel's `Prepared`, and whether it runs as a batch.
    pub(crate) built: Mutex<HashMap<(usize, bool), Arc<Built>>>,
    /// Held while a design runs. Two that had each started some of their tasks could both hang.
    pub(crate) design: Mutex<()>,
    idle: Mutex<Vec<Lane>>,
}

/// What one launch has to itself, so that launches from several threads run side by side.
pub(crate) struct Lane {
    pub(crate) queue: Queue,
    /// Holds 0 while the lane is idle.
    pub(crate) fault: Memory,
}

impl Session {
    pub(crate) fn open(id: DeviceId) -> Result<Self, Error> {
        let (built, design, idle) = Default::default();
        Ok(Self { context: Context::new(id)?, built, design, idle })
    }

    pub(crate) fn new_lane(&self) -> Result<Lane, Error> {
        Ok(Lane { queue: self.context.queue()?, fault: self.context.buffer(&[0; 4])? })
    }

    /// Lends a lane to `work`. After an error its state is unknown, so it is not used again.
    pub(crate) fn with_lane(
        &self,
        work: impl FnOnce(&Lane) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let idle = lock(&self.idle).pop();
        let lane = idle.map_or_else(|| self.new_lane(), Ok)?;
        work(&lane)?;
        lock(&self.idle).push(lane);
        Ok(())
    }
}
