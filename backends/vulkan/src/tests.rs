//! Failures that a healthy device does not have, on a real one whose answers are overridden.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use ash::{khr, vk};
use kernel_knobs_core::backend::Backend;
use kernel_knobs_core::language::{Out, Task};
use kernel_knobs_core::launch::{Argument, DataMut, Driver, Extent, Launch, Prepared};
use kernel_knobs_core::program::Tracer;
use kernel_knobs_spirv::rspirv::spirv::Capability;

use crate::buffer::Buffer;
use crate::context::Context;
use crate::physical::Source;
use crate::{Gpu, PhysicalDevice};

fn increment<B: Backend>(_: Task<B>, out: Out<B, u64>) {
    out.set(0, out.at(0) + 1);
}

fn run(gpu: &Gpu, memory: DataMut<'_>) -> Result<(), String> {
    let kernel = Prepared::of::<_, _, ()>(increment::<Tracer>).unwrap();
    let launch = Launch::new(kernel, Extent::Once, vec![Argument::Write(memory)]).unwrap();
    gpu.launch(launch, false).map(drop).map_err(|error| error.to_string())
}

/// The first device, with some of its functions replaced.
fn with_functions(replace: impl FnOnce(&mut ash::DeviceFnV1_0)) -> Gpu {
    let physical = PhysicalDevice::find("").unwrap();
    let mut context = Context::new(&physical).unwrap();
    let real = &context.device;
    let mut functions = real.fp_v1_0().clone();
    replace(&mut functions);
    context.device = ash::Device::from_parts_1_3(
        real.handle(),
        functions,
        real.fp_v1_1().clone(),
        real.fp_v1_2().clone(),
        real.fp_v1_3().clone(),
    );
    Gpu::with_context(context, physical.profile()).unwrap()
}

/// A device whose next submission does nothing and gives `$code`, once the flag is set.
macro_rules! failing_once {
    ($code:ident) => {{
        static REAL: OnceLock<vk::PFN_vkQueueSubmit> = OnceLock::new();
        static FAILS: AtomicBool = AtomicBool::new(false);
        unsafe extern "system" fn submit(
            queue: vk::Queue,
            count: u32,
            batches: *const vk::SubmitInfo<'_>,
            fence: vk::Fence,
        ) -> vk::Result {
            if FAILS.swap(false, Ordering::Relaxed) {
                return vk::Result::$code;
            }
            // SAFETY: these are the arguments of a valid call.
            unsafe { REAL.wait()(queue, count, batches, fence) }
        }
        let gpu = with_functions(|functions| {
            REAL.get_or_init(|| functions.queue_submit);
            functions.queue_submit = submit;
        });
        let memory = gpu.allocate(&[0; 8]).unwrap();
        FAILS.store(true, Ordering::Relaxed);
        (gpu, memory)
    }};
}

#[test]
#[ignore = "needs a Vulkan driver; run scripts/conformance"]
fn a_lost_device_stays_lost_whether_it_says_so_or_not() {
    for (gpu, mut memory) in [failing_once!(ERROR_DEVICE_LOST), failing_once!(SUCCESS)] {
        for _ in 0..2 {
            let message = run(&gpu, DataMut::Device(&mut *memory)).unwrap_err();
            assert!(
                message.starts_with("Vulkan cannot run a kernel: the device is lost"),
                "{message}"
            );
        }
        assert!(memory.read(&mut [0; 8]).unwrap_err().to_string().contains("the device is lost"));
    }
}

#[test]
#[ignore = "needs a Vulkan driver; run scripts/conformance"]
fn a_device_that_was_out_of_memory_works_again() {
    let (gpu, mut memory) = failing_once!(ERROR_OUT_OF_DEVICE_MEMORY);
    let message = run(&gpu, DataMut::Device(&mut *memory)).unwrap_err();
    assert!(message.contains("the device is out of memory"), "{message}");
    run(&gpu, DataMut::Device(&mut *memory)).unwrap();
    let mut bytes = [0; 8];
    memory.read(&mut bytes).unwrap();
    assert_eq!(u64::from_ne_bytes(bytes), 1);
}

#[test]
#[ignore = "needs a Vulkan driver; run scripts/conformance"]
fn a_missing_type_is_named() {
    let mut physical = PhysicalDevice::find("").unwrap();
    physical.answers.features.shader_int64 = vk::FALSE;
    let profile = crate::profile::profile(&physical.answers).named("a small GPU");
    assert!(!profile.capabilities().contains(&(Capability::Int64 as u32)));
    let gpu = Gpu::with_context(Context::new(&physical).unwrap(), &profile).unwrap();
    assert_eq!(
        run(&gpu, DataMut::Host(&mut [0; 8])).unwrap_err(),
        "kernel increment needs 64-bit integers, which a small GPU lacks"
    );
}

#[test]
#[ignore = "needs a Vulkan driver; run scripts/conformance"]
fn an_old_device_has_a_profile_but_does_not_open() {
    let mut physical = PhysicalDevice::find("").unwrap();
    physical.answers.properties.api_version = vk::API_VERSION_1_1;
    let profile = crate::profile::profile(&physical.answers);
    assert!(profile.versions().last().is_some_and(|version| (3..=4).contains(&version.minor)));
    assert!(Gpu::new(&physical).unwrap_err().to_string().ends_with(" lacks Vulkan 1.2"));
}

#[test]
#[ignore = "needs a Vulkan driver; run scripts/conformance"]
fn a_transfer_that_a_lost_device_skips_is_an_error() {
    let (_, memory) = failing_once!(SUCCESS);
    let read = memory.read(&mut [0; 8]);
    let (_, mut memory) = failing_once!(SUCCESS);
    for result in [read, memory.write(&[1; 8])] {
        let message = result.unwrap_err().to_string();
        assert!(
            message.starts_with("Vulkan cannot copy a buffer: the device is lost"),
            "{message}"
        );
    }
}

#[test]
#[ignore = "needs a Vulkan driver; run scripts/conformance"]
fn nothing_is_destroyed_under_work_whose_end_is_unknown() {
    static DESTROYED: AtomicBool = AtomicBool::new(false);
    extern "system" fn status(_: vk::Device, _: vk::Fence) -> vk::Result {
        vk::Result::ERROR_UNKNOWN
    }
    extern "system" fn wait(_: vk::Queue) -> vk::Result {
        vk::Result::ERROR_UNKNOWN
    }
    extern "system" fn destroy<T>(_: vk::Device, _: T, _: *const vk::AllocationCallbacks<'_>) {
        DESTROYED.store(true, Ordering::Relaxed);
    }
    let gpu = with_functions(|functions| {
        functions.get_fence_status = status;
        functions.queue_wait_idle = wait;
        functions.destroy_buffer = destroy;
        functions.destroy_pipeline = destroy;
        functions.destroy_command_pool = destroy;
    });
    for cause in ["ERROR_UNKNOWN", "the device is lost"] {
        // An empty buffer needs no transfer, so the first submission is the kernel.
        let message = run(&gpu, DataMut::Host(&mut [])).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    drop(gpu);
    assert!(!DESTROYED.load(Ordering::Relaxed));
}

#[test]
#[ignore = "needs a Vulkan driver; run scripts/conformance"]
fn the_limit_on_allocations_is_kept() {
    let mut physical = PhysicalDevice::find("").unwrap();
    physical.answers.properties.limits.max_memory_allocation_count = 2;
    let context = Arc::new(Context::new(&physical).unwrap());
    let large = || Buffer::on_device(&context, 2 * context.limits.block_bytes as usize);
    let (first, _second) = (large().unwrap(), large().unwrap());
    let message = large().err().unwrap().to_string();
    assert!(message.ends_with("limit of 2 allocations"), "{message}");
    drop(first);
    large().unwrap();
}

#[test]
#[ignore = "needs a Vulkan driver; run scripts/conformance"]
fn a_block_fits_a_small_heap() {
    let mut physical = PhysicalDevice::find("").unwrap();
    physical.answers.memory.memory_heaps[0].size = 15 << 20;
    let context = Arc::new(Context::new(&physical).unwrap());
    let _buffer = Buffer::on_device(&context, 64).unwrap();
    assert_eq!(crate::lock(&context.allocator).capacity(), 12 << 20);
}

#[test]
#[ignore = "needs a Vulkan driver; run scripts/conformance"]
fn vulkan_1_3_does_not_bring_uniform_control_flow() {
    let physical = PhysicalDevice::find("llvmpipe").unwrap();
    let extension = Source::Extension(khr::shader_subgroup_uniform_control_flow::NAME);
    assert!(physical.answers.has(Source::Core(3)));
    assert_eq!(
        physical.profile().extensions().contains("SPV_KHR_subgroup_uniform_control_flow"),
        physical.answers.has(extension)
    );
}
