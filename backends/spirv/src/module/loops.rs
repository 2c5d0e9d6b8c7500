//! Finds the loops of a function from its branches, since a loop without knobs has no marker.

use std::ops::Range;

use rspirv::spirv::Op;

use super::{ById, Function, Instruction, Module, Tour, walk};
use crate::Error;

/// A loop of a function.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Loop {
    /// By the offset of its `OpLoopMerge` or `OpLoopControlINTEL`.
    Marked { control: u32 },
    /// By the index of its first block.
    Unmarked { header: u32 },
}

/// Where the mask is in an `OpLoopMerge` or `OpLoopControlINTEL`.
pub(crate) fn mask_position(control: Instruction<'_>) -> usize {
    if control.is(Op::LoopMerge) { 3 } else { 1 }
}

#[derive(Debug, Default)]
struct Block {
    at: u32,
    label: u32,
    branch: Option<u32>,
    has_control: bool,
    selects: bool,
    successors: Range<usize>,
    is_header: bool,
    visit: Visit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Visit {
    #[default]
    Never,
    Open,
    Done,
}

/// The blocks of one function and the branches between them. Its buffers serve many functions.
#[derive(Default)]
pub(crate) struct Flow {
    blocks: Vec<Block>,
    by_label: Vec<(u32, usize)>,
    successors: Vec<usize>,
    /// Pairs of a header and a block that branches back to it.
    back_edges: Vec<(u32, u32)>,
    /// The labels that are the merge block of a loop or selection.
    merges: Vec<u32>,
    path: Vec<(usize, Range<usize>)>,
}

impl Flow {
    /// Reads `function`, in place of the one before. A branch that leads nowhere is no edge.
    pub(crate) fn read(&mut self, module: &Module<'_>, function: &Function) {
        self.blocks.clear();
        self.merges.clear();
        self.back_edges.clear();
        walk(module.words(), function.span()).for_each(|next| self.note(next));
        self.connect(module);
        self.find_back_edges();
    }

    fn unmarked_loops(&self) -> impl Iterator<Item = Loop> {
        let headers = self.blocks.iter().zip(0..).filter(|(it, _)| it.is_header && !it.has_control);
        headers.map(|(_, header)| Loop::Unmarked { header })
    }

    fn offset(&self, of: Loop) -> u32 {
        match of {
            Loop::Marked { control } => control,
            Loop::Unmarked { header } => self.blocks[header as usize].at,
        }
    }

    #[inline]
    fn note(&mut self, instruction: Instruction<'_>) {
        const MERGE_TO_SWITCH: Range<u32> = Op::LoopMerge as u32..Op::Kill as u32;
        if !MERGE_TO_SWITCH.contains(&instruction.opcode()) && !instruction.is(Op::LoopControlINTEL)
        {
            return;
        }
        let (at, Some(&operand)) = (instruction.at as u32, instruction.words.get(1)) else {
            return;
        };
        if instruction.is(Op::Label) {
            return self.blocks.push(Block { at, label: operand, ..Block::default() });
        }
        let Some(block) = self.blocks.last_mut() else { return };
        match instruction.op() {
            Some(Op::LoopMerge | Op::LoopControlINTEL) => block.has_control = true,
            Some(Op::SelectionMerge) => block.selects = true,
            _ => block.branch = Some(at),
        }
        if instruction.is(Op::LoopMerge) || instruction.is(Op::SelectionMerge) {
            self.merges.push(operand);
        }
    }

    fn connect(&mut self, module: &Module<'_>) {
        self.successors.clear();
        self.by_label.clear();
        self.by_label.extend(self.blocks.iter().map(|block| block.label).zip(0..));
        self.by_label.sort_unstable();
        let find = |label: &u32| {
            let found = self.by_label.binary_search_by_key(label, |&(label, _)| label);
            found.ok().map(|found| self.by_label[found].1)
        };
        for block in &mut self.blocks {
            let Some(branch) = block.branch.map(|at| module.at(at)) else { continue };
            // A case of a switch is one word wide or two. Its labels stand where blocks are named.
            let is_narrow = || branch.tail(2).iter().step_by(2).all(|label| find(label).is_some());
            let labels = match branch.op() {
                Some(Op::Branch) => branch.tail(1).iter().take(1).step_by(1),
                Some(Op::BranchConditional) => branch.tail(2).iter().take(2).step_by(1),
                _ => {
                    branch.tail(2).iter().take(usize::MAX).step_by(if is_narrow() { 2 } else { 3 })
                }
            };
            let start = self.successors.len();
            self.successors.extend(labels.filter_map(find));
            block.successors = start..self.successors.len();
        }
    }

    fn find_back_edges(&mut self) {
        let Some(entry) = self.blocks.first_mut() else { return };
        entry.visit = Visit::Open;
        self.path.push((0, entry.successors.clone()));
        while let Some((block, edges)) = self.path.last_mut() {
            let Some(next) = edges.next().map(|edge| self.successors[edge]) else {
                self.blocks[*block].visit = Visit::Done;
                self.path.pop();
                continue;
            };
            match self.blocks[next].visit {
                Visit::Never => {
                    self.blocks[next].visit = Visit::Open;
                    self.path.push((next, self.blocks[next].successors.clone()));
                }
                Visit::Open => {
                    self.blocks[next].is_header = true;
                    self.back_edges.push((next as u32, *block as u32));
                }
                Visit::Done => {}
            }
        }
    }

    fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.successors[self.blocks[block].successors.clone()].iter().copied()
    }
}

/// How a loop without a control can be given one, just before the branch at `at`.
pub(crate) struct Opening {
    pub(crate) at: usize,
    /// The merge block and the continue target for an `OpLoopMerge`, if the loop has that shape.
    pub(crate) merge: Option<[u32; 2]>,
}

/// Finds an [`Opening`] for loops of one function.
pub(crate) struct Openings<'f> {
    flow: &'f Flow,
    predecessors: ById,
    latches: ById,
    merges: std::collections::HashSet<u32>,
    body: Tour,
}

impl<'f> Openings<'f> {
    pub(crate) fn new(flow: &'f Flow) -> Self {
        let edges = (0..flow.blocks.len())
            .flat_map(|block| flow.successors(block).map(move |next| (next as u32, block as u32)));
        Self {
            flow,
            predecessors: ById::new(edges.collect()),
            latches: ById::new(flow.back_edges.clone()),
            merges: flow.merges.iter().copied().collect(),
            body: Tour::new(flow.blocks.len()),
        }
    }

    /// Returns `None` if the header ends in a switch or a selection, which leave no room.
    pub(crate) fn find(
        &mut self,
        module: &Module<'_>,
        block: u32,
    ) -> Result<Option<Opening>, Error> {
        let header = &self.flow.blocks[block as usize];
        let branch = header.branch.map(|at| module.at(at));
        let Some(branch) = branch.filter(|branch| !branch.is(Op::Switch) && !header.selects) else {
            return Ok(None);
        };
        Ok(Some(Opening { at: branch.at, merge: self.merge(block as usize)? }))
    }

    fn merge(&mut self, header: usize) -> Result<Option<[u32; 2]>, Error> {
        let [latch] = self.latches.of(header as u32).collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        let (flow, latch) = (self.flow, latch as usize);
        self.body.from([header, latch], |block| {
            let predecessors = (block != header).then(|| self.predecessors.of(block as u32));
            predecessors.into_iter().flatten().map(|block| block as usize)
        })?;
        let mut exits = flow.successors(header).chain(flow.successors(latch));
        let exit = exits.find(|&block| !self.body.saw(block)).map(|block| flow.blocks[block].label);
        Ok(exit
            .filter(|&exit| self.merges.insert(exit))
            .map(|exit| [exit, flow.blocks[latch].label]))
    }
}

/// The loops of each function, found when they are first asked for.
pub(crate) struct Loops {
    flow: Flow,
    of_function: Vec<Option<Range<u32>>>,
    all: Vec<Loop>,
}

impl Loops {
    pub(crate) fn new(functions: usize) -> Self {
        Self { flow: Flow::default(), of_function: vec![None; functions], all: Vec::new() }
    }

    #[inline]
    pub(crate) fn of(&mut self, module: &Module<'_>, function: usize) -> Result<&[Loop], Error> {
        let Range { start, end } = match &mut self.of_function[function] {
            Some(known) => known.clone(),
            unknown => {
                let (code, start) = (module.code()?, self.all.len() as u32);
                let controls = code.controls_of(function).iter();
                self.all.extend(controls.map(|&control| Loop::Marked { control }));
                if code.functions[function].may_have_unmarked_loop {
                    self.flow.read(module, &code.functions[function]);
                    self.all.extend(self.flow.unmarked_loops());
                    self.all[start as usize..].sort_unstable_by_key(|&it| self.flow.offset(it));
                }
                unknown.insert(start..self.all.len() as u32).clone()
            }
        };
        Ok(&self.all[start as usize..end as usize])
    }
}
