//! evaluation panicked: numbanks is 3, which is not a power of two.

use kernel_knobs_properties::{Property, Valid, key, private::Fine};

#[derive(Clone, Copy)]
struct ThreeBanks;

impl Property for ThreeBanks {
    type Key = key::numbanks;
    type Range = Fine;
    const PARAMETERS: &'static [u128] = &[3];
    const UNIT: Self = Self;
}

fn main() {
    println!("{}", <ThreeBanks as Valid<kernel_knobs_properties::scope::Memory>>::LIST);
}
