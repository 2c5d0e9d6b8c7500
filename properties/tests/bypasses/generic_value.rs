//! evaluation panicked: scheduler_target_fmax_mhz is 1048577, outside the range [0, 1048576].

use kernel_knobs_properties::{Valid, catalogue::*};

fn emit<const N: u32>() {
    println!("{}", <SchedulerTargetFmaxMhz<N> as Valid>::LIST);
}

fn main() {
    emit::<1048577>();
}
