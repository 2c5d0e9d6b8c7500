//! A kernel that is compiled for a device, and its launch.

use std::ffi::CString;
use std::sync::Arc;

use ash::vk;
use kernel_knobs_core::launch::Launch;
use kernel_knobs_core::{Error, Report};
use kernel_knobs_spirv::record::{EntryPoint, Input, PUSH_CONSTANT_BYTES, Recording};

use crate::buffer::Buffer;
use crate::context::Context;
use crate::error::Action;
use crate::limits::Dispatch;
use crate::memory::Memory;
use crate::queue::{Queue, RUN_KERNEL, barrier};
use crate::spill::Arrays;

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;

/// Each handle is null until it is made, so that dropping cleans up after a failure too.
pub(crate) struct Pipeline {
    context: Arc<Context>,
    entry_point: EntryPoint,
    tables: Vec<Memory>,
    group_size: [u32; 3],
    pub(crate) report: Report,
    set_layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    /// Only the thread that has the queue touches it.
    set: vk::DescriptorSet,
    layout: vk::PipelineLayout,
    handle: vk::Pipeline,
}

impl Pipeline {
    /// # Safety
    ///
    /// `recording` is one kernel, recorded for this device in work-groups of `group_size`, and is
    /// within the device's limits. `tables` are the kernel's.
    pub(crate) unsafe fn new(
        context: &Arc<Context>,
        Recording { module, report, mut entry_points }: Recording,
        tables: Vec<Memory>,
        group_size: [u32; 3],
    ) -> Result<Self, Error> {
        let mut pipeline = Self {
            context: context.clone(),
            entry_point: entry_points.swap_remove(0),
            tables,
            group_size,
            report,
            set_layout: vk::DescriptorSetLayout::null(),
            pool: vk::DescriptorPool::null(),
            set: vk::DescriptorSet::null(),
            layout: vk::PipelineLayout::null(),
            handle: vk::Pipeline::null(),
        };
        let action = format!("compile kernel {}", pipeline.entry_point.name);
        // SAFETY: the caller vouches for the module, and for the number of its bindings.
        unsafe { pipeline.make_layout().and_then(|()| pipeline.compile(module.words())) }
            .to(&action)?;
        Ok(pipeline)
    }

    unsafe fn make_layout(&mut self) -> Result<(), vk::Result> {
        let inputs = self.entry_point.inputs.iter();
        let count = inputs.filter(|input| input.is_buffer()).count() as u32;
        let binding = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(STORAGE)
            .descriptor_count(1)
            .stage_flags(STAGE);
        let bindings = Vec::from_iter((0..count).map(|number| binding.binding(number)));
        let sizes = [vk::DescriptorPoolSize { ty: STORAGE, descriptor_count: count }];
        let constants =
            [vk::PushConstantRange::default().stage_flags(STAGE).size(PUSH_CONSTANT_BYTES as u32)];
        let device = &self.context.device;
        // SAFETY: there is at least the fault word's binding, and every device has room for these
        // push constants.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            self.set_layout = device.create_descriptor_set_layout(&info, None)?;
            let set_layouts = [self.set_layout];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            self.pool = device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pool);
            self.set = device.allocate_descriptor_sets(&info.set_layouts(&set_layouts))?[0];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
            self.layout =
                device.create_pipeline_layout(&info.push_constant_ranges(&constants), None)?;
        }
        Ok(())
    }

    unsafe fn compile(&mut self, words: &[u32]) -> Result<(), vk::Result> {
        let name = CString::new(&*self.entry_point.name).expect("it is a Rust function's name");
        let device = &self.context.device;
        // SAFETY: the layout has the module's bindings, and a pipeline outlives its module.
        unsafe {
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(STAGE)
                .module(module)
                .name(&name);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            device.destroy_shader_module(module, None);
            self.handle = made.map_err(|(_, code)| code)?[0];
        }
        Ok(())
    }

    /// Runs `launch` to its end.
    ///
    /// # Safety
    ///
    /// The pipeline was made for this launch's kernel and kind of extent. `queue` is this device's.
    /// So are `buffers`, which hold the launch's arguments that are buffers, in order.
    pub(crate) unsafe fn run(
        &self,
        queue: &mut Queue,
        launch: &Launch<'_>,
        buffers: &[&Buffer],
    ) -> Result<(), Error> {
        queue.check_alive().to(RUN_KERNEL)?;
        let (size, program, inputs) =
            (launch.size(), launch.kernel().program(), &self.entry_point.inputs);
        let groups = [0, 1, 2].map(|axis| size[axis].div_ceil(self.group_size[axis]));
        let items = self.group_size.iter().product();
        let arrays = Arrays::new(&self.context, program, inputs, items, groups[0])?;

        let (mut arguments, mut tables) = (buffers.iter().copied(), self.tables.iter());
        let mut spilled = arrays.iter().flat_map(|arrays| &arrays.buffers);
        let bound = inputs.iter().filter_map(|input| match input {
            Input::Buffer(_) => arguments.next(),
            Input::Table(_) => tables.next().map(|table| &table.buffer),
            Input::Array(_) => spilled.next(),
            Input::Fault => Some(&queue.status),
            _ => None,
        });
        let whole = |buffer: &Buffer| {
            [vk::DescriptorBufferInfo::default().buffer(buffer.handle).range(vk::WHOLE_SIZE)]
        };
        let infos = Vec::from_iter(bound.map(whole));
        let write = vk::WriteDescriptorSet::default().dst_set(self.set).descriptor_type(STORAGE);
        let writes =
            (0..).zip(&infos).map(|(number, info)| write.dst_binding(number).buffer_info(info));
        // SAFETY: a live queue has no submission pending, and no buffer is longer than a binding may be.
        unsafe { self.context.device.update_descriptor_sets(&Vec::from_iter(writes), &[]) };

        let scalars = self.scalars(launch);
        let (constants, others) = scalars.split_at(PUSH_CONSTANT_BYTES);
        let most = arrays.as_ref().map_or([u32::MAX; 3], |arrays| [arrays.groups, 1, 1]);
        let (compute, layout) = (vk::PipelineBindPoint::COMPUTE, self.layout);
        // SAFETY: each dispatch is within the limits, and the shader guards each access by the
        // lengths among the scalars. The number of arguments is limited, so that these fit.
        let fault = unsafe {
            queue.run_kernel(&[&[0; 4], others].concat(), |device, commands| {
                device.cmd_bind_pipeline(commands, compute, self.handle);
                device.cmd_bind_descriptor_sets(commands, compute, layout, 0, &[self.set], &[]);
                device.cmd_push_constants(commands, layout, STAGE, 0, constants);
                for Dispatch { first, count: [x, y, z] } in
                    self.context.limits.dispatches(groups, most)
                {
                    let first = first.map(u32::to_ne_bytes);
                    device.cmd_push_constants(commands, layout, STAGE, 0, first.as_flattened());
                    device.cmd_dispatch(commands, x, y, z);
                    if arrays.is_some() {
                        barrier(device, commands);
                    }
                }
            })
        }?;
        self.entry_point.outcome(fault)
    }

    /// The words of the inputs that are no buffers, padded to fill the push constants.
    fn scalars(&self, launch: &Launch<'_>) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(PUSH_CONSTANT_BYTES);
        for (bits, size) in self.entry_point.inputs.iter().filter_map(|input| input.scalar(launch))
        {
            let words = [bits as u32, (bits >> 32) as u32].map(u32::to_ne_bytes);
            bytes.extend(words[..size.div_ceil(4)].as_flattened());
        }
        bytes.resize(bytes.len().max(PUSH_CONSTANT_BYTES), 0);
        bytes
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        if self.context.is_abandoned() {
            return;
        }
        let device = &self.context.device;
        // SAFETY: each submission borrows its pipeline until it has ended. Null handles are ignored.
        unsafe {
            device.destroy_pipeline(self.handle, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_pool(self.pool, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}
