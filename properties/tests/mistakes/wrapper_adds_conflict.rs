use kernel_knobs_properties::{Accepts, catalogue::*, props};

fn streaming(_: impl Accepts<IpInterfaceStreaming>) {}

fn main() {
    streaming(props![IpInterfaceCsr]);
}
