use kernel_knobs::prelude::*;

fn racy<B: Backend>(_: Grid<B>, _: Out<B, f32>) {}

fn main() {
    Kernel::new(body!(racy), ());
}
