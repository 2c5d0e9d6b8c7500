//! What a device must support: what a module declares, and what it uses without declaring.

use std::collections::BTreeSet;

use rspirv::spirv::Op;

use crate::encoding::features::{Fate, Feature, capability_name};
use crate::module::{DebugSets, Section, text};
use crate::{Error, Module, Target};

/// A capability, extension or extended instruction set that a module needs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Need {
    /// Its name. A capability that has none goes by its number.
    pub name: String,
    /// The number of a capability.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub number: Option<u32>,
    /// Whether the module declares it, as a valid one does.
    pub declared: bool,
    /// Whether [`Module::retarget`] can do without it.
    pub removable: bool,
}

/// The capabilities, the extensions and the instruction sets.
pub(super) fn of(module: &Module<'_>, target: &Target) -> Result<[Vec<Need>; 3], Error> {
    let mut used: Vec<&Feature> = Vec::new();
    module.visit_uses(target, |feature, _| {
        if !used.iter().any(|known| known.is(feature)) {
            used.push(feature);
        }
    })?;
    let is_removable = |feature: &Feature| {
        feature.fate != Fate::Refused || feature.is_fpga && !used.iter().any(|it| it.is(feature))
    };

    let declared: BTreeSet<_> = module.capabilities()?.collect();
    let is_declared = |number| {
        let mut implying = target.features().filter(|feature| feature.implies.contains(&number));
        declared.contains(&number)
            || implying.any(|feature| feature.capability.is_some_and(|it| declared.contains(&it)))
    };
    let mut numbers = declared.clone();
    numbers.extend(used.iter().filter_map(|feature| feature.capability));
    let capabilities = numbers.iter().map(|&number| Need {
        name: capability_name(number),
        number: Some(number),
        declared: is_declared(number),
        removable: target.features().any(|it| it.capability == Some(number) && is_removable(it)),
    });

    let declared = module.declarations(Section::Extensions, Op::Extension)?;
    let declared: BTreeSet<_> = declared.map(|found| text::lossy(found.tail(1))).collect();
    let needed =
        target.features().filter(|it| it.capability.is_some_and(|it| numbers.contains(&it)));
    let has_extension = |feature: &Feature| {
        let mut twins = target.features().filter(|twin| twin.capability == feature.capability);
        twins.any(|twin| declared.iter().any(|name| twin.is_extension(name)))
    };
    let missing: BTreeSet<_> =
        needed.filter(|it| !has_extension(it)).filter_map(|it| it.extension).collect();
    let names = declared
        .iter()
        .map(|name| (&**name, true))
        .chain(missing.iter().map(|&name| (name, false)));
    let extensions = names.map(|(name, declared)| {
        let removable = target.features().any(|it| it.is_extension(name) && is_removable(it));
        Need { name: name.into(), number: None, declared, removable }
    });

    let instruction_sets =
        module.declarations(Section::Imports, Op::ExtInstImport)?.map(|import| {
            let name = text::lossy(import.tail(2)).into_owned();
            Need { removable: DebugSets::is_named(&name), name, number: None, declared: true }
        });
    Ok([capabilities.collect(), extensions.collect(), instruction_sets.collect()])
}
