use kernel_knobs::prelude::*;

fn task<B: Backend>(t: Task<B>, mut sum: U32<B>) {
    t.for_(0..4, (), |i| sum += i);
}

fn main() {}
