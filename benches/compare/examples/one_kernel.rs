//! The Rust twin of `peers/one_kernel.cpp`. The comparison edits its two constants.

use kernel_knobs::prelude::*;

const GAIN: i32 = 3;
const INTERVAL: u32 = 1;

fn ramp<B: Backend>(t: Task<B>, n: U32<B>, y: Out<B, i32>) {
    t.for_(..n, props![InitiationInterval<INTERVAL>], |i| y.set(i, GAIN * i.cast::<i32>()));
}

fn main() -> Result<(), kernel_knobs::Error> {
    let (kernel, mut y) =
        (Kernel::new(body!(ramp), props![SchedulerTargetFmaxMhz<480>]), [0; 1000]);
    Device::host().run(&kernel, (1000, &mut y))?;
    println!("{}", y[999]);
    Ok(())
}
