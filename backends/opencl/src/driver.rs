//! Safe launches of Rust kernels and designs.

use std::sync::Arc;

use kernel_knobs_core::launch::{Dataflow, DeviceMemory, Driver, Extent, Launch};
use kernel_knobs_core::program::{Program, Storage};
use kernel_knobs_core::{Error, Printable, Report};
use kernel_knobs_spirv::record::{EntryPoint, Input, Purpose, Recording, record, record_dataflow};

use crate::api::{Binding, Gate, Kernel, Memory, Range, Running};
use crate::memory::copy_back;
use crate::session::{Lane, Session};
use crate::{Device, lock, quirks};

/// A recorded module that the driver has compiled.
pub(crate) struct Built {
    report: Report,
    kernels: Vec<(EntryPoint, Kernel)>,
}

/// A launch that fits the device, with its buffers there.
struct Ready<'a> {
    launch: Launch<'a>,
    entry_point: &'a EntryPoint,
    kernel: &'a Kernel,
    range: Range,
    /// One for each argument that is a buffer.
    buffers: Vec<Option<Arc<Memory>>>,
}

impl Driver for Device {
    fn name(&self) -> &str {
        self.name()
    }

    fn allocate(&self, bytes: &[u8]) -> Result<Box<dyn DeviceMemory>, Error> {
        Ok(Box::new(self.upload(&self.session()?, bytes)?))
    }

    fn launch(&self, launch: Launch<'_>, strict: bool) -> Result<Report, Error> {
        self.check_takes_recordings()?;
        let (session, batch) = (self.session()?, matches!(launch.extent(), Extent::Batch(_)));
        let key = (std::ptr::from_ref(launch.kernel()).addr(), batch);
        let cached = lock(&session.built).get(&key).cloned();
        let built = match cached {
            Some(built) => built,
            None => {
                let recording = record(launch.kernel(), &self.target(), Purpose::OpenCl { batch })?;
                let built = Built::new(&session, recording)?.into();
                lock(&session.built).entry(key).or_insert(built).clone()
            }
        };
        if strict {
            built.report.strict()?;
        }
        let ready = self.make_ready(&session, launch, &built.kernels[0])?;
        if !ready.range.items.contains(&0) {
            session.with_lane(|lane| {
                let running = ready.start(lane, None)?;
                ready.finish(lane, running)
            })?;
        }
        Ok(built.report.clone())
    }

    fn run_dataflow(&self, dataflow: Dataflow<'_>, strict: bool) -> Result<Report, Error> {
        self.check_takes_recordings()?;
        if dataflow.stages().is_empty() {
            return Ok(Report::default());
        }
        let purpose = Purpose::OpenCl { batch: false };
        let recording = record_dataflow(&dataflow, &self.target(), purpose)?;
        if strict {
            recording.report.strict()?;
        }
        quirks::check_tasks(self.platform(), dataflow.stages().len()).map_err(Error::Device)?;
        // Pipes are globals of the program, so a cached one would keep the items of its last run.
        let session = self.session()?;
        let built = Built::new(&session, recording)?;
        let (mut stages, mut lanes) = (Vec::new(), Vec::new());
        for (stage, kernel) in dataflow.into_parts().0.into_iter().zip(&built.kernels) {
            stages.push(self.make_ready(&session, stage.launch, kernel)?);
            lanes.push(session.new_lane()?);
        }

        let _alone = lock(&session.design);
        // If one task cannot start, the others would wait for it for ever. The gate is dropped
        // first, which cancels them.
        let mut running = Vec::new();
        let gate = session.context.gate()?;
        for (ready, lane) in stages.iter().zip(&lanes) {
            running.push(ready.start(lane, Some(&gate))?);
            lane.queue.flush()?;
        }
        gate.open()?;
        for (ready, (lane, running)) in stages.into_iter().zip(lanes.iter().zip(running)) {
            ready.finish(lane, running)?;
        }
        Ok(built.report)
    }
}

impl Built {
    fn new(session: &Session, recording: Recording) -> Result<Self, Error> {
        #[allow(unsafe_code)]
        // SAFETY: the recorder writes valid modules, with only what the device's profile allows.
        let program = unsafe { session.context.build(recording.module.words()) }?;
        let kernels = (recording.entry_points.into_iter())
            .map(|entry_point| program.kernel(&entry_point.symbol).map(|it| (entry_point, it)));
        Ok(Self { report: recording.report, kernels: kernels.collect::<Result<_, _>>()? })
    }
}

impl Device {
    fn check_takes_recordings(&self) -> Result<(), Error> {
        if !self.profile().takes_spirv() {
            return Err(kernel_knobs_spirv::Error::NoSpirv { device: self.name().into() }.into());
        }
        match self.limits().address_bits {
            64 => Ok(()),
            bits => Err(Error::Device(format!(
                "Rust kernels need addresses of 64 bits, but those of {} have {bits}",
                Printable(self.name())
            ))),
        }
    }

    fn make_ready<'a>(
        &self,
        session: &Arc<Session>,
        launch: Launch<'a>,
        (entry_point, kernel): &'a (EntryPoint, Kernel),
    ) -> Result<Ready<'a>, Error> {
        let name = &entry_point.name;
        let range = (self.range(&launch, kernel))
            .map_err(|problem| Error::Launch { kernel: name.clone(), problem })?;
        let buffers = launch.arguments().iter().enumerate().map(|(index, argument)| {
            argument.data().map(|data| self.place(session, name, index, data)).transpose()
        });
        let buffers = buffers.collect::<Result<_, _>>()?;
        Ok(Ready { launch, entry_point, kernel, range, buffers })
    }

    fn range(&self, launch: &Launch<'_>, kernel: &Kernel) -> Result<Range, String> {
        let (limits, size) = (self.limits(), launch.size().map(|size| size as usize));
        let private = private_bytes(launch.kernel().program());
        let room = quirks::private_bytes(self.platform());
        let most_items = usize::try_from(room / private.max(1)).unwrap_or(usize::MAX);
        let group = match launch.kernel().group_size() {
            Some(required) => required.map(|size| size as usize),
            None => limits.choose_group(size, kernel.largest_group.min(most_items)),
        };
        limits.check_group(kernel, group)?;
        limits.check_local(kernel.local_bytes)?;
        if group.into_iter().product::<usize>() > most_items {
            return Err(format!(
                "each item of a work-group of {group:?} has {private} bytes of arrays, but the \
                 device has {room} for them all"
            ));
        }
        let items = [0, 1, 2].map(|dimension| size[dimension].next_multiple_of(group[dimension]));
        let dimensions = items.iter().rposition(|&size| size > 1).map_or(1, |last| last as u32 + 1);
        Ok(Range { dimensions, items, group: Some(group) })
    }
}

/// The size of the arrays that each work-item has for itself.
fn private_bytes(program: &Program) -> u64 {
    let sizes = program.memories().iter().map(|memory| match memory.storage {
        Storage::Private(_) => memory.own_bytes(),
        _ => 0,
    });
    sizes.sum()
}

impl Ready<'_> {
    fn start<'l>(&self, lane: &'l Lane, gate: Option<&Gate>) -> Result<Running<'l>, Error> {
        let bind = |&input: &Input| match input {
            Input::Fault => Some(Binding::Buffer(&lane.fault)),
            Input::Buffer(index) => self.buffers[index].as_deref().map(Binding::Buffer),
            _ => input.scalar(&self.launch).map(|(bits, size)| Binding::Scalar(bits, size)),
        };
        let bindings: Option<Vec<_>> = self.entry_point.inputs.iter().map(bind).collect();
        let bindings = bindings.expect("each argument of a launch is of its parameter's kind");
        #[allow(unsafe_code)]
        // SAFETY: these are the inputs that the kernel was recorded with. It checks every access
        // against the lengths among them, and writes only to what the launch has borrowed mutably.
        unsafe {
            lane.queue.start(self.kernel, &bindings, self.range, gate)
        }
    }

    fn finish(self, lane: &Lane, mut running: Running<'_>) -> Result<(), Error> {
        // The read is queued behind the kernel, so that the host waits once for both.
        let mut word = [0; 4];
        let read = lane.queue.read(&lane.fault, &mut word);
        running.wait().and(read)?;
        self.entry_point.outcome(u32::from_ne_bytes(word))?;
        (self.buffers.iter().zip(self.launch.into_arguments()))
            .try_for_each(|(memory, argument)| copy_back(&lane.queue, memory.as_deref(), argument))
    }
}
