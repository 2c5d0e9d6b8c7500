//! Keeps a shader's large arrays and tables in buffers.
//!
//! Vulkan states no limit on private memory, but NVIDIA's compiler fails on an array of 16 KiB, and
//! lavapipe takes minutes over a large table.

use kernel_knobs_core::program::{Builtin, MemoryId, Program, Storage, Type};
use rspirv::spirv::{BuiltIn, Op};

use super::Input;
use super::kernel::Recorder;
use super::memory::Located;

/// How much of a work-item's arrays and tables stays private.
const PRIVATE_BYTES: u64 = 4096;

/// The arrays and tables that find no room in private memory.
pub(super) fn spilled(program: &Program) -> impl Iterator<Item = Input> {
    let mut room = PRIVATE_BYTES;
    (0..).zip(program.memories()).filter_map(move |(number, memory)| {
        let input = match memory.storage {
            Storage::Private(_) => Input::Array(MemoryId(number)),
            Storage::Table(_) => Input::Table(MemoryId(number)),
            _ => return None,
        };
        room.checked_sub(memory.own_bytes()).map(|left| room = left).is_none().then_some(input)
    })
}

impl Recorder<'_, '_> {
    /// The number of the work-item in a dispatch that is one row of work-groups, if the kernel has
    /// an [`Input::Array`]. Only at the start of the kernel.
    pub(super) fn find_slot(&mut self) -> Option<u32> {
        self.inputs.iter().find(|(input, _)| matches!(input, Input::Array(_)))?;
        let mut slot = self.component(BuiltIn::GlobalInvocationId, 0);
        for dimension in [1, 2] {
            let size = self.writer.word(self.group_size[dimension as usize]);
            let before = self.compute(Op::IMul, Type::U32, &[slot, size]);
            let local = self.builtin(Builtin::LocalId(dimension));
            slot = self.compute(Op::IAdd, Type::U32, &[before, local]);
        }
        Some(slot)
    }

    /// The array or table `id`, if a buffer holds it.
    pub(super) fn declare_spilled(&mut self, id: MemoryId, count: u32) -> Option<Located> {
        let inputs = [Input::Table(id), Input::Array(id)];
        let input = inputs.into_iter().find(|&input| self.input(input).is_some())?;
        let (element, length) = (self.program.memory(id).element, self.writer.word(count));
        let mut located = Located { length: Some(length), ..self.buffer(input, element) };
        if let (Input::Array(_), Some(slot)) = (input, self.slot) {
            located.start = Some(self.compute(Op::IMul, Type::U32, &[slot, length]));
            self.zero_in_loop(located, count);
        }
        Some(located)
    }
}
