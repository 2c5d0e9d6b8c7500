//! Adds properties to the kernels of a compiled module.

mod attach;
mod declare;
mod kernel;
mod loops;
mod merge;
mod resize;

use std::collections::BTreeMap;

use kernel_knobs_core::{Entry, Report};
use kernel_knobs_properties::{OnConflict, PropertySet, Validated, key};

use crate::encoding::Needs;
use crate::module::{Attached, Budget, Edits, Kernel, Parameter};
use crate::{Error, Module, Target};

/// The properties to give one kernel. Arguments and loops are numbered as [`Module::inspect`]
/// lists them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelTuning {
    /// The name of its entry point.
    pub name: String,
    /// For the kernel as a whole.
    pub properties: PropertySet,
    /// For its arguments.
    pub arguments: BTreeMap<u32, PropertySet>,
    /// For its loops, and those of the functions that it calls.
    pub loops: BTreeMap<u32, PropertySet>,
}

impl KernelTuning {
    /// Gives the kernel `name` these properties.
    pub fn new(name: impl Into<String>, properties: impl Into<PropertySet>) -> Self {
        Self { name: name.into(), properties: properties.into(), ..Self::default() }
    }

    /// Gives one argument these properties.
    #[must_use]
    pub fn with_argument(mut self, number: u32, properties: impl Into<PropertySet>) -> Self {
        self.arguments.insert(number, properties.into());
        self
    }

    /// Gives one loop these properties.
    #[must_use]
    pub fn with_loop(mut self, number: u32, properties: impl Into<PropertySet>) -> Self {
        self.loops.insert(number, properties.into());
        self
    }

    fn touches_parameters(&self) -> bool {
        !self.arguments.is_empty() || self.properties.get::<key::kernel_args_restrict>().is_some()
    }
}

impl Module<'_> {
    /// Gives one kernel a list of properties, as far as `target` takes them.
    ///
    /// This adds or replaces execution modes and decorations, and declares what they need. It
    /// filters only `list`; [`Module::retarget`] filters what the module has already.
    pub fn apply(
        &self,
        kernel: &str,
        list: Validated<'_>,
        target: &Target,
    ) -> Result<(Module<'static>, Report), Error> {
        self.apply_all(&[KernelTuning::new(kernel, list)], target, OnConflict::Refuse)
    }

    /// [`Module::apply`] for many kernels with their arguments and loops, in one pass.
    ///
    /// Each list is validated together with what the module has in its place.
    pub fn apply_all(
        &self,
        tunings: &[KernelTuning],
        target: &Target,
        on_conflict: OnConflict,
    ) -> Result<(Module<'static>, Report), Error> {
        if let Some(profile) = target.profile() {
            profile.check_version(self.version())?;
        }
        self.check_whole()?;
        // The pass's own memory is free again before the module is copied.
        let (edits, report) = self.plan_edits(tunings, target, on_conflict)?;
        Ok((self.edited(edits), report))
    }

    fn plan_edits(
        &self,
        tunings: &[KernelTuning],
        target: &Target,
        on_conflict: OnConflict,
    ) -> Result<(Edits, Report), Error> {
        let names: Vec<_> = tunings.iter().map(|tuning| tuning.name.as_str()).collect();
        let kernels = self.kernels_named(&names)?;
        check_functions_are_their_own(self, &kernels)?;
        let jobs =
            tunings.iter().zip(kernels).map(|(tuning, kernel)| Job::new(self, tuning, kernel));
        let jobs = jobs.collect::<Result<Vec<_>, _>>()?;

        let mut ids: Vec<_> = jobs.iter().flat_map(Job::ids).collect();
        ids.sort_unstable();
        if let Some(twice) = ids.windows(2).find(|pair| pair[0] == pair[1])
            && let Some(job) = jobs.iter().find(|job| job.ids().any(|id| id == twice[0]))
        {
            let problem = format!("the id %{} of a parameter is defined twice", twice[0]).into();
            return Err(Error::AmbiguousKernel { name: job.tuning.name.clone(), problem });
        }
        let with_core =
            !target.encodings().is_empty() || tunings.iter().any(|it| it.touches_parameters());
        let mut pass = Pass {
            module: self,
            target,
            on_conflict,
            attached: Attached::new(self, |id| ids.binary_search(&id).is_ok(), with_core)?,
            group_builtins: None,
            edits: Edits::default(),
            additions: Vec::new(),
            needs: Needs::default(),
            entries: Vec::new(),
            notes: Report::default(),
        };
        let mut loops = None;
        for job in &jobs {
            pass.tune_kernel(job)?;
            pass.tune_arguments(job)?;
            pass.tune_loops(job, &mut loops)?;
        }
        pass.declare()?;
        pass.entries.shrink_to_fit();
        let mut report = Report::from(pass.entries);
        report.append(pass.notes);
        Ok((pass.edits, report))
    }
}

/// One kernel to tune.
struct Job<'m> {
    tuning: &'m KernelTuning,
    kernel: Kernel<'m>,
    /// Of the entry point's function and of the inner one. Empty unless the tuning needs them.
    parameters: [Vec<Parameter>; 2],
}

impl<'m> Job<'m> {
    fn new(
        module: &Module<'_>,
        tuning: &'m KernelTuning,
        kernel: Kernel<'m>,
    ) -> Result<Self, Error> {
        let parameters = match tuning.touches_parameters() {
            true => module.kernel_parameters(&kernel, &mut Budget::of_references())?,
            false => Default::default(),
        };
        Ok(Self { tuning, kernel, parameters })
    }

    fn ids(&self) -> impl Iterator<Item = u32> {
        self.kernel.ids().chain(self.parameters.iter().flatten().map(|parameter| parameter.id))
    }
}

/// The state of one [`Module::apply_all`].
struct Pass<'m> {
    module: &'m Module<'m>,
    target: &'m Target,
    on_conflict: OnConflict,
    attached: Attached<'m>,
    /// Found when a kernel is first resized.
    group_builtins: Option<resize::GroupBuiltins>,
    edits: Edits,
    /// New modes and decorations. They go in last, since sections can end at the same word.
    additions: Vec<attach::Addition>,
    needs: Needs,
    entries: Vec<Entry>,
    notes: Report,
}

/// Modes and decorations name a function, so they would reach every kernel that has it.
fn check_functions_are_their_own(module: &Module<'_>, kernels: &[Kernel<'_>]) -> Result<(), Error> {
    let owners = kernels.iter().flat_map(|kernel| kernel.ids().map(move |id| (id, kernel)));
    let mut owners: Vec<_> = owners.collect();
    owners.sort_unstable_by_key(|&(id, _)| id);
    let among_entries = module.entry_points()?.find_map(|entry| {
        let found = owners.binary_search_by_key(&entry.words[2], |&(id, _)| id).ok()?;
        Some(owners[found].1).filter(|kernel| kernel.entry_point.at != entry.at)
    });
    let among_owners =
        || owners.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].1);
    among_entries.or_else(among_owners).map_or(Ok(()), |kernel| {
        let problem = "another entry point has the same function".into();
        Err(Error::AmbiguousKernel { name: kernel.name().to_string(), problem })
    })
}
