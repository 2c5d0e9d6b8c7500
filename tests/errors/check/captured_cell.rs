use kernel_knobs::prelude::*;

fn task<B: Backend>(t: Task<B>) {
    let count = std::cell::Cell::new(0);
    t.for_(0..4, (), |_| count.set(count.get() + 1));
}

fn main() {}
