//! evaluation panicked: initiation_interval is 0, outside the range

use kernel_knobs_properties::{Valid, catalogue::*, private::Literal};

fn main() {
    println!("{}", <Literal<InitiationInterval<0>, 0, 0, 0, 0, 0> as Valid>::LIST);
}
