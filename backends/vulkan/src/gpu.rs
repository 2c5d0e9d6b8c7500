//! The driver: from a launch to a cached pipeline and buffers on the device.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use kernel_knobs_core::launch::{Argument, Data, DataMut, Dataflow, DeviceMemory};
use kernel_knobs_core::launch::{Driver, Extent, Launch};
use kernel_knobs_core::{Error, Printable, Report};
use kernel_knobs_spirv::record::{Purpose, record};
use kernel_knobs_spirv::{Profile, Target};

use crate::context::Context;
use crate::memory::{Memory, foreign};
use crate::pipeline::Pipeline;
use crate::queue::Queue;
use crate::spill::tables;
use crate::{PhysicalDevice, lock};

/// An open Vulkan device. Threads may share it; their launches take turns.
pub struct Gpu {
    context: Arc<Context>,
    queue: Arc<Mutex<Queue>>,
    target: Target,
    /// By the address of the kernel, which lasts as long as the process.
    pipelines: Mutex<HashMap<(usize, Purpose), Arc<Pipeline>>>,
}

impl Gpu {
    /// Opens `device`, which needs Vulkan 1.2.
    pub fn new(device: &PhysicalDevice) -> Result<Self, Error> {
        Self::with_context(Context::new(device)?, device.profile())
    }

    pub(crate) fn with_context(context: Context, profile: &Profile) -> Result<Self, Error> {
        let context = Arc::new(context);
        let queue = Arc::new(Mutex::new(Queue::new(&context)?));
        Ok(Self { context, queue, target: profile.clone().into(), pipelines: Mutex::default() })
    }

    /// Copies between two of this device's allocations of one size, without passing the host.
    pub fn copy(&self, from: &dyn DeviceMemory, to: &mut dyn DeviceMemory) -> Result<(), Error> {
        Memory::of(from, &self.queue).ok_or_else(foreign)?.copy_to(to)
    }

    fn pipeline(&self, launch: &Launch<'_>) -> Result<Arc<Pipeline>, Error> {
        let (kernel, group_size) = (launch.kernel(), self.context.limits.group_size(launch));
        let purpose =
            Purpose::Vulkan { batch: matches!(launch.extent(), Extent::Batch(_)), group_size };
        let key = (std::ptr::from_ref(kernel).addr(), purpose);
        if let Some(pipeline) = lock(&self.pipelines).get(&key) {
            return Ok(pipeline.clone());
        }
        // Compiling is slow, so it holds no lock.
        let recording = record(kernel, &self.target, purpose)?;
        let (program, inputs) = (kernel.program(), &recording.entry_points[0].inputs);
        self.context.limits.check_kernel(program, inputs, group_size)?;
        let tables = tables(&self.context, &self.queue, program, inputs)?;
        // SAFETY: it has just been checked and recorded for this device.
        let pipeline = unsafe { Pipeline::new(&self.context, recording, tables, group_size) }?;
        Ok(lock(&self.pipelines).entry(key).or_insert(Arc::new(pipeline)).clone())
    }

    /// Runs `launch`, with its slices copied to the device and those that it writes copied back.
    fn run(&self, pipeline: &Pipeline, launch: Launch<'_>) -> Result<(), Error> {
        let copy = |argument: &Argument<'_>| match argument.data() {
            Some(Data::Host(bytes)) => Memory::new(&self.context, &self.queue, bytes).map(Some),
            _ => Ok(None),
        };
        let copies = launch.arguments().iter().map(copy).collect::<Result<Vec<_>, _>>()?;
        let mut buffers = Vec::new();
        for (index, (argument, copy)) in launch.arguments().iter().zip(&copies).enumerate() {
            let memory = match argument.data() {
                None => continue,
                Some(Data::Host(_)) => copy.as_ref(),
                Some(Data::Device(memory)) => Memory::of(memory, &self.queue),
            };
            let memory = memory.ok_or_else(|| Error::Launch {
                kernel: launch.kernel().program().name().clone(),
                problem: format!("argument {index} is a buffer of another device"),
            })?;
            buffers.push(&memory.buffer);
        }
        // SAFETY: the pipeline is this launch's, and the queue and the buffers are this device's.
        unsafe { pipeline.run(&mut lock(&self.queue), &launch, &buffers) }?;
        for pair in launch.into_arguments().into_iter().zip(copies) {
            if let (Argument::Write(DataMut::Host(bytes)), Some(copy)) = pair {
                copy.read(bytes)?;
            }
        }
        Ok(())
    }
}

impl Driver for Gpu {
    fn name(&self) -> &str {
        self.target.profile().map_or("", Profile::name)
    }

    fn allocate(&self, bytes: &[u8]) -> Result<Box<dyn DeviceMemory>, Error> {
        Ok(Box::new(Memory::new(&self.context, &self.queue, bytes)?))
    }

    fn launch(&self, launch: Launch<'_>, strict: bool) -> Result<Report, Error> {
        let pipeline = self.pipeline(&launch)?;
        if strict {
            pipeline.report.strict()?;
        }
        self.run(&pipeline, launch)?;
        Ok(pipeline.report.clone())
    }

    /// Without pipes the tasks are independent, so they run one after another.
    fn run_dataflow(&self, dataflow: Dataflow<'_>, strict: bool) -> Result<Report, Error> {
        let (stages, pipes) = dataflow.into_parts();
        if let Some(pipe) = pipes.first() {
            let (pipe, device) = (Printable(&pipe.name), &self.target);
            return Err(Error::Device(format!(
                "pipe {pipe} needs FPGA pipes, which {device} lacks"
            )));
        }
        let pipelines = stages.iter().map(|stage| self.pipeline(&stage.launch));
        let pipelines = pipelines.collect::<Result<Vec<_>, _>>()?;
        let mut report = Report::default();
        pipelines.iter().for_each(|pipeline| report.append(pipeline.report.clone()));
        if strict {
            report.strict()?;
        }
        for (stage, pipeline) in stages.into_iter().zip(pipelines) {
            self.run(&pipeline, stage.launch)?;
        }
        Ok(report)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Gpu").field(&self.name()).finish()
    }
}
