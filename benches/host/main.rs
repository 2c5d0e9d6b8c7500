//! Times host kernels beside the same work written by hand, and checked emulation beside both.
//!
//! `cargo bench --bench host [NAME]` prints the best time of each, over interleaved runs.

mod by_hand;
mod kernels;

use std::time::Instant;

use kernel_knobs::Error;
use kernel_knobs::prelude::*;
use kernels::*;

const ROUNDS: usize = 25;
const CHECKED_ROUNDS: usize = 3;

fn seconds(run: impl FnOnce()) -> f64 {
    let start = Instant::now();
    run();
    start.elapsed().as_secs_f64()
}

fn is_wanted(name: &str) -> bool {
    std::env::args()
        .skip(1)
        .find(|word| !word.starts_with('-'))
        .is_none_or(|word| name.contains(&word))
}

/// Times `ours` and `other`, each from the output `initial`, and makes sure that they agree.
fn row<T: Clone + PartialEq, R>(
    name: &str,
    initial: &[T],
    ours: impl Fn(&Device, &mut [T]) -> Result<R, Error>,
    other: impl Fn(&mut [T]),
) {
    if !is_wanted(name) {
        return;
    }
    let on = |device: Device| {
        let ours = &ours;
        move |output: &mut [T]| drop(ours(&device, output).expect("the launch succeeds"))
    };
    let runs = [&on(Device::host()) as &dyn Fn(&mut [T]), &other, &on(Device::checked())];
    let (mut best, mut output, mut expected) = ([f64::MAX; 3], initial.to_vec(), initial.to_vec());
    other(&mut expected);
    for round in 0..ROUNDS {
        for (run, best) in
            runs.iter().zip(&mut best).take(if round < CHECKED_ROUNDS { 3 } else { 2 })
        {
            output.clone_from_slice(initial);
            *best = best.min(seconds(|| run(&mut output)));
            assert!(output == expected, "{name} gives a wrong result");
        }
    }
    let [host, other, checked] = best.map(|time| time * 1e3);
    println!(
        "{name:<34} {host:>10.4} {other:>10.4} {:>7.2} {:>14.1}",
        host / other,
        checked / host
    );
}

fn main() {
    println!(
        "{:<34} {:>10} {:>10} {:>7} {:>14}",
        "", "host, ms", "other, ms", "ratio", "checked / host"
    );

    let kernel = Kernel::new(body!(saxpy), ());
    for n in [1 << 24, 1_000_003, 1000] {
        let x = input::<f32>(n, 1);
        let ours = |device: &Device, y: &mut [f32]| device.launch(&kernel, n, (2.0, &x, y));
        row(&format!("saxpy {n}"), &input(n, 2), ours, |y| by_hand::saxpy(2.0, &x, y));
    }

    let kernel = Kernel::new(body!(sobel), ());
    for size @ [width, height] in [[4096, 4096], [1919, 1081]] {
        let image = input::<u8>(width * height, 3);
        let ours =
            |device: &Device, edges: &mut [u8]| device.launch(&kernel, size, (&image, edges));
        row(&format!("sobel {width}x{height}"), &image, ours, |edges| {
            by_hand::sobel(width, &image, edges)
        });
    }

    let kernel = Kernel::new(body!(reduce), ());
    for n in [1 << 24, 1_000_003] {
        let x = input::<i32>(n, 4);
        let ours = |device: &Device, sums: &mut [i32]| device.launch(&kernel, n, (&x, sums));
        let zeros = vec![0; n.div_ceil(GROUP)];
        row(&format!("reduce {n}"), &zeros, ours, |sums| by_hand::reduce(&x, sums));
        row(&format!("reduce {n}, other: no tree"), &zeros, ours, |sums| by_hand::sum(&x, sums));
    }

    let (n, taps) = (1 << 22, input::<f32>(TAPS, 6).try_into().expect("it has that length"));
    let (x, zeros) = (input::<f32>(n + TAPS - 1, 5), vec![0.0; n]);
    let plain = Kernel::new(body!(fir::<_, ()>), ());
    let untuned = |device: &Device, y: &mut [f32]| device.run(&plain, (n as u32, &taps, &x, y));
    row("fir", &zeros, untuned, |y| by_hand::fir(&taps, &x, y));

    let kernel = Kernel::new(
        body!(fir::<_, props![InitiationInterval<1>, SpeculatedIterations<2>]>),
        props![IpInterfaceStreaming, SchedulerTargetFmaxMhz<480>],
    );
    let tuned = |device: &Device, y: &mut [f32]| device.run(&kernel, (n as u32, &taps, &x, y));
    row("fir tuned, other: untuned", &zeros, tuned, |y| drop(untuned(&Device::host(), y)));

    let kernel = Kernel::new(body!(fir_direct), ());
    let ours = |device: &Device, y: &mut [f32]| device.run(&kernel, (n as u32, &taps, &x, y));
    row("fir_direct", &zeros, ours, |y| by_hand::fir_direct(&taps, &x, y));

    let ours = |device: &Device, y: &mut [f32]| {
        device.batch(&plain, 1024, (4096, &taps, each(&x[..n]), y))
    };
    row("batch of 1024 fir", &zeros, ours, |y| {
        use rayon::prelude::*;
        y.par_chunks_mut(4096).zip(x.par_chunks(4096)).for_each(|(y, x)| by_hand::fir(&taps, x, y));
    });

    for (filters, n) in [(1, 1 << 20), (100, 1 << 12), (1000, 1 << 12)] {
        let x = input::<i32>(n, 7);
        let ours = |device: &Device, y: &mut [i32]| pipeline(device, filters, &x, y);
        row(&format!("{filters} filters x {n}, other: no pipe"), &x, ours, |y| {
            (0..filters)
                .for_each(|_| y.iter_mut().for_each(|y| *y = y.wrapping_mul(3).wrapping_add(1)));
        });
    }

    if is_wanted("launch") {
        let (kernel, host) = (Kernel::new(body!(empty), ()), Device::host());
        let launches =
            || (0..1_000_000).for_each(|_| drop(host.run(&kernel, ()).expect("it is empty")));
        println!("{:<34} {:>10.6}", "launch", seconds(launches) / 1e3);
    }
}
