use kernel_knobs::prelude::*;

fn main() {
    Device::host().run(&Kernel::new(|| {}, ()), ()).unwrap();
}
