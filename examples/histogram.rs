//! A histogram that takes a sample in every cycle, with banks and an `ivdep` that is true.
//!
//! Two samples in a row may hit one bin, and a RAM needs a few cycles to update it. So consecutive
//! samples go to different copies of the bins. `--device checked` tests the promise that follows.

use kernel_knobs::prelude::*;

const BINS: usize = 256;

fn histogram<B: Backend, const COPIES: usize>(
    t: Task<B>,
    n: U32<B>,
    samples: In<B, u8>,
    bins: Out<B, u32>,
) {
    let counts =
        t.array::<[[u32; COPIES]; BINS]>(props![FpgaMemory<BLOCK_RAM>, Numbanks<4>, Bankwidth<4>]);
    t.for_(..n, props![Ivdep<4>, InitiationInterval<1>], |i| {
        let slot = (samples.at(i).cast::<u32>(), i % COPIES as u32);
        counts.set(slot, counts.at(slot) + 1);
    });
    t.for_(0..BINS, (), |bin| {
        bins.set(
            bin,
            t.fold(0..COPIES, props![UnrollFull], 0, |sum, copy| sum + counts.at((bin, copy))),
        );
    });
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = pico_args::Arguments::from_env();
    let device: Device = arguments.opt_value_from_str("--device")?.unwrap_or_default();
    let samples: Vec<u8> = (0..10_000_u32).map(|i| (i * i / 5000) as u8).collect();
    let (n, mut bins, mut expected) = (samples.len() as u32, [0; BINS], [0; BINS]);

    let kernel = Kernel::new(body!(histogram::<_, 4>), props![SchedulerTargetFmaxMhz<360>]);
    let report = device.run(&kernel, (n, &samples, &mut bins))?;
    samples.iter().for_each(|&sample| expected[usize::from(sample)] += 1);
    assert_eq!(bins, expected);
    println!("On {}, all {BINS} bins are right:\n{report}", device.name());

    let too_few = Kernel::new(body!(histogram::<_, 2>), ());
    let caught =
        Device::checked().run(&too_few, (n, &samples, &mut bins)).expect_err("it is false");
    println!(
        "With two copies the hardware would lose counts, and checked emulation says so.\n{caught}\n"
    );

    let (module, report) = kernel.to_spirv(&Target::Fpga)?;
    std::fs::write("histogram.spv", module.to_bytes())?;
    print!("For an FPGA, in histogram.spv:\n{report}");
    Ok(())
}
