//! Decides what a target is given of a list, and reports it.

use std::borrow::Cow;

use kernel_knobs_core::{Entry, Outcome, Place, Report};
use kernel_knobs_properties::catalogue::{ATOMIC64, FP16, FP64};
use kernel_knobs_properties::{Class, Scope, Setting, Validated, key};

use super::features::{self, Feature};
use super::loop_control::DEPENDENCY_ARRAY;
use super::table::row_for;
use super::{Encoding, Item, Kind, LoopControl, MemoryShape, Needs, memory};
use crate::{Error, SpirvVersion, Support, Target};

type Reason = Cow<'static, str>;

/// What some rows need to know beyond the list.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Subject {
    /// The array, if the list is a memory's.
    pub(crate) memory: Option<MemoryShape>,
    /// In a Vulkan shader only `LocalSize` and the core unroll controls are legal.
    pub(crate) shader: bool,
    /// A safe launch hands the driver no promise, since a false one could break memory safety.
    pub(crate) safe_launch: bool,
    /// The version of the module, if it cannot be raised.
    pub(crate) fixed_version: Option<SpirvVersion>,
    /// Why no hint or promise can be attached here, if none can.
    pub(crate) obstacle: Option<&'static str>,
}

/// The words to write for one list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Plan {
    /// For the entry point.
    pub(crate) modes: Vec<Item>,
    /// For the function, parameter, variable or pointer that the list is attached to.
    pub(crate) decorations: Vec<Item>,
    /// For each pointer parameter of the kernel.
    pub(crate) pointer_decorations: Vec<Item>,
    pub(crate) loop_control: LoopControl,
    pub(crate) needs: Needs,
}

/// Plans `list` for `target`, and reports on each property. Fails if a requirement cannot be met.
pub(crate) fn plan(
    list: Validated<'_>,
    place: &Place,
    subject: &Subject,
    target: &Target,
    report: &mut Report,
) -> Result<Plan, Error> {
    let mut plan = Plan::default();
    for setting in list.iter() {
        report.push(plan.add(setting, list.scope(), place, subject, target)?);
    }
    for setting in memory::implied(&plan.decorations) {
        plan.add(&setting, list.scope(), place, subject, target)?;
    }
    let annotations = memory::annotations(&plan.decorations, subject.memory);
    if !annotations.is_empty() && lacks_version(SpirvVersion::V1_4, subject, target).is_none() {
        plan.decorations.extend(annotations);
        plan.needs.version = plan.needs.version.max(SpirvVersion::V1_4);
    }
    report.note_remarks(place, list);
    Ok(plan)
}

impl Plan {
    /// Adds one property of a valid list, if the target takes it, and returns its line.
    pub(crate) fn add(
        &mut self,
        setting: &Setting,
        scope: Scope,
        place: &Place,
        subject: &Subject,
        target: &Target,
    ) -> Result<Entry, Error> {
        let result = if let Some(banks) = memory::banks(setting, subject.memory) {
            let banks = banks.map_err(|reason| Error::unmet(place, setting, reason))?;
            self.add_lowered(&banks, subject, target)
        } else if setting.is::<key::device_has>() {
            self.add_aspects(setting.number(), subject, target)
        } else if setting.is::<key::kernel_args_restrict>() {
            self.add_restrict(subject, target)
        } else if setting.is::<key::reqd_sub_group_size>()
            && let Some(verdict) = sub_group_verdict(setting.number(), subject, target)
        {
            verdict
        } else {
            self.add_row(setting, scope, subject, target)
        };
        match (result, setting.definition().class()) {
            (Ok((outcome, reason)), _) => Ok(Entry::new(place, setting, outcome, reason)),
            (Err(reason), Class::Requirement) => Err(Error::unmet(place, setting, reason)),
            (Err(reason), _) => Ok(Entry::new(place, setting, Outcome::Ignored, reason)),
        }
    }

    /// Adds the promise that a loop carries no dependence through each of these variables, within
    /// its safe length (0 is unlimited). Fails with the reason if the target cannot be told.
    pub(crate) fn add_dependency_array(
        &mut self,
        variables: &[(u32, u32)],
        subject: &Subject,
        target: &Target,
    ) -> Result<(), Reason> {
        const ROW: Encoding = Encoding::loop_control::<key::ivdep>(DEPENDENCY_ARRAY, &[]);
        if !variables.is_empty() {
            self.admit(&ROW, subject, target)?;
            let mut operands = vec![variables.len() as u32];
            operands.extend(variables.iter().flat_map(|&(id, safe_length)| [id, safe_length]));
            self.loop_control.items.push(Item { enumerant: DEPENDENCY_ARRAY, operands });
        }
        Ok(())
    }

    pub(crate) fn items(&mut self, kind: Kind) -> &mut Vec<Item> {
        match kind {
            Kind::Mode => &mut self.modes,
            Kind::Decoration => &mut self.decorations,
            Kind::LoopBit => &mut self.loop_control.items,
        }
    }

    fn add_row(
        &mut self,
        setting: &Setting,
        scope: Scope,
        subject: &Subject,
        target: &Target,
    ) -> Result<(Outcome, Reason), Reason> {
        let row = row_for(setting, scope == Scope::Loop, target)
            .filter(|row| row.slot.kind != Kind::Mode || scope == Scope::Kernel)
            .ok_or("it has no encoding in SPIR-V")?;
        self.admit(row, subject, target)?;
        row.write(setting, self.items(row.slot.kind));
        Ok((Outcome::Emitted, format!("as {}", row.slot.describe()).into()))
    }

    fn add_lowered(
        &mut self,
        settings: &[Setting],
        subject: &Subject,
        target: &Target,
    ) -> Result<(Outcome, Reason), Reason> {
        for setting in settings {
            self.add_row(setting, Scope::Memory, subject, target)?;
        }
        let settings: Vec<_> = settings.iter().map(Setting::to_string).collect();
        Ok((Outcome::Lowered, format!("to {}", settings.join(", ")).into()))
    }

    fn add_restrict(
        &mut self,
        subject: &Subject,
        target: &Target,
    ) -> Result<(Outcome, Reason), Reason> {
        let (mut pointer, restrict) = (Self::default(), Setting::of::<key::restrict>(&[]));
        pointer.add_row(&restrict, Scope::Pointer, subject, target)?;
        self.pointer_decorations = pointer.decorations;
        Ok((Outcome::Emitted, "as restrict on each pointer argument".into()))
    }

    /// A declared capability is how SPIR-V makes a device without it refuse the module.
    fn add_aspects(
        &mut self,
        aspects: u32,
        subject: &Subject,
        target: &Target,
    ) -> Result<(Outcome, Reason), Reason> {
        const ASPECTS: [(u32, &Feature); 3] = [
            (FP16, &features::FLOAT16),
            (FP64, &features::FLOAT64),
            (ATOMIC64, &features::INT64_ATOMICS),
        ];
        for (_, feature) in ASPECTS.iter().filter(|(aspect, _)| aspects & aspect != 0) {
            if !target.has(feature) {
                return Err(feature.lacked.into());
            }
            // Vulkan would also want the feature enabled, which a checked device need not be.
            if !(subject.shader && target.profile().is_some()) {
                self.needs.add(feature, target);
            }
        }
        Ok(match target.profile() {
            Some(_) => (Outcome::Enforced, "the device has it".into()),
            None => (Outcome::Emitted, "as capabilities of the module".into()),
        })
    }

    /// Takes on the needs of `row`, or fails with the reason why it cannot be written.
    fn admit(&mut self, row: &Encoding, subject: &Subject, target: &Target) -> Result<(), Reason> {
        let is_legal_in_shader = |property: &kernel_knobs_properties::Definition| {
            property.is::<key::reqd_work_group_size>()
                || property.is::<key::unroll>()
                || property.is::<key::unroll_full>()
                || property.is::<key::nounroll>()
        };
        if subject.shader && !is_legal_in_shader(row.property) {
            return Err("a Vulkan shader cannot hold it".into());
        }
        if subject.safe_launch && row.property.class() == Class::Promise {
            return Err("a safe launch hands the driver no promise".into());
        }
        let obstacle = row.lacked_by(target).or(subject.obstacle).map(Reason::from);
        if let Some(reason) = obstacle.or_else(|| lacks_version(row.version, subject, target)) {
            return Err(reason);
        }
        self.needs.add(&row.feature, target);
        self.needs.version = self.needs.version.max(row.version);
        Ok(())
    }
}

impl Encoding {
    /// Why `target` goes without this row, if it does.
    pub(crate) fn lacked_by(&self, target: &Target) -> Option<&'static str> {
        if target.ignores_hints() && self.property.class() == Class::Hint {
            return Some("the emulator ignores hints");
        }
        (!target.has(&self.feature)).then_some(self.feature.lacked)
    }
}

fn lacks_version(version: SpirvVersion, subject: &Subject, target: &Target) -> Option<Reason> {
    let is_reached = target.reaches(version) && subject.fixed_version.is_none_or(|v| v >= version);
    (!is_reached).then(|| format!("it needs SPIR-V {version}").into())
}

/// Settles a sub-group size by the device's sizes, where they settle it.
fn sub_group_verdict(
    size: u32,
    subject: &Subject,
    target: &Target,
) -> Option<Result<(Outcome, Reason), Reason>> {
    let profile = target.profile()?;
    if profile.supports_sub_group_size(size) == Support::No {
        let sizes = Vec::from_iter(profile.sub_group_sizes());
        return Some(Err(format!("the device has sub-groups of {sizes:?} only").into()));
    }
    (subject.shader && profile.sub_group_sizes().len() == 1)
        .then(|| Ok((Outcome::Enforced, "the device has no other size".into())))
}
