use kernel_knobs::prelude::*;

fn tile<B: Backend>(_: Group<B, 16>) {}

fn main() {
    let kernel = Kernel::new(body!(tile), props![ReqdWorkGroupSize<8>]);
    Device::host().launch(&kernel, 16, ()).unwrap();
}
