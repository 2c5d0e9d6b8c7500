//! Which functions, types, constants and global variables use which.

use std::ops::Range;

use rspirv::spirv::Op;

use super::{ById, Instruction, Module, Section, Tour, text, walk};
use crate::Error;

/// A graph whose nodes are the functions and the instructions outside them, in the module's order.
/// Debug information has no edges.
pub(crate) struct References {
    /// Where each node starts, and then where the last one ends.
    starts: Vec<u32>,
    by_id: ById,
    users: ById,
}

impl References {
    pub(crate) fn new(module: &Module<'_>) -> Result<Self, Error> {
        let (words, code) = (module.words(), module.code()?);
        let (mut starts, mut ids, mut at) = (Vec::new(), Vec::new(), code.globals.start);
        let mut functions = code.functions.iter().peekable();
        while at < words.len() {
            let first = module.at(at as u32);
            ids.extend(first.result().map(|id| (id, starts.len() as u32)));
            starts.push(at as u32);
            let function = functions.next_if(|function| function.span().start == at);
            at = function.map_or(first.end(), |function| function.span().end);
        }
        starts.push(at as u32);
        let mut graph = Self { starts, by_id: ById::new(ids), users: ById::default() };
        graph.users = ById::new(graph.edges(module)?);
        Ok(graph)
    }

    /// Pairs of a node and one that uses it.
    fn edges(&self, module: &Module<'_>) -> Result<Vec<(u32, u32)>, Error> {
        let debug_sets = module.debug_sets()?;
        let (mut edges, mut last_user) = (Vec::new(), vec![usize::MAX; self.len()]);
        for user in 0..self.len() {
            // A use of an id that is defined twice leads to the first, which stands for both.
            let first = module.at(self.starts[user]).result().and_then(|id| self.find(id));
            edges.extend(first.filter(|&it| it != user).map(|first| (user as u32, first as u32)));
            for mut instruction in walk(module.words(), self.span(user)) {
                if debug_sets.holds(instruction) {
                    continue;
                }
                // OpenCL's `vloadn` and its kin end in a literal.
                if instruction.is(Op::ExtInst)
                    && let [_, _, _, _, 171 | 174 | 176 | 178 | 179 | 181, ..] = instruction.words
                {
                    instruction.words.split_off_last();
                }
                instruction.visit_ids(|id| {
                    if let Some(used) = self.find(id)
                        && std::mem::replace(&mut last_user[used], user) != user
                    {
                        edges.push((used as u32, user as u32));
                    }
                });
            }
        }
        Ok(edges)
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn span(&self, node: usize) -> Range<usize> {
        self.starts[node] as usize..self.starts[node + 1] as usize
    }

    /// The node that defines `id`.
    pub(crate) fn find(&self, id: u32) -> Option<usize> {
        self.by_id.of(id).next().map(|node| node as usize)
    }

    /// The node that holds the word at `at`.
    pub(crate) fn holding(&self, at: u32) -> Option<usize> {
        self.starts.partition_point(|&start| start <= at).checked_sub(1)
    }

    /// `nodes`, and all that use them, directly or not.
    pub(crate) fn with_users<'t>(
        &self,
        nodes: impl IntoIterator<Item = usize>,
        tour: &'t mut Tour,
    ) -> Result<&'t [usize], Error> {
        tour.from(nodes, |node| self.users.of(node as u32).map(|user| user as usize))
    }
}

/// The imported instruction sets that only carry debug information.
pub(crate) struct DebugSets(pub(crate) ById);

impl DebugSets {
    pub(crate) fn is_named(name: &str) -> bool {
        name.starts_with("NonSemantic.")
            || matches!(name, "OpenCL.DebugInfo.100" | "DebugInfo" | "SPIRV.debug")
    }

    /// Whether `instruction` is from one of the sets.
    #[inline]
    pub(crate) fn holds(&self, instruction: Instruction<'_>) -> bool {
        (instruction.is(Op::ExtInst) || instruction.is(Op::ExtInstWithForwardRefsKHR))
            && instruction.words.get(3).is_some_and(|&set| self.0.of(set).next().is_some())
    }
}

impl Module<'_> {
    /// The instructions of one kind in a section.
    pub(crate) fn declarations(
        &self,
        section: Section,
        op: Op,
    ) -> Result<impl Iterator<Item = Instruction<'_>>, Error> {
        Ok(walk(self.words(), self.preamble()?.span(section)).filter(move |found| found.is(op)))
    }

    pub(crate) fn debug_sets(&self) -> Result<DebugSets, Error> {
        let imports = self.declarations(Section::Imports, Op::ExtInstImport)?;
        let debug = imports.filter(|import| DebugSets::is_named(&text::lossy(import.tail(2))));
        Ok(DebugSets(ById::new(debug.map(|import| (import.words[1], import.at as u32)).collect())))
    }
}
