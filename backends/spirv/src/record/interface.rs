//! What comes into a kernel: its arguments, and where the work-item is.

use kernel_knobs_core::program::{Builtin, Passing, Space, Type};
use kernel_knobs_core::{Error, Site};
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, FunctionParameterAttribute, Op, StorageClass,
};

use super::Input;
use super::kernel::Recorder;
use super::writer::instruction;
use crate::encoding::Item;
use crate::encoding::features::{self, Feature};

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
        let mut inputs: Vec<_> = declared.clone().collect();
        if purpose.is_guarded() {
            for input in declared {
                if let Input::Buffer(index) = input {
                    inputs.push(Input::Length(index));
                    inputs.extend(purpose.is_batch().then_some(Input::Stride(index)));
                }
            }
            let dimensions =
                if self.program.space() == Space::Task { purpose.is_batch().into() } else { 3 };
            inputs.extend((0..dimensions).map(Input::Extent).chain([Input::Fault]));
        }
        inputs
    }

    fn type_of(&self, input: Input) -> Type {
        match input {
            Input::Scalar(index) | Input::Buffer(index) => {
                match self.program.parameters()[index].element {
                    Type::Bool if self.writer.purpose.is_shader() => Type::U32,
                    Type::Bool => Type::U8,
                    other => other,
                }
            }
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
        if matches!(input, Input::Buffer(_) | Input::Fault) {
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

    /// A shader has no parameters: buffers are bindings, and scalars are push constants.
    fn declare_resources(&mut self, inputs: &[Input]) -> Vec<u32> {
        let is_buffer = |input: &Input| matches!(input, Input::Buffer(_) | Input::Fault);
        let scalars = inputs.iter().filter(|input| !is_buffer(input));
        let word_count: u32 = scalars.map(|&input| self.type_of(input).bytes().div_ceil(4)).sum();
        let word = self.writer.scalar_type(Type::U32);
        let constants = (word_count > 0).then(|| {
            let block = self.block_type(&vec![word; word_count as usize]);
            self.global(StorageClass::PushConstant, block, None)
        });
        let (mut bindings, mut words) = (0.., 0..);
        let declare = |input: &Input| match constants {
            Some(constants) if !is_buffer(input) => {
                self.push_constant(constants, &mut words, self.type_of(*input))
            }
            _ => self.binding(bindings.next().expect("it has no end"), *input),
        };
        inputs.iter().map(declare).collect()
    }

    /// A struct with the layout of a buffer, whose members are 4 bytes apart.
    fn block_type(&mut self, members: &[u32]) -> u32 {
        let (block, is_new) = self.writer.intern(Op::TypeStruct, None, members);
        if is_new {
            self.writer.decorate(block, Decoration::Block, &[]);
            let offset = |member| [block, member, Decoration::Offset as u32, 4 * member];
            let offsets = (0..members.len() as u32)
                .map(|member| instruction(Op::MemberDecorate, None, None, &offset(member)));
            self.writer.module.annotations.extend(offsets);
        }
        block
    }

    fn binding(&mut self, number: u32, input: Input) -> u32 {
        let element = self.type_of(input);
        let kind = self.writer.scalar_type(element);
        let (array, is_new) = self.writer.intern(Op::TypeRuntimeArray, None, &[kind]);
        if is_new {
            self.writer.decorate(array, Decoration::ArrayStride, &[element.bytes()]);
        }
        match element.bytes() {
            1 => {
                let capability = Some(Capability::StorageBuffer8BitAccess as u32);
                let feature = Feature {
                    capability,
                    extension: Some("SPV_KHR_8bit_storage"),
                    ..features::CORE
                };
                self.writer.need_feature(&feature, "buffers of 8-bit integers");
            }
            2 => {
                self.writer.need(Capability::StorageBuffer16BitAccess, "buffers of 16-bit integers")
            }
            _ => {}
        }
        let block = self.block_type(&[array]);
        let variable = self.global(StorageClass::StorageBuffer, block, None);
        self.writer.decorate(variable, Decoration::DescriptorSet, &[0]);
        self.writer.decorate(variable, Decoration::Binding, &[number]);
        if let Input::Buffer(index) = input
            && self.program.parameters()[index].passing == Passing::In
        {
            self.writer.decorate(variable, Decoration::NonWritable, &[]);
        }
        variable
    }

    fn push_constant(
        &mut self,
        constants: u32,
        members: &mut impl Iterator<Item = u32>,
        kind: Type,
    ) -> u32 {
        let word = self.writer.scalar_type(Type::U32);
        let pointer = self.writer.pointer_type(StorageClass::PushConstant, word);
        let load = |member| {
            let member = self.writer.word(member);
            let address = self.emit_typed(Op::AccessChain, pointer, &[constants, member]);
            self.compute(Op::Load, Type::U32, &[address])
        };
        let words: Vec<_> = members.take(kind.bytes().div_ceil(4) as usize).map(load).collect();
        match kind {
            Type::F32 => self.compute(Op::Bitcast, kind, &words),
            _ if words.len() == 1 => self.cast(words[0], Type::U32, kind),
            _ => {
                let pair = self.writer.declare_type(Op::TypeVector, &[word, 2]);
                let halves = self.emit_typed(Op::CompositeConstruct, pair, &words);
                self.compute(Op::Bitcast, kind, &[halves])
            }
        }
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
            Builtin::GlobalId(dimension) => self.component(BuiltIn::GlobalInvocationId, dimension),
            Builtin::LocalId(dimension) => self.component(BuiltIn::LocalInvocationId, dimension),
            Builtin::GroupId(dimension) => self.component(BuiltIn::WorkgroupId, dimension),
            Builtin::Extent(dimension) => {
                extent(dimension).unwrap_or_else(|| self.component(BuiltIn::GlobalSize, dimension))
            }
            Builtin::IsInside => {
                let extents: Vec<_> = (0..3).map_while(extent).collect();
                let mut inside = None;
                for (dimension, extent) in (0..).zip(extents) {
                    let id = self.component(BuiltIn::GlobalInvocationId, dimension);
                    let below = self.compute(Op::ULessThan, Type::Bool, &[id, extent]);
                    inside = Some(inside.map_or(below, |so_far| self.both(so_far, below)));
                }
                inside.unwrap_or_else(|| self.writer.constant(Type::Bool, 1))
            }
        }
    }

    fn component(&mut self, builtin: BuiltIn, dimension: u32) -> u32 {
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
