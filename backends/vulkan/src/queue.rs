//! The one queue of a device: it runs commands to their end, and moves bytes to and from the host.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;
use kernel_knobs_core::Error;

use crate::buffer::Buffer;
use crate::context::Context;
use crate::error::Action;
use crate::limits::MAX_SCALAR_BYTES;

/// Transfers pass through the staging buffer in pieces of this size.
const STAGING_BYTES: usize = 4 << 20;

/// Waking from the driver's sleep takes tens of microseconds, which shorter work would feel.
const POLLING: Duration = Duration::from_millis(2);

const COPY: &str = "copy a buffer";
pub(crate) const RUN_KERNEL: &str = "run a kernel";

/// No submission leaves this in the receipt, since no kernel has it as its fault word.
const NOT_WRITTEN: u32 = u32::MAX - 1;

/// Vulkan wants one thread at a time in a queue and a command pool, which `&mut self` ensures.
pub(crate) struct Queue {
    context: Arc<Context>,
    handle: vk::Queue,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    fence: vk::Fence,
    staging: Buffer,
    /// The word that each submission writes last. Waiting for a lost device may succeed without the
    /// work having been done, and only this tells.
    receipt: Buffer,
    /// The fault word of the running kernel, and its scalars that are no push constants.
    pub(crate) status: Buffer,
    /// A lost device may report success again, though its memory is undefined.
    is_lost: bool,
}

impl Queue {
    pub(crate) fn new(context: &Arc<Context>) -> Result<Self, Error> {
        let device = &context.device;
        let staging = Buffer::on_host(context, STAGING_BYTES)?;
        let receipt = Buffer::on_host(context, 4)?;
        let status = Buffer::on_device(context, MAX_SCALAR_BYTES)?;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(context.family);
        // SAFETY: the device was opened with one queue of this family.
        let (handle, pool) = unsafe {
            let pool = device.create_command_pool(&info, None).to("make a command pool")?;
            (device.get_device_queue(context.family, 0), pool)
        };
        let (context, commands, fence) = (context.clone(), Default::default(), vk::Fence::null());
        let mut queue = Self {
            context,
            handle,
            pool,
            commands,
            fence,
            staging,
            receipt,
            status,
            is_lost: false,
        };
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
        // SAFETY: no other thread has the pool.
        queue.commands = unsafe { device.allocate_command_buffers(&info.command_buffer_count(1)) }
            .to("make a command buffer")?[0];
        // SAFETY: the default is a plain fence.
        queue.fence =
            unsafe { device.create_fence(&Default::default(), None) }.to("make a fence")?;
        Ok(queue)
    }

    /// Copies `bytes` to the start of `buffer`.
    ///
    /// # Safety
    ///
    /// The buffer is this device's, and has room for them.
    pub(crate) unsafe fn upload(&mut self, bytes: &[u8], buffer: &Buffer) -> Result<(), Error> {
        // An abandoned submission may still be using the staging buffer.
        self.check_alive().to(COPY)?;
        for (piece, start) in bytes.chunks(STAGING_BYTES).zip((0..).step_by(STAGING_BYTES)) {
            self.staging.bytes()[..piece.len()].copy_from_slice(piece);
            let region = vk::BufferCopy::default().dst_offset(start).size(piece.len() as u64);
            // SAFETY: the piece is within both buffers.
            unsafe { self.copy(self.staging.handle, buffer.handle, region) }?;
        }
        Ok(())
    }

    /// Fills `bytes` from the start of `buffer`.
    ///
    /// # Safety
    ///
    /// The buffer is this device's, and has that many.
    pub(crate) unsafe fn download(
        &mut self,
        buffer: &Buffer,
        bytes: &mut [u8],
    ) -> Result<(), Error> {
        for (piece, start) in bytes.chunks_mut(STAGING_BYTES).zip((0..).step_by(STAGING_BYTES)) {
            let region = vk::BufferCopy::default().src_offset(start).size(piece.len() as u64);
            // SAFETY: the piece is within both buffers.
            unsafe { self.copy(buffer.handle, self.staging.handle, region) }?;
            piece.copy_from_slice(&self.staging.bytes()[..piece.len()]);
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The buffers are two of this device's, and the region is within both and not empty.
    pub(crate) unsafe fn copy(
        &mut self,
        from: vk::Buffer,
        to: vk::Buffer,
        region: vk::BufferCopy,
    ) -> Result<(), Error> {
        let receipt = self.receipt.handle;
        // SAFETY: the caller vouches for the copy, and the receipt has one word.
        let done = unsafe {
            self.submit(|device, commands| {
                device.cmd_copy_buffer(commands, from, to, &[region]);
                barrier(device, commands);
                device.cmd_fill_buffer(commands, receipt, 0, 4, 0);
            })
        };
        done.map(drop).to(COPY)
    }

    /// Runs the dispatches of a kernel, and gives its fault word. [`Self::status`] starts as `status`.
    ///
    /// # Safety
    ///
    /// `dispatch` records valid commands, and `status` is whole words that fit that buffer.
    pub(crate) unsafe fn run_kernel(
        &mut self,
        status: &[u8],
        dispatch: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) -> Result<u32, Error> {
        let (on_device, on_host) = (self.status.handle, self.receipt.handle);
        // SAFETY: both buffers have a first word, and the caller vouches for the rest.
        unsafe {
            self.submit(|device, commands| {
                device.cmd_update_buffer(commands, on_device, 0, status);
                barrier(device, commands);
                dispatch(device, commands);
                barrier(device, commands);
                let word = vk::BufferCopy::default().size(4);
                device.cmd_copy_buffer(commands, on_device, on_host, &[word]);
            })
        }
        .to(RUN_KERNEL)
    }

    fn receipt(&mut self) -> &mut [u8; 4] {
        self.receipt.bytes().first_chunk_mut().expect("it has one word")
    }

    pub(crate) fn check_alive(&self) -> Result<(), vk::Result> {
        if self.is_lost { Err(vk::Result::ERROR_DEVICE_LOST) } else { Ok(()) }
    }

    /// Runs what `record` records, and gives the receipt that this writes. When it returns, the
    /// device has stopped using their objects, or the context is abandoned.
    ///
    /// # Safety
    ///
    /// The commands are valid.
    unsafe fn submit(
        &mut self,
        record: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) -> Result<u32, vk::Result> {
        self.check_alive()?;
        *self.receipt() = NOT_WRITTEN.to_ne_bytes();
        let (device, commands) = (&self.context.device, self.commands);
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the previous submission has ended, and no other thread has the queue or the pool.
        let run = || unsafe {
            device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            device.begin_command_buffer(commands, &once)?;
            record(device, commands);
            barrier(device, commands);
            device.end_command_buffer(commands)?;
            let list = [commands];
            let batch = vk::SubmitInfo::default().command_buffers(&list);
            device.reset_fences(&[self.fence])?;
            device.queue_submit(self.handle, &[batch], self.fence)?;
            self.wait()
        };
        let result = run().and_then(|()| match u32::from_ne_bytes(*self.receipt()) {
            NOT_WRITTEN => Err(vk::Result::ERROR_DEVICE_LOST),
            word => Ok(word),
        });
        self.is_lost = result == Err(vk::Result::ERROR_DEVICE_LOST) || self.context.is_abandoned();
        result
    }

    /// Returns when the submission has ended, the device is lost, or the context is abandoned.
    fn wait(&self) -> Result<(), vk::Result> {
        use vk::Result as Code;
        let (device, start) = (&self.context.device, Instant::now());
        loop {
            // SAFETY: only the thread that is submitting has the queue and the fence.
            let has_ended = unsafe {
                if start.elapsed() < POLLING {
                    device.get_fence_status(self.fence)
                } else {
                    device.queue_wait_idle(self.handle).map(|()| true)
                }
            };
            match has_ended {
                // The work goes on, so returning would let its buffers be freed under it.
                Ok(false)
                | Err(Code::ERROR_OUT_OF_HOST_MEMORY | Code::ERROR_OUT_OF_DEVICE_MEMORY) => {
                    std::thread::yield_now();
                }
                Ok(true) | Err(Code::ERROR_DEVICE_LOST) => return has_ended.map(drop),
                // Any call may give `ERROR_UNKNOWN`, which does not say that the work has ended.
                Err(code) => {
                    self.context.abandon();
                    return Err(code);
                }
            }
        }
    }
}

/// Makes all that came before visible to the host, and to later commands of any submission.
///
/// # Safety
///
/// `commands` is being recorded.
pub(crate) unsafe fn barrier(device: &ash::Device, commands: vk::CommandBuffer) {
    use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
    let (stages, writes) =
        (Stage::COMPUTE_SHADER | Stage::TRANSFER, Access::SHADER_WRITE | Access::TRANSFER_WRITE);
    let reads = Access::SHADER_READ | Access::TRANSFER_READ | Access::HOST_READ;
    let memory =
        vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(reads | writes);
    let (later, flags) = (stages | Stage::HOST, vk::DependencyFlags::empty());
    // SAFETY: a compute queue has these stages.
    unsafe { device.cmd_pipeline_barrier(commands, stages, later, flags, &[memory], &[], &[]) };
}

impl Drop for Queue {
    fn drop(&mut self) {
        if self.context.is_abandoned() {
            return;
        }
        // SAFETY: the last submission has ended.
        unsafe {
            self.context.device.destroy_fence(self.fence, None);
            self.context.device.destroy_command_pool(self.pool, None);
        }
    }
}
