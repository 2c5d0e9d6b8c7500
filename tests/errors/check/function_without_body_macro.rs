use kernel_knobs::prelude::*;

fn idle() {}

fn main() {
    Device::host().run(&Kernel::new(idle, ()), ()).unwrap();
}
