//! A shader has no parameters: buffers are bindings, and scalars are push constants.

use kernel_knobs_core::program::{Passing, Space, Type};
use rspirv::spirv::{Capability, Decoration, Op, StorageClass};

use super::kernel::Recorder;
use super::writer::instruction;
use super::{Input, PUSH_CONSTANT_BYTES};
use crate::encoding::features::{self, Feature};

const PUSHED_WORDS: u32 = PUSH_CONSTANT_BYTES as u32 / 4;

/// Where the words of scalars are, and how many have been read.
struct Words {
    constants: u32,
    fault_buffer: u32,
    read: u32,
}

impl Recorder<'_, '_> {
    /// The variable of each input that is a buffer, and the value of each other.
    pub(super) fn declare_resources(&mut self, inputs: &[Input]) -> Vec<u32> {
        let buffers = inputs.iter().filter(|input| input.is_buffer());
        let bindings = Vec::from_iter((0..).zip(buffers).map(|(at, &it)| self.binding(at, it)));
        let word = self.writer.scalar_type(Type::U32);
        let block = self.block_type(&[word; PUSHED_WORDS as usize]);
        let mut words = Words {
            constants: self.global(StorageClass::PushConstant, block, None),
            fault_buffer: *bindings.last().expect("the fault word is the last input"),
            read: 0,
        };
        let mut bindings = bindings.into_iter();
        let declare = |&input: &Input| match input {
            _ if input.is_buffer() => bindings.next().expect("each has one"),
            _ => self.next_scalar(&mut words, self.type_of(input)),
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
        let passing = match input {
            Input::Buffer(index) => Some(self.program.parameters()[index].passing),
            Input::Table(_) => Some(Passing::In),
            _ => None,
        };
        match (passing, self.program.space()) {
            (Some(Passing::In), _) => self.writer.decorate(variable, Decoration::NonWritable, &[]),
            // Without this, a barrier need not show one item what another has written.
            (Some(Passing::Shared | Passing::PerGroup(_)), Space::Group(_)) => {
                self.writer.decorate(variable, Decoration::Coherent, &[]);
            }
            _ => {}
        }
        variable
    }

    fn next_word(&mut self, words: &mut Words) -> u32 {
        let (class, path) = match words.read.checked_sub(PUSHED_WORDS) {
            None => {
                (StorageClass::PushConstant, vec![words.constants, self.writer.word(words.read)])
            }
            Some(excess) => {
                let [member, index] = [0, 1 + excess].map(|number| self.writer.word(number));
                (StorageClass::StorageBuffer, vec![words.fault_buffer, member, index])
            }
        };
        words.read += 1;
        let word = self.writer.scalar_type(Type::U32);
        let pointer = self.writer.pointer_type(class, word);
        let address = self.emit_typed(Op::AccessChain, pointer, &path);
        self.compute(Op::Load, Type::U32, &[address])
    }

    fn next_scalar(&mut self, words: &mut Words, kind: Type) -> u32 {
        let low = self.next_word(words);
        match kind {
            Type::F32 => self.compute(Op::Bitcast, kind, &[low]),
            _ if kind.bytes() <= 4 => self.cast(low, Type::U32, kind),
            _ => {
                let (high, word) = (self.next_word(words), self.writer.scalar_type(Type::U32));
                let pair = self.writer.declare_type(Op::TypeVector, &[word, 2]);
                let halves = self.emit_typed(Op::CompositeConstruct, pair, &[low, high]);
                self.compute(Op::Bitcast, kind, &[halves])
            }
        }
    }
}
