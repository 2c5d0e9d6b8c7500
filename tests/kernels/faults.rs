//! What goes wrong while a kernel runs is an error with its line, on every device.

use kernel_knobs::prelude::*;
use kernel_knobs::{Error, Fault, Report};

use crate::rig::{Rig, on_every_device};

on_every_device!(
    accesses_are_checked,
    divisors_are_checked,
    a_fault_ends_a_search,
    a_task_stays_in_its_part
);

/// The fault, and the kernel's own text on the line that it names.
pub(crate) fn fault_of(result: Result<Report, Error>) -> (Fault, String) {
    let Err(Error::Fault { location, fault, .. }) = result else {
        panic!("no fault in {result:?}")
    };
    (fault, source_line(location))
}

pub(crate) fn source_line(location: &std::panic::Location<'_>) -> String {
    let source = std::fs::read_to_string(location.file()).unwrap();
    source.lines().nth(location.line() as usize - 1).unwrap().trim().to_owned()
}

fn out_of_bounds(rig: &Rig, index: u64, length: u64) -> Fault {
    if rig.driver().is_some() {
        Fault::OutOfBoundsOnDevice
    } else {
        Fault::OutOfBounds { index, length }
    }
}

fn accesses_are_checked(rig: &Rig) {
    fn reach<B: Backend>(
        t: Task<B>,
        at: [U32<B>; 7],
        x: In<B, u32>,
        y: Out<B, u32>,
        counts: Shared<B, u32>,
    ) {
        let (grid, table) = (t.array::<[[u32; 3]; 2]>(()), t.table(&[1_u32, 2], ()));
        let loaded = x.at(at[0]);
        y.set(at[1], loaded);
        let window = x.window(at[2], 2);
        let inner = window.at(at[3]);
        grid.set((0, at[4]), inner);
        let constant = table.at(at[5]);
        counts.fetch_add(at[6], constant);
    }
    let kernel = rig.kernel(body!(reach), ());
    let run = |at| rig.run(&kernel, (at, &[0; 4], &mut [0; 5], &mut [0; 6]));
    run([3, 4, 2, 1, 2, 1, 5]).unwrap();
    let cases = [
        (4, 4, "let loaded = x.at(at[0]);"),
        (5, 5, "y.set(at[1], loaded);"),
        (3, 4, "let window = x.window(at[2], 2);"),
        (2, 2, "let inner = window.at(at[3]);"),
        (3, 3, "grid.set((0, at[4]), inner);"),
        (2, 2, "let constant = table.at(at[5]);"),
        (6, 6, "counts.fetch_add(at[6], constant);"),
    ];
    for (k, (first_wrong, length, line)) in cases.into_iter().enumerate() {
        for wrong in [first_wrong, u32::MAX] {
            let last_index = u64::from(wrong) + u64::from(k == 2);
            let at = std::array::from_fn(|i| if i == k { wrong } else { 0 });
            assert_eq!(fault_of(run(at)), (out_of_bounds(rig, last_index, length), line.into()));
        }
    }
    let empty = rig.run(&kernel, ([0; 7], &[], &mut [], &mut []));
    assert_eq!(fault_of(empty), (out_of_bounds(rig, 0, 0), cases[0].2.into()));
}

fn divisors_are_checked(rig: &Rig) {
    fn divide<B: Backend>(grid: Grid<B>, by: In<B, i32>, step: U32<B>, out: PerItem<B, i32>) {
        grid.items(|it| {
            out.set(it, 100 % by.at(it));
            grid.for_((0..4).step(step), (), |_| {});
        });
    }
    let (kernel, mut by, mut out) = (rig.kernel(body!(divide), ()), vec![7; 9000], vec![0; 9000]);
    let no_step = fault_of(rig.launch(&kernel, 9000, (&by, 0, &mut out)));
    assert_eq!(no_step, (Fault::DivideByZero, "grid.for_((0..4).step(step), (), |_| {});".into()));
    by[8765] = 0;
    let zero = fault_of(rig.launch(&kernel, 9000, (&by, 1, &mut out)));
    assert_eq!(zero, (Fault::DivideByZero, "out.set(it, 100 % by.at(it));".into()));
}

fn a_fault_ends_a_search(rig: &Rig) {
    fn find_zero<B: Backend>(t: Task<B>, x: In<B, u32>, out: Out<B, u64>) {
        let at = t.var(0_u64);
        t.while_(|| x.at(at.get().cast::<u32>()).ne(0), (), || at.set(at.get() + 1));
        out.set(0, at.get());
    }
    let result = rig.run(&rig.kernel(body!(find_zero), ()), (&[1, 2, 3], &mut [0]));
    assert_eq!(fault_of(result).0, out_of_bounds(rig, 3, 3));
}

fn a_task_stays_in_its_part(rig: &Rig) {
    fn copy<B: Backend>(_: Task<B>, from: U32<B>, to: U32<B>, x: In<B, u32>, y: Out<B, u32>) {
        y.set(to, x.at(from));
    }
    let kernel = rig.kernel(body!(copy), ());
    let run = |from, to| rig.batch(&kernel, 4, (from, to, each(&[0; 8]), &mut [0; 12]));
    run(1, 2).unwrap();
    assert_eq!(fault_of(run(2, 0)).0, out_of_bounds(rig, 2, 2));
    assert_eq!(fault_of(run(0, 3)).0, out_of_bounds(rig, 3, 3));
}

#[test]
fn a_fault_reads_as_a_sentence() {
    fn peek<B: Backend>(_: Task<B>, x: In<B, u32>) {
        x.at(7);
    }
    let message =
        Device::host().run(&Kernel::new(body!(peek), ()), (&[0; 3],)).unwrap_err().to_string();
    let (place, sentence) = message.split_once(": ").unwrap();
    assert!(place.starts_with("tests/kernels/faults.rs:"), "{place}");
    assert_eq!(sentence, "in kernel peek: index 7 is out of bounds for a length of 3");
}
