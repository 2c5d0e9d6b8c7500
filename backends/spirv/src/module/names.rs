//! The names that a compiler left in a module.

use std::cell::RefCell;

use rspirv::spirv::Op;

use super::{Budget, ById, Module, Section, text};
use crate::Error;

pub(crate) struct Names<'m> {
    module: &'m Module<'m>,
    by_id: ById,
    /// One long name can be asked for by many loops and kernels.
    budget: RefCell<Budget>,
}

impl<'m> Names<'m> {
    /// The `OpName`s of the `wanted` ids.
    pub(crate) fn new(module: &'m Module<'m>, wanted: impl Fn(u32) -> bool) -> Result<Self, Error> {
        let names = module.declarations(Section::Debug, Op::Name)?;
        let names = names.filter_map(|name| Some((*name.words.get(1)?, name.at as u32)));
        let by_id = ById::new(names.filter(|&(id, _)| wanted(id)).collect());
        Ok(Self { module, by_id, budget: Budget::of_names().into() })
    }

    /// The name of the first of `ids` that has one.
    pub(crate) fn get(&self, ids: impl IntoIterator<Item = u32>) -> Result<Option<String>, Error> {
        let Some(at) = ids.into_iter().find_map(|id| self.by_id.of(id).next()) else {
            return Ok(None);
        };
        let words = self.module.at(at).tail(2);
        self.budget.borrow_mut().spend(size_of_val(words))?;
        Ok(Some(text::lossy(words).into_owned()))
    }

    /// The name, or else the id as assembly writes it.
    pub(crate) fn get_or_id(&self, id: u32) -> Result<String, Error> {
        Ok(self.get([id])?.unwrap_or_else(|| format!("%{id}")))
    }
}
