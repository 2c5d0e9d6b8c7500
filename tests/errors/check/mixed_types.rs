use kernel_knobs::prelude::*;

fn task<B: Backend>(_: Task<B>, a: F32<B>, n: U32<B>) {
    let _ = a + n;
}

fn main() {}
