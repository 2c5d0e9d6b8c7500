use kernel_knobs::prelude::*;

fn task<B: Backend>(t: Task<B>) {
    t.for_(0..4, props![SchedulerTargetFmaxMhz<480>], |_| {});
}

fn main() {}
