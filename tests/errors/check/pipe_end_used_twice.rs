use kernel_knobs::prelude::*;

fn write<B: Backend>(_: Task<B>, _: Tx<B, u32>) {}

fn main() {
    let (writer, mut design) = (Kernel::new(body!(write), ()), Design::new());
    let (sender, _) = design.pipe::<u32>("items", 4).unwrap();
    design.add(&writer, (sender,)).unwrap();
    design.add(&writer, (sender,)).unwrap();
}
