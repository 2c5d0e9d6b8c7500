//! Times kernels on a Vulkan device, beside a copy on that device and beside the host backend.
//!
//! `cargo bench --features vulkan --bench gpu -- [--device NAME] [--scale 28] [NAME]` prints the best
//! time of a whole launch, from the call to its return, on 2^scale elements that are on the device.

#[expect(dead_code, reason = "the host's benchmark has more kernels")]
#[path = "../host/kernels.rs"]
mod kernels;

use std::error::Error;
use std::time::Instant;

use kernel_knobs::language::Number;
use kernel_knobs::launch::{Buffer, Driver};
use kernel_knobs::prelude::*;
use kernel_knobs::vulkan::{Gpu, PhysicalDevice};
use kernels::{GROUP, TAPS, fir, input, reduce, saxpy, sobel};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROUNDS: usize = 20;
const PER_ITEM: usize = 32;
const SAMPLES: usize = 1000;

/// The tree of [`reduce`], after each item has added up `PER_ITEM` of the `n` elements by itself.
fn reduce_cascaded<B: Backend>(
    group: Group<B, GROUP>,
    n: U32<B>,
    x: In<B, i32>,
    sums: PerGroup<B, i32>,
) {
    let partial = group.local::<[i32; GROUP]>(());
    let first = group.id()[0] * (GROUP * PER_ITEM) as u32;
    group.lanes(|[lane, ..]| {
        let sum = (0..PER_ITEM).fold(Val::new(0), |sum, round| {
            let index = first + lane + (round * GROUP) as u32;
            sum + index.lt(n).select(x.at(index.min(n - 1)), 0)
        });
        partial.set(lane, sum);
    });
    for half in [128, 64, 32, 16, 8, 4, 2, 1] {
        group.first(half, |i| partial.set(i, partial.at(i) + partial.at(i + half)));
    }
    group.first(1, |_| sums.set(0, partial.at(0)));
}

fn timed<T>(run: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (run(), start.elapsed().as_secs_f64())
}

fn best<T>(mut run: impl FnMut() -> std::result::Result<T, kernel_knobs::Error>) -> Result<f64> {
    (0..ROUNDS).try_fold(f64::MAX, |best, _| {
        let (result, time) = timed(&mut run);
        result.map(|_| best.min(time)).map_err(Into::into)
    })
}

/// The bytes that a device-to-device copy reads and writes in a second.
fn copy_bandwidth(gpu: &Gpu, size: usize) -> Result<f64> {
    let (bytes, mut copied) = (input::<u8>(size, 0), vec![0; size]);
    let (from, mut to) = (gpu.allocate(&bytes)?, gpu.allocate(&copied)?);
    let time = best(|| gpu.copy(&*from, &mut *to))?;
    to.read(&mut copied)?;
    assert!(copied == bytes, "the copy is wrong");
    Ok(2.0 * size as f64 / time)
}

struct Table {
    gpu: Device,
    copy_bandwidth: f64,
    filter: String,
}

impl Table {
    /// Times `launch` on both devices, from the same `x` and `y`, and makes sure that they agree.
    /// It reads `x` and passes over `y` `passes` times.
    fn row<T: Number + PartialEq>(
        &self,
        name: &str,
        (x, y, passes): (&[T], &[T], usize),
        launch: impl Fn(&Device, &Buffer<T>, &mut Buffer<T>) -> Launched,
    ) -> Result<()> {
        if !name.contains(&self.filter) {
            return Ok(());
        }
        let measure = |device: &Device| -> Result<_> {
            let ((x, y), upload) = timed(|| (device.buffer(x), device.buffer(y)));
            let (x, mut y) = (x?, y?);
            let time = best(|| launch(device, &x, &mut y))?;
            let (result, download) = timed(|| y.to_vec());
            Ok((result?, [time, upload, download]))
        };
        let (result, [time, upload, download]) = measure(&self.gpu)?;
        let (expected, [host, ..]) = measure(&Device::host())?;
        assert!(result == expected, "{name} gives a wrong result");
        let bandwidth = (size_of_val(x) + passes * size_of_val(y)) as f64 / time;
        let (share, speedup) = (100.0 * bandwidth / self.copy_bandwidth, host / time);
        let [time, host, upload, download] = [time, host, upload, download].map(|it| it * 1e3);
        println!(
            "{name:<26} {time:>9.3} {:>6.0} {share:>7.0}% {host:>9.2} {speedup:>7.1}x \
             {upload:>10.0} {download:>12.1}",
            bandwidth / 1e9
        );
        Ok(())
    }
}

type Launched = std::result::Result<kernel_knobs::Report, kernel_knobs::Error>;

fn main() -> Result<()> {
    let mut options = pico_args::Arguments::from_env();
    options.contains("--bench");
    let name: String = options.opt_value_from_str("--device")?.unwrap_or_default();
    let n = 1_usize << options.opt_value_from_str("--scale")?.unwrap_or(28_u32).clamp(12, 29);
    let filter = options.opt_free_from_str()?.unwrap_or_default();

    let gpu = Gpu::new(&PhysicalDevice::find(&name)?)?;
    let copy_bandwidth = copy_bandwidth(&gpu, 4 * n)?;
    let threads = rayon::current_num_threads();
    println!("{gpu:?} copies {:.0} GB/s; the host has {threads} threads", copy_bandwidth / 1e9);
    println!("{:26}   GPU, ms   GB/s  of copy  host, ms  speedup upload, ms download, ms", "");
    let table = Table { gpu: Device::new(gpu), copy_bandwidth, filter };

    let (kernel, floats) = (Kernel::new(body!(saxpy), ()), input::<f32>(n, 1));
    table.row("saxpy", (&floats, &input(n, 2), 2), |device, x, y| {
        device.launch(&kernel, n, (2.0, x, y))
    })?;

    let (kernel, integers) = (Kernel::new(body!(reduce_cascaded), ()), input::<i32>(n, 3));
    let sums = vec![0; n.div_ceil(GROUP * PER_ITEM)];
    table.row(
        &format!("reduce, {PER_ITEM} to an item"),
        (&integers, &sums, 1),
        |device, x, y| device.launch(&kernel, n / PER_ITEM, (n as u32, x, y)),
    )?;

    let kernel = Kernel::new(body!(reduce), ());
    table.row("reduce, 1 to an item", (&integers, &vec![0; n / GROUP], 1), |device, x, y| {
        device.launch(&kernel, n, (x, y))
    })?;

    let (kernel, width) = (Kernel::new(body!(sobel), ()), 1 << (n.ilog2() / 2));
    let (size, image) = ([width, n / width], input::<u8>(n, 4));
    table.row(&format!("sobel {width}x{}", size[1]), (&image, &image, 1), |device, x, y| {
        device.launch(&kernel, size, (x, y))
    })?;

    let (kernel, taps) = (Kernel::new(body!(fir::<_, ()>), ()), input::<f32>(TAPS, 5));
    let (tasks, taps_on_gpu) = (n / SAMPLES, table.gpu.buffer(&taps)?);
    let (signals, taps_on_host) = (&floats[..tasks * SAMPLES], Device::host().buffer(&taps)?);
    table.row(&format!("fir, {tasks} x {SAMPLES}"), (signals, signals, 1), |device, x, y| {
        let taps = if device.driver().is_some() { &taps_on_gpu } else { &taps_on_host };
        device.batch(&kernel, tasks, (SAMPLES as u32, taps, each(x), y))
    })
}
