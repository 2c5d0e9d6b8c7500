//! The same work in plain Rust, with rayon and with the vector instructions that the host uses.

use rayon::prelude::*;

use crate::kernels::{GROUP, TAPS};

#[inline(always)]
#[allow(unsafe_code)]
fn vectorized(code: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl") {
        #[target_feature(enable = "avx512bw,avx512vl")]
        fn with_avx512(code: impl FnOnce()) {
            code();
        }
        // SAFETY: the processor has both.
        return unsafe { with_avx512(code) };
    } else if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(code: impl FnOnce()) {
            code();
        }
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(code) };
    }
    code();
}

pub(crate) fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    const CHUNK: usize = 1 << 16;
    y.par_chunks_mut(CHUNK).zip(x.par_chunks(CHUNK)).for_each(|(y, x)| {
        vectorized(
            #[inline(always)]
            || y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x),
        );
    });
}

pub(crate) fn sobel(width: usize, image: &[u8], edges: &mut [u8]) {
    let height = image.len() / width;
    edges.par_chunks_mut(width).enumerate().for_each(|(y, edges)| {
        if y == 0 || y == height - 1 {
            return edges.fill(0);
        }
        (edges[0], edges[width - 1]) = (0, 0);
        let row = |y: usize| image[y * width..][..width].array_windows::<3>();
        let pixels = edges[1..].iter_mut().zip(row(y - 1)).zip(row(y)).zip(row(y + 1));
        vectorized(
            #[inline(always)]
            || {
                for (((edge, top), middle), bottom) in pixels {
                    let p =
                        |row: usize, column: usize| i32::from([top, middle, bottom][row][column]);
                    let gx = p(0, 2) + 2 * p(1, 2) + p(2, 2) - p(0, 0) - 2 * p(1, 0) - p(2, 0);
                    let gy = p(2, 0) + 2 * p(2, 1) + p(2, 2) - p(0, 0) - 2 * p(0, 1) - p(0, 2);
                    *edge = (gx.abs() + gy.abs()).min(255) as u8;
                }
            },
        );
    });
}

/// `sum` gives the sum of one group, which may be partial.
#[inline(always)]
fn by_groups(x: &[i32], sums: &mut [i32], sum: impl Fn(&[i32]) -> i32 + Sync) {
    const GROUPS: usize = 256;
    sums.par_chunks_mut(GROUPS).zip(x.par_chunks(GROUPS * GROUP)).for_each(|(sums, x)| {
        vectorized(
            #[inline(always)]
            || {
                for (result, group) in sums.iter_mut().zip(x.chunks(GROUP)) {
                    *result = sum(group);
                }
            },
        );
    });
}

/// The kernel's own algorithm.
pub(crate) fn reduce(x: &[i32], sums: &mut [i32]) {
    by_groups(
        x,
        sums,
        #[inline(always)]
        |group| {
            let mut partial = [0; GROUP];
            partial[..group.len()].copy_from_slice(group);
            for half in [128, 64, 32, 16, 8, 4, 2, 1] {
                for index in 0..half {
                    partial[index] += partial[index + half];
                }
            }
            partial[0]
        },
    );
}

/// The same results without the tree, as one would write them for a processor.
pub(crate) fn sum(x: &[i32], sums: &mut [i32]) {
    by_groups(
        x,
        sums,
        #[inline(always)]
        |group| group.iter().sum(),
    );
}

pub(crate) fn fir(taps: &[f32; TAPS], x: &[f32], y: &mut [f32]) {
    vectorized(
        #[inline(always)]
        move || {
            let (taps, mut delay) = (*taps, [0.0; TAPS]);
            for (y, x) in y.iter_mut().zip(x) {
                for k in (1..TAPS).rev() {
                    delay[k] = delay[k - 1];
                }
                delay[0] = *x;
                let mut sum = 0.0;
                for k in 0..TAPS {
                    sum += taps[k] * delay[k];
                }
                *y = sum;
            }
        },
    );
}

pub(crate) fn fir_direct(taps: &[f32; TAPS], x: &[f32], y: &mut [f32]) {
    vectorized(
        #[inline(always)]
        move || {
            let taps = *taps;
            for (y, recent) in y.iter_mut().zip(x.array_windows::<TAPS>()) {
                let mut sum = 0.0;
                for k in 0..TAPS {
                    sum += taps[k] * recent[TAPS - 1 - k];
                }
                *y = sum;
            }
        },
    );
}
