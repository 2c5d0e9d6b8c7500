//! Times one piece of work on the GPU and on the host, checks the results, and prints a row.

use std::time::{Duration, Instant};

use kernel_knobs::language::Number;
use kernel_knobs::launch::Driver;
use kernel_knobs::prelude::*;
use kernel_knobs::vulkan::Gpu;
use kernel_knobs::{Buffer, Error, Report};

use crate::kernels::input;

/// An idle GPU takes most of a second to raise its clock.
const DURATION: Duration = Duration::from_millis(1500);

fn timed<T>(run: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (run(), start.elapsed().as_secs_f64())
}

fn best<T>(mut run: impl FnMut() -> Result<T, Error>) -> Result<f64, Error> {
    let (start, mut best) = (Instant::now(), f64::MAX);
    while start.elapsed() < DURATION {
        let (result, time) = timed(&mut run);
        best = result.map(|_| best.min(time))?;
    }
    Ok(best)
}

pub(crate) struct Table {
    pub(crate) gpu: Device,
    /// The bytes that a device-to-device copy reads and writes in a second.
    copy_bandwidth: f64,
}

/// A kernel's input, its output before the launch, and how often it passes over the output.
pub(crate) type Data<'a, T> = (&'a [T], &'a [T], usize);

impl Table {
    /// Times a copy of `size` bytes, and prints the head.
    pub(crate) fn new(gpu: Gpu, size: usize) -> Result<Self, Error> {
        let (bytes, mut copied) = (input::<u8>(size, 0), vec![0; size]);
        let (from, mut to) = (gpu.allocate(&bytes)?, gpu.allocate(&copied)?);
        let copy_bandwidth = 2.0 * size as f64 / best(|| gpu.copy(&*from, &mut *to))?;
        to.read(&mut copied)?;
        assert!(copied == bytes, "the copy is wrong");
        let threads = rayon::current_num_threads();
        println!("{gpu:?} copies {:.0} GB/s; the host has {threads} threads", copy_bandwidth / 1e9);
        println!("{:22}   GPU, ms   GB/s  of copy  host, ms  speedup upload, ms download, ms", "");
        Ok(Self { gpu: Device::new(gpu), copy_bandwidth })
    }

    /// Gives the output of one launch, and the host's time. The host is credited with `host_before`
    /// if that is less, so that a kernel which suits only the GPU gains nothing from that.
    pub(crate) fn row<T: Number + PartialEq>(
        &self,
        name: &str,
        (x, y, passes): Data<'_, T>,
        host_before: f64,
        launch: impl Fn(&Device, &Buffer<T>, &mut Buffer<T>) -> Result<Report, Error>,
    ) -> Result<(Vec<T>, f64), Error> {
        let measure = |device: &Device| -> Result<_, Error> {
            let ((x, y), upload) = timed(|| (device.buffer(x), device.buffer(y)));
            let (x, mut y) = (x?, y?);
            launch(device, &x, &mut y)?;
            let (result, download) = timed(|| y.to_vec());
            Ok((result?, [best(|| launch(device, &x, &mut y))?, upload, download]))
        };
        let (result, [time, upload, download]) = measure(&self.gpu)?;
        let (expected, [host, ..]) = measure(&Device::host())?;
        assert!(result == expected, "{name} gives a wrong result");

        let host = host.min(host_before);
        let bandwidth = (size_of_val(x) + passes * size_of_val(y)) as f64 / time;
        let (share, speedup) = (100.0 * bandwidth / self.copy_bandwidth, host / time);
        let [gpu_ms, host_ms, upload, download] = [time, host, upload, download].map(|it| it * 1e3);
        println!(
            "{name:<22} {gpu_ms:>9.3} {:>6.0} {share:>7.0}% {host_ms:>9.2} {speedup:>7.1}x \
             {upload:>10.0} {download:>12.1}",
            bandwidth / 1e9
        );
        Ok((result, host))
    }
}
