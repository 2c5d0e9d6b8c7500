//! Three tasks joined by pipes, which subtract from each block of samples its mean.
//!
//! ```text
//! host -> fork -+-> mean ---> subtract -> host
//!               +-------------^
//! ```
//!
//! The lower pipe must hold a block while the mean is computed. `--device checked` shows the depth
//! that each pipe needs.

use kernel_knobs::prelude::*;

const BLOCK: usize = 16;

fn fork<B: Backend>(t: Task<B>, n: U32<B>, input: Rx<B, i32>, outputs: [Tx<B, i32>; 2]) {
    t.for_(..n, props![InitiationInterval<1>], |_| {
        let sample = input.read();
        for output in outputs {
            output.write(sample);
        }
    });
}

fn mean<B: Backend>(t: Task<B>, blocks: U32<B>, samples: Rx<B, i32>, means: Tx<B, i32>) {
    t.for_(..blocks, props![LoopCoalesce<2>], |_| {
        let sum = t.fold(0..BLOCK, (), 0, |sum: I32<B>, _| sum + samples.read());
        means.write(sum / BLOCK as i32);
    });
}

fn subtract<B: Backend>(
    t: Task<B>,
    blocks: U32<B>,
    means: Rx<B, i32>,
    samples: Rx<B, i32>,
    output: Tx<B, i32>,
) {
    t.for_(..blocks, props![LoopCoalesce<2>], |_| {
        let mean = means.read();
        t.for_(0..BLOCK, (), |_| output.write(samples.read() - mean));
    });
}

fn design<'a>(
    x: &'a [i32],
    y: &'a mut [i32],
    delay: usize,
) -> Result<Design<'a>, kernel_knobs::Error> {
    let (n, blocks) = (x.len() as u32, (x.len() / BLOCK) as u32);
    let mut design = Design::new();
    let input = design.from_host("input", 32, x)?;
    let output = design.to_host("output", 32, y)?;
    let (to_mean, undelayed) = design.pipe("undelayed", 32)?;
    let (to_delay, delayed) = design.pipe("delayed", delay)?;
    let (to_subtract, means) = design.pipe("means", 4)?;

    let fast = props![SchedulerTargetFmaxMhz<400>];
    design.add(&Kernel::new(body!(fork), fast), (n, input, [to_mean, to_delay]))?;
    design.add(&Kernel::new(body!(mean), fast), (blocks, undelayed, to_subtract))?;
    design.add(&Kernel::new(body!(subtract), fast), (blocks, means, delayed, output))?;
    Ok(design)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = pico_args::Arguments::from_env();
    let device: Device = arguments.opt_value_from_str("--device")?.unwrap_or_default();
    let x: Vec<i32> = (0..16 * BLOCK as i32).map(|i| i * i % 101 - 20).collect();
    let mut y = vec![0; x.len()];

    let report = design(&x, &mut y, 64)?.run(&device)?;
    for (x, y) in x.chunks(BLOCK).zip(y.chunks(BLOCK)) {
        let mean = x.iter().sum::<i32>() / BLOCK as i32;
        assert!(x.iter().zip(y).all(|(x, y)| x - mean == *y));
    }
    println!("On {}, all {} samples are right:\n{report}", device.name(), y.len());

    let stuck = design(&x, &mut y, 4)?.run(&Device::host()).expect_err("a block does not fit");
    println!("With a depth of 4 the hardware would hang, and the host says why.\n{stuck}\n");

    let (module, report) = design(&x, &mut y, 64)?.to_spirv(&Target::Fpga)?;
    std::fs::write("dataflow.spv", module.to_bytes())?;
    print!("For an FPGA, in dataflow.spv:\n{report}");
    Ok(())
}
