use kernel_knobs::prelude::*;

fn scale<B: Backend>(grid: Grid<B>, a: F32<B>, y: PerItem<B, f32>) {
    grid.items(|it| y.set(it, a * y.at(it)));
}

fn main() {
    let kernel = Kernel::new(body!(scale), props![ReqdWorkGroupSize<1, 1, 64>]);
    Device::host().launch(&kernel, 64, (2.0, &mut [0.0; 64])).unwrap();
}
