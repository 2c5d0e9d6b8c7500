//! Which kernels reach which functions.

use super::{Code, Instruction, Module};
use crate::Error;

/// Counts the work that grows with the number of kernels times what they share.
pub(crate) struct Budget {
    what: &'static str,
    limit: usize,
    spent: usize,
}

impl Budget {
    pub(crate) const fn of_references() -> Self {
        Self { what: "calls and references, summed over the kernels", limit: 1 << 25, spent: 0 }
    }

    pub(crate) const fn of_parts() -> Self {
        Self { what: "parts and hints, summed over the kernels", limit: 1 << 22, spent: 0 }
    }

    pub(crate) const fn of_names() -> Self {
        Self { what: "bytes of names, summed over the parts", limit: 1 << 28, spent: 0 }
    }

    #[inline]
    pub(crate) fn spend(&mut self, amount: usize) -> Result<(), Error> {
        self.spent += amount;
        let Self { what, limit, spent } = *self;
        if spent > limit { Err(Error::TooLarge { what, limit }) } else { Ok(()) }
    }
}

/// Lists what each of many starts reaches in a graph, without clearing its marks in between.
pub(crate) struct Tour {
    /// For each node, the last round that saw it.
    seen: Vec<u32>,
    round: u32,
    order: Vec<usize>,
    pending: Vec<usize>,
    budget: Budget,
}

impl Tour {
    pub(crate) fn new(nodes: usize) -> Self {
        let budget = Budget::of_references();
        Self { seen: vec![0; nodes], round: 0, order: Vec::new(), pending: Vec::new(), budget }
    }

    /// The nodes that `starts` reach, depth first.
    pub(crate) fn from<I: Iterator<Item = usize>>(
        &mut self,
        starts: impl IntoIterator<Item = usize>,
        next: impl Fn(usize) -> I,
    ) -> Result<&[usize], Error> {
        self.round += 1;
        self.order.clear();
        starts.into_iter().for_each(|start| self.pending.push(start));
        while let Some(node) = self.pending.pop() {
            self.budget.spend(1)?;
            if std::mem::replace(&mut self.seen[node], self.round) != self.round {
                self.order.push(node);
                next(node).for_each(|next| self.pending.push(next));
            }
        }
        Ok(&self.order)
    }

    /// Whether the last round reached `node`.
    pub(crate) fn saw(&self, node: usize) -> bool {
        self.seen[node] == self.round
    }

    /// The functions of a kernel, in the order in which they are first called.
    pub(crate) fn functions(
        &mut self,
        code: &Code,
        entry_point: Instruction<'_>,
    ) -> Result<&[usize], Error> {
        self.from([code.entry_function(entry_point)?], |function| code.callees(function).rev())
    }
}

/// For each function, the offsets of up to two entry points that reach it.
pub(crate) struct Callers(Vec<[Option<u32>; 2]>);

impl Callers {
    pub(crate) fn new(module: &Module<'_>) -> Result<Self, Error> {
        let code = module.code()?;
        let mut callers = vec![[None; 2]; code.functions.len()];
        for entry in module.entry_points()? {
            let (mut pending, caller) = (vec![code.entry_function(entry)?], Some(entry.at as u32));
            while let Some(function) = pending.pop() {
                if !callers[function].contains(&caller)
                    && let Some(free) = callers[function].iter_mut().find(|slot| slot.is_none())
                {
                    *free = caller;
                    pending.extend(code.callees(function));
                }
            }
        }
        Ok(Self(callers))
    }

    /// Another entry point that reaches `function`.
    pub(crate) fn besides(&self, entry_point: Instruction<'_>, function: usize) -> Option<u32> {
        self.0[function].into_iter().flatten().find(|&at| at as usize != entry_point.at)
    }
}
