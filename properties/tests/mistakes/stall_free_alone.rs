use kernel_knobs_properties::{Valid, catalogue::*, props};

fn kernel(_: impl Valid) {}

fn main() {
    kernel(props![IpStallFreeReturn]);
}
