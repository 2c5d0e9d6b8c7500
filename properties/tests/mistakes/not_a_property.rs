use kernel_knobs_properties::{Valid, catalogue::*};

fn kernel(_: impl Valid) {}

fn main() {
    kernel((Pipelined, 480_u32));
}
