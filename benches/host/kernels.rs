//! The kernels that the benchmarks time, written as the manual teaches.

use kernel_knobs::prelude::*;

pub(crate) const TAPS: usize = 32;
pub(crate) const GROUP: usize = 256;

pub(crate) fn saxpy<B: Backend>(grid: Grid<B>, a: F32<B>, x: In<B, f32>, y: PerItem<B, f32>) {
    grid.items(|it| y.set(it, a * x.at(it) + y.at(it)));
}

/// `min(255, |gx| + |gy|)`, with a border of zeros.
pub(crate) fn sobel<B: Backend>(grid: Grid<B>, image: In<B, u8>, edges: PerItem<B, u8>) {
    grid.border([1, 1], |it| edges.set(it, 0));
    grid.interior([1, 1], |it| {
        let p = |row: i32, column: i32| image.near(it, [column - 1, row - 1]).cast::<i32>();
        let gx = p(0, 2) + 2 * p(1, 2) + p(2, 2) - p(0, 0) - 2 * p(1, 0) - p(2, 0);
        let gy = p(2, 0) + 2 * p(2, 1) + p(2, 2) - p(0, 0) - 2 * p(0, 1) - p(0, 2);
        edges.set(it, (gx.abs() + gy.abs()).min(255).cast::<u8>());
    });
}

/// A tree sum in local memory, with one result for each work-group.
pub(crate) fn reduce<B: Backend>(group: Group<B, GROUP>, x: In<B, i32>, sums: PerGroup<B, i32>) {
    let partial = group.local::<[i32; GROUP]>(());
    group.items(|it| partial.set(it.local_x(), x.at(it)));
    for half in [128, 64, 32, 16, 8, 4, 2, 1] {
        group.first(half, |i| partial.set(i, partial.at(i) + partial.at(i + half)));
    }
    group.first(1, |_| sums.set(0, partial.at(0)));
}

/// A FIR filter around a shift register, as FPGA designs have it. `Loop` tunes its outer loop.
pub(crate) fn fir<B: Backend, Loop: Valid<scope::Loop>>(
    t: Task<B>,
    n: U32<B>,
    taps: In<B, f32>,
    x: In<B, f32>,
    y: Out<B, f32>,
) {
    let taps = taps.window(0, TAPS);
    let delay = t.array::<[f32; TAPS]>(props![FpgaRegister]);
    t.for_(..n, Loop::NEW, |i| {
        for k in (1..TAPS).rev() {
            delay.set(k, delay.at(k - 1));
        }
        delay.set(0, x.at(i));
        y.set(i, t.fold(0..TAPS, props![UnrollFull], 0.0, |sum, k| sum + taps.at(k) * delay.at(k)));
    });
}

/// The same filter in direct form. `x` starts with `TAPS - 1` zeros.
pub(crate) fn fir_direct<B: Backend>(
    t: Task<B>,
    n: U32<B>,
    taps: In<B, f32>,
    x: In<B, f32>,
    y: Out<B, f32>,
) {
    let taps: [F32<B>; TAPS] = std::array::from_fn(|k| taps.at(k));
    t.for_(..n, (), |i| {
        let recent = x.window(i, TAPS);
        y.set(i, (0..TAPS).fold(Val::new(0.0), |sum, k| sum + taps[k] * recent.at(TAPS - 1 - k)));
    });
}

pub(crate) fn empty<B: Backend>(_: Task<B>) {}

pub(crate) fn produce<B: Backend>(t: Task<B>, n: U32<B>, x: In<B, i32>, output: Tx<B, i32>) {
    t.for_(..n, (), |i| output.write(x.at(i)));
}

pub(crate) fn filter<B: Backend>(t: Task<B>, n: U32<B>, input: Rx<B, i32>, output: Tx<B, i32>) {
    t.for_(..n, (), |_| output.write(3 * input.read() + 1));
}

pub(crate) fn consume<B: Backend>(t: Task<B>, n: U32<B>, input: Rx<B, i32>, y: Out<B, i32>) {
    t.for_(..n, (), |i| y.set(i, input.read()));
}

/// Runs `x` through `filters` stages of `filter`, joined by pipes of depth 64.
pub(crate) fn pipeline(
    device: &Device,
    filters: usize,
    x: &[i32],
    y: &mut [i32],
) -> Result<(), kernel_knobs::Error> {
    let (mut design, n) = (Design::new(), x.len() as u32);
    let (first, mut input) = design.pipe("first", 64)?;
    design.add(&Kernel::new(body!(produce), ()), (n, x, first))?;
    for _ in 0..filters {
        let (output, next) = design.pipe("next", 64)?;
        design.add(&Kernel::new(body!(filter), ()), (n, input, output))?;
        input = next;
    }
    design.add(&Kernel::new(body!(consume), ()), (n, input, y))?;
    design.run(device).map(drop)
}

/// Numbers below 256, so that every float result is exact whatever the order of operations.
pub(crate) fn input<T: From<u8>>(length: usize, seed: u32) -> Vec<T> {
    let number = |index: u32| (index.wrapping_add(seed).wrapping_mul(2_654_435_761) >> 24) as u8;
    (0..length as u32).map(|index| number(index).into()).collect()
}
