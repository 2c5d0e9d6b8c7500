//! Which properties are written, and with which rows.

use kernel_knobs_core::{Entry, Outcome, Place};
use kernel_knobs_properties::{Class, Form, OnConflict, Scope, Setting};

use crate::encoding::Carrier;
use crate::table::TABLE;
use crate::{Encoding, Error};

/// What the IR is made for. It filters the list that is applied;
/// [`Module::strip`](crate::Module::strip) filters what the IR has already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// Everything is emitted.
    #[default]
    Fpga,
    /// Hints are ignored, and so are promises that only an FPGA knows.
    FpgaEmulator,
    /// What only an FPGA knows is ignored.
    Portable,
}

/// How a list is applied. By default everything is emitted, and a conflict is an error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// What the IR is made for.
    pub target: Target,
    /// What happens when the list conflicts with metadata that is there.
    pub on_conflict: OnConflict,
    /// The encodings of properties that another crate defines.
    pub encodings: &'a [Encoding],
}

impl<'a> Options<'a> {
    pub(crate) fn rows(&self, scope: Scope) -> impl Iterator<Item = &'a Encoding> + use<'a> {
        TABLE.iter().chain(self.encodings).filter(move |row| row.serves(scope))
    }

    /// The line of the report for `setting`, and the rows to write it with.
    pub(crate) fn plan(
        &self,
        setting: &Setting,
        scope: Scope,
        place: &Place,
    ) -> Result<(Entry, Vec<&'a Encoding>), Error> {
        let property = setting.definition();
        let mut rows: Vec<_> =
            self.rows(scope).filter(|row| row.property == property && row.is_written).collect();
        let is_known = !rows.is_empty();
        rows.retain(|row| row.fits(setting));
        // A choice of several words takes a row for each, and so none for none.
        let is_known = match property.form() {
            Form::Choices(_) => is_known,
            _ => {
                rows.truncate(1);
                !rows.is_empty()
            }
        };

        let obstacle = if !is_known {
            "it has no encoding in LLVM IR"
        } else if self.target == Target::FpgaEmulator && property.class() == Class::Hint {
            "the emulator ignores hints"
        } else if self.target != Target::Fpga && rows.iter().any(|row| !row.is_portable) {
            "only an FPGA knows it"
        } else {
            let how =
                rows.first().map_or("it asks for nothing".into(), |row| describe(row.carrier));
            return Ok((Entry::new(place, setting, Outcome::Emitted, how), rows));
        };
        if property.class() == Class::Requirement {
            let (place, setting) = (place.clone(), Box::new(*setting));
            return Err(Error::Unmet { place, setting, reason: obstacle });
        }
        Ok((Entry::new(place, setting, Outcome::Ignored, obstacle), Vec::new()))
    }
}

fn describe(carrier: Carrier) -> String {
    use Carrier::*;
    match carrier {
        Attachment(name) | Member(name) | PerParameter(name) => format!("as !{name}"),
        FunctionDecoration => format!("in !{}", crate::carriers::FUNCTION_DECORATIONS),
        ParameterDecoration => format!("in !{}", crate::carriers::PARAMETER_DECORATIONS),
        Attribute(name) | Loop(name) => format!("as {name}"),
        EveryPointer(name) => format!("as {name} on each pointer argument"),
    }
}
