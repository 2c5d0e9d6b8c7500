//! Times an empty launch and a large saxpy on each OpenCL device that takes SPIR-V.
//!
//! `cargo bench --features opencl --bench opencl` prints the best time from a call to its return.

use std::time::Instant;

use kernel_knobs::prelude::*;
use kernel_knobs::{Error, Printable, Report, opencl};

const ELEMENTS: usize = 1 << 24;

fn empty<B: Backend>(_: Task<B>) {}

fn saxpy<B: Backend>(grid: Grid<B>, a: F32<B>, x: In<B, f32>, y: PerItem<B, f32>) {
    grid.items(|it| y.set(it, a * x.at(it) + y.at(it)));
}

fn best(rounds: usize, mut launch: impl FnMut() -> Result<Report, Error>) -> Result<f64, Error> {
    (0..rounds).try_fold(f64::MAX, |best, _| {
        let start = Instant::now();
        launch().map(|_| best.min(start.elapsed().as_secs_f64()))
    })
}

fn main() -> Result<(), Error> {
    // Fails with advice if there is no device at all.
    opencl::Device::select("")?;
    let (empty, saxpy) = (Kernel::new(body!(empty), ()), Kernel::new(body!(saxpy), ()));
    for found in opencl::devices()?.into_iter().filter(|it| it.profile().takes_spirv()) {
        let device = Device::new(found.clone());
        let (x, mut y) = (vec![1.0; ELEMENTS], vec![0.0; ELEMENTS]);
        let (kept_x, mut kept_y) = (device.buffer(&x)?, device.buffer(&y)?);
        let nothing = best(5000, || device.run(&empty, ()))?;
        let kept = best(50, || device.launch(&saxpy, ELEMENTS, (2.0, &kept_x, &mut kept_y)))?;
        let copied = best(5, || device.launch(&saxpy, ELEMENTS, (2.0, &x, &mut y)))?;
        assert!(kept_y.to_vec()?.iter().all(|&it| it == 100.0) && y.iter().all(|&it| it == 10.0));
        println!(
            "{}: empty {:.0} us, saxpy on buffers {:.1} ms, on slices {:.0} ms",
            Printable(found.platform()),
            nothing * 1e6,
            kept * 1e3,
            copied * 1e3
        );
    }
    Ok(())
}
