//! The index of a module's types and functions, from one walk over them.

use std::ops::Range;

use rspirv::spirv::Op;

use super::instruction::next_notable;
use super::markers::Markers;
use super::{Budget, ById, Instruction, Module, USM_CLASSES, mask_position, walk};
use crate::Error;
use crate::encoding::features::Feature;

/// One function, from its `OpFunction` to its `OpFunctionEnd`.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub(crate) id: u32,
    span: Range<u32>,
    calls: Range<u32>,
    controls: Range<u32>,
    /// Whether a control of it says anything.
    pub(super) has_loop_hints: bool,
    /// If not, its loops are those that have a control.
    pub(super) may_have_unmarked_loop: bool,
}

impl Function {
    pub(crate) fn may_have_loops(&self) -> bool {
        self.may_have_unmarked_loop || !self.controls.is_empty()
    }

    pub(crate) fn span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    /// In the module's order. Others refer to a function by its index here.
    pub(crate) functions: Vec<Function>,
    by_id: ById,
    callees: Vec<u32>,
    /// Each `OpLoopMerge` and `OpLoopControlINTEL`.
    pub(crate) controls: Vec<u32>,
    /// The other instructions that may belong to an optional feature.
    pub(crate) optional: Vec<u32>,
    /// The types, constants and global variables.
    pub(crate) globals: Range<usize>,
}

/// Whether the walk stops at an opcode. It stops at all beyond the table.
const NOTABLE: [bool; 512] = {
    use Op::*;
    let mut table = [false; _];
    let mut ops: &[Op] = &[
        Function,
        FunctionEnd,
        FunctionCall,
        EnqueueKernel,
        TypeInt,
        TypeFloat,
        TypePointer,
        Label,
        LoopMerge,
        Branch,
        BranchConditional,
        Switch,
        // These belong in the preamble, and no pass would see them here.
        Capability,
        Extension,
        ExtInstImport,
        MemoryModel,
        EntryPoint,
        ExecutionMode,
        ExecutionModeId,
        String,
        Source,
        SourceContinued,
        SourceExtension,
        Name,
        MemberName,
        ModuleProcessed,
        Decorate,
        DecorateId,
        MemberDecorate,
        DecorationGroup,
        GroupDecorate,
        GroupMemberDecorate,
    ];
    while let [op, rest @ ..] = ops {
        (table[*op as usize], ops) = (true, rest);
    }
    let mut opcode = 0;
    while opcode < table.len() {
        table[opcode] |= !Feature::of_opcode(opcode as u32).is_core();
        opcode += 1;
    }
    table
};

impl Code {
    pub(super) fn scan(module: &Module<'_>) -> Result<Self, Error> {
        const LABEL: u32 = Op::Label as u32;
        const BRANCH: u32 = Op::Branch as u32;
        const SWITCH: u32 = Op::Switch as u32;
        let (words, start) = (module.words(), module.preamble()?.end());
        let (mut code, mut at) = (Self::default(), start);
        let (mut open, mut markers) = (None, Markers::new());
        let is_plain = |opcode: u32, _: &_| NOTABLE.get(opcode as usize) == Some(&false);
        while let Some(instruction) = next_notable(words, at, is_plain)? {
            at = instruction.end();
            match instruction.opcode() {
                LABEL => markers.note_label(instruction.word(1)?),
                BRANCH..=SWITCH => markers.note_branch(instruction),
                _ => code.note(instruction, &mut open, &mut markers)?,
            }
        }
        let at = words.len();
        if open.is_some() {
            return Err(Error::malformed(at, "the module ends within a function"));
        }
        code.globals = start..code.functions.first().map_or(at, |first| first.span().start);
        code.link(module)?;
        Ok(code)
    }

    #[inline]
    fn note(
        &mut self,
        instruction: Instruction<'_>,
        open: &mut Option<Function>,
        markers: &mut Markers,
    ) -> Result<(), Error> {
        let at = instruction.at as u32;
        let (calls, controls) = (self.callees.len() as u32, self.controls.len() as u32);
        match instruction.op() {
            Some(Op::LoopMerge | Op::LoopControlINTEL) => {
                let outside = || instruction.fault("a loop control is outside a function");
                let mask = instruction.word(mask_position(instruction))?;
                open.as_mut().ok_or_else(outside)?.has_loop_hints |= mask != 0;
                markers.note_control();
                self.controls.push(at);
            }
            Some(Op::Function) if open.is_none() => {
                *open = Some(Function {
                    id: instruction.word(2)?,
                    span: at..at,
                    calls: calls..calls,
                    controls: controls..controls,
                    has_loop_hints: false,
                    may_have_unmarked_loop: false,
                });
            }
            Some(Op::Function) => return Err(instruction.fault("a function starts within another")),
            Some(Op::FunctionEnd) => {
                let open = open.take().ok_or_else(|| instruction.fault("no function is open"))?;
                self.functions.push(Function {
                    span: open.span.start..instruction.end() as u32,
                    calls: open.calls.start..calls,
                    controls: open.controls.start..controls,
                    may_have_unmarked_loop: markers.end_function(),
                    ..open
                });
            }
            Some(Op::FunctionCall | Op::EnqueueKernel) => self.callees.push(at),
            Some(Op::TaskSequenceCreateALTERA) => {
                self.callees.push(at);
                self.optional.push(at);
            }
            Some(Op::TypePointer) => {
                let is_usm = instruction.words.get(2).is_some_and(|it| USM_CLASSES.contains(it));
                self.optional.extend(is_usm.then_some(at));
            }
            _ if super::preamble::is_declaration(instruction) => {
                return Err(instruction.fault("an instruction is out of the order of sections"));
            }
            _ => self.optional.push(at),
        }
        Ok(())
    }

    /// Turns the offset of each call into the index of its function. This also finds a module that
    /// was cut short between two functions.
    fn link(&mut self, module: &Module<'_>) -> Result<(), Error> {
        let ids = self.functions.iter().map(|function| function.id);
        self.by_id = ById::new(ids.zip(0..).collect());
        for call in &mut self.callees {
            let instruction = module.at(*call);
            let id = instruction.word(if instruction.is(Op::EnqueueKernel) { 9 } else { 3 })?;
            let missing = || instruction.fault("the function that is called is not in the module");
            *call = self.by_id.of(id).next().ok_or_else(missing)?;
        }
        let mut entries = module.preamble()?.entry_points.iter().map(|&at| module.at(at));
        entries.try_for_each(|entry| self.entry_function(entry).map(drop))
    }

    #[inline]
    pub(crate) fn find(&self, id: u32) -> Option<usize> {
        self.by_id.of(id).next().map(|index| index as usize)
    }

    #[inline]
    pub(crate) fn entry_function(&self, entry_point: Instruction<'_>) -> Result<usize, Error> {
        self.find(entry_point.word(2)?)
            .ok_or_else(|| entry_point.fault("the function of an entry point is not in the module"))
    }

    /// The offsets of the loop controls of `function`.
    pub(crate) fn controls_of(&self, function: usize) -> &[u32] {
        let Range { start, end } = self.functions[function].controls;
        &self.controls[start as usize..end as usize]
    }

    /// The functions that `function` calls, in the order of the calls.
    pub(crate) fn callees(&self, function: usize) -> impl DoubleEndedIterator<Item = usize> {
        let Range { start, end } = self.functions[function].calls;
        self.callees[start as usize..end as usize].iter().map(|&index| index as usize)
    }
}

impl Module<'_> {
    /// Fails if the module was cut short. It avoids the walk if the module ends as the Khronos
    /// translator ends one: with the function of its last entry point, after all that it calls.
    /// An unknown instruction after the preamble may be part of it, and then only the walk can tell.
    pub(crate) fn check_whole(&self) -> Result<(), Error> {
        const START: u32 = 5 << 16 | Op::Function as u32;
        const END: u32 = 1 << 16 | Op::FunctionEnd as u32;
        const CALL: u32 = Op::FunctionCall as u32;
        let preamble = self.preamble()?;
        let code = &self.words()[preamble.end()..];
        if let Some(&last) = preamble.entry_points.last()
            && let id = self.at(last).word(2)?
            && code.last() == Some(&END)
            && self.at(preamble.end() as u32).op().is_some()
            && let Some(start) = code.iter().rposition(|&word| word == START)
            && code.get(start + 2) == Some(&id)
            && !code[start..].windows(4).any(|words| words[0] & 0xffff == CALL && words[3] > id)
        {
            return Ok(());
        }
        self.code().map(drop)
    }

    /// The `OpFunctionParameter`s of a function, which many entry points may share.
    pub(super) fn parameters(
        &self,
        function: &Function,
        budget: &mut Budget,
    ) -> Result<Vec<Parameter>, Error> {
        let head = || walk(self.words(), function.span()).take_while(|next| !next.is(Op::Label));
        budget.spend(head().count())?;
        head()
            .filter(|instruction| instruction.is(Op::FunctionParameter))
            .map(|parameter| Ok(Parameter { type_id: parameter.word(1)?, id: parameter.word(2)? }))
            .collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub(crate) type_id: u32,
    pub(crate) id: u32,
}
