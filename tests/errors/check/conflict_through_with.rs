use kernel_knobs::prelude::*;

fn main() {
    let kernel = Kernel::new((), props![IpInterfaceCsr]);
    kernel.with(props![IpStallFreeReturn]);
}
