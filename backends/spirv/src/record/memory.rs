//! Variables, arrays and buffers, and the guards on accesses to them.

use kernel_knobs_core::program::{Access, Atomic, Builtin, Check, Length, MemoryId};
use kernel_knobs_core::program::{Storage, Type, Window};
use kernel_knobs_core::{Error, Fault, Location};
use rspirv::spirv::{Decoration, MemorySemantics, Op, Scope, StorageClass};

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
    element: Type,
    /// In a guarded kernel, the number of elements.
    length: Option<u32>,
    /// In a batch, the index at which this task's part starts.
    start: Option<u32>,
}

impl Recorder<'_, '_> {
    pub(super) fn located(&self, memory: MemoryId) -> Located {
        self.memories[memory.0 as usize].expect("a memory is declared before it is used")
    }

    fn buffer(&mut self, input: Input, element: Type) -> Located {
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
            let located = self.allocate(&memory.storage, memory.element, length);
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
                self.zero_in_loop(located, element, length);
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
        self.writer.decorate(source, Decoration::Constant, &[]);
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

    /// A pointer that is valid whatever the index, and, if that is in doubt, whether it is in bounds.
    fn address(&mut self, access: &Access) -> Result<(u32, Option<u32>), Error> {
        let memory = self.located(access.memory);
        let Some(given) = access.index else { return Ok((memory.pointer, None)) };
        let is_known_inside = matches!(
            (self.program.value(given).constant, self.program.memory(access.memory).length()),
            (Some(index), Some(length)) if index < u64::from(length)
        );
        let mut index = self.value(given);
        let is_inside = (memory.length.filter(|_| !is_known_inside))
            .map(|length| self.compute(Op::ULessThan, Type::Bool, &[index, length]));
        if let Some(start) = memory.start {
            index = self.compute(Op::IAdd, Type::U32, &[start, index]);
        }
        if let Some(is_inside) = is_inside {
            self.fault_unless(is_inside, Fault::OutOfBoundsOnDevice, access.location);
            let zero = self.writer.word(0);
            index = self.compute(Op::Select, Type::U32, &[is_inside, index, zero]);
        }
        let pointer = self.element_pointer(memory, index);
        self.decorate(pointer, &access.properties, None)?;
        Ok((pointer, is_inside))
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
        let pointer = self.element_pointer(memory, index);
        self.decorate(pointer, &access.properties, None)?;
        Ok(pointer)
    }

    /// Whether `start + count <= length`, without overflow.
    fn fits(&mut self, start: u32, count: u32, length: u32) -> u32 {
        let count_fits = self.compute(Op::ULessThanEqual, Type::Bool, &[count, length]);
        let last_start = self.compute(Op::ISub, Type::U32, &[length, count]);
        let start_fits = self.compute(Op::ULessThanEqual, Type::Bool, &[start, last_start]);
        self.both(count_fits, start_fits)
    }

    pub(super) fn load(&mut self, access: &Access, kind: Type) -> Result<u32, Error> {
        let pointer = match self.short_window(access) {
            Some((window, count)) => self.window_address(access, window, count)?,
            None => self.address(access)?.0,
        };
        Ok(self.compute(Op::Load, kind, &[pointer]))
    }

    pub(super) fn store(&mut self, access: &Access, value: u32) -> Result<(), Error> {
        let (pointer, is_inside) = self.address(access)?;
        self.when(is_inside, |recorder| {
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
        let (pointer, is_inside) = self.address(access)?;
        if is_inside.is_none() {
            return Ok(self.atomic(op, pointer, operands));
        }
        let old = self.word_variable();
        self.when(is_inside, |recorder| {
            let value = recorder.atomic(op, pointer, operands);
            recorder.emit(Op::Store, &[old, value]);
            Ok(())
        })?;
        Ok(self.compute(Op::Load, Type::U32, &[old]))
    }

    fn atomic(&mut self, op: Op, pointer: u32, operands: &[u32]) -> u32 {
        let [scope, relaxed] =
            [Scope::Device as u32, MemorySemantics::RELAXED.bits()].map(|it| self.writer.word(it));
        let orders = if op == Op::AtomicCompareExchange { &[relaxed; 2][..] } else { &[relaxed] };
        self.compute(op, Type::U32, &[&[pointer, scope], orders, operands].concat())
    }

    /// A `u32` variable that is set to 0 here.
    pub(super) fn word_variable(&mut self) -> u32 {
        let (kind, zero) = (self.writer.scalar_type(Type::U32), self.writer.word(0));
        let variable = self.body.variable(self.writer, kind);
        self.emit(Op::Store, &[variable, zero]);
        variable
    }

    pub(super) fn check(&mut self, check: Check, location: Location) {
        if !self.writer.purpose.is_guarded() {
            return;
        }
        match check {
            Check::Divisor(divisor) => {
                let zero = self.writer.constant(self.program.value(divisor).kind, 0);
                let operands = [self.value(divisor), zero];
                let holds = self.compute(Op::INotEqual, Type::Bool, &operands);
                self.fault_unless(holds, Fault::DivideByZero, location);
            }
            Check::Bounds { start, count, length } => {
                let length = match length {
                    Length::Value(length) => self.value(length),
                    Length::Of(memory) => {
                        self.located(memory).length.expect("the kernel is guarded")
                    }
                };
                let (start, count) = (self.value(start), self.value(count));
                let holds = self.fits(start, count, length);
                self.fault_unless(holds, Fault::OutOfBoundsOnDevice, location);
            }
        }
    }

    /// Whether the work-item has had no fault, and the code of its first one.
    pub(super) fn fault_state(&mut self, variable: u32) -> (u32, u32) {
        let (code, zero) = (self.compute(Op::Load, Type::U32, &[variable]), self.writer.word(0));
        (self.compute(Op::IEqual, Type::Bool, &[code, zero]), code)
    }

    /// Notes a fault without a branch. The work-item goes on, so that it meets its barriers.
    pub(super) fn fault_unless(&mut self, holds: u32, fault: Fault, location: Location) {
        let Some(variable) = self.fault else { return };
        let site = (fault, location);
        if self.faults.last() != Some(&site) {
            self.faults.push(site);
        }
        let (code, (is_first, earlier)) =
            (self.writer.word(self.faults.len() as u32), self.fault_state(variable));
        let first = self.compute(Op::Select, Type::U32, &[is_first, code, earlier]);
        let now = self.compute(Op::Select, Type::U32, &[holds, earlier, first]);
        self.emit(Op::Store, &[variable, now]);
    }

    /// Gives the driver the work-item's fault, unless another has given one.
    pub(super) fn publish_fault(&mut self, variable: u32) -> Result<(), Error> {
        let (is_fine, code) = self.fault_state(variable);
        let has_fault = self.compute(Op::LogicalNot, Type::Bool, &[is_fine]);
        self.when(Some(has_fault), |recorder| {
            let (buffer, zero) =
                (recorder.buffer(Input::Fault, Type::U32), recorder.writer.word(0));
            let pointer = recorder.element_pointer(buffer, zero);
            recorder.atomic(Op::AtomicCompareExchange, pointer, &[code, zero]);
            Ok(())
        })
    }
}
