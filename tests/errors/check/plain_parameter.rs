use kernel_knobs::prelude::*;

fn task<B: Backend>(_: Task<B>, _: u32) {}

fn main() {
    Kernel::new(body!(task), ());
}
