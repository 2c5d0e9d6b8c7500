//! One kernel as an entry point.

use std::sync::Arc;

use kernel_knobs_core::launch::Prepared;
use kernel_knobs_core::program::{Attached, Id, Program, Type};
use kernel_knobs_core::{Error, Fault, Location, Outcome, Place, Site};
use kernel_knobs_properties::{PropertySet, Scope, Validated};
use rspirv::dr::Instruction;
use rspirv::spirv::{ExecutionMode, ExecutionModel, Op};

use super::function::Body;
use super::interface::Position;
use super::memory::Located;
use super::pipe::Storage;
use super::writer::{Interface, Writer, instruction, with_string};
use super::{EntryPoint, Input, Purpose};
use crate::encoding::{Item, MemoryShape, Plan, Subject, plan};

pub(super) struct Recorder<'a, 'target> {
    pub(super) writer: &'a mut Writer<'target>,
    pub(super) program: &'a Program,
    pub(super) name: &'a Arc<str>,
    /// For each parameter that is an end of a pipe, the pipe's storage.
    pub(super) pipes: &'a [Option<Storage>],
    /// The function that is being written.
    pub(super) body: Body,
    /// The id of each value of the program, once it is defined.
    pub(super) values: Vec<u32>,
    /// Each memory of the program, once it is declared.
    pub(super) memories: Vec<Option<Located>>,
    /// Each input, with the id of its value, pointer or variable.
    pub(super) inputs: Vec<(Input, u32)>,
    pub(super) position: Position,
    /// The size of a shader's work-groups.
    pub(super) group_size: [u32; 3],
    /// Which part of each [`Input::Array`] is the work-item's.
    pub(super) slot: Option<u32>,
    pub(super) interface: Interface,
    /// In a guarded kernel, the variable that holds the code of the work-item's first fault.
    pub(super) fault: Option<u32>,
    pub(super) faults: Vec<(Fault, Location)>,
    pub(super) has_reported_register: bool,
    pub(super) has_loops: bool,
}

impl<'a, 'target> Recorder<'a, 'target> {
    pub(super) fn record(
        writer: &'a mut Writer<'target>,
        kernel: &'a Prepared,
        name: &'a Arc<str>,
        pipes: &'a [Option<Storage>],
    ) -> Result<EntryPoint, Error> {
        let (program, function) = (kernel.program(), writer.id());
        let model = if writer.purpose.is_shader() {
            ExecutionModel::GLCompute
        } else {
            ExecutionModel::Kernel
        };
        // Drivers link a kernel with their own library, where `memset` or `printf` would clash.
        let is_linked = matches!(writer.purpose, Purpose::OpenCl { .. });
        let symbol = if is_linked { format!("knobs_{name}").into() } else { name.clone() };
        let head = with_string(&[model as u32, function], &symbol);
        let mut recorder = Self {
            body: Body::new(writer),
            writer,
            program,
            name,
            pipes,
            values: vec![0; program.values().len()],
            memories: vec![None; program.memories().len()],
            inputs: Vec::new(),
            position: Position::default(),
            group_size: [1; 3],
            slot: None,
            interface: Interface { head, inputs: Vec::new(), other_globals: Vec::new() },
            fault: None,
            faults: Vec::new(),
            has_reported_register: false,
            has_loops: !program.loops().is_empty(),
        };
        let pointer_decorations = recorder.tune_entry_point(function, kernel)?;
        recorder.declare_inputs(&pointer_decorations)?;
        recorder.slot = recorder.find_slot();
        recorder.guarded_body()?;

        let Self { writer, body, inputs, mut interface, faults, .. } = recorder;
        body.finish(writer, function, &symbol);
        interface.other_globals.sort_unstable();
        interface.other_globals.dedup();
        writer.interfaces.push(interface);
        writer.check(format_args!("kernel {name}"))?;
        let inputs = inputs.into_iter().map(|(input, _)| input).collect();
        Ok(EntryPoint { name: name.clone(), symbol, inputs, faults })
    }

    /// Writes the kernel's own properties, and gives the decorations that its pointers get.
    fn tune_entry_point(&mut self, function: u32, kernel: &Prepared) -> Result<Vec<Item>, Error> {
        let mut plan = self.plan(Site::Kernel, kernel.properties(), self.subject())?;
        if self.writer.purpose == Purpose::Export {
            // Nobody asked for these, so a target that lacks them has ignored nothing.
            let (exported, own) =
                (kernel.exported_properties(), PropertySet::from(kernel.properties()));
            for implied in exported.difference(&own) {
                let (place, subject) = (self.place(Site::Kernel), self.subject());
                let entry =
                    plan.add(implied, Scope::Kernel, &place, &subject, self.writer.target)?;
                if entry.outcome == Outcome::Emitted {
                    self.writer.report.push(entry);
                }
            }
        }
        let mode = |mode: ExecutionMode, operands: &[u32]| Item {
            enumerant: mode as u32,
            operands: operands.to_vec(),
        };
        match self.writer.purpose {
            Purpose::Vulkan { group_size, .. } => {
                self.group_size = kernel.group_size().unwrap_or(group_size);
                if kernel.group_size().is_none() {
                    plan.modes.push(mode(ExecutionMode::LocalSize, &group_size));
                }
                plan.modes.extend(self.float_modes());
            }
            // A fused multiply-add rounds otherwise than the host does.
            _ => plan.modes.push(mode(ExecutionMode::ContractionOff, &[])),
        }
        self.writer.add_modes(function, &plan.modes);
        self.writer.decorate_all(function, &plan.decorations);
        self.writer.needs.merge(plan.needs);
        Ok(plan.pointer_decorations)
    }

    pub(super) fn place(&self, site: Site) -> Place {
        Place::new(self.name.clone(), site)
    }

    pub(super) fn subject(&self) -> Subject {
        let purpose = self.writer.purpose;
        Subject {
            shader: purpose.is_shader(),
            safe_launch: purpose.is_guarded(),
            ..Subject::default()
        }
    }

    /// Reports on `list`, and has the module declare what it needs.
    pub(super) fn plan(
        &mut self,
        site: Site,
        list: Validated<'_>,
        subject: Subject,
    ) -> Result<Plan, Error> {
        let place = self.place(site);
        let mut plan = plan(list, &place, &subject, self.writer.target, &mut self.writer.report)?;
        self.writer.needs.merge(std::mem::take(&mut plan.needs));
        Ok(plan)
    }

    pub(super) fn plan_attached(
        &mut self,
        attached: &Attached,
        subject: Subject,
    ) -> Result<Plan, Error> {
        match attached.as_deref() {
            Some((site, list)) => self.plan(site.clone(), *list, subject),
            None => Ok(Plan::default()),
        }
    }

    /// Decorates `id` with the properties of a function, an access, or a memory of this shape.
    pub(super) fn decorate(
        &mut self,
        id: u32,
        attached: &Attached,
        memory: Option<MemoryShape>,
    ) -> Result<(), Error> {
        let plan = self.plan_attached(attached, Subject { memory, ..self.subject() })?;
        self.writer.decorate_all(id, &plan.decorations);
        Ok(())
    }

    /// The id of a value of the program.
    pub(super) fn value(&mut self, id: Id) -> u32 {
        let value = self.program.value(id);
        match value.constant {
            Some(bits) => self.writer.constant(value.kind, bits),
            None => self.values[id.0 as usize],
        }
    }

    /// Adds an instruction that has no result.
    pub(super) fn emit(&mut self, op: Op, operands: &[u32]) {
        self.push(instruction(op, None, None, operands));
    }

    /// Adds an instruction whose result has the type with the id `kind`.
    pub(super) fn emit_typed(&mut self, op: Op, kind: u32, operands: &[u32]) -> u32 {
        let id = self.writer.id();
        self.push(instruction(op, Some(kind), Some(id), operands));
        id
    }

    /// Adds an instruction whose result is a scalar.
    pub(super) fn compute(&mut self, op: Op, kind: Type, operands: &[u32]) -> u32 {
        let kind = self.writer.scalar_type(kind);
        self.emit_typed(op, kind, operands)
    }

    fn push(&mut self, instruction: Instruction) {
        self.body.current().instructions.push(instruction);
    }
}
