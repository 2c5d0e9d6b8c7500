use kernel_knobs::prelude::*;

fn task<B: Backend>(_: Task<B>) {}

fn main() {
    let kernel = Kernel::new(body!(task), props![IpInterfaceCsr, IpInterfaceStreaming]);
    Device::host().run(&kernel, ()).unwrap();
    kernel.to_spirv(&Target::Fpga).unwrap();
}
