//! The same work as one writes it for a GPU: more for each item, and neighbours side by side in memory.

use kernel_knobs::prelude::*;

use crate::kernels::{GROUP, TAPS};

pub(crate) const PER_ITEM: usize = 32;

/// Each item adds up `PER_ITEM` of the `n` elements, and a tree in local memory does the rest.
pub(crate) fn reduce<B: Backend>(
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

/// Each item has a word of eight pixels, with the leftmost in the lowest byte.
pub(crate) fn sobel<B: Backend>(grid: Grid<B>, image: In<B, u64>, edges: PerItem<B, u64>) {
    let [width, ..] = grid.size();
    grid.border([0, 1], |it| edges.set(it, 0));
    grid.interior([0, 1], |it| {
        let (has_left, has_right) = (it.x().gt(0), it.x().lt(width - 1));
        let pixel = |word: U64<B>, at: usize| (word >> (8 * at as u64)).cast::<i32>() & 0xff;
        let [above, middle, below] =
            [it.index() - width, it.index(), it.index() + width].map(|at| {
                let [left, own, right] =
                    [at - has_left.cast::<u32>(), at, at + has_right.cast::<u32>()]
                        .map(|at| image.at(at));
                std::array::from_fn::<_, 10, _>(|column| match column {
                    0 => pixel(left, 7),
                    9 => pixel(right, 0),
                    _ => pixel(own, column - 1),
                })
            });
        let smooth = |column: usize| above[column] + 2 * middle[column] + below[column];
        let rise = |column: usize| below[column] - above[column];
        let word = (0..8).fold(U64::<B>::new(0), |word, k| {
            let (gx, gy) = (smooth(k + 2) - smooth(k), rise(k) + 2 * rise(k + 1) + rise(k + 2));
            word | (gx.abs() + gy.abs()).min(255).cast::<u32>().cast::<u64>() << (8 * k as u64)
        });
        let word = has_left.select(word, word & !0xff);
        edges.set(it, has_right.select(word, word & (!0 >> 8)));
    });
}

/// One of `channels` filters, whose samples are interleaved. `channel` holds its number.
pub(crate) fn fir<B: Backend>(
    t: Task<B>,
    [channels, n]: [U32<B>; 2],
    channel: In<B, u32>,
    taps: In<B, f32>,
    x: In<B, f32>,
    y: Shared<B, f32>,
) {
    let (channel, taps) = (channel.at(0), std::array::from_fn::<_, TAPS, _>(|k| taps.at(k)));
    let delay = t.array::<[f32; TAPS]>(props![FpgaRegister]);
    t.for_(..n, (), |i| {
        for k in (1..TAPS).rev() {
            delay.set(k, delay.at(k - 1));
        }
        let index = i * channels + channel;
        delay.set(0, x.at(index));
        y.set(index, (0..TAPS).fold(Val::new(0.0), |sum, k| sum + taps[k] * delay.at(k)));
    });
}
