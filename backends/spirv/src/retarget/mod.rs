//! Makes a module fit a target: hints go, what has a plain equivalent is lowered, and what has
//! meaning is refused.

mod declarations;
mod hints;
mod lower;
mod prune;
mod refuse;

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use kernel_knobs_core::{Entry, Outcome, Place, Report, Site};

use crate::encoding::features::{self, Fate, Feature};
use crate::module::{Edits, Instruction};
use crate::{Error, Module, Target};

/// What to do when some kernels need a feature that the target lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnRefusal {
    /// Fail with [`Error::Refused`].
    #[default]
    Fail,
    /// Leave those kernels out and report them as refused, since one pipe makes a driver refuse
    /// the whole module. Debug information goes too. Fails if no kernel would be left.
    DropKernels,
}

impl Module<'_> {
    /// Makes the module fit `target`, and reports on each of its properties.
    ///
    /// Unknown instructions are kept, and a module that fits comes back word for word. After
    /// success with a device's profile, the module names no version, extension or instruction set
    /// that the device is not known to take.
    pub fn retarget(&self, target: &Target) -> Result<(Module<'static>, Report), Error> {
        self.retarget_with(target, OnRefusal::Fail)
    }

    /// [`Module::retarget`], with the choice to keep just the kernels that the target can run.
    pub fn retarget_with(
        &self,
        target: &Target,
        on_refusal: OnRefusal,
    ) -> Result<(Module<'static>, Report), Error> {
        if let Some(profile) = target.profile() {
            profile.check_version(self.version())?;
        }
        let mut pass = Pass {
            module: self,
            target,
            lacking: features::ALL.iter().map(|feature| !target.has(feature)).collect(),
            lacked_uses: Vec::new(),
            dropped_kernels: HashSet::new(),
            strips_debug_information: false,
            edits: Edits::default(),
            entries: Vec::new(),
        };
        pass.find_lacked_uses()?;
        pass.refuse(on_refusal)?;
        pass.filter_hints()?;
        pass.report_hints()?;
        pass.lower()?;
        pass.filter_declarations()?;
        pass.entries.shrink_to_fit();
        Ok((self.edited(pass.edits), pass.entries.into()))
    }
}

/// The state of one [`Module::retarget_with`].
struct Pass<'m> {
    module: &'m Module<'m>,
    target: &'m Target,
    /// For each built-in feature, whether the target lacks it.
    lacking: Vec<bool>,
    /// The lacked features that are used and are more than hints, each with the offsets of its uses.
    lacked_uses: Vec<(&'m Feature, Vec<u32>)>,
    dropped_kernels: HashSet<Arc<str>>,
    strips_debug_information: bool,
    edits: Edits,
    entries: Vec<Entry>,
}

impl<'m> Pass<'m> {
    #[inline]
    fn lacks(&self, feature: &Feature) -> bool {
        match feature.index {
            Some(index) => self.lacking[usize::from(index)],
            None => !feature.is_core() && !self.target.has(feature),
        }
    }

    fn find_lacked_uses(&mut self) -> Result<(), Error> {
        let mut all: Vec<(&Feature, Vec<u32>)> = Vec::new();
        self.module.visit_uses(self.target, |feature, instruction| {
            let is_mere_hint = feature.fate == Fate::Dropped && feature.opcodes.is_empty();
            if !is_mere_hint && self.lacks(feature) {
                match all.iter_mut().find(|(known, _)| known.is(feature)) {
                    Some((_, offsets)) => offsets.push(instruction.at as u32),
                    None => all.push((feature, vec![instruction.at as u32])),
                }
            }
        })?;
        self.lacked_uses = all;
        Ok(())
    }

    /// The uses of `feature`, if the target lacks it.
    fn uses_of(&self, feature: &Feature) -> Vec<Instruction<'m>> {
        let uses = self.lacked_uses.iter().filter(|(known, _)| known.is(feature));
        uses.flat_map(|(_, offsets)| offsets).map(|&at| self.module.at(at)).collect()
    }

    /// Whether a declaration of `feature` can go, given that [`Pass::refuse`] has passed its uses.
    /// A capability of core SPIR-V that has no use states a requirement, such as `device_has`.
    fn can_do_without(&self, feature: &Feature) -> bool {
        feature.fate != Fate::Refused
            || feature.extension.is_some()
            || self.lacked_uses.iter().any(|(used, _)| used.is(feature))
    }

    /// Reports on something of the module as a whole.
    fn report_feature(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        reason: impl Into<Cow<'static, str>>,
    ) {
        let (place, name, reason) = (Place::new("", Site::Module), name.into(), reason.into());
        self.entries.push(Entry { place, name, setting: None, outcome: Outcome::Lowered, reason });
    }
}
