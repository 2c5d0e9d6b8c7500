use kernel_knobs::prelude::*;

fn task<B: Backend>(t: Task<B>) {
    t.array::<[[u32; 4]; 4]>(()).at(1);
}

fn main() {}
