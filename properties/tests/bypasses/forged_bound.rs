//! conflicting implementations of trait `Valid`

use kernel_knobs_properties::private::{Fine, List};
use kernel_knobs_properties::{Properties, Valid, catalogue::*};

#[derive(Clone, Copy)]
struct Both;

impl Properties for Both {
    const NEW: Self = Self;
    type Prepend<Rest: List> = <(IpInterfaceCsr, IpInterfaceStreaming) as Properties>::Prepend<Rest>;
    type Values = Fine;
}

impl Valid for Both {}

fn main() {
    println!("{}", <Both as Valid>::LIST);
}
