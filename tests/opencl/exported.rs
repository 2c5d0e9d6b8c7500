//! Modules from `to_spirv` take the arguments that the manual lists, and no others.

use kernel_knobs::opencl::Argument;
use kernel_knobs::prelude::*;

use crate::foreign::{load, run};
use crate::{EMULATOR, on_every_driver, saxpy, select};

on_every_driver!(a_task_takes_its_parameters_in_order, a_grid_has_the_size_of_its_launch);

fn a_task_takes_its_parameters_in_order(driver: &str) {
    fn blend<B: Backend>(
        t: Task<B>,
        negate: Bool<B>,
        weights: [I16<B>; 2],
        x: [In<B, i16>; 2],
        scale: F64<B>,
        y: Out<B, f64>,
    ) {
        t.argument(y, props![BufferLocation<1>]);
        let sums = t.array::<[i16; 4]>(props![Numbanks<2>]);
        t.for_(0..3, props![InitiationInterval<2>], |i| {
            let term = t.function("term", (), || weights[0] * x[0].at(i) + weights[1] * x[1].at(i));
            sums.set(i + 1, sums.at(i) + fpga_reg(term));
        });
        t.for_(0..4, (), |i| {
            let sum = sums.at(i).cast::<f64>() * scale;
            y.set(i, if_else(negate, || -sum, || sum));
        });
    }
    let kernel =
        Kernel::new(body!(blend), props![IpInterfaceStreaming, SchedulerTargetFmaxMhz<480>]);
    let (device, mut y) = (select(driver), [9.0; 4]);
    let program = load(&device, &kernel.to_spirv(&Target::Fpga).unwrap().0).unwrap();
    let arguments = [
        Argument::value(1_u8),
        Argument::value(10_i16),
        Argument::value(-1_i16),
        Argument::input(&[1_i16, 2, 3]),
        Argument::input(&[4_i16, 5, 6]),
        Argument::value(0.5),
        Argument::output(&mut y),
    ];
    run(&program, "blend", arguments).unwrap();
    assert_eq!(y, [0.0, -3.0, -10.5, -22.5]);
}

fn a_grid_has_the_size_of_its_launch(driver: &str) {
    let kernel = Kernel::new(body!(saxpy), props![ReqdWorkGroupSize<4, 2>, NumSimdWorkItems<2>]);
    let program = load(&select(driver), &kernel.to_spirv(&Target::Fpga).unwrap().0).unwrap();
    let (x, mut y): ([f32; 48], _) = (std::array::from_fn(|i| i as f32), [1.0_f32; 48]);
    let arguments = [Argument::value(2.0_f32), Argument::input(&x), Argument::output(&mut y)];
    // SAFETY: each buffer has an element for each work-item.
    unsafe { program.launch("saxpy", [12, 4], None, arguments) }.unwrap();
    assert_eq!(y, x.map(|x| 2.0 * x + 1.0));
}

#[test]
#[ignore = "needs OpenCL drivers; run scripts/conformance"]
fn a_pipe_is_no_argument() {
    fn send<B: Backend>(t: Task<B>, output: Tx<B, u32>, n: U32<B>) {
        t.for_(..n, (), |i| output.write(i * i));
    }
    fn receive<B: Backend>(t: Task<B>, n: U32<B>, input: Rx<B, u32>, y: Out<B, u32>) {
        t.for_(..n, (), |i| y.set(i, input.read()));
    }
    let (mut design, mut unused) = (Design::new(), [0]);
    let (sender, receiver) = design.pipe("squares", 4).unwrap();
    design.add(&Kernel::new(body!(send), ()), (sender, 1)).unwrap();
    design.add(&Kernel::new(body!(receive), ()), (1, receiver, &mut unused)).unwrap();
    let program = load(&select(EMULATOR), &design.to_spirv(&Target::Fpga).unwrap().0).unwrap();

    let mut y = [0_u32; 10];
    std::thread::scope(|scope| {
        scope.spawn(|| run(&program, "send", [Argument::value(10)]).unwrap());
        run(&program, "receive", [Argument::value(10), Argument::output(&mut y)]).unwrap();
    });
    assert_eq!(y, std::array::from_fn(|i| (i * i) as u32));
}
