//! The parts of a module that its kernels share: ids, types, constants and declarations.

use std::collections::HashMap;

use kernel_knobs_core::program::Type;
use kernel_knobs_core::{Error, Report};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op, StorageClass};

use super::{EntryPoint, Purpose, Recording};
use crate::encoding::features::{self, Feature};
use crate::encoding::{Item, Needs};
use crate::module::text;
use crate::{Module, SpirvVersion, Target};

/// The word count of an instruction has 16 bits.
const MOST_OPERANDS: usize = u16::MAX as usize - 3;

/// An instruction whose operands are plain words, as rspirv's grammar lacks some that FPGAs need.
pub(super) fn instruction(
    op: Op,
    kind: Option<u32>,
    result: Option<u32>,
    words: &[u32],
) -> Instruction {
    Instruction::new(op, kind, result, words.iter().copied().map(Operand::LiteralBit32).collect())
}

/// `head`, then `string`.
pub(super) fn with_string(head: &[u32], string: &str) -> Vec<u32> {
    let mut words = head.to_vec();
    text::pack(string.as_bytes(), &mut words);
    words
}

/// An `OpEntryPoint`, whose interface depends on the version that the module ends up with.
pub(super) struct Interface {
    pub(super) head: Vec<u32>,
    pub(super) inputs: Vec<u32>,
    pub(super) other_globals: Vec<u32>,
}

pub(super) struct Writer<'a> {
    pub(super) target: &'a Target,
    pub(super) purpose: Purpose,
    pub(super) module: dr::Module,
    pub(super) needs: Needs,
    pub(super) report: Report,
    pub(super) interfaces: Vec<Interface>,
    /// The extended instruction set for maths.
    pub(super) maths: u32,
    bound: u32,
    /// Types and constants, by opcode, type and operands.
    declared: HashMap<(Op, Option<u32>, Vec<u32>), u32>,
    /// The first thing that the target cannot do.
    refusal: Option<String>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(target: &'a Target, purpose: Purpose) -> Self {
        let mut writer = Self {
            target,
            purpose,
            module: dr::Module::new(),
            needs: Needs::default(),
            report: Report::default(),
            interfaces: Vec::new(),
            maths: 1,
            bound: 2,
            declared: HashMap::new(),
            refusal: None,
        };
        let (set, model) = if purpose.is_shader() {
            writer.need(Capability::Shader, "compute shaders");
            writer.needs.version = SpirvVersion::V1_3;
            ("GLSL.std.450", [AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32])
        } else {
            writer.need(Capability::Addresses, "pointers");
            writer.need(Capability::Kernel, "OpenCL kernels");
            ("OpenCL.std", [AddressingModel::Physical64 as u32, MemoryModel::OpenCL as u32])
        };
        let import =
            instruction(Op::ExtInstImport, None, Some(writer.maths), &with_string(&[], set));
        writer.module.ext_inst_imports.push(import);
        writer.module.memory_model = Some(instruction(Op::MemoryModel, None, None, &model));
        writer
    }

    pub(super) fn id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    /// Makes recording fail, because the target cannot do `what`.
    pub(super) fn refuse(&mut self, what: impl FnOnce() -> String) {
        self.refusal.get_or_insert_with(what);
    }

    /// The error for the first refusal, if there was one while `subject` was recorded.
    pub(super) fn check(&self, subject: impl std::fmt::Display) -> Result<(), Error> {
        let Some(what) = &self.refusal else { return Ok(()) };
        Err(Error::Device(format!("{subject} needs {what}, which {} lacks", self.target)))
    }

    pub(super) fn need(&mut self, capability: Capability, what: &str) {
        self.need_feature(&Feature { capability: Some(capability as u32), ..features::CORE }, what);
    }

    pub(super) fn need_feature(&mut self, feature: &Feature, what: &str) {
        if !self.target.has(feature) {
            self.refuse(|| what.into());
        }
        self.needs.add(feature, self.target);
    }

    /// A type or a constant, and whether this is the first time that it is asked for.
    pub(super) fn intern(&mut self, op: Op, kind: Option<u32>, operands: &[u32]) -> (u32, bool) {
        let key = (op, kind, operands.to_vec());
        if let Some(&id) = self.declared.get(&key) {
            return (id, false);
        }
        if operands.len() > MOST_OPERANDS {
            self.refuse(|| {
                format!("more than {MOST_OPERANDS} elements in one table or argument list")
            });
        }
        let id = self.id();
        self.declared.insert(key, id);
        self.module.types_global_values.push(instruction(op, kind, Some(id), operands));
        (id, true)
    }

    pub(super) fn declare_type(&mut self, op: Op, operands: &[u32]) -> u32 {
        self.intern(op, None, operands).0
    }

    /// Integers have no sign in SPIR-V: the instructions have.
    pub(super) fn scalar_type(&mut self, kind: Type) -> u32 {
        let (id, is_new) = match kind {
            Type::Bool => self.intern(Op::TypeBool, None, &[]),
            Type::F32 | Type::F64 => self.intern(Op::TypeFloat, None, &[kind.bits()]),
            _ => self.intern(Op::TypeInt, None, &[kind.bits(), 0]),
        };
        match kind {
            _ if !is_new => {}
            Type::U8 | Type::I8 => self.need(Capability::Int8, "8-bit integers"),
            Type::U16 | Type::I16 => self.need(Capability::Int16, "16-bit integers"),
            Type::U64 | Type::I64 => self.need(Capability::Int64, "64-bit integers"),
            Type::F64 => self.need(Capability::Float64, "the type f64"),
            _ => {}
        }
        id
    }

    pub(super) fn pointer_type(&mut self, class: StorageClass, pointee: u32) -> u32 {
        self.declare_type(Op::TypePointer, &[class as u32, pointee])
    }

    /// The constant with the low bits of `bits`.
    pub(super) fn constant(&mut self, kind: Type, bits: u64) -> u32 {
        let (id, bits) = (Some(self.scalar_type(kind)), bits & u64::MAX >> (64 - kind.bits()));
        let words = [bits as u32, (bits >> 32) as u32];
        match kind {
            Type::Bool if bits == 0 => self.intern(Op::ConstantFalse, id, &[]),
            Type::Bool => self.intern(Op::ConstantTrue, id, &[]),
            _ => self.intern(Op::Constant, id, &words[..kind.bytes().div_ceil(4) as usize]),
        }
        .0
    }

    pub(super) fn word(&mut self, value: u32) -> u32 {
        self.constant(Type::U32, value.into())
    }

    pub(super) fn global(
        &mut self,
        class: StorageClass,
        kind: u32,
        initializer: Option<u32>,
    ) -> u32 {
        let (pointer, id) = (self.pointer_type(class, kind), self.id());
        let operands = Vec::from_iter([class as u32].into_iter().chain(initializer));
        self.module.types_global_values.push(instruction(
            Op::Variable,
            Some(pointer),
            Some(id),
            &operands,
        ));
        id
    }

    pub(super) fn name(&mut self, id: u32, name: &str) {
        self.module.debug_names.push(instruction(Op::Name, None, None, &with_string(&[id], name)));
    }

    pub(super) fn decorate(&mut self, id: u32, decoration: Decoration, operands: &[u32]) {
        self.decorate_all(
            id,
            &[Item { enumerant: decoration as u32, operands: operands.to_vec() }],
        );
    }

    pub(super) fn decorate_all(&mut self, id: u32, items: &[Item]) {
        self.module.annotations.extend(items.iter().map(|item| targeting(Op::Decorate, id, item)));
    }

    pub(super) fn add_modes(&mut self, function: u32, items: &[Item]) {
        let modes = items.iter().map(|item| targeting(Op::ExecutionMode, function, item));
        self.module.execution_modes.extend(modes);
    }

    pub(super) fn finish(mut self, entry_points: Vec<EntryPoint>) -> Result<Recording, Error> {
        if entry_points.is_empty() {
            return Err(Error::Device("the design has no task to record".into()));
        }
        let Needs { capabilities, extensions, mut version } = self.needs;
        if let Some(profile) = self.target.profile() {
            version = profile.versions().range(version..).next().copied().unwrap_or(version);
            profile.check_version(version)?;
        }
        let module = &mut self.module;
        let declare = |op, operands: &[u32]| instruction(op, None, None, operands);
        module.capabilities.extend(capabilities.iter().map(|&it| declare(Op::Capability, &[it])));
        module
            .extensions
            .extend(extensions.iter().map(|it| declare(Op::Extension, &with_string(&[], it))));
        for Interface { head, inputs, other_globals } in self.interfaces {
            let others = if version >= SpirvVersion::V1_4 { &other_globals[..] } else { &[] };
            module.entry_points.push(declare(Op::EntryPoint, &[&head, &inputs, others].concat()));
        }
        module.header =
            Some(dr::ModuleHeader { version: version.word(), ..dr::ModuleHeader::new(self.bound) });
        Ok(Recording {
            module: Module::from_words(module.assemble())?,
            report: self.report,
            entry_points,
        })
    }
}

fn targeting(op: Op, id: u32, item: &Item) -> Instruction {
    instruction(op, None, None, &[&[id, item.enumerant], &item.operands[..]].concat())
}
