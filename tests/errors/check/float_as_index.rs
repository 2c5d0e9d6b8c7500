use kernel_knobs::prelude::*;

fn task<B: Backend>(_: Task<B>, a: F32<B>, x: In<B, f32>) {
    x.at(a);
}

fn main() {}
