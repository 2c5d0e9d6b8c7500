//! Adds a list to the properties that compiled code has already. All backends do it alike.

use alloc::vec::Vec;

use crate::{PropertySet, Scope, Setting, Violation};

/// What to do when a new property conflicts with one that the code has. A new value of the same
/// property is no conflict: it replaces the old one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnConflict {
    /// Fail, and name both.
    #[default]
    Refuse,
    /// Remove the code's property, and note that in the report.
    Override,
}

/// The outcome of [`PropertySet::joined`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Joined {
    /// The new properties, with the existing ones that can stand beside them. It is valid.
    pub set: PropertySet,
    /// The existing properties that the new ones exclude, each with the rule that says so.
    pub displaced: Vec<(Setting, Violation)>,
}

impl PropertySet {
    /// Adds `new` to this set, which was read from compiled code and may break rules of its own.
    ///
    /// It fails only if `new` stays invalid whichever existing properties are kept.
    pub fn joined(&self, new: &Self, scope: Scope) -> Result<Joined, Violation> {
        let all = self.clone().overridden(new);
        let Err(violation) = all.validate(scope) else {
            return Ok(Joined { set: all, displaced: Vec::new() });
        };
        let set = new.clone().grown(self, scope);
        set.validate(scope)?;

        // What broke a rule before is not the new list's fault, unless the two exclude each other.
        let sound = Self::new().grown(self, scope);
        let is_displaced = |old: &&Setting| {
            set.find(old.definition()).is_none()
                && (sound.find(old.definition()).is_some()
                    || new.objection_to(old, scope).is_some_and(|it| it.other().is_some()))
        };
        let blame = |old: &Setting| (*old, set.objection_to(old, scope).unwrap_or(violation));
        let mut displaced: Vec<_> = self.iter().filter(is_displaced).map(blame).collect();
        if displaced.is_empty() {
            return Ok(Joined { set, displaced });
        }
        // What broke a rule only against one of these is sound without it, and may have to go too.
        let mut rest = self.clone();
        displaced.iter().for_each(|(old, _)| rest.remove(old.definition()));
        let further = rest.joined(new, scope)?;
        displaced.extend(further.displaced);
        Ok(Joined { set: further.set, displaced })
    }

    /// This set, with each of `candidates` that leaves it valid. One may need another, in any order.
    fn grown(mut self, candidates: &Self, scope: Scope) -> Self {
        while let Some(fit) = candidates.iter().find(|it| self.objection_to(it, scope).is_none()) {
            self.push(*fit);
        }
        self
    }

    fn objection_to(&self, setting: &Setting, scope: Scope) -> Option<Violation> {
        let mut set = self.clone();
        set.push(*setting);
        set.validate(scope).err()
    }
}
