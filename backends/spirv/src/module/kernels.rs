//! Entry points, seen through their wrappers.

use std::sync::Arc;

use rspirv::spirv::ExecutionModel;

use super::{Budget, Instruction, Module, Parameter, Preamble, text};
use crate::Error;

/// An entry point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel<'m> {
    pub(crate) entry_point: Instruction<'m>,
    /// The Khronos translator makes the entry point a wrapper, and exports the function with the
    /// code under the kernel's name. Drivers join the two again by that name.
    pub(crate) inner: Option<u32>,
}

impl<'m> Kernel<'m> {
    /// From an entry point, and the export of the same name.
    fn new(entry_point: Instruction<'m>, export: Option<Instruction<'_>>) -> Self {
        let plain = Self { entry_point, inner: None };
        let inner = export.map(|export| export.words[1]);
        Self { inner: inner.filter(|&id| id != plain.id() && !plain.is_shader()), ..plain }
    }

    /// The id of the entry point's function.
    pub(crate) fn id(&self) -> u32 {
        self.entry_point.words[2]
    }

    /// The ids of the entry point's function and of the inner one.
    pub(crate) fn ids(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        [Some(self.id()), self.inner].into_iter().flatten()
    }

    pub(crate) fn name(&self) -> Arc<str> {
        text::lossy(self.entry_point.tail(3)).into()
    }

    pub(crate) fn model(&self) -> Option<ExecutionModel> {
        ExecutionModel::from_u32(self.entry_point.words[1])
    }

    pub(crate) fn is_shader(&self) -> bool {
        self.entry_point.words[1] != ExecutionModel::Kernel as u32
    }
}

/// Packed names with their indices, so that a module's strings are compared without unpacking.
struct NameIndex<'n>(Vec<(&'n [u32], usize)>);

impl<'n> NameIndex<'n> {
    fn new(names: impl Iterator<Item = &'n [u32]>) -> Self {
        let mut names: Vec<_> = names.zip(0..).collect();
        names.sort_unstable();
        Self(names)
    }

    /// The index of a name that `words` starts with. No packed name starts another.
    fn find(&self, words: &[u32]) -> Option<usize> {
        let order = |(name, _): &(&[u32], _)| (*name).cmp(&words[..name.len().min(words.len())]);
        self.0.binary_search_by(order).ok().map(|found| self.0[found].1)
    }
}

impl Module<'_> {
    /// The names of the kernels, in the order of their entry points.
    pub fn kernel_names(&self) -> Result<Vec<String>, Error> {
        Ok(self.entry_points()?.map(|entry| text::lossy(entry.tail(3)).into_owned()).collect())
    }

    pub(crate) fn entry_points(&self) -> Result<impl Iterator<Item = Instruction<'_>>, Error> {
        Ok(self.preamble()?.entry_points.iter().map(|&at| self.at(at)))
    }

    pub(crate) fn kernels(&self) -> Result<Vec<Kernel<'_>>, Error> {
        let Preamble { entry_points, exports, .. } = self.preamble()?;
        let name = |&at: &u32| text::packed(self.at(at).tail(3));
        let pairs = entry_points.iter().zip(exports);
        // The Khronos translator exports in the order of the entry points, which spares the index.
        if entry_points.len() == exports.len()
            && pairs
                .clone()
                .all(|(entry, &export)| self.at(export).tail(3).starts_with(name(entry)))
        {
            let kernel = |(&entry, &export)| Kernel::new(self.at(entry), Some(self.at(export)));
            return Ok(pairs.map(kernel).collect());
        }
        let names = NameIndex::new(entry_points.iter().map(name));
        self.with_inner_functions(self.entry_points()?, &names)
    }

    /// The kernel of each name.
    pub(crate) fn kernels_named(&self, names: &[&str]) -> Result<Vec<Kernel<'_>>, Error> {
        let ambiguous = |index: usize, problem: &'static str| {
            Err(Error::AmbiguousKernel { name: names[index].into(), problem: problem.into() })
        };
        let packed: Vec<_> = names.iter().map(|name| text::words(name)).collect();
        let index = NameIndex::new(packed.iter().map(Vec::as_slice));
        if let Some(twice) = index.0.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return ambiguous(twice[0].1, "it is listed twice");
        }
        let mut found = vec![None; names.len()];
        for entry in self.entry_points()? {
            if let Some(wanted) = index.find(entry.tail(3))
                && !names[wanted].contains('\0')
                && found[wanted].replace(entry).is_some()
            {
                return ambiguous(wanted, "two entry points have this name");
            }
        }
        if let Some(missing) = found.iter().position(Option::is_none) {
            let (name, known) = (names[missing].into(), self.kernel_names()?);
            return Err(Error::UnknownKernel { name, known });
        }
        self.with_inner_functions(found.into_iter().flatten(), &index)
    }

    fn with_inner_functions<'m>(
        &'m self,
        entry_points: impl Iterator<Item = Instruction<'m>>,
        names: &NameIndex<'_>,
    ) -> Result<Vec<Kernel<'m>>, Error> {
        let mut kernels: Vec<_> = entry_points.map(|entry| Kernel::new(entry, None)).collect();
        for export in self.preamble()?.exports.iter().map(|&at| self.at(at)) {
            if let Some(kernel) = names.find(export.tail(3)).map(|index| &mut kernels[index]) {
                kernel.inner = Kernel::new(kernel.entry_point, Some(export)).inner.or(kernel.inner);
            }
        }
        Ok(kernels)
    }

    /// The parameters of a kernel's entry point, and those of its inner function if they match.
    pub(crate) fn kernel_parameters(
        &self,
        kernel: &Kernel<'_>,
        budget: &mut Budget,
    ) -> Result<[Vec<Parameter>; 2], Error> {
        let code = self.code()?;
        let outer =
            self.parameters(&code.functions[code.entry_function(kernel.entry_point)?], budget)?;
        let inner = kernel.inner.and_then(|id| code.find(id));
        let inner =
            inner.map(|inner| self.parameters(&code.functions[inner], budget)).transpose()?;
        let inner = inner.filter(|inner| inner.len() == outer.len()).unwrap_or_default();
        Ok([outer, inner])
    }
}
