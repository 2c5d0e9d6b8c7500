//! The buffers that hold a kernel's large tables and private arrays.

use std::sync::{Arc, Mutex};

use kernel_knobs_core::Error;
use kernel_knobs_core::program::{Program, Storage};
use kernel_knobs_spirv::record::{Input, MIN_BINDING_BYTES};

use crate::buffer::Buffer;
use crate::context::Context;
use crate::memory::Memory;
use crate::queue::Queue;

/// The most that the arrays of one dispatch take, unless a single work-group needs more.
const ARRAY_BUDGET: u64 = 128 << 20;

/// The contents of each [`Input::Table`] among `inputs`, on the device.
pub(crate) fn tables(
    context: &Arc<Context>,
    queue: &Arc<Mutex<Queue>>,
    program: &Program,
    inputs: &[Input],
) -> Result<Vec<Memory>, Error> {
    let contents = inputs.iter().filter_map(|input| {
        let Input::Table(id) = *input else { return None };
        let memory = program.memory(id);
        let Storage::Table(elements) = &memory.storage else { return None };
        let width = memory.element.bytes() as usize;
        let low = if cfg!(target_endian = "little") { 0 } else { 8 - width };
        let bytes =
            elements.iter().flat_map(|it| it.to_ne_bytes().into_iter().skip(low).take(width));
        Some(Vec::from_iter(bytes))
    });
    contents.map(|bytes| Memory::new(context, queue, &bytes)).collect()
}

/// Room for the arrays of some work-groups, which the dispatches of a launch use in turn.
pub(crate) struct Arrays {
    /// One for each [`Input::Array`].
    pub(crate) buffers: Vec<Buffer>,
    pub(crate) groups: u32,
}

impl Arrays {
    /// Room for up to `groups` work-groups of `items` each, or `None` if the kernel needs none.
    pub(crate) fn new(
        context: &Arc<Context>,
        program: &Program,
        inputs: &[Input],
        items: u32,
        groups: u32,
    ) -> Result<Option<Self>, Error> {
        let sizes = Vec::from_iter(inputs.iter().filter_map(|input| match *input {
            Input::Array(id) => Some(program.memory(id).own_bytes() * u64::from(items)),
            _ => None,
        }));
        let Some(fitting) = ARRAY_BUDGET.checked_div(sizes.iter().sum()) else { return Ok(None) };
        let groups = groups.min(fitting as u32).max(1);
        let allocate = |bytes: u64| {
            let bytes = usize::try_from(bytes * u64::from(groups)).unwrap_or(usize::MAX);
            Buffer::on_device(context, bytes.max(MIN_BINDING_BYTES)).map_err(|error| {
                Error::Launch {
                    kernel: program.name().clone(),
                    problem: format!(
                        "there is no room for the private arrays of a work-group: {error}"
                    ),
                }
            })
        };
        let buffers = sizes.into_iter().map(allocate).collect::<Result<_, _>>()?;
        Ok(Some(Self { buffers, groups }))
    }
}
