use kernel_knobs::prelude::*;

fn task<B: Backend>(t: Task<B>, n: U32<B>) {
    t.argument(n, props![BufferLocation<1>]);
}

fn main() {}
