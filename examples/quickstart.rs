//! Tunes a FIR filter, emulates it, checks the result, and writes it as SPIR-V for an FPGA.

use kernel_knobs::prelude::*;

const TAPS: usize = 8;

fn fir<B: Backend>(t: Task<B>, n: U32<B>, taps: In<B, f32>, x: In<B, f32>, y: Out<B, f32>) {
    let delay = t.array::<[f32; TAPS]>(props![FpgaRegister]);
    t.for_(..n, props![InitiationInterval<1>], |i| {
        for k in (1..TAPS).rev() {
            delay.set(k, delay.at(k - 1));
        }
        delay.set(0, x.at(i));
        y.set(i, t.fold(0..TAPS, props![UnrollFull], 0.0, |sum, k| sum + taps.at(k) * delay.at(k)));
    });
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    type StreamingIp = (IpInterfaceStreaming, IpStallFreeReturn);
    let kernel = Kernel::new(body!(fir), props![StreamingIp, SchedulerTargetFmaxMhz<480>]);

    let mut arguments = pico_args::Arguments::from_env();
    let device: Device = arguments.opt_value_from_str("--device")?.unwrap_or_default();
    let taps = [1.0, 3.0, 7.0, 12.0, 10.0, 6.0, 2.0, 1.0];
    let x: Vec<f32> = (0..1000).map(|i| (i * i % 17) as f32).collect();
    let mut y = vec![0.0; x.len()];
    let emulated = device.run(&kernel, (x.len() as u32, &taps, &x, &mut y))?;

    let expected = |i: usize| x[..=i].iter().rev().zip(taps).map(|(x, tap)| x * tap).sum::<f32>();
    assert!((0..x.len()).all(|i| y[i] == expected(i)));
    println!("On {}, all {} samples are right:\n{emulated}", device.name(), y.len());

    let (module, emitted) = kernel.to_spirv(&Target::Fpga)?;
    std::fs::write("fir.spv", module.to_bytes())?;
    print!("For an FPGA, in fir.spv:\n{emitted}");
    Ok(())
}
