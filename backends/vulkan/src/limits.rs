//! The limits of a device: what is refused, and how a launch is shaped and cut to fit.

use ash::{khr, vk};
use gpu_allocator::vulkan::Allocator;
use kernel_knobs_core::Error;
use kernel_knobs_core::launch::{Extent, Launch};
use kernel_knobs_core::program::{Program, Storage};
use kernel_knobs_spirv::record::Input;

use crate::physical::{Answers, Source};

/// The most that `vkCmdUpdateBuffer` writes.
pub(crate) const MAX_SCALAR_BYTES: usize = 1 << 16;

/// The allocator takes blocks in multiples of this.
const BLOCK_STEP: u64 = 4 << 20;
const LARGEST_BLOCK: u64 = 64 << 20;

pub(crate) struct Limits {
    device: vk::PhysicalDeviceLimits,
    buffer_bytes: u64,
    /// Small buffers share blocks of this size, since a device may allow only 4096 allocations.
    pub(crate) block_bytes: u64,
    set_descriptors: u32,
    sub_group_size: u32,
}

/// Work-groups that one command starts.
pub(crate) struct Dispatch {
    pub(crate) first: [u32; 3],
    pub(crate) count: [u32; 3],
}

impl Limits {
    pub(crate) fn new(answers: &Answers) -> Self {
        let device = answers.properties.limits;
        let more: vk::PhysicalDeviceMaintenance3Properties<'_> =
            answers.properties(Source::Core(1));
        let range = device.max_storage_buffer_range.into();
        let mut buffer_bytes = more.max_memory_allocation_size.min(range);
        let source = Source::Either(3, khr::maintenance4::NAME);
        if answers.has(source) {
            let buffers: vk::PhysicalDeviceMaintenance4Properties<'_> = answers.properties(source);
            buffer_bytes = buffer_bytes.min(buffers.max_buffer_size);
        }
        // No block may exceed its heap.
        let heaps = answers.memory.memory_heaps_as_slice().iter().map(|heap| heap.size);
        let block_bytes = (heaps.fold(LARGEST_BLOCK, u64::min) / BLOCK_STEP).max(1) * BLOCK_STEP;
        let set_descriptors = more.max_per_set_descriptors;
        let sub_groups: vk::PhysicalDeviceSubgroupProperties<'_> =
            answers.properties(Source::Core(1));
        let sub_group_size = sub_groups.subgroup_size;
        Self { device, buffer_bytes, block_bytes, set_descriptors, sub_group_size }
    }

    pub(crate) fn check_buffer(&self, bytes: usize) -> Result<(), Error> {
        match self.buffer_bytes {
            most if bytes as u64 <= most => Ok(()),
            most => Err(Error::Device(format!(
                "a buffer of {bytes} bytes is above the device's limit of {most}"
            ))),
        }
    }

    /// Fails unless `allocator` may take another block. A driver need not report one too many.
    pub(crate) fn check_allocations(&self, allocator: &Allocator) -> Result<(), Error> {
        let most = u64::from(self.device.max_memory_allocation_count);
        // The report lists every buffer. No block is below `block_bytes`, so it is rarely needed.
        if allocator.capacity() / self.block_bytes < most
            || (allocator.generate_report().blocks.len() as u64) < most
        {
            return Ok(());
        }
        Err(Error::Device(format!(
            "the buffers have reached the device's limit of {most} allocations"
        )))
    }

    /// Fails if `program`, with these inputs and work-groups, needs more of something than there is.
    pub(crate) fn check_kernel(
        &self,
        program: &Program,
        inputs: &[Input],
        group: [u32; 3],
    ) -> Result<(), Error> {
        let device = &self.device;
        let local = program.memories().iter().map(|memory| match memory.storage {
            Storage::Local(_) => memory.own_bytes(),
            _ => 0,
        });
        // A driver may align each array.
        let local = local.map(|bytes| bytes.next_multiple_of(8)).sum();
        let buffers = inputs.iter().filter(|input| input.is_buffer()).count() as u64;
        let bindings = (device.max_per_stage_descriptor_storage_buffers)
            .min(device.max_descriptor_set_storage_buffers)
            .min(device.max_per_stage_resources)
            .min(self.set_descriptors);
        let [x, y, z] = device.max_compute_work_group_size.map(u64::from);
        let items = group.iter().fold(1_u64, |items, &size| items.saturating_mul(size.into()));
        let needs = [
            ("items in a work-group", items, device.max_compute_work_group_invocations.into()),
            ("items along x in a work-group", group[0].into(), x),
            ("items along y in a work-group", group[1].into(), y),
            ("items along z in a work-group", group[2].into(), z),
            ("bytes of local arrays", local, device.max_compute_shared_memory_size.into()),
            // One binding is for the fault word.
            ("buffers, large arrays and large tables", buffers - 1, u64::from(bindings) - 1),
            // None takes more than two words.
            ("scalars and lengths", inputs.len() as u64 - buffers, MAX_SCALAR_BYTES as u64 / 8),
        ];
        match needs.into_iter().find(|(_, needed, most)| needed > most) {
            None => Ok(()),
            Some((what, needed, most)) => Err(Error::Launch {
                kernel: program.name().clone(),
                problem: format!("it has {needed} {what}, and the limit on this device is {most}"),
            }),
        }
    }

    /// The size of the work-groups of `launch`. There are few, since each needs its own pipeline.
    pub(crate) fn group_size(&self, launch: &Launch<'_>) -> [u32; 3] {
        // Every device allows 128.
        let allowed = (self.device.max_compute_work_group_invocations)
            .min(self.device.max_compute_work_group_size[0]);
        let items = if allowed >= 256 { 256 } else { 128 };
        launch.kernel().group_size().unwrap_or(match launch.extent() {
            Extent::Once => [1; 3],
            // Small groups spread few tasks over the device, and keep many from crowding its caches.
            Extent::Batch(_) => [self.sub_group_size.clamp(32, 128), 1, 1],
            Extent::Items([x, y, z]) if x >= items || [y, z] == [1, 1] => [items, 1, 1],
            Extent::Items(_) => [16, items / 16, 1],
        })
    }

    /// Covers `groups` with dispatches that the device allows, and that are no larger than `wanted`.
    pub(crate) fn dispatches(
        &self,
        groups: [u32; 3],
        wanted: [u32; 3],
    ) -> impl Iterator<Item = Dispatch> {
        let most =
            [0, 1, 2].map(|axis| self.device.max_compute_work_group_count[axis].min(wanted[axis]));
        let starts = move |axis: usize| (0..groups[axis]).step_by(most[axis] as usize);
        let plane = move |z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z]));
        starts(2).flat_map(plane).map(move |first| Dispatch {
            first,
            count: [0, 1, 2].map(|axis| most[axis].min(groups[axis] - first[axis])),
        })
    }
}
