use kernel_knobs_properties::{Valid, catalogue::*, props};

fn kernel(_: impl Valid) {}

fn main() {
    kernel(props![NumSimdWorkItems<4>, ReqdWorkGroupSize<3, 8>]);
}
