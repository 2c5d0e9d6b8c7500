//! Variables, arrays and buffers, and the guards on accesses to them.

use kernel_knobs_core::program::{Access, Atomic, Builtin, MemoryId};
use kernel_knobs_core::program::{Passing, Storage, Type, Window};
use kernel_knobs_core::{Error, Fault};
use rspirv::spirv::{MemorySemantics, Op, Scope, StorageClass};

use super::kernel::Recorder;
use super::{Input, MIN_BINDING_BYTES};
use crate::encoding::MemoryShape;

/// A memory of the program, as the module has it.
#[derive(Clone, Copy)]
pub(super) struct Located {
    pub(super) pointer: u32,
    pub(super) class: StorageClass,
    /// The type that `pointer` points to. That of a shader's buffer is never asked for.
    pub(super) pointee: u32,
    pub(super) element: Type,
    /// In a guarded kernel, the number of elements.
    pub(super) length: Option<u32>,
    /// The index at which the part of this task or work-item starts, if it has only a part.
    pub(super) start: Option<u32>,
}

impl Recorder<'_, '_> {
    pub(super) fn located(&self, memory: MemoryId) -> Located {
        self.memories[memory.0 as usize].expect("a memory is declared before it is used")
    }

    pub(super) fn buffer(&mut self, input: Input, element: Type) -> Located {
        let is_shader = self.writer.purpose.is_shader();
        Located {
            pointer: self.input(input).expect("each buffer is an input"),
            class: if is_shader {
                StorageClass::StorageBuffer
            } else {
                StorageClass::CrossWorkgroup
            },
            pointee: self.writer.scalar_type(element),
            element,
            length: None,
            start: None,
        }
    }

    pub(super) fn declare(&mut self, id: MemoryId) -> Result<(), Error> {
        let memory = self.program.memory(id);
        let located = if let Storage::Buffer(index) = memory.storage {
            let start = self.input(Input::Stride(index as usize)).map(|stride| {
                let task = self.builtin(Builtin::GlobalId(0));
                self.compute(Op::IMul, Type::U32, &[task, stride])
            });
            let length = self.input(Input::Length(index as usize));
            Located { length, start, ..self.buffer(Input::Buffer(index as usize), memory.element) }
        } else {
            let length = memory.length().expect("only a buffer has none");
            let located = (self.declare_spilled(id, length))
                .unwrap_or_else(|| self.allocate(&memory.storage, memory.element, length));
            let shape = MemoryShape { element_bytes: memory.element.bytes(), length };
            self.decorate(located.pointer, &memory.properties, Some(shape))?;
            located
        };
        self.memories[id.0 as usize] = Some(located);
        Ok(())
    }

    fn allocate(&mut self, storage: &Storage, element: Type, length: u32) -> Located {
        let (mut pointee, mut count) = (self.writer.scalar_type(element), None);
        if *storage != Storage::Variable {
            let length = *count.insert(self.writer.word(length));
            pointee = self.writer.declare_type(Op::TypeArray, &[pointee, length]);
        }
        let (class, initializer) = match storage {
            Storage::Local(_) => (StorageClass::Workgroup, None),
            Storage::Table(elements) => {
                let elements: Vec<_> =
                    elements.iter().map(|&bits| self.writer.constant(element, bits)).collect();
                let is_shader = self.writer.purpose.is_shader();
                let class =
                    if is_shader { StorageClass::Private } else { StorageClass::UniformConstant };
                (class, Some(self.writer.intern(Op::ConstantComposite, Some(pointee), &elements).0))
            }
            _ => (StorageClass::Function, None),
        };
        let pointer = match class {
            StorageClass::Function => self.body.variable(self.writer, pointee),
            _ => self.global(class, pointee, initializer),
        };
        let length = count.filter(|_| self.writer.purpose.is_guarded());
        let located = Located { pointer, class, pointee, element, length, start: None };
        match *storage {
            Storage::Private(length @ 257..) if self.writer.purpose.is_shader() => {
                self.zero_in_loop(located, length);
            }
            Storage::Private(length) => {
                self.clear(pointer, pointee, u64::from(length) * u64::from(element.bytes()));
            }
            _ => {}
        }
        located
    }

    /// LLVM splits the store of an array into one for each element, and then takes minutes over a
    /// large one. So an OpenCL kernel copies its zeros, which becomes a `memset`.
    fn clear(&mut self, array: u32, kind: u32, bytes: u64) {
        let zeros = self.writer.intern(Op::ConstantNull, Some(kind), &[]).0;
        if self.writer.purpose.is_shader() {
            return self.emit(Op::Store, &[array, zeros]);
        }
        let source = self.global(StorageClass::UniformConstant, kind, Some(zeros));
        let bytes = self.writer.constant(Type::U64, bytes);
        self.emit(Op::CopyMemorySized, &[array, source, bytes]);
    }

    pub(super) fn element_pointer(&mut self, memory: Located, index: u32) -> u32 {
        let element = self.writer.scalar_type(memory.element);
        let (kind, zero) = (self.writer.pointer_type(memory.class, element), self.writer.word(0));
        if memory.class == StorageClass::StorageBuffer {
            return self.emit_typed(Op::AccessChain, kind, &[memory.pointer, zero, index]);
        }
        if self.writer.purpose.is_shader() {
            return self.emit_typed(Op::AccessChain, kind, &[memory.pointer, index]);
        }
        // OpenCL reads an index as signed.
        let index = self.cast(index, Type::U32, Type::U64);
        let indices = [memory.pointer, zero, index];
        let operands = if memory.class == StorageClass::CrossWorkgroup {
            &[memory.pointer, index]
        } else {
            &indices[..]
        };
        self.emit_typed(Op::InBoundsPtrAccessChain, kind, operands)
    }

    /// The index of the element, unless the memory is a variable, and, if that is in doubt, whether
    /// it is in bounds. The fault is noted here.
    fn checked_index(&mut self, access: &Access) -> (Option<u32>, Option<u32>) {
        let memory = self.located(access.memory);
        let Some(given) = access.index else { return (None, None) };
        let is_known_inside = matches!(
            (self.program.value(given).constant, self.program.memory(access.memory).length()),
            (Some(index), Some(length)) if index < u64::from(length)
        );
        let is_known_inside = is_known_inside || self.is_own_element(access);
        let mut index = self.value(given);
        let is_inside = (memory.length.filter(|_| !is_known_inside))
            .map(|length| self.compute(Op::ULessThan, Type::Bool, &[index, length]));
        if let Some(start) = memory.start {
            index = self.compute(Op::IAdd, Type::U32, &[start, index]);
        }
        if let Some(is_inside) = is_inside {
            self.fault_unless(is_inside, Fault::OutOfBoundsOnDevice, access.location);
        }
        (Some(index), is_inside)
    }

    /// A pointer to the element at `index`, which is in bounds.
    fn address(&mut self, access: &Access, index: Option<u32>) -> Result<u32, Error> {
        let memory = self.located(access.memory);
        let Some(index) = index else { return Ok(memory.pointer) };
        let pointer = self.element_pointer(memory, index);
        self.decorate(pointer, &access.properties, None)?;
        Ok(pointer)
    }

    /// What `read` gives for a pointer to the element, or 0 if that is out of bounds.
    fn read_if_inside(
        &mut self,
        access: &Access,
        kind: Type,
        read: impl FnOnce(&mut Self, u32) -> u32,
    ) -> Result<u32, Error> {
        let (index, is_inside) = self.checked_index(access);
        if is_inside.is_none() {
            return self.address(access, index).map(|pointer| read(self, pointer));
        }
        let result = self.zeroed_variable(kind);
        self.when(is_inside, |recorder| {
            let pointer = recorder.address(access, index)?;
            let value = read(recorder, pointer);
            recorder.emit(Op::Store, &[result, value]);
            Ok(())
        })?;
        Ok(self.compute(Op::Load, kind, &[result]))
    }

    /// A pointer for a shader's load that is valid whatever the index, so that it needs no branch.
    fn clamped_address(&mut self, access: &Access) -> Result<u32, Error> {
        let (mut index, is_inside) = self.checked_index(access);
        if let Some((wanted, is_inside)) = index.zip(is_inside) {
            let zero = self.writer.word(0);
            index = Some(self.compute(Op::Select, Type::U32, &[is_inside, wanted, zero]));
        }
        self.address(access, index)
    }

    /// Whether a shader accesses a `PerItem`. Its one index is that of an item inside the launch, and
    /// a `Launch` has an element for each of those.
    fn is_own_element(&self, access: &Access) -> bool {
        let Storage::Buffer(index) = self.program.memory(access.memory).storage else {
            return false;
        };
        self.writer.purpose.is_shader()
            && self.program.parameters()[index as usize].passing == Passing::PerItem
    }

    /// The window of a shader's access and its length, if every binding has room for that window.
    fn short_window(&self, access: &Access) -> Option<(Window, u32)> {
        let (window, memory) = (access.window?, self.located(access.memory));
        let count = self.program.value(window.length).constant?;
        let most = MIN_BINDING_BYTES as u64 / u64::from(memory.element.bytes());
        (memory.class == StorageClass::StorageBuffer && (1..=most).contains(&count))
            .then_some((window, count as u32))
    }

    /// A valid pointer for a load, whose fault the window's checks have noted. The driver's compiler
    /// shares the guard of the start among the loads of a stencil, and folds that of the offset.
    fn window_address(
        &mut self,
        access: &Access,
        window: Window,
        count: u32,
    ) -> Result<u32, Error> {
        let memory = self.located(access.memory);
        let [zero, last, count] = [0, count - 1, count].map(|number| self.writer.word(number));
        let (mut start, offset) = (self.value(window.start), self.value(window.offset));
        let fits = self.fits(start, count, memory.length.expect("a shader is guarded"));
        if let Some(part) = memory.start {
            start = self.compute(Op::IAdd, Type::U32, &[part, start]);
        }
        let start = self.compute(Op::Select, Type::U32, &[fits, start, zero]);
        let is_inside = self.compute(Op::ULessThanEqual, Type::Bool, &[offset, last]);
        let offset = self.compute(Op::Select, Type::U32, &[is_inside, offset, zero]);
        let index = self.compute(Op::IAdd, Type::U32, &[start, offset]);
        self.address(access, Some(index))
    }

    pub(super) fn load(&mut self, access: &Access, kind: Type) -> Result<u32, Error> {
        if !self.writer.purpose.is_shader() {
            // On a CPU a branch becomes a masked load, where a clamped index would need a gather.
            let load = |recorder: &mut Self, pointer| recorder.compute(Op::Load, kind, &[pointer]);
            return self.read_if_inside(access, kind, load);
        }
        let pointer = match self.short_window(access) {
            Some((window, count)) => self.window_address(access, window, count)?,
            None => self.clamped_address(access)?,
        };
        Ok(self.compute(Op::Load, kind, &[pointer]))
    }

    pub(super) fn store(&mut self, access: &Access, value: u32) -> Result<(), Error> {
        let (index, is_inside) = self.checked_index(access);
        self.when(is_inside, |recorder| {
            let pointer = recorder.address(access, index)?;
            recorder.emit(Op::Store, &[pointer, value]);
            Ok(())
        })
    }

    /// `operation` with one operand, or a compare-exchange with the new value and the expected one.
    pub(super) fn update(
        &mut self,
        operation: Option<Atomic>,
        access: &Access,
        operands: &[u32],
    ) -> Result<u32, Error> {
        let is_signed = self.located(access.memory).element.is_signed_integer();
        let op = match operation {
            None => Op::AtomicCompareExchange,
            Some(Atomic::Add) => Op::AtomicIAdd,
            Some(Atomic::Sub) => Op::AtomicISub,
            Some(Atomic::Min) if is_signed => Op::AtomicSMin,
            Some(Atomic::Min) => Op::AtomicUMin,
            Some(Atomic::Max) if is_signed => Op::AtomicSMax,
            Some(Atomic::Max) => Op::AtomicUMax,
            Some(Atomic::And) => Op::AtomicAnd,
            Some(Atomic::Or) => Op::AtomicOr,
            Some(Atomic::Xor) => Op::AtomicXor,
            Some(Atomic::Swap) => Op::AtomicExchange,
        };
        self.read_if_inside(access, Type::U32, |recorder, pointer| {
            recorder.atomic(op, pointer, operands)
        })
    }

    pub(super) fn atomic(&mut self, op: Op, pointer: u32, operands: &[u32]) -> u32 {
        let [scope, relaxed] =
            [Scope::Device as u32, MemorySemantics::RELAXED.bits()].map(|it| self.writer.word(it));
        let orders = if op == Op::AtomicCompareExchange { &[relaxed; 2][..] } else { &[relaxed] };
        self.compute(op, Type::U32, &[&[pointer, scope], orders, operands].concat())
    }

    /// A variable that is set to 0 here.
    pub(super) fn zeroed_variable(&mut self, kind: Type) -> u32 {
        let (kind, zero) = (self.writer.scalar_type(kind), self.writer.constant(kind, 0));
        let variable = self.body.variable(self.writer, kind);
        self.emit(Op::Store, &[variable, zero]);
        variable
    }
}
