use kernel_knobs::prelude::*;

fn clocked<const MHZ: u32>() {
    Kernel::new((), SchedulerTargetFmaxMhz::<MHZ>);
}

fn main() {
    clocked::<1_048_577>();
}
