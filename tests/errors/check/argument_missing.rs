use kernel_knobs::prelude::*;

fn scale<B: Backend>(grid: Grid<B>, a: F32<B>, y: PerItem<B, f32>) {
    grid.items(|it| y.set(it, a * y.at(it)));
}

fn main() {
    Device::host().launch(&Kernel::new(body!(scale), ()), 1, (2.0,)).unwrap();
}
