//! Safe launches at the edges of what a driver takes, from many threads, and in great numbers.

use kernel_knobs::Outcome;
use kernel_knobs::prelude::*;

use crate::{EMULATOR, INTEL_CPU, POCL, assert_fails, in_own_process, increment};
use crate::{on_every_driver, saxpy, select};

on_every_driver!(
    a_kernel_may_have_the_name_of_a_library_function,
    large_arrays_run_or_are_refused,
    requirements_are_met_or_refused,
    threads_launch_at_once,
    launches_in_a_row_leak_nothing,
);

fn open(driver: &str) -> Device {
    Device::new(select(driver))
}

fn a_kernel_may_have_the_name_of_a_library_function(driver: &str) {
    fn memset<B: Backend>(t: Task<B>, y: Out<B, u32>) {
        let zeros = t.array::<[u32; 500]>(());
        zeros.set(y.at(0), 1);
        y.set(0, zeros.at(y.at(1)) + 5);
    }
    fn printf<B: Backend>(t: Task<B>, y: Out<B, u32>) {
        memset(t, y);
    }
    let (device, mut y) = (open(driver), [0, 5]);
    device.run(&Kernel::new(body!(memset), ()), (&mut y,)).unwrap();
    device.run(&Kernel::new(body!(printf), ()), (&mut y,)).unwrap();
    assert_eq!(y, [6, 5]);
}

fn large_arrays_run_or_are_refused(driver: &str) {
    fn private<B: Backend, const N: usize>(grid: Grid<B>, y: PerItem<B, u32>) {
        grid.items(|it| {
            let line = grid.array::<[u32; N]>(());
            grid.for_(1..N, (), |i| line.set(N as u32 - i, i));
            y.set(it, line.at(y.at(it)) + line.at(y.at(it) - 1));
        });
    }
    fn local<B: Backend>(group: Group<B, 4>, y: PerItem<B, u32>) {
        let line = group.local::<[u32; 1 << 22]>(());
        group.items(|it| line.set(y.at(it), 1));
        group.items(|it| y.set(it, line.at(y.at(it) + 1)));
    }
    let (device, mut y) = (open(driver), vec![1; 4096]);
    device.launch(&Kernel::new(body!(private::<_, 16384>), ()), 4096, (&mut y,)).unwrap();
    assert_eq!(y, [16383; 4096]);

    let mut y = [1];
    let huge = device.launch(&Kernel::new(body!(private::<_, { 1 << 22 }>), ()), 1, (&mut y,));
    match driver {
        EMULATOR => assert_fails(huge, "no room for the arrays of even one work-item"),
        POCL => assert_fails(huge, "has 16777216 bytes of arrays, but the device has 1048576"),
        _ => assert_eq!(huge.map(|_| y).unwrap(), [(1 << 22) - 1]),
    }
    let shared = device.launch(&Kernel::new(body!(local), ()), 4, (&mut [0; 4],));
    assert_fails(shared, "16777216 bytes of local memory, but the device has");
}

fn requirements_are_met_or_refused(driver: &str) {
    fn launch(device: &Device, properties: impl Valid) -> Result<Outcome, kernel_knobs::Error> {
        let (kernel, mut y) = (Kernel::new(body!(saxpy), properties), [1.0; 21]);
        let report = device.launch(&kernel, 21, (2.0, &[3.0; 21], &mut y))?;
        assert_eq!(y, [7.0; 21]);
        Ok(report.entries()[0].outcome)
    }
    let device = open(driver);
    assert_eq!(launch(&device, props![DeviceHas<FP64>]).unwrap(), Outcome::Enforced);
    match launch(&device, props![DeviceHas<FP16>]) {
        result if driver == INTEL_CPU => assert_eq!(result.unwrap(), Outcome::Enforced),
        result => assert_fails(result, "cannot be met: the target lacks the capability Float16"),
    }
    match launch(&device, props![ReqdSubGroupSize<8>]) {
        result if driver == EMULATOR => assert_fails(result, "= 8 cannot be met"),
        result => assert_eq!(result.unwrap(), Outcome::Emitted),
    }
    assert_fails(launch(&device, props![ReqdSubGroupSize<5000>]), "= 5000 cannot be met");

    let wide = Kernel::new(body!(increment), props![MaxGlobalWorkDim<1>, ReqdWorkGroupSize<4>]);
    assert_fails(device.run(&wide, (0, &mut [0])), "a task is one work-item");
}

fn threads_launch_at_once(driver: &str) {
    let x = open(driver).buffer(&[1.0; 1000]).unwrap();
    let work = |number: u32| {
        // Each opens the device anew, and they share the kernels and one buffer.
        let (device, mut counts) = (open(driver), vec![0; number as usize + 1]);
        let (grid, task) = (Kernel::new(body!(saxpy), ()), Kernel::new(body!(increment), ()));
        let mut y = device.buffer(&[0.0; 1000]).unwrap();
        for _ in 0..200 {
            device.launch(&grid, 1000, (number as f32, &x, &mut y)).unwrap();
            // The faults of odd threads must not reach the others.
            let result = device.run(&task, (number + number % 2, &mut counts));
            assert_eq!(result.is_ok(), number.is_multiple_of(2), "{result:?}");
        }
        assert_eq!(y.to_vec().unwrap(), [200.0 * number as f32; 1000]);
        assert!(number % 2 == 1 || counts.last() == Some(&200), "{counts:?}");
    };
    std::thread::scope(|scope| (0..8).for_each(|number| _ = scope.spawn(move || work(number))));
}

/// The smallest leak, of one allocation for each launch, would be 3 MB.
fn launches_in_a_row_leak_nothing(driver: &str) {
    let resident_kilobytes = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap()
    };
    let body = || {
        let (device, task, mut counts) = (open(driver), Kernel::new(body!(increment), ()), [0]);
        let [before, after] = [2000, 100_000].map(|launches| {
            (0..launches).for_each(|_| _ = device.run(&task, (0, &mut counts)).unwrap());
            resident_kilobytes()
        });
        assert_eq!(counts, [102_000]);
        assert!(after < before + 1000, "memory grew from {before} to {after} kB");
    };
    in_own_process("alone", |_| {}, body);
}

#[test]
#[ignore = "needs OpenCL drivers; run scripts/conformance"]
fn a_buffer_belongs_to_its_device() {
    let mut counts = open(EMULATOR).buffer(&[0]).unwrap();
    let result = open(INTEL_CPU).run(&Kernel::new(body!(increment), ()), (0, &mut counts));
    assert_fails(result, "argument 1 is a buffer of another device");
}

#[test]
#[ignore = "needs OpenCL drivers; run scripts/conformance"]
fn items_left_in_a_pipe_do_not_reach_the_next_run() {
    fn first<B: Backend>(_: Task<B>, input: Rx<B, u32>, y: Out<B, u32>) {
        y.set(0, input.read());
    }
    for x in [[10, 20, 30], [40, 50, 60]] {
        let (mut y, mut design) = ([0], Design::new());
        let input = design.from_host("input", 4, &x).unwrap();
        design.add(&Kernel::new(body!(first), ()), (input, &mut y)).unwrap();
        design.run(&open(EMULATOR)).unwrap();
        assert_eq!(y, [x[0]]);
    }
}

#[test]
#[ignore = "needs OpenCL drivers; run scripts/conformance"]
fn a_design_has_no_more_tasks_than_the_emulator_can_run() {
    fn meet<B: Backend, const N: usize>(_: Task<B>, here: [Rx<B, u32>; N], go: [Tx<B, u32>; N]) {
        here.into_iter().for_each(|pipe| _ = pipe.read());
        go.into_iter().for_each(|pipe| pipe.write(0));
    }
    fn attend<B: Backend>(_: Task<B>, here: Tx<B, u32>, go: Rx<B, u32>) {
        here.write(0);
        go.read();
    }
    /// No task ends before all have started.
    fn run<const N: usize>() -> Result<kernel_knobs::Report, kernel_knobs::Error> {
        let mut design = Design::new();
        let (here, go) = (design.pipes::<u32, N>("here", 1)?, design.pipes::<u32, N>("go", 1)?);
        for ends in here.0.into_iter().zip(go.1) {
            design.add(&Kernel::new(body!(attend), ()), ends)?;
        }
        design.add(&Kernel::new(body!(meet::<_, N>), ()), (here.1, go.0))?;
        design.run(&open(EMULATOR))
    }
    let default = || {
        // In this order, Intel's CPU runtime would take the emulator's threads away.
        for driver in [EMULATOR, INTEL_CPU] {
            open(driver).run(&Kernel::new(body!(increment), ()), (0, &mut [0])).unwrap();
        }
        run::<30>().unwrap();
        assert_fails(run::<31>(), "has 32 tasks");
    };
    in_own_process("default", |command| _ = command.env_remove("OCL_TBB_NUM_WORKERS"), default);
    let few = || {
        std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| run::<3>().unwrap())));
        assert_fails(run::<4>(), "the FPGA emulator runs 4 at once");
    };
    in_own_process("few", |command| _ = command.env("OCL_TBB_NUM_WORKERS", "5"), few);
}

/// PoCL builds the module all the same, and a read behind the kernel succeeds.
#[test]
#[ignore = "needs OpenCL drivers; run scripts/conformance"]
fn a_kernel_that_the_driver_could_not_link_is_an_error() {
    let body = || {
        let result = open(POCL).run(&Kernel::new(body!(increment), ()), (0, &mut [0]));
        assert_fails(result, "the kernel failed");
    };
    in_own_process("", |it| _ = it.env("PATH", "").env("POCL_KERNEL_CACHE", "0"), body);
}
