//! Times kernels on a Vulkan device, beside a copy on that device and beside the host backend.
//!
//! `cargo bench --features vulkan --bench gpu -- [--device NAME] [--scale 28] [KERNEL]` prints the best
//! time of a whole launch, from the call to its return, on 2^scale elements that are on the device.

#[expect(dead_code, reason = "the host's benchmark has more kernels")]
#[path = "../host/kernels.rs"]
mod kernels;
mod table;
mod wide;

use kernel_knobs::Error;
use kernel_knobs::prelude::*;
use kernel_knobs::vulkan::{Gpu, PhysicalDevice};
use kernels::{GROUP, TAPS, input};
use table::Table;

const UNTIMED: f64 = f64::INFINITY;

fn saxpy(table: &Table, n: usize) -> Result<(), Error> {
    let kernel = Kernel::new(body!(kernels::saxpy), ());
    table.row("saxpy", (&input(n, 1), &input(n, 2), 2), UNTIMED, |device, x, y| {
        device.launch(&kernel, n, (2.0, x, y))
    })?;
    Ok(())
}

fn reduce(table: &Table, n: usize) -> Result<(), Error> {
    let (kernel, x) = (Kernel::new(body!(kernels::reduce), ()), input::<i32>(n, 3));
    let data = (&x[..], &vec![0; n / GROUP][..], 1);
    let (sums, host) =
        table.row("reduce", data, UNTIMED, |device, x, y| device.launch(&kernel, n, (x, y)))?;

    let (kernel, items) = (Kernel::new(body!(wide::reduce), ()), n / wide::PER_ITEM);
    let name = format!("reduce, {} to an item", wide::PER_ITEM);
    let (wide_sums, _) =
        table.row(&name, (&x, &vec![0; items / GROUP], 1), host, |device, x, y| {
            device.launch(&kernel, items, (n as u32, x, y))
        })?;
    assert!(sums.chunks(wide::PER_ITEM).map(|sums| sums.iter().sum::<i32>()).eq(wide_sums));
    Ok(())
}

fn sobel(table: &Table, n: usize) -> Result<(), Error> {
    let (kernel, image) = (Kernel::new(body!(kernels::sobel), ()), input::<u8>(n, 4));
    let width = 1 << (n.ilog2() / 2);
    let (edges, host) = table.row("sobel", (&image, &image, 1), UNTIMED, |device, x, y| {
        device.launch(&kernel, [width, n / width], (x, y))
    })?;

    let pack = |pixels: &[u8]| {
        Vec::from_iter(pixels.as_chunks().0.iter().copied().map(u64::from_le_bytes))
    };
    let (kernel, words) = (Kernel::new(body!(wide::sobel), ()), pack(&image));
    let (wide_edges, _) =
        table.row("sobel, 8 to an item", (&words, &words, 1), host, |device, x, y| {
            device.launch(&kernel, [width / 8, n / width], (x, y))
        })?;
    assert!(wide_edges == pack(&edges));
    Ok(())
}

fn fir(table: &Table, n: usize) -> Result<(), Error> {
    const SAMPLES: usize = 1000;
    let (tasks, taps) = (n / SAMPLES, input::<f32>(TAPS, 5));
    let numbers = Vec::from_iter(0..tasks as u32);
    let constants =
        |device: &Device| Ok::<_, Error>((device.buffer(&taps)?, device.buffer(&numbers)?));
    let (on_gpu, on_host) = (constants(&table.gpu)?, constants(&Device::host())?);
    let constants = |device: &Device| if device.driver().is_some() { &on_gpu } else { &on_host };

    let (kernel, x) = (Kernel::new(body!(kernels::fir::<_, ()>), ()), input(tasks * SAMPLES, 6));
    let (y, host) =
        table.row(&format!("fir, {tasks} tasks"), (&x, &x, 1), UNTIMED, |device, x, y| {
            device.batch(&kernel, tasks, (SAMPLES as u32, &constants(device).0, each(x), y))
        })?;

    let interleave = |signals: &[f32]| {
        Vec::from_iter((0..signals.len()).map(|at| signals[at % tasks * SAMPLES + at / tasks]))
    };
    let (kernel, x) = (Kernel::new(body!(wide::fir), ()), interleave(&x));
    let (wide_y, _) = table.row("fir, interleaved", (&x, &x, 1), host, |device, x, y| {
        let (taps, numbers) = constants(device);
        device.batch(&kernel, tasks, ([tasks as u32, SAMPLES as u32], each(numbers), taps, x, y))
    })?;
    assert!(wide_y == interleave(&y));
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut options = pico_args::Arguments::from_env();
    options.contains("--bench");
    let device: String = options.opt_value_from_str("--device")?.unwrap_or_default();
    let scale: u32 = options.opt_value_from_str("--scale")?.unwrap_or(28);
    if !(13..=29).contains(&scale) {
        return Err("the scale is from 13 to 29".into());
    }
    let wanted: String = options.opt_free_from_str()?.unwrap_or_default();

    let table = Table::new(Gpu::new(&PhysicalDevice::find(&device)?)?, 4 << scale)?;
    let names = ["saxpy", "reduce", "sobel", "fir"];
    for (name, rows) in names.into_iter().zip([saxpy, reduce, sobel, fir]) {
        if name.contains(&wanted) {
            rows(&table, 1 << scale)?;
        }
    }
    Ok(())
}
