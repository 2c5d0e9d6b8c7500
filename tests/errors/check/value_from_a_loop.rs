use kernel_knobs::prelude::*;

fn task<B: Backend>(t: Task<B>) {
    t.for_(0..4, (), |i| i + 1);
}

fn main() {}
