//! Designs of tasks and pipes.

use kernel_knobs::prelude::*;
use kernel_knobs::spirv::record::{Purpose, record_dataflow};
use kernel_knobs::{Error, Fault};

use crate::faults::fault_of;
use crate::rig::{Rig, on_devices, validate};

on_devices!(items_pass_whichever_starts_first: host checked validated fpga_emulator);
on_devices!(depth_is_exact: host checked validated fpga_emulator);
on_devices!(polling_finds_every_item: host checked validated fpga_emulator);
on_devices!(items_of_every_width_pass: host checked validated fpga_emulator);
on_devices!(a_fault_is_reported: host checked fpga_emulator);
on_devices!(a_deadlock_names_pipes_and_kernels: host checked);
on_devices!(a_device_without_pipes_refuses: intel_cpu pocl vulkan);

fn count_up<B: Backend>(t: Task<B>, n: U32<B>, output: Tx<B, u32>) {
    t.for_(..n, (), |i| output.write(i));
}

fn collect<B: Backend, T: Number>(t: Task<B>, n: U32<B>, input: Rx<B, T>, y: Out<B, T>) {
    t.for_(..n, (), |i| y.set(i, input.read()));
}

fn forward<B: Backend, T: Number>(t: Task<B>, n: U32<B>, input: Rx<B, T>, output: Tx<B, T>) {
    t.for_(..n, (), |_| output.write(input.read()));
}

fn run(rig: &Rig, design: Design<'_>) -> Result<kernel_knobs::Report, Error> {
    if rig.validates {
        validate(&design.to_spirv(&Target::Fpga)?.0, false);
        let launched = record_dataflow(
            design.dataflow(),
            &Target::FpgaEmulator,
            Purpose::OpenCl { batch: false },
        )?;
        validate(&launched.module, false);
    }
    design.run(rig)
}

fn items_pass_whichever_starts_first(rig: &Rig) {
    // Intel's emulator spins while it waits, which takes a time slice for each item on few cores.
    let n = if rig.driver().is_some() { 100 } else { 1000 };
    for reader_first in [false, true] {
        let (mut y, mut design) = (vec![0; n as usize], Design::new());
        let (sender, receiver) = design.pipe("narrow", 1).unwrap();
        let (writer, reader) =
            (Kernel::new(body!(count_up), ()), Kernel::new(body!(collect::<_, u32>), ()));
        if reader_first {
            design
                .add(&reader, (n, receiver, &mut y))
                .and(design.add(&writer, (n, sender)))
                .unwrap();
        } else {
            design
                .add(&writer, (n, sender))
                .and(design.add(&reader, (n, receiver, &mut y)))
                .unwrap();
        }
        run(rig, design).unwrap();
        assert!(y.into_iter().eq(0..n));
    }
}

fn depth_is_exact(rig: &Rig) {
    fn fill<B: Backend>(t: Task<B>, data: Tx<B, u32>, done: Tx<B, u32>) {
        done.write(
            t.fold(0..20, (), 0, |accepted, i| accepted + data.try_write(i + 1).cast::<u32>()),
        );
    }
    fn drain<B: Backend>(t: Task<B>, data: Rx<B, u32>, done: Rx<B, u32>, y: Out<B, u32>) {
        y.set(0, done.read());
        t.for_(1..8, (), |i| y.set(i, data.try_read().0));
    }
    let (mut y, mut design) = ([9; 8], Design::new());
    let ((data_in, data), (done_in, done)) =
        (design.pipe("data", 5).unwrap(), design.pipe("done", 1).unwrap());
    design.add(&Kernel::new(body!(fill), ()), (data_in, done_in)).unwrap();
    design.add(&Kernel::new(body!(drain), ()), (data, done, &mut y)).unwrap();
    run(rig, design).unwrap();
    assert_eq!(y, [5, 1, 2, 3, 4, 5, 0, 0]);
}

fn polling_finds_every_item(rig: &Rig) {
    fn merge<B: Backend>(t: Task<B>, n: U32<B>, inputs: [Rx<B, u32>; 3], sums: Out<B, u32>) {
        let seen = t.var(0);
        t.while_(
            || seen.get().lt(n),
            (),
            || {
                for (k, input) in inputs.into_iter().enumerate() {
                    let (item, is_there) = input.try_read();
                    sums.set(k, sums.at(k) + item);
                    seen.set(seen.get() + is_there.cast::<u32>());
                }
            },
        );
    }
    let (mut sums, mut design) = ([0; 3], Design::new());
    let (senders, receivers) = design.pipes::<u32, 3>("lane", 4).unwrap();
    design.add(&Kernel::new(body!(merge), ()), (60, receivers, &mut sums)).unwrap();
    for (sender, n) in senders.into_iter().zip([10, 20, 30]) {
        design.add(&Kernel::new(body!(count_up), ()), (n, sender)).unwrap();
    }
    run(rig, design).unwrap();
    assert_eq!(sums, [45, 190, 435]);
}

fn items_of_every_width_pass(rig: &Rig) {
    fn round_trip<T: Number>(rig: &Rig, items: [T; 3]) {
        let (mut back, mut design) = ([T::default(); 3], Design::new());
        let ends = (
            3,
            design.from_host("in", 2, &items).unwrap(),
            design.to_host("out", 2, &mut back).unwrap(),
        );
        design.add(&Kernel::new(body!(forward::<_, T>), ()), ends).unwrap();
        run(rig, design).unwrap();
        assert_eq!(back, items);
    }
    round_trip(rig, [-128_i8, 0, 127]);
    round_trip(rig, [1_u16, 300, u16::MAX]);
    round_trip(rig, [0.1, -1e300, 7.0]);
}

fn a_fault_is_reported(rig: &Rig) {
    let (mut short, mut design) = ([0; 10], Design::new());
    let (sender, receiver) = design.pipe("items", 2).unwrap();
    design.add(&Kernel::new(body!(count_up), ()), (20, sender)).unwrap();
    design.add(&Kernel::new(body!(collect::<_, u32>), ()), (20, receiver, &mut short)).unwrap();
    let (fault, line) = fault_of(run(rig, design));
    assert!(matches!(
        fault,
        Fault::OutOfBounds { index: 10, length: 10 } | Fault::OutOfBoundsOnDevice
    ));
    assert!(line.contains("y.set(i, input.read())"));
}

fn a_deadlock_names_pipes_and_kernels(rig: &Rig) {
    let (mut y, mut design) = ([0], Design::new());
    let ((unread, _), (_, unwritten)) =
        (design.pipe("unread", 4).unwrap(), design.pipe("unwritten", 4).unwrap());
    design.add(&Kernel::new(body!(count_up), ()), (8, unread)).unwrap();
    design.add(&Kernel::new(body!(collect::<_, u32>), ()), (1, unwritten, &mut y)).unwrap();
    let message = design.run(rig).unwrap_err().to_string();
    let lines: Vec<_> = message
        .lines()
        .map(|line| line.split(" at tests/kernels/pipes.rs:").next().unwrap())
        .collect();
    let expected = [
        "  count_up waits to write to the full pipe unread",
        "  collect waits to read from the empty pipe unwritten",
    ];
    assert_eq!(lines, [&["deadlock:"], &expected[..]].concat());
}

#[cfg(any(feature = "opencl", feature = "vulkan"))]
fn a_device_without_pipes_refuses(rig: &Rig) {
    let (mut y, mut design) = ([0], Design::new());
    let sender = design.to_host("results", 1, &mut y).unwrap();
    design.add(&Kernel::new(body!(count_up), ()), (1, sender)).unwrap();
    let message = design.run(rig).unwrap_err().to_string();
    assert!(message.starts_with("pipe results needs FPGA pipes, which "), "{message}");
}

#[test]
fn polling_for_ever_is_a_deadlock() {
    fn spin<B: Backend>(t: Task<B>, input: Rx<B, u32>) {
        t.while_(|| !input.try_read().1, (), || {});
    }
    let mut design = Design::new();
    let (_, receiver) = design.pipe("silent", 1).unwrap();
    design.add(&Kernel::new(body!(spin), ()), (receiver,)).unwrap();
    let Err(Error::Deadlock(blocked)) = design.run(&Device::host()) else { panic!("it ended") };
    assert_eq!((&*blocked[0].kernel, &*blocked[0].pipe), ("spin", "silent"));
}

#[test]
fn the_highest_fill_is_the_depth_that_a_pipe_needs() {
    fn fork<B: Backend>(t: Task<B>, input: Rx<B, u32>, early: Tx<B, u32>, late: Tx<B, u32>) {
        t.for_(0..100, (), |i| {
            early.write(input.read());
            if_((i % 10).eq(9), || late.write(i));
        });
    }
    fn join<B: Backend>(t: Task<B>, early: Rx<B, u32>, late: Rx<B, u32>) {
        t.for_(0..10, (), |_| {
            late.read();
            t.for_(0..10, (), |_| _ = early.read());
        });
    }
    let run = |device: Device, depth| {
        let mut design = Design::new();
        let [(source, input), (early_in, early), (late_in, late)] =
            [("source", 64), ("early", depth), ("late", 64)]
                .map(|(name, depth)| design.pipe(name, depth).unwrap());
        design.add(&Kernel::new(body!(count_up), ()), (100, source))?;
        design.add(&Kernel::new(body!(fork), ()), (input, early_in, late_in))?;
        design.add(&Kernel::new(body!(join), ()), (early, late))?;
        design.run(&device)
    };
    let fills = run(Device::checked(), 64).unwrap().pipes;
    assert_eq!(
        Vec::from_iter(fills.iter().map(|fill| (&*fill.name, fill.highest))),
        [("source", 1), ("early", 10), ("late", 1)]
    );
    run(Device::host(), 10).unwrap();
    assert!(matches!(run(Device::host(), 9), Err(Error::Deadlock(_))));
}

#[test]
fn wiring_mistakes_are_refused() {
    let (writer, mut design, mut other) =
        (Kernel::new(body!(count_up), ()), Design::new(), Design::new());
    let [(alone, _), (foreign, _), (joined, _)] = [(); 3].map(|()| design.pipe("p", 1).unwrap());
    design.add(&writer, (1, joined)).unwrap();
    let errors = [
        design.pipe::<u8>("flat", 0).map(drop),
        Device::host().run(&writer, (1, alone)).map(drop),
        other.add(&writer, (1, foreign)),
        design.to_spirv(&Target::Fpga).map(drop),
        writer.to_spirv(&Target::Fpga).map(drop),
    ];
    let misplaced =
        "cannot launch count_up: argument 1 is a pipe, so add the kernel to that pipe's design";
    assert_eq!(
        errors.map(|error| error.unwrap_err().to_string()),
        [
            "pipe flat: its depth is 0, outside the range [1, 16777216]",
            misplaced,
            misplaced,
            "pipe p: it needs one writer and one reader, but has 0 and 0",
            "kernel count_up has pipes, so it is recorded as a part of its design",
        ]
    );
}

#[test]
fn items_that_are_left_are_an_error_unless_a_task_left_them() {
    let source = Kernel::new(body!(count_up), ());
    let (mut design, mut results) = (Design::new(), [0; 4]);
    let output = design.to_host("results", 4, &mut results).unwrap();
    design.add(&source, (5, output)).unwrap();
    let error = design.run(&Device::host()).unwrap_err().to_string();
    assert!(error.starts_with("pipe results: 1 item would be lost"), "{error}");

    let mut design = Design::new();
    let (sender, _) = design.pipe("loose", 4).unwrap();
    design.add(&source, (2, sender)).unwrap();
    let error = design.run(&Device::checked()).unwrap_err().to_string();
    assert!(error.starts_with("pipe loose: 2 items would be lost"), "{error}");

    let mut design = Design::new();
    let (sender, receiver) = design.pipe("surplus", 4).unwrap();
    design.add(&source, (7, sender)).unwrap();
    design.add(&Kernel::new(body!(collect::<_, u32>), ()), (4, receiver, &mut results)).unwrap();
    let report = design.run(&Device::host()).unwrap();
    assert_eq!(report.notes(), ["module: pipe surplus ends with 3 items unread"]);
}
