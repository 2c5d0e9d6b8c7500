//! Joins a new list with the properties that a module has in the same place.

use kernel_knobs_core::{Outcome, Place};
use kernel_knobs_properties::{PropertySet, Scope, Setting, Violation, key};

use super::{OnConflict, Pass};
use crate::encoding::{self, Encoding, Kind, Plan, Slot, Subject};
use crate::{Error, Target};

const KINDS: [Kind; 3] = [Kind::Mode, Kind::Decoration, Kind::LoopBit];

impl<'m> Pass<'m> {
    /// Turns `plan` from what the module has into what it is to have, and returns the rows whose
    /// items may have changed.
    pub(super) fn merge(
        &mut self,
        plan: &mut Plan,
        new: &PropertySet,
        scope: Scope,
        place: &Place,
        subject: &Subject,
    ) -> Result<Vec<&'m Encoding>, Error> {
        let target = self.target;
        let row = |setting: &Setting| encoding::row_for(setting, scope == Scope::Loop, target);
        let held = settings(plan, target);
        // Of two values of one property the first counts, as it does in an inspection.
        let mut existing = PropertySet::new();
        for &setting in &held {
            if existing.find(setting.definition()).is_none() {
                existing.push(setting);
            }
        }
        let (merged, mut stale) = self.resolve(&existing, new, scope, place, subject)?;

        // A value that is overwritten where it stands needs no erasing.
        stale.extend(held.into_iter().filter(|old| {
            new.find(old.definition()).is_some_and(|new| {
                let written = row(new).filter(|row| row.lacked_by(target).is_none());
                new != old && written.map(|row| row.slot) != row(old).map(|row| row.slot)
            })
        }));
        let mut touched = erase(plan, &stale, target);

        let list = merged.validate(scope).map_err(|violation| invalid(place, violation))?;
        for setting in list.iter().filter(|setting| new.find(setting.definition()).is_some()) {
            let entry = plan.add(setting, scope, place, subject, target)?;
            touched.extend(row(setting).filter(|_| entry.outcome == Outcome::Emitted));
            self.entries.push(entry);
        }
        self.notes.note_remarks(place, list);
        self.needs.merge(std::mem::take(&mut plan.needs));
        touched.sort_by_key(|row| row.slot);
        touched.dedup_by_key(|row| row.slot);
        Ok(touched)
    }

    /// `new` with what can stand beside it, and the existing properties that must go.
    fn resolve(
        &mut self,
        existing: &PropertySet,
        new: &PropertySet,
        scope: Scope,
        place: &Place,
        subject: &Subject,
    ) -> Result<(PropertySet, PropertySet), Error> {
        let joined = existing.joined(new, scope).map_err(|violation| invalid(place, violation))?;
        for &(old, violation) in &joined.displaced {
            // A compute shader is invalid without its size.
            if subject.shader && old.is::<key::reqd_work_group_size>() {
                return Err(invalid(place, violation));
            }
            if self.on_conflict == OnConflict::Refuse {
                let (existing, violation) = (Box::new(old), Box::new(violation));
                return Err(Error::Conflict { place: place.clone(), existing, violation });
            }
            self.notes.note(place, format_args!("removed {old}, which the new list overrides"));
        }
        Ok((joined.set, joined.displaced.iter().map(|(old, _)| *old).collect()))
    }
}

fn invalid(place: &Place, violation: Violation) -> Error {
    Error::Invalid { place: place.clone(), violation: Box::new(violation) }
}

fn settings(plan: &mut Plan, target: &Target) -> Vec<Setting> {
    let mut settings = Vec::new();
    for kind in KINDS {
        for item in plan.items(kind) {
            let slot = Slot { kind, enumerant: item.enumerant };
            encoding::read(slot, &item.operands, target).for_each(|setting| settings.push(setting));
        }
    }
    settings
}

/// Takes the `stale` properties out, keeping those that share an item with them.
fn erase<'t>(plan: &mut Plan, stale: &PropertySet, target: &'t Target) -> Vec<&'t Encoding> {
    let (mut touched, is_stale) =
        (Vec::new(), |it: &Setting| stale.find(it.definition()).is_some());
    for kind in KINDS.into_iter().filter(|_| !stale.is_empty()) {
        let items = plan.items(kind);
        for item in std::mem::take(items) {
            let rows = encoding::rows_of(Slot { kind, enumerant: item.enumerant }, target);
            let held: Vec<_> =
                rows.filter_map(|row| Some((row, row.read(&item.operands)?))).collect();
            let Some(&(row, _)) = held.iter().find(|(_, setting)| is_stale(setting)) else {
                items.push(item);
                continue;
            };
            touched.push(row);
            let kept = held.iter().filter(|(_, setting)| !is_stale(setting));
            kept.for_each(|(row, setting)| row.write(setting, items));
        }
    }
    touched
}
