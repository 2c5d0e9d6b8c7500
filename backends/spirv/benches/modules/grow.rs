//! Makes large modules from DPC++'s small ones.

use std::collections::HashSet;

use kernel_knobs_spirv::rspirv::binary::Assemble;
use kernel_knobs_spirv::rspirv::dr::{self, Instruction, Operand};
use kernel_knobs_spirv::rspirv::spirv::Op;

/// The bytes of a fixture with its kernels and functions there `copies` times. The kernels of copy
/// `N` have `_N` after their names.
pub(crate) fn grown(fixture: &str, copies: u32) -> Vec<u8> {
    let path = format!("{}/../../tests/fixtures/dpcpp/{fixture}.spv", env!("CARGO_MANIFEST_DIR"));
    let module = dr::load_bytes(std::fs::read(path).unwrap()).unwrap();
    let bound = module.header.as_ref().unwrap().bound;
    let code: Vec<_> = module.functions.iter().flat_map(|it| it.all_inst_iter()).cloned().collect();
    let own: HashSet<_> = code.iter().filter_map(|instruction| instruction.result_id).collect();
    let is_own = |it: &Instruction| {
        it.operands.iter().filter_map(Operand::id_ref_any).any(|id| own.contains(&id))
    };
    let copy = |instruction: &Instruction, number: u32| {
        let mut copy = instruction.clone();
        let ids = copy.operands.iter_mut().filter_map(Operand::id_ref_any_mut);
        ids.chain(&mut copy.result_id)
            .filter(|id| own.contains(id))
            .for_each(|id| *id += number * bound);
        for operand in &mut copy.operands {
            if let Operand::LiteralString(name) = operand {
                *name += &format!("_{number}");
            }
        }
        copy
    };

    let mut words = module.header.as_ref().unwrap().assemble();
    words[3] = bound * copies;
    let globals: Vec<_> = module.global_inst_iter().cloned().collect();
    let mut sections: Vec<_> = globals.chunk_by(|a, b| a.class.opcode == b.class.opcode).collect();
    sections.push(&code);
    for section in sections {
        let is_code = section[0].class.opcode == Op::Function;
        for number in 0..copies {
            for instruction in section {
                if is_code || is_own(instruction) {
                    copy(instruction, number).assemble_into(&mut words);
                } else if number == 0 {
                    instruction.assemble_into(&mut words);
                }
            }
        }
    }
    bytemuck::cast_slice(&words).to_vec()
}
