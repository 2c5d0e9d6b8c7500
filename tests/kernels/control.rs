//! Branches, loops, variables and functions.

use kernel_knobs::prelude::*;

use crate::rig::{Rig, on_every_device};

on_every_device!(
    branches_give_values,
    loops_step_and_break,
    while_loops_run,
    functions_capture,
    long_loops_finish
);

fn branches_give_values(rig: &Rig) {
    fn sort_pair<B: Backend>(grid: Grid<B>, x: In<B, i32>, out: PerItem<B, i32>) {
        grid.items(|it| {
            let (a, b) = (x.at(it), x.at(it.index() + 1));
            let (low, [high, swapped]) =
                if_else(a.le(b), || (a, [b, Val::new(0)]), || (b, [a, Val::new(1)]));
            let (first, second) = swapped.eq(1).select((high, low), (low, high));
            let bonus = grid.var(0);
            if_(first.eq(a) & second.eq(b), || if_(low.lt(0), || bonus.set(1000)));
            out.set(it, (high - low) * 2 + swapped + bonus.get());
        });
    }
    let (x, mut out) = ([3, 9, -4, -4, 7], [0; 4]);
    rig.launch(&rig.kernel(body!(sort_pair), ()), 4, (&x, &mut out)).unwrap();
    assert_eq!(out, [12, 1027, 1000, 1022]);
}

fn loops_step_and_break(rig: &Rig) {
    fn sums<B: Backend>(t: Task<B>, start: U32<B>, end: U32<B>, step: U32<B>, out: Out<B, u32>) {
        let (count, sum) =
            t.fold((start..end).step(step), (), (U32::new(0), U32::new(0)), |(count, sum), i| {
                (count + 1, sum + i)
            });
        let last = t.var(u32::MAX);
        t.for_((start, end), props![Nounroll], |i| {
            last.set(i);
            break_if((i % 7).eq(6))
        });
        for (k, value) in [count, sum, last.get()].into_iter().enumerate() {
            out.set(k, value);
        }
    }
    let kernel = rig.kernel(body!(sums), ());
    for (start, end, step) in
        [(0, 10, 3), (2, 5, 1), (5, 5, 2), (9, 3, 1), (u32::MAX - 5, u32::MAX, 4), (0, 9, u32::MAX)]
    {
        let mut out = [0; 3];
        rig.run(&kernel, (start, end, step, &mut out)).unwrap();
        let counts = (start..end).step_by(step as usize);
        let last =
            (start..end).find(|i| i % 7 == 6).or((start..end).next_back()).unwrap_or(u32::MAX);
        assert_eq!(
            out,
            [counts.len() as u32, counts.fold(0, u32::wrapping_add), last],
            "{start}..{end} by {step}"
        );
    }
}

fn while_loops_run(rig: &Rig) {
    fn collatz<B: Backend>(grid: Grid<B>, limits: In<B, u32>, steps: PerItem<B, u32>) {
        grid.items(|it| {
            let (value, count) = (grid.var(it.index() + 1), grid.var(0));
            // A test with a branch in it needs a loop header of its own.
            let is_unfinished =
                || if_else(value.get().ne(1), || limits.at(0).gt(0), || Val::new(false));
            grid.while_(is_unfinished, (), || {
                let v = value.get();
                value.set((v & 1).eq(0).select(v / 2, 3 * v + 1));
                count.set(count.get() + 1);
                break_if(count.get().eq(limits.at(0)))
            });
            steps.set(it, count.get());
        });
    }
    let mut steps = [0; 9];
    rig.launch(&rig.kernel(body!(collatz), ()), 9, (&[17], &mut steps)).unwrap();
    assert_eq!(steps, [0, 1, 7, 2, 5, 8, 16, 3, 17]);
}

pub(crate) fn nested_functions<B: Backend>(
    t: Task<B>,
    gain: I32<B>,
    x: In<B, i32>,
    y: Out<B, i32>,
) {
    let (history, calls) = (t.array::<[i32; 4]>(()), t.var(0));
    let table = t.table(&[10, 20, 30, 40], ());
    t.for_(0..4, (), |i| {
        let (scaled, is_odd) = t.function("outer", props![PreferSoftlogic], || {
            calls.set(calls.get() + 1);
            history.set(
                i,
                t.function("inner", props![UseStallFreeClusters], || gain * x.at(i) + table.at(i)),
            );
            (history.at(i), (x.at(i) & 1).eq(1))
        });
        y.set(i, is_odd.select(-scaled, scaled + calls.get()));
    });
}

fn functions_capture(rig: &Rig) {
    let mut y = [0; 4];
    rig.run(&rig.kernel(body!(nested_functions), ()), (3, &[1, 2, 3, 4], &mut y)).unwrap();
    assert_eq!(y, [-13, 28, -39, 56]);
}

/// lavapipe ends loops silently after 65,535 iterations, which must not pass for a result.
fn long_loops_finish(rig: &Rig) {
    fn churn<B: Backend>(t: Task<B>, outer: U32<B>, inner: U32<B>, out: Out<B, u32>) {
        let (state, left) = (t.var(1), t.var(0));
        t.for_(..outer, (), |_| {
            left.set(inner);
            t.while_(
                || left.get().gt(0),
                (),
                || {
                    state.set((state.get() ^ (state.get() >> 3)) * 33 + 1);
                    left.set(left.get() - 1);
                },
            );
        });
        out.set(0, state.get());
    }
    let kernel = rig.kernel(body!(churn), ());
    for (outer, inner) in [(3, 5), (100_000, 1), (1, 100_000), (400, 400)] {
        let mut out = [0];
        let expected = (0..outer * inner)
            .fold(1_u32, |state, _| (state ^ (state >> 3)).wrapping_mul(33).wrapping_add(1));
        match rig.run(&kernel, (outer, inner, &mut out)) {
            Ok(_) => assert_eq!(out, [expected], "{outer} x {inner}"),
            Err(error) => {
                let is_cut_short = rig.name().contains("llvmpipe") && outer * inner > 65_535;
                assert!(is_cut_short && error.to_string().contains("loop"), "{error}");
            }
        }
    }
}
