//! Every operator on every type, with edge values and seeded random ones, against plain Rust.

use kernel_knobs::language::{Float, Integer, Signed};
use kernel_knobs::prelude::*;

use crate::rig::{Rig, on_every_device};

on_every_device!(
    integers,
    signed_integers,
    booleans,
    casts,
    float_arithmetic,
    float_functions,
    scalar_arguments,
    shifts_take_a_count_of_any_type
);

const SEED: u64 = 0x6b6e_6f62;

/// Every pair of `edges`, then random pairs.
fn pairs<T: Copy>(
    edges: &[T],
    mut random: impl FnMut(&mut fastrand::Rng) -> T,
) -> (Vec<T>, Vec<T>) {
    let mut rng = fastrand::Rng::with_seed(SEED);
    let all = edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    all.chain((0..300).map(|_| (random(&mut rng), random(&mut rng)))).unzip()
}

/// Writes the `N` results of each item side by side.
fn store<B: Backend, T: Number, const N: usize>(
    out: Shared<B, T>,
    it: Item<B>,
    results: [Val<B, T>; N],
) {
    for (k, result) in (0..).zip(results) {
        out.set(it.index() * N as u32 + k, result);
    }
}

/// Launches a kernel of two inputs, and has `agree` compare each of its results with `expected`.
macro_rules! compare {
    ($rig:ident, $kernel:expr, $inputs:expr, $expected:expr, $agree:expr) => {{
        let (a, b) = $inputs;
        let expected: Vec<_> = a.iter().zip(&b).map(|(&a, &b)| $expected(a, b)).collect();
        let mut results = vec![Default::default(); expected.as_flattened().len()];
        $rig.launch(&$rig.kernel(body!($kernel), ()), a.len(), (&a, &b, &mut results)).unwrap();
        for (i, (results, expected)) in results.chunks(expected[0].len()).zip(&expected).enumerate()
        {
            for (k, (&result, &expected)) in results.iter().zip(expected).enumerate() {
                let (name, a, b) = (stringify!($kernel), a[i], b[i]);
                assert!(
                    $agree(k, result, expected),
                    "{name}, result {k} of {a:?} and {b:?}: {result:?}, not {expected:?}"
                );
            }
        }
    }};
    ($rig:ident, $kernel:expr, $inputs:expr, $expected:expr) => {
        compare!($rig, $kernel, $inputs, $expected, |_, result, expected| result == expected)
    };
}

macro_rules! integer_pairs {
    ($type:ident) => {{
        let (max, min, bits) = ($type::MAX, $type::MIN, $type::BITS as $type);
        let edges = [
            0,
            1,
            2,
            3,
            7,
            !0,
            !1,
            max,
            max - 1,
            max / 2 + 1,
            min,
            min + 1,
            bits - 1,
            bits,
            bits + 1,
        ];
        pairs(&edges, |rng| rng.$type(..) >> rng.u32(..$type::BITS))
    }};
}

fn integer_kernel<B: Backend, T: Integer + From<bool>>(
    grid: Grid<B>,
    a: In<B, T>,
    b: In<B, T>,
    out: Shared<B, T>,
) {
    grid.items(|it| {
        let (a, b) = (a.at(it), b.at(it));
        let divisor = b.eq(T::from(false)).select(Val::new(T::from(true)), b);
        let arithmetic = [
            a + b,
            a - b,
            a * b,
            a / divisor,
            a % divisor,
            a << b,
            a >> b,
            a & b,
            a | b,
            a ^ b,
            !a,
        ];
        let comparisons =
            [a.lt(b), a.le(b), a.gt(b), a.ge(b), a.eq(b), a.ne(b)].map(|holds| holds.cast::<T>());
        let counts =
            [a.count_ones(), a.leading_zeros(), a.trailing_zeros()].map(|count| count.cast::<T>());
        let all =
            [&arithmetic[..], &comparisons, &counts, &[a.min(b), a.max(b), fpga_reg(a)]].concat();
        store::<_, _, 23>(out, it, std::array::from_fn(|k| all[k]));
    });
}

fn integers(rig: &Rig) {
    macro_rules! each {
        ($($type:ident)*) => {$(
            compare!(rig, integer_kernel::<_, $type>, integer_pairs!($type), |a: $type, b: $type| {
                let divisor = if b == 0 { 1 } else { b };
                [
                    a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_div(divisor),
                    a.wrapping_rem(divisor), a.wrapping_shl(b as u32), a.wrapping_shr(b as u32),
                    a & b, a | b, a ^ b, !a,
                    (a < b).into(), (a <= b).into(), (a > b).into(), (a >= b).into(), (a == b).into(), (a != b).into(),
                    a.count_ones() as $type, a.leading_zeros() as $type, a.trailing_zeros() as $type,
                    a.min(b), a.max(b), a,
                ]
            });
        )*};
    }
    each!(u8 u16 u32 u64 i8 i16 i32 i64);
}

/// Constant operands take other paths through the recorder.
fn signed_kernel<B: Backend, T: Integer + Signed + From<i8>>(
    grid: Grid<B>,
    a: In<B, T>,
    _: In<B, T>,
    out: Shared<B, T>,
) {
    grid.items(|it| {
        let (a, [minus_one, three, many]) = (a.at(it), [-1, 3, 67].map(T::from));
        store(
            out,
            it,
            [
                -a,
                a.abs(),
                a / minus_one,
                a % minus_one,
                a / three,
                a % three,
                a >> many,
                a.clamp(minus_one, three),
            ],
        );
    });
}

fn signed_integers(rig: &Rig) {
    macro_rules! each {
        ($($type:ident)*) => {$(
            compare!(rig, signed_kernel::<_, $type>, integer_pairs!($type), |a: $type, _| {
                [a.wrapping_neg(), a.wrapping_abs(), a.wrapping_div(-1), 0, a / 3, a % 3, a >> 3, a.clamp(-1, 3)]
            });
        )*};
    }
    each!(i8 i16 i32 i64);
}

fn boolean_kernel<B: Backend>(grid: Grid<B>, a: In<B, u32>, b: In<B, u32>, out: Shared<B, u32>) {
    grid.items(|it| {
        let (a, b) = (a.at(it).ne(0), b.at(it).ne(0));
        let results = [
            a & b,
            a | b,
            a ^ b,
            !a,
            a.eq(b),
            a.ne(b),
            a.select(b, true),
            true & a,
            a | true,
            fpga_reg(a),
        ];
        store(out, it, results.map(|result| result.cast::<u32>()));
    });
}

fn booleans(rig: &Rig) {
    compare!(rig, boolean_kernel, (vec![0, 0, 1, 1], vec![0, 1, 0, 1]), |a: u32, b: u32| {
        let (a, b) = (a != 0, b != 0);
        [a & b, a | b, a ^ b, !a, a == b, a != b, !a | b, a, true, a].map(u32::from)
    });
}

macro_rules! float_pairs {
    ($type:ident) => {{
        let limits = [7, 8, 15, 16, 31, 32, 63, 64].map(|bits| (1_u128 << bits) as $type);
        let near = limits.into_iter().flat_map(|limit| [limit, limit.next_down(), limit.next_up()]);
        let special = [0.0, 0.5, 1.0, 1.5, 2.5, 1e18, $type::INFINITY, $type::NAN];
        let edges: Vec<$type> = near.chain(special).flat_map(|x| [x, -x]).collect();
        pairs(&edges, |rng| (rng.$type() - 0.5) * (1_u64 << rng.u32(..40)) as $type)
    }};
}

fn cast_kernel<B: Backend, T: Number>(
    grid: Grid<B>,
    a: In<B, T>,
    _: In<B, T>,
    out: Shared<B, u64>,
) {
    grid.items(|it| {
        let a = a.at(it);
        let (single, double) = (a.cast::<f32>(), a.cast::<f64>());
        store(
            out,
            it,
            [
                a.cast::<u8>().cast(),
                a.cast::<u16>().cast(),
                a.cast::<u32>().cast(),
                a.cast::<u64>(),
                a.cast::<i8>().cast(),
                a.cast::<i16>().cast(),
                a.cast::<i32>().cast(),
                a.cast::<i64>().bitcast(),
                single.is_nan().select(0, single.bitcast::<u32>()).cast(),
                double.is_nan().select(0, double.bitcast::<u64>()),
            ],
        );
    });
}

fn casts(rig: &Rig) {
    macro_rules! each {
        ($inputs:ident: $($type:ident)*) => {$(
            compare!(rig, cast_kernel::<_, $type>, $inputs!($type), |a: $type, _| {
                let floats = if (a as f64).is_nan() { [0; 2] } else { [(a as f32).to_bits().into(), (a as f64).to_bits()] };
                [
                    a as u8 as u64, a as u16 as u64, a as u32 as u64, a as u64,
                    a as i8 as u64, a as i16 as u64, a as i32 as u64, a as i64 as u64, floats[0], floats[1],
                ]
            });
        )*};
    }
    each!(integer_pairs: u8 u16 u32 u64 i8 i16 i32 i64);
    each!(float_pairs: f32 f64);
}

fn float_kernel<B: Backend, T: Float>(grid: Grid<B>, a: In<B, T>, b: In<B, T>, out: Shared<B, T>) {
    grid.items(|it| {
        let (a, b) = (a.at(it), b.at(it));
        let [lt, le, gt, ge, eq, ne] =
            [a.lt(b), a.le(b), a.gt(b), a.ge(b), a.eq(b), a.ne(b)].map(|holds| holds.cast::<T>());
        store(
            out,
            it,
            [
                a / b,
                a.sqrt(),
                a + b,
                a - b,
                a * b,
                a * b - a,
                -a,
                a.abs(),
                a.min(b),
                a.max(b),
                fpga_reg(a),
                a.floor(),
                a.ceil(),
                a.trunc(),
                a.round_ties_even(),
                lt,
                le,
                gt,
                ge,
                eq,
                ne,
            ],
        );
    });
}

/// Whether two floats are both NaN, or within `ulps` units in the last place or within `absolute`.
macro_rules! is_close {
    ($type:ident, $result:ident, $expected:ident, $ulps:expr, $absolute:expr) => {
        ($result.is_nan() && $expected.is_nan())
            || $result == $expected
            || ($result - $expected).abs()
                <= ($ulps * ($expected.abs().next_up() - $expected.abs())).max($absolute)
    };
}

fn float_arithmetic(rig: &Rig) {
    macro_rules! each {
        ($($type:ident)*) => {$(
            compare!(rig, float_kernel::<_, $type>, float_pairs!($type), |a: $type, b: $type| {
                let [lt, le, gt, ge, eq, ne] = [a < b, a <= b, a > b, a >= b, a == b, a != b].map($type::from);
                [
                    a / b, a.sqrt(), a + b, a - b, a * b, a * b - a, -a, a.abs(),
                    if b < a { b } else { a }, if b > a { b } else { a }, a,
                    a.floor(), a.ceil(), a.trunc(), a.round_ties_even(), lt, le, gt, ge, eq, ne,
                ]
            }, |k, result: $type, expected: $type| match k {
                0 | 1 if rig.driver().is_some() => is_close!($type, result, expected, 4.0, 0.0),
                _ => result.to_bits() == expected.to_bits() || (result.is_nan() && expected.is_nan()),
            });
        )*};
    }
    each!(f32 f64);
}

fn function_kernel<B: Backend, T: Float>(
    grid: Grid<B>,
    a: In<B, T>,
    b: In<B, T>,
    out: Shared<B, T>,
) {
    grid.items(|it| {
        let (a, b) = (a.at(it), b.at(it));
        store(
            out,
            it,
            [
                a.exp(),
                a.exp2(),
                a.ln(),
                a.log2(),
                a.sin(),
                a.cos(),
                a.tan(),
                a.tanh(),
                a.powf(b),
                a.atan2(b),
            ],
        );
    });
}

/// The bounds are those in `docs/kernels.md`.
fn float_functions(rig: &Rig) {
    macro_rules! check {
        ($type:ident, $inputs:expr, $ulps:expr, $absolute:expr) => {
            compare!(
                rig,
                function_kernel::<_, $type>,
                $inputs,
                |a: $type, b: $type| {
                    [
                        a.exp(),
                        a.exp2(),
                        a.ln(),
                        a.log2(),
                        a.sin(),
                        a.cos(),
                        a.tan(),
                        a.tanh(),
                        a.powf(b),
                        a.atan2(b),
                    ]
                },
                |_, result: $type, expected: $type| is_close!(
                    $type, result, expected, $ulps, $absolute
                )
            )
        };
    }
    if rig.name == "vulkan" {
        let edges = [0.0, 0.25, 1.0, 2.0, 3.0, 100.0, f32::INFINITY, f32::NAN].map(|x| [x, -x]);
        return check!(
            f32,
            pairs(edges.as_flattened(), |rng| rng.f32() * 2.4 - 1.2),
            4096.0,
            2.0_f32.powi(-11)
        );
    }
    check!(
        f32,
        pairs(&[0.0, -0.0, 1.0, -2.0, f32::INFINITY, f32::NAN], |rng| rng.f32() * 20.0 - 10.0),
        17.0,
        0.0
    );
    check!(
        f64,
        pairs(&[0.0, -0.0, 1.0, -2.0, f64::INFINITY, f64::NAN], |rng| rng.f64() * 20.0 - 10.0),
        17.0,
        0.0
    );
}

fn scalar_arguments(rig: &Rig) {
    #[expect(clippy::too_many_arguments)]
    fn widen<B: Backend>(
        _: Task<B>,
        flag: Bool<B>,
        a: U8<B>,
        b: I16<B>,
        c: I64<B>,
        floats: [F32<B>; 2],
        d: F64<B>,
        out: Out<B, f64>,
    ) {
        for (k, value) in
            [flag.cast(), a.cast(), b.cast(), c.cast(), floats[0].cast(), floats[1].cast(), d]
                .into_iter()
                .enumerate()
        {
            out.set(k, value);
        }
    }
    let mut out = [0.0; 7];
    rig.run(
        &rig.kernel(body!(widen), ()),
        (true, 200, -300, -(1 << 40), [0.5, -2.0], 0.1, &mut out),
    )
    .unwrap();
    assert_eq!(out, [1.0, 200.0, -300.0, -((1_u64 << 40) as f64), 0.5, -2.0, 0.1]);
}

fn shifts_take_a_count_of_any_type(rig: &Rig) {
    fn shift<B: Backend>(t: Task<B>, x: I8<B>, wide: U64<B>, y: Out<B, i8>) {
        t.for_(0..300, (), |count| y.set(count, (x >> count) ^ (x << wide)));
    }
    let (mut y, wide) = ([0; 300], (1 << 40) + 11);
    rig.run(&rig.kernel(body!(shift), ()), (-77, wide, &mut y)).unwrap();
    let expected = |count| (-77_i8).wrapping_shr(count) ^ (-77_i8).wrapping_shl(wide as u32);
    assert!((0..300).map(expected).eq(y));
}
