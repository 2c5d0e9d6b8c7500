//! Inputs with any number of kernels. Kernel `N` is named `kN`, and has a pointer and a loop.

use kernel_knobs::spirv::rspirv::binary::Assemble;
use kernel_knobs::spirv::rspirv::dr::Builder;
use kernel_knobs::spirv::rspirv::spirv::{
    AddressingModel, Capability, ExecutionModel, FunctionControl, LoopControl, MemoryModel,
    StorageClass,
};
use kernel_knobs::{Format, KernelProperties, PropertyFile, PropertySet, key};

use crate::write;

/// A crate in which no two kernels have the same list, so that the compiler reuses no verdict.
pub(crate) fn write_crate(count: u32) {
    let kernel = |index| {
        format!(
            "fn k{index}() {{
                Kernel::new((), props![
                    SchedulerTargetFmaxMhz<{index}>, IpInterfaceStreaming, IpStallFreeReturn,
                    Pipelined, InitiationInterval<{index}>, MaxConcurrency<{index}>,
                    ReqdWorkGroupSize<8, {index}>, NumSimdWorkItems<4>,
                ]);
            }}\n"
        )
    };
    let kernels: String = (1..=count).map(kernel).collect();
    let head = "#![allow(dead_code)]\nuse kernel_knobs::prelude::*;\nfn main() {}\n";
    write("main.rs", format!("{head}{kernels}"));
    let manifest = format!(
        "[workspace]
        [package]
        name = 'many'
        edition = '2024'
        [[bin]]
        name = 'many'
        path = 'main.rs'
        [dependencies]
        kernel-knobs = {{ path = '{}', default-features = false }}",
        env!("CARGO_MANIFEST_DIR")
    );
    write("Cargo.toml", manifest);
}

pub(crate) fn kernel_properties(index: u32) -> PropertySet {
    PropertySet::new()
        .with::<key::scheduler_target_fmax_mhz>(&[index])
        .with::<key::ip_interface_streaming>(&[])
        .with::<key::ip_stall_free_return>(&[])
        .with::<key::pipelined>(&[])
        .with::<key::initiation_interval>(&[index + 1])
        .with::<key::max_concurrency>(&[index])
        .with::<key::reqd_work_group_size>(&[8, index + 1])
        .with::<key::num_simd_work_items>(&[4])
}

pub(crate) fn property_file(count: u32, with_loops: bool, format: Format) -> String {
    let kernel = |index| {
        let argument = PropertySet::new().with::<key::buffer_location>(&[index]);
        let the_loop = PropertySet::new().with::<key::initiation_interval>(&[2]);
        let properties = KernelProperties {
            kernel: kernel_properties(index),
            arguments: [(0, argument)].into(),
            loops: with_loops.then_some((0, the_loop)).into_iter().collect(),
        };
        (format!("k{index}"), properties)
    };
    PropertyFile { kernels: (0..count).map(kernel).collect() }.to_text(format).unwrap()
}

pub(crate) fn spirv(count: u32) -> Vec<u8> {
    let mut module = Builder::new();
    module.set_version(1, 4);
    module.capability(Capability::Addresses);
    module.capability(Capability::Kernel);
    module.memory_model(AddressingModel::Physical64, MemoryModel::OpenCL);
    let (void, boolean, int) = (module.type_void(), module.type_bool(), module.type_int(32, 0));
    let pointer = module.type_pointer(None, StorageClass::CrossWorkgroup, int);
    let (signature, again) =
        (module.type_function(void, [pointer]), module.constant_false(boolean));
    for index in 0..count {
        let kernel = module.begin_function(void, None, FunctionControl::NONE, signature).unwrap();
        let [header, end] = [module.id(), module.id()];
        module.function_parameter(pointer).unwrap();
        module.begin_block(None).unwrap();
        module.branch(header).unwrap();
        module.begin_block(Some(header)).unwrap();
        module.loop_merge(end, header, LoopControl::NONE, []).unwrap();
        module.branch_conditional(again, header, end, []).unwrap();
        module.begin_block(Some(end)).unwrap();
        module.ret().unwrap();
        module.end_function().unwrap();
        module.entry_point(ExecutionModel::Kernel, kernel, format!("k{index}"), []);
    }
    module.module().assemble().into_iter().flat_map(u32::to_le_bytes).collect()
}

/// Each kernel has 20 instructions and a metadata node of its own.
pub(crate) fn llvm(count: u32) -> String {
    let body = "  store volatile i32 0, ptr addrspace(1) %p, align 4\n".repeat(20);
    let kernel = |index| {
        format!(
            "define spir_kernel void @k{index}(ptr addrspace(1) %p) !kernel_arg_name !{index} {{\n\
             {body}  ret void\n}}\n!{index} = !{{!\"p\"}}\n"
        )
    };
    (0..count).map(kernel).collect()
}
