//! Replaces what has a plain equivalent.

use rspirv::spirv::{Decoration, FunctionControl, LinkageType, MemoryAccess, Op, StorageClass};

use super::Pass;
use crate::encoding::features::{
    ALIASING, EXPECT_ASSUME, FPGA_REG, Feature, LINK_ONCE, NO_INTEGER_WRAP, NON_SEMANTIC, OPT_NONE,
    OPT_NONE_EXT, USM_STORAGE,
};
use crate::module::{Attachment, ById, DebugSets, Instruction, Section, USM_CLASSES, text, walk};
use crate::{Error, SpirvVersion, Support};

const USM_CASTS: [u32; 2] =
    [Op::PtrCastToCrossWorkgroupALTERA as u32, Op::CrossWorkgroupCastToPtrALTERA as u32];

impl Pass<'_> {
    pub(super) fn lower(&mut self) -> Result<(), Error> {
        self.lower_instructions();
        self.lower_usm_casts()?;
        let sets = self.strip_debug_sets()?;
        let [usm, aliasing] = [&USM_STORAGE, &ALIASING].map(|it| !self.uses_of(it).is_empty());
        if usm || aliasing || sets.is_some() {
            let words = self.module.words();
            for instruction in walk(words, self.module.preamble()?.end()..words.len()) {
                if sets.as_ref().is_some_and(|sets| sets.holds(instruction)) {
                    self.edits.remove(instruction.span());
                } else if aliasing && instruction.opcode().wrapping_sub(Op::Load as u32) < 4 {
                    self.drop_alias_operands(instruction)?;
                } else if usm {
                    self.lower_usm(instruction);
                }
            }
        }
        self.lower_annotations(usm)?;
        self.clear_opt_none()
    }

    fn lower_instructions(&mut self) {
        let features = [
            (&FPGA_REG, "to a copy"),
            (&USM_STORAGE, "to global memory"),
            (&EXPECT_ASSUME, "to the same code without assumptions"),
            (&ALIASING, "to the same code without alias scopes"),
        ];
        for (feature, reason) in features {
            let uses = self.uses_of(feature);
            for &instruction in &uses {
                match instruction.op() {
                    Some(Op::FPGARegALTERA | Op::ExpectKHR) => {
                        self.edits.recast(instruction, Op::CopyObject, 4);
                    }
                    _ if feature.is(&USM_STORAGE) => {}
                    _ => self.edits.remove(instruction.span()),
                }
            }
            if !uses.is_empty() {
                self.report_feature(feature.name, reason);
            }
        }
    }

    /// The two pointer types stay distinct, so a copy would be invalid. So would a bitcast where
    /// one of them is generic, as DPC++ has it against the extension's text.
    fn lower_usm_casts(&mut self) -> Result<(), Error> {
        let (module, mut casts) = (self.module, self.uses_of(&USM_STORAGE));
        casts.retain(|used| USM_CASTS.contains(&used.opcode()));
        if casts.is_empty() {
            return Ok(());
        }
        let values = walk(module.words(), module.preamble()?.end()..module.words().len());
        let types = ById::new(values.filter_map(Instruction::typed_result).collect());
        let is_generic = |type_id: Option<u32>| -> Result<_, Error> {
            let class = type_id.map(|id| module.pointer_class(id)).transpose()?.flatten();
            Ok(class == Some(StorageClass::Generic as u32))
        };
        for cast in casts {
            let from = cast.words.get(3).and_then(|&pointer| types.of(pointer).next());
            let op = match (is_generic(from)?, is_generic(cast.words.get(1).copied())?) {
                (true, false) => Op::GenericCastToPtr,
                (false, true) => Op::PtrCastToGeneric,
                _ => Op::Bitcast,
            };
            self.edits.recast(cast, op, 4);
        }
        Ok(())
    }

    fn lower_usm(&mut self, instruction: Instruction<'_>) {
        let position = match instruction.op() {
            Some(Op::TypePointer | Op::TypeForwardPointer | Op::TypeUntypedPointerKHR) => 2,
            Some(Op::Variable | Op::UntypedVariableKHR) => 3,
            Some(Op::GenericCastToPtrExplicit) => 4,
            Some(Op::SpecConstantOp)
                if instruction.words.get(3).is_some_and(|op| USM_CASTS.contains(op)) =>
            {
                return self.edits.set(instruction.at + 3, Op::Bitcast as u32);
            }
            _ => return,
        };
        if instruction.words.get(position).is_some_and(|class| USM_CLASSES.contains(class)) {
            self.edits.set(instruction.at + position, StorageClass::CrossWorkgroup as u32);
        }
    }

    /// For `OpLoad`, `OpStore`, `OpCopyMemory` and `OpCopyMemorySized`; a copy can have two masks.
    fn drop_alias_operands(&mut self, access: Instruction<'_>) -> Result<(), Error> {
        const ALIAS: u32 =
            MemoryAccess::ALIAS_SCOPE_INTEL_MASK.bits() | MemoryAccess::NO_ALIAS_INTEL_MASK.bits();
        const WITH_OPERAND: u32 = MemoryAccess::ALIGNED.bits()
            | MemoryAccess::MAKE_POINTER_AVAILABLE.bits()
            | MemoryAccess::MAKE_POINTER_VISIBLE.bits();
        let first_mask = if access.is(Op::Store) || access.is(Op::CopyMemory) { 3 } else { 4 };
        let (mut rest, mut kept, mut count) = (access.tail(first_mask), [0; 8], 0);
        let misfit = || access.fault("the operands of a memory access do not fit its mask");
        for _ in 0..2 {
            let Some(&mask) = rest.split_off_first() else { break };
            let operands = rest.split_off(..(mask & WITH_OPERAND).count_ones() as usize);
            for &word in [mask & !ALIAS].iter().chain(operands.ok_or_else(misfit)?) {
                (kept[count], count) = (word, count + 1);
            }
            rest.split_off(..(mask & ALIAS).count_ones() as usize).ok_or_else(misfit)?;
        }
        if count + rest.len() < access.tail(first_mask).len() {
            let operands = [&access.words[1..first_mask], &kept[..count], rest];
            self.edits.replace(access.span(), access.opcode(), &operands)?;
        }
        Ok(())
    }

    /// Removes the imports of the debug information that goes, and returns them.
    fn strip_debug_sets(&mut self) -> Result<Option<DebugSets>, Error> {
        let (module, mut stripped) = (self.module, Vec::new());
        let lacks_extension = self.lacks(&NON_SEMANTIC) && module.version() < SpirvVersion::V1_6;
        for import in module.declarations(Section::Imports, Op::ExtInstImport)? {
            let name = text::lossy(import.tail(2));
            let is_lacked = self.target.profile().is_some_and(|profile| {
                profile.supports_instruction_set(&name) != Support::Yes
                    || lacks_extension && name.starts_with("NonSemantic.")
            });
            if DebugSets::is_named(&name) && (is_lacked || self.strips_debug_information) {
                self.edits.remove(import.span());
                stripped.push((import.words[1], import.at as u32));
                self.report_feature(
                    name.into_owned(),
                    "to the same code without debug information",
                );
            }
        }
        Ok((!stripped.is_empty()).then(|| DebugSets(ById::new(stripped))))
    }

    /// Whether the module declares the extension of `feature`, and the target lacks it.
    fn loses(&self, feature: &Feature) -> Result<bool, Error> {
        let mut declared = self.module.declarations(Section::Extensions, Op::Extension)?;
        Ok(self.lacks(feature) && declared.any(|it| feature.is_extension(&text::lossy(it.tail(1)))))
    }

    fn lower_annotations(&mut self, usm: bool) -> Result<(), Error> {
        let module = self.module;
        let link_once = self.loses(&LINK_ONCE)?;
        // From SPIR-V 1.4 on, these decorations need no extension.
        let wraps = self.loses(&NO_INTEGER_WRAP)? && module.version() < SpirvVersion::V1_4;
        if link_once {
            self.report_feature(LINK_ONCE.name, "to exported definitions");
        }
        if wraps {
            self.report_feature(NO_INTEGER_WRAP.name, "to arithmetic that wraps");
        }
        if !(usm || link_once || wraps) {
            return Ok(());
        }
        let annotations = walk(module.words(), module.preamble()?.span(Section::Annotations));
        for found in annotations.filter_map(Attachment::new) {
            let instruction = found.instruction;
            if wraps && (found.is(Decoration::NoSignedWrap) || found.is(Decoration::NoUnsignedWrap))
            {
                self.edits.remove(instruction.span());
            } else if found.is(Decoration::LinkageAttributes) {
                match found.operands.last().copied().and_then(LinkageType::from_u32) {
                    Some(LinkageType::LinkOnceODR) if link_once => {
                        self.edits.set(instruction.end() - 1, LinkageType::Export as u32);
                    }
                    Some(LinkageType::Import) if usm => self.lower_mangled_name(instruction)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// A built-in function is imported under a name that holds LLVM's address spaces: 5 and 6 are
    /// the two USM classes, and 1 is global memory.
    fn lower_mangled_name(&mut self, import: Instruction<'_>) -> Result<(), Error> {
        let (name, linkage) = import.string(3)?;
        let Some(name) = str::from_utf8(&name).ok().filter(|name| name.starts_with("_Z")) else {
            return Ok(());
        };
        let lowered = name.replace("PU3AS5", "PU3AS1").replace("PU3AS6", "PU3AS1");
        if lowered == name {
            return Ok(());
        }
        let operands = [&import.words[1..3], &text::words(&lowered), linkage];
        self.edits.replace(import.span(), import.opcode(), &operands)
    }

    fn clear_opt_none(&mut self) -> Result<(), Error> {
        const BIT: u32 = FunctionControl::OPT_NONE_EXT.bits();
        if !self.loses(&OPT_NONE)? && !self.loses(&OPT_NONE_EXT)? {
            return Ok(());
        }
        for function in &self.module.code()?.functions {
            let start = self.module.at(function.span().start as u32);
            self.edits.set(start.at + 3, start.word(3)? & !BIT);
        }
        self.report_feature(OPT_NONE.name, "to functions that may be optimised");
        Ok(())
    }
}
