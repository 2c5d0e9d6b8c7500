//! Numbers the parts of each kernel, for inspection and for reports alike.

use std::cell::OnceCell;
use std::sync::Arc;

use rspirv::spirv::{Decoration, Op};

use super::{
    Attached, Attachment, Budget, ById, Instruction, Kernel, Loop, Loops, Module, Names, Tour,
    text, walk,
};
use crate::encoding::features::MEMORY_ATTRIBUTES;
use crate::{Error, Target};

/// Something that can have properties.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part<'m> {
    Kernel,
    Argument {
        number: u32,
        type_id: u32,
        id: u32,
        inner: Option<u32>,
    },
    Function {
        id: u32,
    },
    Loop {
        number: u32,
        function: u32,
        control: Option<Instruction<'m>>,
    },
    Memory {
        number: u32,
        id: u32,
    },
    Access {
        number: u32,
        id: u32,
    },
    /// A variable or type outside the functions.
    Global {
        id: u32,
    },
}

type Visit<'v, 'm> = dyn FnMut(&Survey<'m>, Part<'m>, &[Attachment<'m>]) -> Result<(), Error> + 'v;

/// What is known of a module before its kernels are visited.
pub(crate) struct Survey<'m> {
    module: &'m Module<'m>,
    target: &'m Target,
    /// Whether to visit plain arguments and loops too, and the decorations of core SPIR-V.
    is_full: bool,
    attached: Attached<'m>,
    /// For each function, whether it has hints.
    is_hinted: Vec<bool>,
    /// The other ids that have hints, sorted.
    hinted: Vec<u32>,
    /// For each function, its values that have hints, as the offsets of their definitions.
    values: ById,
    has_argument_hints: bool,
    names: OnceCell<Result<Names<'m>, Error>>,
}

/// What changes while kernels are visited.
struct Progress<'m> {
    loops: Loops,
    budget: Budget,
    references: Budget,
    attachments: Vec<Attachment<'m>>,
    /// The next number of a loop, a memory and an access.
    numbers: [u32; 3],
}

impl<'m> Survey<'m> {
    pub(crate) fn new(
        module: &'m Module<'m>,
        target: &'m Target,
        is_full: bool,
    ) -> Result<Self, Error> {
        let code = module.code()?;
        let (mut is_hinted, mut hinted) = (vec![false; code.functions.len()], Vec::new());
        for hint in module.attachments()?.filter(|found| is_hint(found, target)) {
            match code.find(hint.target()) {
                Some(function) => is_hinted[function] = true,
                None => hinted.push(hint.target()),
            }
        }
        hinted.sort_unstable();
        hinted.dedup();
        let attached = Attached::new(module, |_| true, is_full)?;
        let (values, names) = (ById::default(), OnceCell::new());
        Ok(Self {
            module,
            target,
            is_full,
            attached,
            is_hinted,
            hinted,
            values,
            has_argument_hints: false,
            names,
        })
    }

    /// The name that the compiler gave an id.
    pub(crate) fn names(&self) -> Result<&Names<'m>, Error> {
        self.names.get_or_init(|| Names::new(self.module, |_| true)).as_ref().map_err(Error::clone)
    }

    /// Calls `visit` with each part of each kernel, the kernel itself first, and what is attached
    /// to the part. The hints that no kernel reaches come last, without a kernel.
    pub(crate) fn visit(
        mut self,
        mut visit: impl FnMut(
            &Self,
            Option<&Arc<str>>,
            Part<'m>,
            &[Attachment<'m>],
        ) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (module, code) = (self.module, self.module.code()?);
        let kernels = module.kernels()?;
        let globals = self.locate_values(&kernels)?;
        let (count, budget) = (code.functions.len(), Budget::of_parts());
        let mut progress = Progress {
            loops: Loops::new(count),
            budget,
            references: Budget::of_references(),
            attachments: Vec::new(),
            numbers: [0; 3],
        };
        let (mut tour, mut is_reached) = (Tour::new(count), vec![false; count]);
        for kernel in &kernels {
            let name = kernel.name();
            let visit: &mut Visit =
                &mut |survey, part, found| visit(survey, Some(&name), part, found);
            self.visit_head(kernel, &mut progress, visit)?;
            let functions = tour.functions(code, kernel.entry_point)?;
            functions.iter().for_each(|&function| is_reached[function] = true);
            self.visit_functions(functions, Some(kernel), &mut progress, visit)?;
        }
        let visit: &mut Visit = &mut |survey, part, found| visit(survey, None, part, found);
        let unreached: Vec<_> = (0..count).filter(|&function| !is_reached[function]).collect();
        self.visit_functions(&unreached, None, &mut progress, visit)?;
        globals
            .into_iter()
            .try_for_each(|id| self.emit(Part::Global { id }, [id], &mut progress, visit))
    }

    /// Finds the hinted ids that are no function and no argument. Returns the global ones.
    fn locate_values(&mut self, kernels: &[Kernel<'_>]) -> Result<Vec<u32>, Error> {
        let (module, code) = (self.module, self.module.code()?);
        let ids = &self.hinted;
        let mut is_found = vec![false; ids.len()];
        let mut claim =
            |id| ids.binary_search(&id).is_ok_and(|at| !std::mem::replace(&mut is_found[at], true));
        let (mut left, mut budget) = (ids.len(), Budget::of_references());
        for kernel in kernels.iter().filter(|_| !ids.is_empty()) {
            left -= module
                .kernel_parameters(kernel, &mut budget)?
                .iter()
                .flatten()
                .filter(|it| claim(it.id))
                .count();
        }
        self.has_argument_hints = left < ids.len();
        // A filter on the low bits spares most instructions the search.
        let mut filter = vec![false; if left == 0 { 0 } else { 1 << 14 }];
        let mut values = Vec::new();
        if left > 0 {
            ids.iter().for_each(|&id| filter[id as usize % (1 << 14)] = true);
            for (function, index) in code.functions.iter().zip(0..) {
                for instruction in walk(module.words(), function.span()) {
                    if let Some(&id) = instruction.words.get(2)
                        && filter[id as usize % (1 << 14)]
                        && instruction.result() == Some(id)
                        && claim(id)
                    {
                        values.push((index, instruction.at as u32));
                    }
                }
            }
        }
        self.values = ById::new(values);
        Ok(ids.iter().zip(is_found).filter(|(_, is_found)| !is_found).map(|(&id, _)| id).collect())
    }

    fn visit_head(
        &self,
        kernel: &Kernel<'m>,
        progress: &mut Progress<'m>,
        visit: &mut Visit<'_, 'm>,
    ) -> Result<(), Error> {
        self.emit(Part::Kernel, kernel.ids(), progress, visit)?;
        if !self.is_full && !self.has_argument_hints {
            return Ok(());
        }
        let [outer, inner] = self.module.kernel_parameters(kernel, &mut progress.references)?;
        for (parameter, number) in outer.iter().zip(0..) {
            let (id, inner) = (parameter.id, inner.get(number as usize).map(|inner| inner.id));
            let part = Part::Argument { number, type_id: parameter.type_id, id, inner };
            self.emit(part, [Some(id), inner].into_iter().flatten(), progress, visit)?;
        }
        Ok(())
    }

    fn visit_functions(
        &self,
        functions: &[usize],
        kernel: Option<&Kernel<'m>>,
        progress: &mut Progress<'m>,
        visit: &mut Visit<'_, 'm>,
    ) -> Result<(), Error> {
        let (module, code) = (self.module, self.module.code()?);
        let wants_loops = |&function: &usize| {
            self.is_full && kernel.is_some() || code.functions[function].has_loop_hints
        };
        let loops_end = functions.iter().rposition(wants_loops).map_or(0, |last| last + 1);
        progress.numbers = [0; 3];
        for (position, &index) in functions.iter().enumerate() {
            let id = code.functions[index].id;
            if self.is_hinted[index]
                && !kernel.is_some_and(|kernel| kernel.ids().any(|own| own == id))
            {
                self.emit(Part::Function { id }, [id], progress, visit)?;
            }
            let has_loops = position < loops_end && code.functions[index].may_have_loops();
            let loops = if has_loops { progress.loops.of(module, index)? } else { &[] };
            for found in loops {
                let number = next(&mut progress.numbers[0]);
                let control = match *found {
                    Loop::Marked { control } => Some(module.at(control)),
                    Loop::Unmarked { .. } => None,
                };
                progress.budget.spend(1 + control.map_or(0, |control| control.words.len()))?;
                visit(self, Part::Loop { number, function: id, control }, &[])?;
            }
            for value in self.values.of(index as u32).map(|at| module.at(at)) {
                let id = value.words[2];
                let part = match self.is_memory(value) {
                    true => Part::Memory { number: next(&mut progress.numbers[1]), id },
                    false => Part::Access { number: next(&mut progress.numbers[2]), id },
                };
                self.emit(part, [id], progress, visit)?;
            }
        }
        Ok(())
    }

    /// DPC++ decorates each pointer to a member that is a memory, in place of the member.
    fn is_memory(&self, value: Instruction<'_>) -> bool {
        let says_so = |found: Attachment<'_>| {
            let string = || text::lossy(found.operands);
            found.feature(self.target).is(&MEMORY_ATTRIBUTES)
                || found.is(Decoration::UserSemantic)
                    && ["{memory:", "{register:"].iter().any(|key| string().contains(key))
        };
        value.is(Op::Variable) || self.attached.of(value.words[2]).any(says_so)
    }

    fn emit(
        &self,
        part: Part<'m>,
        ids: impl IntoIterator<Item = u32>,
        progress: &mut Progress<'m>,
        visit: &mut Visit<'_, 'm>,
    ) -> Result<(), Error> {
        let found = &mut progress.attachments;
        found.clear();
        for id in ids {
            for attachment in self.attached.of(id) {
                found.push(attachment);
            }
        }
        progress
            .budget
            .spend(1 + found.iter().map(|it| 1 + it.operands.len() / 16).sum::<usize>())?;
        // A wrapper repeats its inner function's decorations. The first of each slot is the wrapper's.
        found.sort_by_key(|found| found.slot);
        found.dedup_by(|later, first| later.slot == first.slot && later.operands == first.operands);
        visit(self, part, found)
    }
}

fn next(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}

/// Whether a decoration makes what it is attached to worth listing.
fn is_hint(found: &Attachment<'_>, target: &Target) -> bool {
    found.feature(target).is_fpga || found.is(Decoration::UserSemantic)
}
