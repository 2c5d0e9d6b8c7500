//! Checked emulation: each promise is broken and caught, and kept and passed.

use kernel_knobs::prelude::*;
use kernel_knobs::{Error, Fault, Outcome, Report, Site};

use crate::faults::fault_of;

#[track_caller]
fn assert_broken(
    result: Result<Report, Error>,
    property: &'static str,
    evidence: &str,
    line: &str,
) {
    let (fault, source) = fault_of(result);
    assert_eq!(fault, Fault::BrokenPromise { property, evidence: evidence.into() });
    assert!(source.contains(line), "{source}");
}

fn shift<B: Backend, P: Valid<scope::Loop>>(t: Task<B>, from: U32<B>, to: U32<B>, y: Out<B, u32>) {
    t.for_(0..2, (), |_| {
        t.for_(0..8, P::NEW, |i| {
            let loaded = y.at(i + from);
            y.set(i + to, loaded + 1);
        });
    });
}

#[test]
fn ivdep() {
    let kernel = Kernel::new(body!(shift::<_, props![Ivdep]>), ());
    let run = |from, to| Device::checked().run(&kernel, (from, to, &mut [0; 16]));
    assert_eq!(run(0, 0).unwrap().find("ivdep").unwrap().outcome, Outcome::Enforced);
    run(0, 8).unwrap();
    assert_broken(
        run(0, 7),
        "ivdep",
        "iteration 7 reads index 7, which iteration 0 writes",
        "y.at",
    );
    assert_broken(
        run(2, 0),
        "ivdep",
        "iteration 2 writes index 2, which iteration 0 reads",
        "y.set",
    );
    Device::host().run(&kernel, (0, 7, &mut [0; 16])).unwrap();
}

#[test]
fn ivdep_with_a_safe_length() {
    let kernel = Kernel::new(body!(shift::<_, props![Ivdep<4>]>), ());
    let run = |to| Device::checked().run(&kernel, (0, to, &mut [0; 16]));
    run(4).unwrap();
    assert_broken(run(3), "ivdep", "iteration 3 reads index 3, which iteration 0 writes", "y.at");
}

#[test]
fn ivdep_of_one_memory() {
    fn tally<B: Backend>(t: Task<B>, mask: U32<B>, total: Out<B, u32>) {
        let seen = t.array::<[u32; 8]>(());
        t.for_((0..8).ivdep(&seen, props![Ivdep]), (), |i| {
            total.set(0, total.at(0) + 1);
            seen.set(i & mask, 1);
        });
    }
    let run = |mask| Device::checked().run(&Kernel::new(body!(tally), ()), (mask, &mut [0]));
    run(7).unwrap();
    assert_broken(
        run(3),
        "ivdep",
        "iteration 4 writes index 0, which iteration 0 writes",
        "seen.set",
    );
}

#[test]
fn an_array_of_one_iteration_carries_nothing() {
    fn scratch<B: Backend>(t: Task<B>, y: Out<B, u32>) {
        t.for_(0..4, props![Ivdep], |i| {
            let own = t.array::<[u32; 2]>(());
            own.set(0, own.at(0) + i);
            y.set(i, own.at(0));
        });
    }
    let mut y = [0; 4];
    Device::checked().run(&Kernel::new(body!(scratch), ()), (&mut y,)).unwrap();
    assert_eq!(y, [0, 1, 2, 3]);
}

#[test]
fn loop_counts() {
    fn count<B: Backend>(t: Task<B>, n: U32<B>) {
        t.for_(..n, props![LoopCountMin<2>, LoopCountMax<5>], |_| {});
    }
    fn endless<B: Backend>(t: Task<B>) {
        t.while_(|| Val::new(true), props![LoopCountMax<9>], || {});
    }
    let run = |n| Device::checked().run(&Kernel::new(body!(count), ()), (n,));
    run(2).and(run(5)).unwrap();
    assert_broken(run(1), "loop_count_min", "the loop runs 1 times, and not at least 2", "t.for_");
    assert_broken(run(6), "loop_count_max", "the loop runs more than 5 times", "t.for_");
    let endless = Device::checked().run(&Kernel::new(body!(endless), ()), ());
    assert_broken(endless, "loop_count_max", "the loop runs more than 9 times", "t.while_");
}

fn two_loops<B: Backend>(t: Task<B>, behind: U32<B>, ahead: U32<B>, y: Out<B, u32>) {
    let stage = t.array::<[u32; 12]>(());
    t.for_(0..8, (), |i| stage.set(i + 2, i));
    t.for_(0..8, (), |i| {
        y.set(i, stage.at(i + 2 + ahead - behind));
    });
    y.set(0, stage.at(9));
}

#[test]
fn loop_fuse_independent() {
    fn in_function<B: Backend>(t: Task<B>, behind: U32<B>, ahead: U32<B>, y: Out<B, u32>) {
        t.function("fused", props![LoopFuseIndependent], || two_loops(t, behind, ahead, y));
        two_loops(t, Val::new(0), Val::new(1), y);
    }
    let (whole, part) = (
        Kernel::new(body!(two_loops), props![LoopFuseIndependent]),
        Kernel::new(body!(in_function), ()),
    );
    let run = |behind, ahead| {
        let checked = Device::checked();
        [
            checked.run(&whole, (behind, ahead, &mut [0; 8])),
            checked.run(&part, (behind, ahead, &mut [0; 8])),
        ]
    };
    assert!(run(0, 0).into_iter().chain(run(2, 0)).all(|result| result.is_ok()));
    for result in run(0, 1) {
        let evidence = "iteration [0] reads index 3, which iteration [1] of an earlier loop writes";
        assert_broken(result, "loop_fuse_independent", evidence, "stage.at");
    }
}

#[test]
fn alignment() {
    fn first<B: Backend>(t: Task<B>, x: In<B, u32>) {
        t.argument(x, props![Alignment<64>]);
    }
    #[repr(align(64))]
    struct Aligned([u32; 48]);
    let (kernel, checked, Aligned(x)) =
        (Kernel::new(body!(first), ()), Device::checked(), &Aligned([0; 48]));
    checked.run(&kernel, (&x[16..],)).and(checked.batch(&kernel, 3, (each(x),))).unwrap();
    let evidence = "argument 0 is aligned to 32 bytes, not 64";
    assert_broken(checked.run(&kernel, (&x[8..],)), "alignment", evidence, "t.argument");
    assert_broken(checked.batch(&kernel, 6, (each(x),)), "alignment", evidence, "t.argument");
}

#[track_caller]
fn assert_race(result: Result<Report, Error>, index: u64, evidence: &str) {
    let evidence = format!("{evidence}, with no barrier between");
    assert_eq!(fault_of(result).0, Fault::Race { index, evidence });
}

#[test]
fn items_that_race_in_a_group() {
    fn rotate<B: Backend, const BARRIER: bool>(group: Group<B, 4>, out: PerItem<B, u32>) {
        let ring = group.local::<[u32; 4]>(());
        let read = |it: Item<B>| out.set(it, ring.at((it.local_x() + 1) % 4));
        group.items(|it| {
            ring.set(it.local_x(), it.x());
            if !BARRIER {
                read(it);
            }
        });
        group.items(read);
    }
    let mut out = [0; 8];
    Device::checked().launch(&Kernel::new(body!(rotate::<_, true>), ()), 8, (&mut out,)).unwrap();
    assert_eq!(out, [1, 2, 3, 0, 5, 6, 7, 4]);
    let racy =
        Device::checked().launch(&Kernel::new(body!(rotate::<_, false>), ()), 8, (&mut out,));
    assert_race(racy, 1, "work-item 1 writes it and work-item 0 reads it");
}

#[test]
fn items_groups_and_tasks_that_race_on_a_buffer() {
    fn scatter<B: Backend>(grid: Grid<B>, to: In<B, u32>, out: Shared<B, u32>) {
        grid.items(|it| out.set(to.at(it), it.x()));
        grid.items(|it| _ = out.at(to.at(it)));
    }
    fn across_groups<B: Backend>(group: Group<B, 2>, out: Shared<B, u32>) {
        group.items(|_| _ = out.fetch_add(0, 1));
        group.first(1, |_| _ = out.at(0));
    }
    fn task<B: Backend>(_: Task<B>, out: Shared<B, u32>) {
        out.set(1, 1);
    }
    let (checked, scatter, groups) =
        (Device::checked(), Kernel::new(body!(scatter), ()), Kernel::new(body!(across_groups), ()));
    checked
        .launch(&scatter, 4, (&[3, 1, 0, 2], &mut [0; 4]))
        .and(checked.launch(&groups, 2, (&mut [0],)))
        .unwrap();
    assert_race(
        checked.launch(&scatter, 4, (&[3, 1, 0, 1], &mut [0; 4])),
        1,
        "work-item 3 writes it and work-item 1 writes it",
    );
    assert_race(
        checked.launch(&groups, 4, (&mut [0],)),
        0,
        "work-group 1 updates it and work-group 0 reads it",
    );
    assert_race(
        checked.batch(&Kernel::new(body!(task), ()), 2, (&mut [0; 2],)),
        1,
        "task 1 writes it and task 0 writes it",
    );
}

#[test]
fn trips_are_counted_over_all_threads() {
    fn triangle<B: Backend>(grid: Grid<B>) {
        grid.items(|it| {
            grid.for_(0..2, (), |_| {
                grid.for_(..it.x(), (), |i| break_if(i.eq(49)));
            });
        });
    }
    let report = Device::checked().launch(&Kernel::new(body!(triangle), ()), 1000, ()).unwrap();
    let counts: Vec<_> = report
        .loops
        .iter()
        .map(|it| (it.place.site.clone(), it.runs, it.min, it.max, it.total))
        .collect();
    let total = 2 * (0..1000).map(|x: u64| x.min(50)).sum::<u64>();
    assert_eq!(counts, [(Site::Loop(0), 1000, 2, 2, 2000), (Site::Loop(1), 2000, 0, 50, total)]);
}
