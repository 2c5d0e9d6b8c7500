//! Statements, as the structured control flow that both OpenCL and Vulkan take.

use std::mem;

use kernel_knobs_core::program::{Block, Builtin, Expression, Id, Loop, Statement};
use kernel_knobs_core::program::{Storage, Type};
use kernel_knobs_core::{Entry, Error, Outcome, Site};
use kernel_knobs_properties::catalogue::UNLIMITED;
use kernel_knobs_properties::key;
use rspirv::spirv::{MemorySemantics, Op, Scope, SelectionControl};

use super::Input;
use super::function::captures;
use super::kernel::Recorder;
use super::writer::instruction;

impl Recorder<'_, '_> {
    /// The kernel's body, and around it what a safe launch needs.
    pub(super) fn guarded_body(&mut self) -> Result<(), Error> {
        let purpose = self.writer.purpose;
        self.fault = purpose.is_guarded().then(|| self.zeroed_variable(Type::U32));
        let has_task = purpose.is_batch().then(|| self.builtin(Builtin::IsInside));
        self.when(has_task, |recorder| recorder.block(recorder.program.body()))?;
        let Some(variable) = self.fault else { return Ok(()) };
        self.detect_cut_loops(variable)?;
        self.publish_fault(variable)
    }

    pub(super) fn block(&mut self, block: &Block) -> Result<(), Error> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Error> {
        match statement {
            Statement::Define(id, expression) => {
                self.values[id.0 as usize] =
                    self.expression(expression, self.program.value(*id).kind)?;
            }
            Statement::Declare(memory) => self.declare(*memory)?,
            Statement::Store(access, value) => {
                let value = self.value(*value);
                self.store(access, value)?;
            }
            Statement::Check(check, location) => self.check(*check, location),
            Statement::If(condition, then, otherwise) => {
                let condition = self.value(*condition);
                if otherwise.is_empty() {
                    let is_open = condition != self.writer.constant(Type::Bool, 1);
                    self.when(is_open.then_some(condition), |recorder| recorder.block(then))?;
                } else {
                    self.branch(condition, |recorder| recorder.block(then), Some(otherwise))?;
                }
            }
            Statement::Loop(inner) => self.repeat(inner)?,
            Statement::Call(call) => self.call(call)?,
            Statement::Barrier => self.barrier(),
        }
        Ok(())
    }

    fn expression(&mut self, expression: &Expression, kind: Type) -> Result<u32, Error> {
        Ok(match *expression {
            Expression::Argument(index) => {
                self.input(Input::Scalar(index as usize)).expect("it is an input")
            }
            Expression::Builtin(builtin) => self.builtin(builtin),
            Expression::Unary(operation, operand) => self.unary(operation, operand, kind),
            Expression::Binary(operation, left, right) => self.binary(operation, left, right, kind),
            Expression::Select(condition, then, otherwise) => {
                let operands = [condition, then, otherwise].map(|id| self.value(id));
                self.compute(Op::Select, kind, &operands)
            }
            Expression::Load(ref access) => self.load(access, kind)?,
            Expression::Update(operation, ref access, operand) => {
                let operand = self.value(operand);
                self.update(Some(operation), access, &[operand])?
            }
            Expression::CompareExchange(ref access, expected, new) => {
                let operands = [new, expected].map(|id| self.value(id));
                self.update(None, access, &operands)?
            }
            Expression::Transfer { parameter, item, blocking } => {
                self.transfer(parameter, item, blocking)?
            }
        })
    }

    /// Writes `then` to run if `condition` is true, or always if there is none.
    pub(super) fn when(
        &mut self,
        condition: Option<u32>,
        then: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match condition {
            Some(condition) => self.branch(condition, then, None),
            None => then(self),
        }
    }

    fn branch(
        &mut self,
        condition: u32,
        then: impl FnOnce(&mut Self) -> Result<(), Error>,
        otherwise: Option<&Block>,
    ) -> Result<(), Error> {
        let (if_true, merge) = (self.writer.id(), self.writer.id());
        let if_false = if otherwise.is_some() { self.writer.id() } else { merge };
        self.emit(Op::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
        self.emit(Op::BranchConditional, &[condition, if_true, if_false]);
        self.body.start_block(if_true);
        then(self)?;
        self.jump(merge, if_false);
        if let Some(otherwise) = otherwise {
            self.block(otherwise)?;
            self.jump(merge, merge);
        }
        Ok(())
    }

    /// Ends the block with a branch to `target`, and starts the block `next`.
    pub(super) fn jump(&mut self, target: u32, next: u32) {
        self.emit(Op::Branch, &[target]);
        self.body.start_block(next);
    }

    fn repeat(&mut self, inner: &Loop) -> Result<(), Error> {
        let [header, body, latch, merge] = [(); 4].map(|()| self.writer.id());
        let merge_operands = [&[merge, latch][..], &self.loop_control(inner)?].concat();
        self.jump(header, header);
        let header_index = self.body.blocks.len() - 1;
        self.block(&inner.test)?;
        let condition = self.loop_condition(inner);
        let loop_merge = instruction(Op::LoopMerge, None, None, &merge_operands);
        if header_index == self.body.blocks.len() - 1 {
            self.body.current().instructions.push(loop_merge);
        } else {
            // The test has branches of its own, so the header is a block ahead of it.
            let mut test = self.body.blocks[header_index].clone();
            let label = self.writer.id();
            test.label = Some(instruction(Op::Label, None, Some(label), &[]));
            let enter = instruction(Op::Branch, None, None, &[label]);
            self.body.blocks[header_index].instructions = vec![loop_merge, enter];
            self.body.blocks.insert(header_index + 1, test);
        }
        self.emit(Op::BranchConditional, &[condition, body, merge]);
        self.body.start_block(body);
        self.block(&inner.body)?;
        match inner.exit.map(|exit: Id| self.value(exit)) {
            Some(exit) => self.emit(Op::BranchConditional, &[exit, merge, latch]),
            None => self.emit(Op::Branch, &[latch]),
        }
        self.body.start_block(latch);
        self.block(&inner.step)?;
        self.jump(header, merge);
        Ok(())
    }

    /// After a fault a `while_` sees made-up values, and might never end. So the fault ends it,
    /// unless others wait for this work-item at a barrier or a pipe in the loop.
    fn loop_condition(&mut self, inner: &Loop) -> u32 {
        let condition = self.value(inner.condition);
        let Some(fault) = self.fault.filter(|_| inner.step.is_empty()) else { return condition };
        let mut is_awaited = false;
        let mut visit = |statement: &Statement| {
            is_awaited |= matches!(
                statement,
                Statement::Barrier | Statement::Define(_, Expression::Transfer { .. })
            );
        };
        inner.test.iter().chain(&inner.body).for_each(|statement| statement.walk(&mut visit));
        if is_awaited {
            return condition;
        }
        let (is_fine, _) = self.fault_state(fault);
        self.both(condition, is_fine)
    }

    /// The mask and operands of the loop's `OpLoopMerge`.
    fn loop_control(&mut self, inner: &Loop) -> Result<Vec<u32>, Error> {
        let (subject, target) = (self.subject(), self.writer.target);
        let mut plan = self.plan_attached(&inner.properties, subject)?;
        let distance = |safe_length| if safe_length == UNLIMITED { 0 } else { safe_length };
        let own = |memory| {
            inner
                .independent
                .iter()
                .find(|(own, _)| *own == memory)
                .map(|(_, ivdep)| ivdep.number())
        };
        let general = inner.properties.as_deref().and_then(|(_, list)| list.number::<key::ivdep>());

        // As DPC++ does, an `ivdep` of the whole loop also names each array that the loop indexes.
        let mut memories: Vec<_> = inner.independent.iter().map(|(memory, _)| *memory).collect();
        if general.is_some() {
            let is_array = |memory: &_| {
                matches!(
                    self.program.memory(*memory).storage,
                    Storage::Private(_) | Storage::Local(_)
                )
            };
            let indexed = captures(self.program, &inner.body).1.into_iter().filter(is_array);
            memories.extend(indexed.filter(|&memory| own(memory).is_none()));
        }
        let pair =
            |memory| Some((self.located(memory).pointer, distance(own(memory).max(general)?)));
        let pairs: Vec<_> = memories.into_iter().filter_map(pair).collect();
        let (outcome, reason) = match plan.add_dependency_array(&pairs, &subject, target) {
            Ok(()) => (Outcome::Emitted, "for one memory, in the loop's dependency array".into()),
            Err(reason) => (Outcome::Ignored, reason),
        };
        for (_, ivdep) in &inner.independent {
            let entry =
                Entry::new(&self.place(Site::Loop(inner.number)), ivdep, outcome, reason.clone());
            self.writer.report.push(entry);
        }
        self.writer.needs.merge(mem::take(&mut plan.needs));
        Ok(plan.loop_control.words())
    }

    fn barrier(&mut self) {
        let buffers = if self.writer.purpose.is_shader() {
            MemorySemantics::UNIFORM_MEMORY
        } else {
            MemorySemantics::CROSS_WORKGROUP_MEMORY
        };
        let order = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY | buffers;
        let [scope, order] =
            [Scope::Workgroup as u32, order.bits()].map(|word| self.writer.word(word));
        self.emit(Op::ControlBarrier, &[scope, scope, order]);
    }
}
