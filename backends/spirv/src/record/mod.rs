//! Writes traced Rust kernels as SPIR-V, for an FPGA compiler or for a launch through a driver.

mod arithmetic;
mod control;
mod fault;
mod function;
mod glsl;
mod interface;
mod kernel;
mod memory;
mod pipe;
mod resources;
mod shader;
mod spill;
mod writer;

use std::sync::Arc;

use kernel_knobs_core::launch::{Argument, Dataflow, Extent, Launch, Prepared, Stage};
use kernel_knobs_core::program::MemoryId;
use kernel_knobs_core::{Error, Fault, Location, Report};

use self::kernel::Recorder;
use self::writer::Writer;
use crate::{Module, Target};

/// The size of a shader's push constants, which is the most that every Vulkan device has.
pub const PUSH_CONSTANT_BYTES: usize = 128;

/// The least that a Vulkan driver binds for a buffer. After a fault, a shader may read that far.
pub const MIN_BINDING_BYTES: usize = 1024;

/// The fault word of a shader whose driver left a loop early.
const LOOP_CUT_SHORT: u32 = u32::MAX;

/// What a module is recorded for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// An FPGA compiler or another program: exactly the declared arguments, and no guards.
    Export,
    /// A safe launch through OpenCL. Every access is guarded, and no promise is passed on.
    OpenCl {
        /// Whether each work-item along x runs the task once.
        batch: bool,
    },
    /// The same through Vulkan, as a compute shader.
    ///
    /// The [`Input`]s that are buffers have the bindings of set 0, in order. The others are push
    /// constants, in order: one word each, or two with the low one first for 64 bits. Words past
    /// [`PUSH_CONSTANT_BYTES`] follow the fault word, in its buffer.
    Vulkan {
        /// Whether each work-item along x runs the task once.
        batch: bool,
        /// The size of work-groups, where the kernel requires none.
        group_size: [u32; 3],
    },
}

impl Purpose {
    fn is_guarded(self) -> bool {
        self != Self::Export
    }

    fn is_shader(self) -> bool {
        matches!(self, Self::Vulkan { .. })
    }

    fn is_batch(self) -> bool {
        matches!(self, Self::OpenCl { batch: true } | Self::Vulkan { batch: true, .. })
    }
}

/// A recorded module, with what a driver needs to know to launch it.
#[derive(Debug)]
pub struct Recording {
    /// The module.
    pub module: Module<'static>,
    /// What became of each property.
    pub report: Report,
    /// Its entry points, in the order of the design's stages.
    pub entry_points: Vec<EntryPoint>,
}

/// How to call one recorded kernel.
#[derive(Debug)]
pub struct EntryPoint {
    /// The name of the kernel, or of its stage in a design.
    pub name: Arc<str>,
    /// Its name in the module, which differs only for [`Purpose::OpenCl`].
    pub symbol: Arc<str>,
    /// What it takes, in order.
    pub inputs: Vec<Input>,
    faults: Vec<(Fault, Location)>,
}

/// One thing that an entry point takes. An exported one takes only the first two kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The scalar that is passed for this parameter. A `bool` is one byte.
    Scalar(usize),
    /// The buffer that is passed for this parameter. A shader's load that fails reads from its
    /// start, so a Vulkan driver binds at least [`MIN_BINDING_BYTES`], even for an empty buffer.
    Buffer(usize),
    /// A `u32`: how many elements of this parameter's buffer the kernel, or one task, may reach.
    Length(usize),
    /// A `u32`: how many elements lie between the parts that two tasks of a batch see.
    Stride(usize),
    /// A `u32`: the size of the launch in this dimension. Work-items beyond it do nothing.
    Extent(usize),
    /// A `u32`, for Vulkan only: the work-group at which this dispatch starts in this dimension, if
    /// the driver splits the launch. These three are the first inputs.
    FirstGroup(usize),
    /// For Vulkan only: a buffer with the elements of this table.
    Table(MemoryId),
    /// For Vulkan only: a buffer with room for this private array of each work-item in a dispatch.
    /// Each dispatch must then be one row of work-groups along x, and end before the next starts.
    Array(MemoryId),
    /// A buffer of one `u32`, which the driver sets to 0 and gives to [`EntryPoint::outcome`] after.
    Fault,
}

impl Input {
    /// Whether it is a buffer, and not a scalar.
    pub fn is_buffer(self) -> bool {
        matches!(self, Self::Buffer(_) | Self::Table(_) | Self::Array(_) | Self::Fault)
    }

    /// For an input that is no buffer, its bits in `launch` and its size in bytes.
    pub fn scalar(self, launch: &Launch<'_>) -> Option<(u64, usize)> {
        let width = |index: usize| launch.kernel().program().parameters()[index].element.bytes();
        let length = |index: usize| {
            let parts = match launch.extent() {
                Extent::Batch(count) if launch.splits(index) => count.max(1),
                _ => 1,
            };
            let bytes = launch.arguments()[index].data().map_or(0, |data| data.byte_count());
            bytes as u64 / u64::from(width(index)) / u64::from(parts)
        };
        match self {
            Self::Scalar(index) => match launch.arguments()[index] {
                Argument::Value(bits) => Some((bits, width(index) as usize)),
                _ => None,
            },
            Self::Length(index) => Some((length(index), 4)),
            Self::Stride(index) => Some((if launch.splits(index) { length(index) } else { 0 }, 4)),
            Self::Extent(dimension) => Some((launch.size()[dimension].into(), 4)),
            Self::FirstGroup(_) => Some((0, 4)),
            Self::Buffer(_) | Self::Table(_) | Self::Array(_) | Self::Fault => None,
        }
    }
}

impl EntryPoint {
    /// The result of a launch that left `word` in its [`Input::Fault`].
    pub fn outcome(&self, word: u32) -> Result<(), Error> {
        let Some(index) = word.checked_sub(1) else { return Ok(()) };
        Err(match self.faults.get(index as usize) {
            Some((fault, location)) => {
                Error::Fault { kernel: self.name.clone(), location, fault: fault.clone() }
            }
            None if word == LOOP_CUT_SHORT => Error::Device(format!(
                "in kernel {}: the driver ended a loop early, as lavapipe does once the loops of a \
                 work-item have run 65,535 iterations in all",
                self.name
            )),
            None => Error::Device(format!("{} left the unknown fault code {word}", self.name)),
        })
    }
}

/// Records one kernel as a module of its own.
pub fn record(kernel: &Prepared, target: &Target, purpose: Purpose) -> Result<Recording, Error> {
    let mut writer = Writer::new(target, purpose);
    let entry_point = Recorder::record(&mut writer, kernel, kernel.program().name(), &[])?;
    writer.finish(vec![entry_point])
}

/// Records the tasks of a design, and the pipes between them, as one module.
///
/// An export leaves out the stages that stand for the host, and marks their pipes as host pipes.
pub fn record_dataflow(
    dataflow: &Dataflow<'_>,
    target: &Target,
    purpose: Purpose,
) -> Result<Recording, Error> {
    dataflow.check_joined()?;
    let mut writer = Writer::new(target, purpose);
    let is_left_out = |stage: &&Stage<'_>| stage.on_host && purpose == Purpose::Export;
    let storage =
        pipe::declare(&mut writer, dataflow.pipes(), dataflow.stages().iter().filter(is_left_out))?;
    let entry_points = dataflow.stages().iter().filter(|stage| !is_left_out(stage)).map(|stage| {
        let parameters = 0..stage.launch.arguments().len();
        let pipes: Vec<_> =
            parameters.map(|index| stage.pipe(index).map(|pipe| storage[pipe])).collect();
        Recorder::record(&mut writer, stage.launch.kernel(), &stage.name, &pipes)
    });
    let entry_points = entry_points.collect::<Result<_, _>>()?;
    writer.finish(entry_points)
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Backend(Box::new(error))
    }
}
