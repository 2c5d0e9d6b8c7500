//! evaluation panicked: num_simd_work_items is 4, which does not divide

use kernel_knobs_properties::{Valid, catalogue::*};

fn main() {
    println!("{}", <(ReqdWorkGroupSize<3, 8>, NumSimdWorkItems<4>) as Valid>::LIST);
}
