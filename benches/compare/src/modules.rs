//! Editing a module that DPC++ made, from bytes to bytes, beside rspirv.

use kernel_knobs::prelude::*;
use kernel_knobs::spirv::rspirv::binary::Assemble;
use kernel_knobs::spirv::rspirv::dr::{self, Operand};
use kernel_knobs::spirv::rspirv::spirv::{Capability, ExecutionMode};

use crate::peers::Peers;
use crate::{Result, Times, fastest};

const KERNEL: &str = "_ZTS5ScaleILi300EE";

fn read(peers: &Peers) -> Result<Vec<u8>> {
    let bytes = std::fs::read(peers.directory.join("many_kernels.spv"))?;
    assert!(bytes.len() >= 1 << 20, "the module has only {} bytes", bytes.len());
    Ok(bytes)
}

fn set_fmax_with_rspirv(bytes: &[u8], mhz: u32) -> Result<Vec<u32>> {
    let mut module = dr::load_bytes(bytes)?;
    let entry = module.entry_points.iter().find(|entry| entry.operands[2] == Operand::from(KERNEL));
    let fmax = Operand::from(ExecutionMode::SchedulerTargetFmaxMhzINTEL);
    let wanted = [entry.ok_or("no such kernel")?.operands[1].clone(), fmax];
    let mode = module.execution_modes.iter_mut().find(|mode| mode.operands.starts_with(&wanted));
    mode.ok_or("no such mode")?.operands[2] = Operand::LiteralBit32(mhz);
    Ok(module.assemble())
}

pub(crate) fn apply(peers: &Peers) -> Result<Times> {
    let bytes = read(peers)?;
    let tune = || -> Result<Module<'static>> {
        let module = Module::from_bytes(&bytes)?;
        let kernel =
            Kernel::new(EntryPoint::new(&module, KERNEL), props![SchedulerTargetFmaxMhz<999>]);
        Ok(kernel.to_spirv(&Target::Fpga)?.0)
    };
    let ours = fastest(|| tune().map(|module| std::hint::black_box(module.to_bytes()).len()))?;
    let peer = fastest(|| set_fmax_with_rspirv(&bytes, 999))?;
    // rspirv writes its own name into the header.
    assert!(tune()?.words()[5..] == set_fmax_with_rspirv(&bytes, 999)?[5..]);
    Ok(Times { ours, peer })
}

pub(crate) fn retarget(peers: &Peers) -> Result<Times> {
    let bytes = read(peers)?;
    let portable =
        || Module::from_bytes(&bytes)?.retarget(&Target::Portable).map(|(module, _)| module);
    let ours = fastest(|| portable().map(|module| std::hint::black_box(module.to_bytes()).len()))?;
    let peer = fastest(|| dr::load_bytes(&bytes).map(|module| module.assemble()))?;

    let (before, after) = (dr::load_bytes(&bytes)?, dr::load_words(portable()?.words())?);
    let has_loop_controls = |module: &dr::Module| {
        module
            .capabilities
            .iter()
            .any(|it| it.operands == [Capability::FPGALoopControlsINTEL.into()])
    };
    assert!(has_loop_controls(&before) && !has_loop_controls(&after));
    assert_eq!(before.functions.len(), after.functions.len());
    Ok(Times { ours, peer })
}
