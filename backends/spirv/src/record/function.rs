//! Functions: their blocks and variables, and how a closure's captures become parameters.

use std::collections::BTreeSet;
use std::mem;

use kernel_knobs_core::Error;
use kernel_knobs_core::program::{Block, Call, Expression, Id, MemoryId, Program, Statement};
use rspirv::dr::{self, Instruction};
use rspirv::spirv::{FunctionControl, Op, StorageClass};

use super::kernel::Recorder;
use super::writer::{Writer, instruction};
use crate::encoding::Subject;

/// A function that is being written. All return nothing.
pub(super) struct Body {
    parameters: Vec<Instruction>,
    /// These must open the first block.
    variables: Vec<Instruction>,
    pub(super) blocks: Vec<dr::Block>,
}

impl Body {
    pub(super) fn new(writer: &mut Writer<'_>) -> Self {
        let mut body = Self { parameters: Vec::new(), variables: Vec::new(), blocks: Vec::new() };
        body.start_block(writer.id());
        body
    }

    pub(super) fn start_block(&mut self, label: u32) {
        let label = Some(instruction(Op::Label, None, Some(label), &[]));
        self.blocks.push(dr::Block { label, instructions: Vec::new() });
    }

    pub(super) fn current(&mut self) -> &mut dr::Block {
        self.blocks.last_mut().expect("a body starts with one")
    }

    pub(super) fn parameter(&mut self, writer: &mut Writer<'_>, kind: u32) -> u32 {
        let id = writer.id();
        self.parameters.push(instruction(Op::FunctionParameter, Some(kind), Some(id), &[]));
        id
    }

    pub(super) fn variable(&mut self, writer: &mut Writer<'_>, kind: u32) -> u32 {
        let class = StorageClass::Function;
        let (pointer, id) = (writer.pointer_type(class, kind), writer.id());
        self.variables.push(instruction(Op::Variable, Some(pointer), Some(id), &[class as u32]));
        id
    }

    pub(super) fn finish(mut self, writer: &mut Writer<'_>, id: u32, name: &str) {
        self.current().instructions.push(instruction(Op::Return, None, None, &[]));
        self.blocks[0].instructions.splice(..0, self.variables);
        let void = writer.declare_type(Op::TypeVoid, &[]);
        let parameters = self.parameters.iter().filter_map(|parameter| parameter.result_type);
        let kind = writer
            .declare_type(Op::TypeFunction, &Vec::from_iter([void].into_iter().chain(parameters)));
        writer.name(id, name);
        writer.module.functions.push(dr::Function {
            def: Some(instruction(
                Op::Function,
                Some(void),
                Some(id),
                &[FunctionControl::NONE.bits(), kind],
            )),
            end: Some(instruction(Op::FunctionEnd, None, None, &[])),
            parameters: self.parameters,
            blocks: self.blocks,
        });
    }
}

impl Recorder<'_, '_> {
    pub(super) fn call(&mut self, call: &Call) -> Result<(), Error> {
        if self.writer.purpose.is_guarded() {
            let obstacle = Some("a launch inlines the function");
            self.plan_attached(&call.properties, Subject { obstacle, ..self.subject() })?;
            return self.block(&call.body);
        }
        let function = self.writer.id();
        self.decorate(function, &call.properties, None)?;
        let caller = mem::replace(&mut self.body, Body::new(self.writer));

        let (values, memories) = captures(self.program, &call.body);
        let mut captured = Vec::new();
        for id in values {
            captured
                .push((Capture::Value(id), self.writer.scalar_type(self.program.value(id).kind)));
        }
        for memory in memories {
            let located = self.located(memory);
            if matches!(located.class, StorageClass::Function | StorageClass::CrossWorkgroup) {
                captured.push((
                    Capture::Memory(memory),
                    self.writer.pointer_type(located.class, located.pointee),
                ));
            }
        }
        let mut operands = vec![function];
        for &(capture, kind) in &captured {
            let parameter = self.body.parameter(self.writer, kind);
            operands.push(mem::replace(self.id_of(capture), parameter));
        }
        self.block(&call.body)?;
        for (&(capture, _), &outer) in captured.iter().zip(&operands[1..]) {
            *self.id_of(capture) = outer;
        }

        mem::replace(&mut self.body, caller).finish(self.writer, function, &call.name);
        let void = self.writer.declare_type(Op::TypeVoid, &[]);
        self.emit_typed(Op::FunctionCall, void, &operands);
        Ok(())
    }

    fn id_of(&mut self, capture: Capture) -> &mut u32 {
        match capture {
            Capture::Value(id) => &mut self.values[id.0 as usize],
            Capture::Memory(id) => {
                &mut self.memories[id.0 as usize].as_mut().expect("it is declared").pointer
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Capture {
    Value(Id),
    Memory(MemoryId),
}

/// The values and memories that `block` uses but does not make.
pub(super) fn captures(program: &Program, block: &Block) -> (BTreeSet<Id>, BTreeSet<MemoryId>) {
    let (mut values, mut memories) = (BTreeSet::new(), BTreeSet::new());
    let (mut defined, mut declared) = (BTreeSet::new(), BTreeSet::new());
    let mut visit = |statement: &Statement| {
        values.extend(statement.operands().filter(|&id| program.value(id).constant.is_none()));
        memories.extend(statement.access().map(|access| access.memory));
        match statement {
            Statement::Define(id, expression) => {
                defined.insert(*id);
                if let Expression::Transfer { item, .. } = expression {
                    memories.insert(*item);
                }
            }
            Statement::Declare(memory) => _ = declared.insert(*memory),
            Statement::Loop(inner) => {
                memories.extend(inner.independent.iter().map(|(memory, _)| *memory))
            }
            _ => {}
        }
    };
    block.iter().for_each(|statement| statement.walk(&mut visit));
    (&values - &defined, &memories - &declared)
}
