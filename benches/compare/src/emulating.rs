//! The work of `peers/workloads.cpp`, on the host backend.

use std::convert::Infallible;

use kernel_knobs::prelude::*;

use crate::kernels::{self, GROUP, TAPS, input};
use crate::peers::{Peers, Runtime};
use crate::{REPEATS, Result, Times, fastest};

pub(crate) fn saxpy(peers: &Peers) -> Result<Times> {
    let n = 1 << 24;
    let (kernel, x, mut y) = (Kernel::new(body!(kernels::saxpy), ()), input(n, 1), input(n, 2));
    let ours = fastest(|| Device::host().launch(&kernel, n, (2.0, &x, &mut y)))?;
    let runs = REPEATS as f32 + 1.0;
    assert!(x.iter().zip(input::<f32>(n, 2)).map(|(x, y)| y + runs * 2.0 * x).eq(y));
    Ok(Times { ours, peer: peers.best("saxpy")? })
}

pub(crate) fn sobel(peers: &Peers) -> Result<Times> {
    const WIDTH: usize = 4096;
    let (kernel, image) = (Kernel::new(body!(kernels::sobel), ()), input::<u8>(WIDTH * WIDTH, 3));
    let mut edges = vec![1; image.len()];
    let ours = fastest(|| Device::host().launch(&kernel, [WIDTH; 2], (&image, &mut edges)))?;
    let expected = |index: usize| {
        if [index % WIDTH, index / WIDTH].iter().any(|&at| at == 0 || at == WIDTH - 1) {
            return 0;
        }
        let p =
            |row: usize, column: usize| i32::from(image[index + row * WIDTH + column - WIDTH - 1]);
        let gradient = |p: &dyn Fn(usize, usize) -> i32| {
            (0..3).map(|k| [1, 2, 1][k] * (p(k, 2) - p(k, 0))).sum::<i32>()
        };
        (gradient(&p).abs() + gradient(&|a, b| p(b, a)).abs()).min(255) as u8
    };
    assert!((0..image.len()).map(expected).eq(edges));
    Ok(Times { ours, peer: peers.best("sobel")? })
}

pub(crate) fn reduce(peers: &Peers) -> Result<Times> {
    let n = 1 << 24;
    let (kernel, x, mut sums) =
        (Kernel::new(body!(kernels::reduce), ()), input(n, 4), vec![0; n / GROUP]);
    let ours = fastest(|| Device::host().launch(&kernel, n, (&x, &mut sums)))?;
    assert!(x.chunks(GROUP).map(|group| group.iter().sum::<i32>()).eq(sums));
    Ok(Times { ours, peer: peers.best("reduce")? })
}

const SAMPLES: usize = 1 << 22;

fn assert_filtered(taps: &[f32], x: &[f32], y: Vec<f32>) {
    let expected = |i: usize| x[..=i].iter().rev().zip(taps).map(|(x, tap)| x * tap).sum::<f32>();
    assert!((0..x.len()).map(expected).eq(y));
}

pub(crate) fn fir(peers: &Peers) -> Result<Times> {
    let (taps, x, mut y) = (input(TAPS, 6), input(SAMPLES, 5), vec![0.0; SAMPLES]);
    let kernel = Kernel::new(body!(kernels::fir::<_, InitiationInterval<1>>), ());
    let ours = fastest(|| Device::host().run(&kernel, (SAMPLES as u32, &taps, &x, &mut y)))?;
    assert_filtered(&taps, &x, y);
    Ok(Times { ours, peer: peers.best("fir")? })
}

pub(crate) fn fir_direct(peers: &Peers) -> Result<Times> {
    let (taps, x, mut y) = (input(TAPS, 6), input(SAMPLES, 5), vec![0.0; SAMPLES]);
    let (kernel, padded) =
        (Kernel::new(body!(kernels::fir_direct), ()), [&[0.0; TAPS - 1], &x[..]].concat());
    let ours = fastest(|| Device::host().run(&kernel, (SAMPLES as u32, &taps, &padded, &mut y)))?;
    assert_filtered(&taps, &x, y);
    Ok(Times { ours, peer: peers.best("fir_direct")? })
}

pub(crate) fn launch(peers: &Peers) -> Result<Times> {
    let (kernel, host) = (Kernel::new(body!(kernels::empty), ()), Device::host());
    let ours = fastest(|| (0..1000).try_for_each(|_| host.run(&kernel, ()).map(drop)))? / 1000.0;
    Ok(Times { ours, peer: peers.best("launch")? })
}

/// Times `pipeline`, which passes each of `n` items through `3 * item + 1`.
fn time_pipes<E>(
    n: usize,
    mut pipeline: impl FnMut(&[i32], &mut [i32]) -> std::result::Result<(), E>,
) -> std::result::Result<f64, E> {
    let (x, mut y) = (input(n, 7), vec![0; n]);
    let seconds = fastest(|| pipeline(&x, &mut y))?;
    assert!(x.iter().map(|x| 3 * x + 1).eq(y));
    Ok(seconds)
}

fn our_pipes(n: usize) -> Result<f64> {
    Ok(time_pipes(n, |x, y| kernels::pipeline(&Device::host(), 1, x, y))?)
}

pub(crate) fn pipes(_: &Peers) -> Result<Times> {
    let peer = time_pipes(1 << 20, |x, y| {
        let [(first, input), (output, last)] = [64; 2].map(crossbeam_channel::bounded);
        std::thread::scope(|scope| {
            scope.spawn(move || x.iter().try_for_each(|&item| first.send(item)));
            scope.spawn(move || input.iter().try_for_each(|item: i32| output.send(3 * item + 1)));
            y.iter_mut().zip(last).for_each(|(y, item)| *y = item);
        });
        Ok::<(), Infallible>(())
    })?;
    Ok(Times { ours: our_pipes(1 << 20)?, peer })
}

/// The emulator spins while it waits, so it gets fewer items.
pub(crate) fn pipes_on_the_emulator(peers: &Peers) -> Result<Times> {
    let peer = peers.workload(
        Runtime::FpgaEmulator,
        "pipes",
        &[("PIPE_ITEMS", "16384"), ("REPEATS", "1")],
    )?;
    Ok(Times { ours: our_pipes(16384)?, peer })
}
