//! What comes into a kernel: its arguments, and where the work-item is.

use kernel_knobs_core::program::{Builtin, Passing, Space, Type};
use kernel_knobs_core::{Error, Site};
use rspirv::spirv::{BuiltIn, Decoration, FunctionParameterAttribute, Op, StorageClass};

use super::Input;
use super::kernel::Recorder;
use super::spill::spilled;
use crate::encoding::Item;

/// The vectors of the built-in variables that have been loaded.
#[derive(Default)]
pub(super) struct Position(Vec<(BuiltIn, u32)>);

impl Recorder<'_, '_> {
    /// The id of an input, if the kernel has it.
    pub(super) fn input(&self, wanted: Input) -> Option<u32> {
        self.inputs.iter().find(|(input, _)| *input == wanted).map(|(_, id)| *id)
    }

    /// The declared arguments come first, so that their numbers are the same for every purpose.
    fn list_inputs(&self) -> Vec<Input> {
        let (purpose, parameters) = (self.writer.purpose, self.program.parameters());
        let ports = parameters.iter().enumerate().filter(|(_, parameter)| parameter.port.is_some());
        let declared = ports.map(|(index, parameter)| match parameter.passing {
            Passing::Value => Input::Scalar(index),
            _ => Input::Buffer(index),
        });
        let origin = (0..3).map(Input::FirstGroup).filter(|_| purpose.is_shader());
        let mut inputs: Vec<_> = origin.chain(declared.clone()).collect();
        if purpose.is_guarded() {
            for input in declared {
                if let Input::Buffer(index) = input {
                    inputs.push(Input::Length(index));
                    inputs.extend(purpose.is_batch().then_some(Input::Stride(index)));
                }
            }
            inputs.extend(spilled(self.program).filter(|_| purpose.is_shader()));
            let dimensions =
                if self.program.space() == Space::Task { purpose.is_batch().into() } else { 3 };
            inputs.extend((0..dimensions).map(Input::Extent).chain([Input::Fault]));
        }
        inputs
    }

    pub(super) fn type_of(&self, input: Input) -> Type {
        match input {
            Input::Scalar(index) | Input::Buffer(index) => {
                match self.program.parameters()[index].element {
                    Type::Bool if self.writer.purpose.is_shader() => Type::U32,
                    Type::Bool => Type::U8,
                    other => other,
                }
            }
            Input::Table(id) | Input::Array(id) => self.program.memory(id).element,
            _ => Type::U32,
        }
    }

    pub(super) fn declare_inputs(&mut self, pointer_decorations: &[Item]) -> Result<(), Error> {
        let inputs = self.list_inputs();
        let ids = if self.writer.purpose.is_shader() {
            self.declare_resources(&inputs)
        } else {
            inputs.iter().map(|&input| self.declare_parameter(input)).collect()
        };
        for (input, mut id) in inputs.into_iter().zip(ids) {
            if let Input::Scalar(index) | Input::Buffer(index) = input {
                self.tune_argument(index, id, pointer_decorations)?;
                if self.program.parameters()[index].element == Type::Bool {
                    let zero = self.writer.constant(self.type_of(input), 0);
                    id = self.compute(Op::INotEqual, Type::Bool, &[id, zero]);
                }
            }
            self.inputs.push((input, id));
        }
        Ok(())
    }

    fn declare_parameter(&mut self, input: Input) -> u32 {
        let mut kind = self.writer.scalar_type(self.type_of(input));
        if input.is_buffer() {
            kind = self.writer.pointer_type(StorageClass::CrossWorkgroup, kind);
        }
        self.body.parameter(self.writer, kind)
    }

    fn tune_argument(
        &mut self,
        index: usize,
        id: u32,
        pointer_decorations: &[Item],
    ) -> Result<(), Error> {
        let (parameter, purpose) = (&self.program.parameters()[index], self.writer.purpose);
        let site = Site::Argument(parameter.port.expect("inputs are made of ports"));
        let mut decorations = self.plan(site, parameter.properties(), self.subject())?.decorations;
        if parameter.passing != Passing::Value {
            // Borrowing rules out aliases. But to a driver's optimizer, `NoAlias` would also rule
            // out the writes of other work-items.
            let others_write = matches!(parameter.passing, Passing::Shared | Passing::PerGroup(_));
            let no_alias =
                (!(purpose.is_shader() || (purpose.is_guarded() && others_write))).then(|| Item {
                    enumerant: Decoration::FuncParamAttr as u32,
                    operands: vec![FunctionParameterAttribute::NoAlias as u32],
                });
            for item in pointer_decorations.iter().cloned().chain(no_alias) {
                if !decorations.contains(&item) {
                    decorations.push(item);
                }
            }
        }
        self.writer.decorate_all(id, &decorations);
        Ok(())
    }

    /// A variable outside any function, which the entry point lists.
    pub(super) fn global(
        &mut self,
        class: StorageClass,
        kind: u32,
        initializer: Option<u32>,
    ) -> u32 {
        let variable = self.writer.global(class, kind, initializer);
        let interface = &mut self.interface;
        if class == StorageClass::Input {
            &mut interface.inputs
        } else {
            &mut interface.other_globals
        }
        .push(variable);
        variable
    }

    /// Only at the start of the kernel, since the load of each variable is reused.
    pub(super) fn builtin(&mut self, builtin: Builtin) -> u32 {
        let extent = |dimension: u32| self.input(Input::Extent(dimension as usize));
        match builtin {
            Builtin::GlobalId(dimension) => {
                let id = self.component(BuiltIn::GlobalInvocationId, dimension);
                self.in_launch(id, dimension, self.group_size[dimension as usize])
            }
            Builtin::LocalId(dimension) => self.component(BuiltIn::LocalInvocationId, dimension),
            Builtin::GroupId(dimension) => {
                let id = self.component(BuiltIn::WorkgroupId, dimension);
                self.in_launch(id, dimension, 1)
            }
            Builtin::Extent(dimension) => {
                extent(dimension).unwrap_or_else(|| self.component(BuiltIn::GlobalSize, dimension))
            }
            Builtin::IsInside => {
                let extents: Vec<_> = (0..3).map_while(extent).collect();
                let mut inside = None;
                for (dimension, extent) in (0..).zip(extents) {
                    let id = self.builtin(Builtin::GlobalId(dimension));
                    let below = self.compute(Op::ULessThan, Type::Bool, &[id, extent]);
                    inside = Some(inside.map_or(below, |so_far| self.both(so_far, below)));
                }
                inside.unwrap_or_else(|| self.writer.constant(Type::Bool, 1))
            }
        }
    }

    pub(super) fn component(&mut self, builtin: BuiltIn, dimension: u32) -> u32 {
        let element = if self.writer.purpose.is_shader() { Type::U32 } else { Type::U64 };
        let loaded = self.position.0.iter().find(|(known, _)| *known == builtin).map(|(_, id)| *id);
        let vector = loaded.unwrap_or_else(|| {
            let scalar = self.writer.scalar_type(element);
            let kind = self.writer.declare_type(Op::TypeVector, &[scalar, 3]);
            let variable = self.global(StorageClass::Input, kind, None);
            self.writer.decorate(variable, Decoration::BuiltIn, &[builtin as u32]);
            let vector = self.emit_typed(Op::Load, kind, &[variable]);
            self.position.0.push((builtin, vector));
            vector
        });
        let component = self.compute(Op::CompositeExtract, element, &[vector, dimension]);
        self.cast(component, element, Type::U32)
    }
}
