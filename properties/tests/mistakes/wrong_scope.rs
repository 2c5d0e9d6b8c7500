use kernel_knobs_properties::{Valid, catalogue::*, props, scope};

fn a_loop(_: impl Valid<scope::Loop>) {}

fn main() {
    a_loop(props![IpInterfaceCsr]);
}
