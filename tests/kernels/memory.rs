//! Arrays, tables, windows, atomics, and buffers that stay on a device.

use kernel_knobs::prelude::*;

use crate::rig::{Rig, on_every_device};

on_every_device!(
    arrays_start_as_zeros,
    local_arrays_are_shared,
    atomics_update,
    buffers_stay,
    batches_split,
    large_arrays_fit
);

fn arrays_start_as_zeros(rig: &Rig) {
    fn reuse<B: Backend>(t: Task<B>, x: In<B, u16>, y: Out<B, u16>) {
        let table = t.table(&[[1_u16, 2, 3], [4, 5, 6]], ());
        let (x, y) = (x.window(1, 5).window(1, 3), y.window(1, 3));
        t.for_(0..3, (), |i| {
            let cube = t.array::<[[[u16; 4]; 3]; 2]>(());
            cube.set((1, i, 3), cube.at((1, 0, 3)) + x.at(i) * table.at((1, i)));
            y.set(i, cube.at((1, i, 3)) + cube.at((0, i, 3)) + cube.at((1, i, 2)));
        });
    }
    let mut y = [9; 5];
    rig.run(&rig.kernel(body!(reuse), ()), (&[0, 0, 10, 20, 30, 0], &mut y)).unwrap();
    assert_eq!(y, [9, 40, 100, 180, 9]);
}

fn local_arrays_are_shared(rig: &Rig) {
    fn reduce<B: Backend>(group: Group<B, 64>, x: In<B, i32>, out: PerGroup<B, i32, 2>) {
        let (partial, untouched) = (group.local::<[i32; 64]>(()), group.local::<[i32; 150]>(()));
        group.items(|it| partial.set(it.local_x(), x.at(it) + untouched.at(149 - it.local_x())));
        group.for_(0..6, (), |level| {
            let half = 32 >> level;
            group.first(half, |i| partial.set(i, partial.at(i) + partial.at(i + half)));
        });
        group.first(2, |i| out.set(i, i.eq(0).select(partial.at(0), group.id()[0].cast::<i32>())));
        group.items(|it| untouched.set(149 - it.local_x(), 5));
    }
    let kernel = rig.kernel(body!(reduce), ());
    for n in [1_usize, 64, 1000, 70_001] {
        let (x, mut out) =
            (Vec::from_iter((0..n as i32).map(|i| i % 97 - 40)), vec![0; 2 * n.div_ceil(64)]);
        rig.launch(&kernel, n, (&x, &mut out)).unwrap();
        assert!(
            x.chunks(64).zip(0..).flat_map(|(group, id)| [group.iter().sum(), id]).eq(out),
            "{n}"
        );
    }
}

fn atomics_update(rig: &Rig) {
    fn tally<B: Backend>(
        grid: Grid<B>,
        x: In<B, i32>,
        signed: Shared<B, i32>,
        bits: Shared<B, u32>,
        tickets: PerItem<B, u32>,
    ) {
        grid.items(|it| {
            let (x, unsigned) = (x.at(it), x.at(it).cast::<u32>());
            signed.fetch_sub(0, x);
            signed.fetch_min(1, x);
            signed.fetch_max(2, x);
            bits.fetch_min(0, unsigned);
            bits.fetch_max(1, unsigned);
            bits.fetch_and(2, unsigned | 0xf0);
            bits.fetch_or(3, unsigned & 0x555);
            bits.fetch_xor(4, unsigned);
            bits.fetch_add(5, bits.swap(6, 1));
            bits.fetch_add(7, bits.compare_exchange(8, 4, 9).eq(4).cast::<u32>());
            tickets.set(it, bits.fetch_add(9, 1));
        });
    }
    let x = Vec::from_iter((0..5001).map(|i| i * 37 % 1001 - 500));
    let (mut signed, mut bits, mut tickets) =
        ([0; 3], [!0, 0, !0, 0, 0, 0, 0, 0, 4, 0], vec![0; x.len()]);
    rig.launch(&rig.kernel(body!(tally), ()), x.len(), (&x, &mut signed, &mut bits, &mut tickets))
        .unwrap();
    assert_eq!(signed, [-x.iter().sum::<i32>(), -500, 500]);
    assert_eq!(
        bits,
        [0, !0, 0xf0, 0x555, x.iter().fold(0, |all, &x| all ^ x as u32), 5000, 1, 1, 9, 5001]
    );
    tickets.sort_unstable();
    assert!(tickets.into_iter().eq(0..5001));
}

pub(crate) fn saxpy<B: Backend>(grid: Grid<B>, a: F32<B>, x: In<B, f32>, y: PerItem<B, f32>) {
    grid.items(|it| y.set(it, a * x.at(it) + y.at(it)));
}

fn buffers_stay(rig: &Rig) {
    let kernel = rig.kernel(body!(saxpy), ());
    let (mut x, mut y) = (rig.buffer(&[1.0, 2.0, 3.0]).unwrap(), rig.buffer(&[0.5; 3]).unwrap());
    rig.launch(&kernel, 3, (2.0, &x, &mut y)).unwrap();
    x.write(&[10.0, 20.0, 30.0]).unwrap();
    rig.launch(&kernel, 3, (1.0, &x, &mut y)).unwrap();
    rig.launch(&kernel, 3, (1.0, &[100.0; 3], &mut y)).unwrap();
    assert_eq!(y.to_vec().unwrap(), [112.5, 124.5, 136.5]);
    assert_eq!(
        x.write(&[0.0]).unwrap_err().to_string(),
        "cannot write 1 elements to a buffer of 3"
    );

    let mut nothing = rig.buffer::<f32>(&[]).unwrap();
    rig.launch(&kernel, 0, (1.0, &x, &mut nothing)).unwrap();
    assert_eq!((nothing.len(), nothing.to_vec().unwrap()), (0, Vec::new()));
}

fn batches_split(rig: &Rig) {
    fn weigh<B: Backend>(
        t: Task<B>,
        weights: In<B, u32>,
        x: In<B, u32>,
        y: Out<B, u32>,
        total: Shared<B, u32>,
    ) {
        let sum = t.fold(0..3, (), 0, |sum, k| sum + weights.at(k) * x.at(k));
        y.set(0, sum);
        y.set(1, y.at(1) + x.at(2));
        total.fetch_add(0, sum);
    }
    let kernel = rig.kernel(body!(weigh), ());
    for count in [0, 1, 3, 1025] {
        let (x, mut y, mut total) = (Vec::from_iter(0..3 * count as u32), vec![1; 2 * count], [0]);
        rig.batch(&kernel, count, (&[1, 10, 100], each(&x), &mut y, &mut total)).unwrap();
        assert!(
            x.chunks(3)
                .flat_map(|x| [x[0] + 10 * x[1] + 100 * x[2], 1 + x[2]])
                .eq(y.iter().copied()),
            "{count}"
        );
        assert_eq!(total, [y.iter().step_by(2).sum::<u32>()]);
    }
}

/// A line buffer. One of 16 MiB, which no device but the host has room for, is in `shapes`.
fn large_arrays_fit(rig: &Rig) {
    let mut out = [0];
    rig.run(&rig.kernel(body!(reverse::<_, 4096>), ()), (&mut out,)).unwrap();
    assert_eq!(out, [4095]);
}

pub(crate) fn reverse<B: Backend, const N: usize>(t: Task<B>, out: Out<B, u32>) {
    let line = t.array::<[u32; N]>(());
    t.for_(0..N, (), |i| line.set(N as u32 - 1 - i, i));
    out.set(0, line.at(out.at(0)));
}
