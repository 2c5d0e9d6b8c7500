//! Finds what has meaning and the target lacks, and the kernels that need it.

use std::collections::{BTreeMap, BTreeSet};

use kernel_knobs_core::{Entry, Outcome, Place, Site};
use kernel_knobs_properties::{Setting, key};
use rspirv::spirv::{Capability, ExecutionMode, Op};

use super::declarations::Standing;
use super::{OnRefusal, Pass};
use crate::encoding::features::{Fate, Feature, capability_name};
use crate::encoding::{Kind, Slot};
use crate::module::{Attachment, Budget, DebugSets, Instruction, References, Section, Tour, text};
use crate::{Error, Refusal, Support};

/// The most features that an error lists.
const MOST_LISTED: usize = 64;

impl<'m> Pass<'m> {
    /// Fails, or leaves kernels out, if the module needs more than the target has.
    pub(super) fn refuse(&mut self, on_refusal: OnRefusal) -> Result<(), Error> {
        let (module, whole, uses) =
            (self.module, self.needed_by_the_module()?, self.refused_uses()?);
        if whole.is_empty() && uses.is_empty() {
            return Ok(());
        }
        let graph = References::new(module)?;
        let (mut tour, mut budget) = (Tour::new(graph.len()), Budget::of_parts());
        let mut is_doomed = vec![false; graph.len()];
        let whole = whole.into_iter().take(MOST_LISTED);
        let mut refusals: Vec<_> =
            whole.map(|feature| Refusal { feature, kernels: None }).collect();
        let mut can_drop = refusals.is_empty() && on_refusal == OnRefusal::DropKernels;
        can_drop &= uses.len() <= MOST_LISTED;
        for (feature, uses) in uses.into_iter().take(MOST_LISTED) {
            let nodes = uses.iter().filter_map(|&used| match Attachment::new(used) {
                Some(attachment) => graph.find(attachment.target()),
                None => graph.holding(used.at as u32),
            });
            // A decoration of a local value cannot be traced to its kernels.
            let is_traced = nodes.clone().count() == uses.len();
            graph.with_users(nodes, &mut tour)?.iter().for_each(|&node| is_doomed[node] = true);
            let needs_it =
                |entry: &Instruction| graph.find(entry.words[2]).is_some_and(|it| tour.saw(it));
            let kernels = module.entry_points()?.filter(needs_it);
            let kernels: Vec<_> =
                kernels.map(|entry| text::lossy(entry.tail(3)).into_owned()).collect();
            budget.spend(kernels.len())?;
            can_drop &= is_traced;
            refusals.push(Refusal { feature, kernels: is_traced.then_some(kernels) });
        }
        if !(can_drop && self.prune(&graph, &is_doomed)?) {
            return Err(Error::Refused { target: self.target.to_string(), refusals });
        }
        for Refusal { feature, kernels } in refusals {
            for kernel in kernels.into_iter().flatten() {
                let (place, name) = (Place::new(kernel, Site::Kernel), feature.clone().into());
                let reason = "the target lacks it, so the kernel is left out".into();
                self.dropped_kernels.insert(place.kernel.clone());
                self.entries.push(Entry {
                    place,
                    name,
                    setting: None,
                    outcome: Outcome::Refused,
                    reason,
                });
            }
        }
        Ok(())
    }

    /// The instructions that cannot be removed or lowered, by the name of their feature.
    fn refused_uses(&self) -> Result<BTreeMap<String, Vec<Instruction<'m>>>, Error> {
        // Of DPC++'s decorations on a device global, only the one that names it has meaning.
        const GLOBAL_HINTS: [u32; 2] = [6148, 6149];
        let is_hint = |used: &Instruction| {
            Attachment::new(*used).is_some_and(|found| GLOBAL_HINTS.contains(&found.slot.enumerant))
        };
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (feature, _) in self.lacked_uses.iter().filter(|(it, _)| it.fate == Fate::Refused) {
            let uses: Vec<_> =
                self.uses_of(feature).into_iter().filter(|it| !is_hint(it)).collect();
            if !uses.is_empty() {
                all.entry(name_of(feature)).or_default().extend(uses);
            }
        }
        let Some(profile) = self.target.profile() else { return Ok(all) };
        let slot = Slot { kind: Kind::Mode, enumerant: ExecutionMode::SubgroupSize as u32 };
        for found in self.module.attachments()?.filter(|found| found.slot == slot) {
            if let [size] = *found.operands
                && profile.supports_sub_group_size(size) == Support::No
            {
                let requirement = Setting::of::<key::reqd_sub_group_size>(&[size]);
                all.entry(requirement.to_string()).or_default().push(found.instruction);
            }
        }
        Ok(all)
    }

    /// The declarations that the target lacks, and whose uses this crate cannot tell.
    fn needed_by_the_module(&self) -> Result<BTreeSet<String>, Error> {
        let (module, mut needed) = (self.module, BTreeSet::new());
        let Some(profile) = self.target.profile() else { return Ok(needed) };
        for number in module.capabilities()? {
            // Drivers give a clean error for a capability, so an unknown answer may pass. That
            // does not hold for a module of the wrong kind.
            let is_kind =
                number == Capability::Shader as u32 || number == Capability::Kernel as u32;
            let is_refused = match self.standing(|feature| feature.capability == Some(number)) {
                Standing::Had(_) => false,
                Standing::Lacked(feature) => !self.can_do_without(feature),
                Standing::Unknown => match profile.supports_capability(number) {
                    Support::Unknown => is_kind,
                    answer => answer == Support::No,
                },
            };
            needed.extend(is_refused.then(|| format!("capability {}", capability_name(number))));
        }
        for declaration in module.declarations(Section::Extensions, Op::Extension)? {
            let name = text::lossy(declaration.tail(1));
            if matches!(self.standing(|feature| feature.is_extension(&name)), Standing::Unknown)
                && profile.supports_extension(&name) != Support::Yes
            {
                needed.insert(name.into_owned());
            }
        }
        for import in module.declarations(Section::Imports, Op::ExtInstImport)? {
            let name = text::lossy(import.tail(2));
            if !DebugSets::is_named(&name)
                && profile.supports_instruction_set(&name) != Support::Yes
            {
                needed.insert(format!("instruction set {name}"));
            }
        }
        Ok(needed)
    }
}

fn name_of(feature: &Feature) -> String {
    feature.extension.map_or_else(|| format!("capability {}", feature.name), String::from)
}
