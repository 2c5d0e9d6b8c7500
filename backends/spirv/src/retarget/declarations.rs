//! Removes the capabilities and extensions that the target lacks, and respells the others.

use std::collections::BTreeSet;

use rspirv::spirv::Op;

use super::Pass;
use crate::encoding::features::Feature;
use crate::module::{Section, text};
use crate::{Error, Support};

/// What the tables say of one declaration.
#[derive(Clone, Copy)]
pub(super) enum Standing<'m> {
    /// The target has a feature that it declares.
    Had(&'m Feature),
    /// The target has none of the features that it declares.
    Lacked(&'m Feature),
    Unknown,
}

impl<'m> Pass<'m> {
    pub(super) fn standing(&self, declares: impl Fn(&Feature) -> bool) -> Standing<'m> {
        let mut features = self.target.features().filter(|feature| declares(feature)).peekable();
        let Some(&first) = features.peek() else { return Standing::Unknown };
        features.find(|feature| !self.lacks(feature)).map_or(Standing::Lacked(first), Standing::Had)
    }

    pub(super) fn filter_declarations(&mut self) -> Result<(), Error> {
        let (module, mut implied) = (self.module, BTreeSet::<u32>::new());
        for declaration in module.declarations(Section::Capabilities, Op::Capability)? {
            let number = declaration.words[1];
            if let Standing::Lacked(feature) = self.standing(|it| it.capability == Some(number)) {
                self.edits.remove(declaration.span());
                implied.extend(feature.implies);
            }
        }
        module.capabilities()?.for_each(|declared| _ = implied.remove(&declared));
        for number in implied {
            let is_had =
                match (self.standing(|it| it.capability == Some(number)), self.target.profile()) {
                    (Standing::Unknown, Some(profile)) => {
                        profile.supports_capability(number) != Support::No
                    }
                    (standing, _) => !matches!(standing, Standing::Lacked(_)),
                };
            if is_had {
                let end = module.preamble()?.span(Section::Capabilities).end;
                self.edits.insert(end, Op::Capability, &[&[number]])?;
            }
        }
        for declaration in module.declarations(Section::Extensions, Op::Extension)? {
            let name = text::lossy(declaration.tail(1));
            match self.standing(|feature| feature.is_extension(&name)) {
                Standing::Lacked(_) => self.edits.remove(declaration.span()),
                Standing::Had(feature) => {
                    let is_listed =
                        self.target.profile().is_some_and(|it| it.extensions().contains(&*name));
                    let spelled = feature.extension.map(|own| self.target.spell(own));
                    if let Some(spelled) = spelled.filter(|spelled| !is_listed && *spelled != name)
                    {
                        self.edits.replace(
                            declaration.span(),
                            declaration.opcode(),
                            &[&text::words(&spelled)],
                        )?;
                        self.report_feature(
                            name.into_owned(),
                            format!("to its other name, {spelled}"),
                        );
                    }
                }
                Standing::Unknown => {}
            }
        }
        Ok(())
    }
}
