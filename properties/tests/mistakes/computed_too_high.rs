use core::ops::Mul;

use kernel_knobs_properties::typenum::{Prod, U2, U1048576};
use kernel_knobs_properties::{Computed, Valid, key};

fn doubled<N: Mul<U2>>()
where
    Computed<key::scheduler_target_fmax_mhz, Prod<N, U2>>: Valid,
{
}

fn main() {
    doubled::<U1048576>();
}
