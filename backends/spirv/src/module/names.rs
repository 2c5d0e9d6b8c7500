//! The names that a compiler left in a module.

use std::sync::Arc;

use rspirv::spirv::Op;

use super::{ById, Module, Section, text};
use crate::Error;

pub(crate) struct Names<'m> {
    module: &'m Module<'m>,
    by_id: ById,
}

impl<'m> Names<'m> {
    /// The `OpName`s of the `wanted` ids.
    pub(crate) fn new(module: &'m Module<'m>, wanted: impl Fn(u32) -> bool) -> Result<Self, Error> {
        let names = module.declarations(Section::Debug, Op::Name)?;
        let names = names.filter_map(|name| Some((*name.words.get(1)?, name.at as u32)));
        Ok(Self { module, by_id: ById::new(names.filter(|&(id, _)| wanted(id)).collect()) })
    }

    pub(crate) fn get(&self, id: u32) -> Option<Arc<str>> {
        self.by_id.of(id).next().map(|at| text::lossy(self.module.at(at).tail(2)).into())
    }

    /// The name, or else the id as assembly writes it.
    pub(crate) fn get_or_id(&self, id: u32) -> Arc<str> {
        self.get(id).unwrap_or_else(|| format!("%{id}").into())
    }
}
