use kernel_knobs::prelude::*;

fn task<B: Backend>(t: Task<B>) {
    t.array::<[u32; 96]>(props![Numbanks<3>]);
}

fn main() {}
