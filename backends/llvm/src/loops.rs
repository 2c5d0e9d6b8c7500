//! The metadata of a loop.

use kernel_knobs_core::{Place, Report};
use kernel_knobs_properties::{PropertySet, Scope};

use crate::encoding::Carrier;
use crate::{Error, Metadata, Options};

/// The node for the `!llvm.loop` of a loop's latch branch. `place` names the loop in the report.
///
/// LLVM wants that node to be `distinct` and to refer to itself, so it needs its own `number`.
///
/// ```
/// use kernel_knobs_core::{Place, Site};
/// use kernel_knobs_llvm::{loop_metadata, Options};
/// use kernel_knobs_properties::{catalogue::*, props, scope};
///
/// let list = scope::Loop::list(props![InitiationInterval<2>]);
/// let (node, _) = loop_metadata(list, 7, &Place::new("fir", Site::Loop(0)), &Options::default())?;
/// assert_eq!(format!("!7 = distinct {node}"), r#"!7 = distinct !{!7, !{!"llvm.loop.ii.count", i32 2}}"#);
/// # Ok::<(), kernel_knobs_llvm::Error>(())
/// ```
pub fn loop_metadata(
    list: impl Into<PropertySet>,
    number: u32,
    place: &Place,
    options: &Options<'_>,
) -> Result<(Metadata, Report), Error> {
    let set = list.into();
    let invalid = |it| Error::Invalid { place: place.clone(), violation: Box::new(it) };
    let list = set.validate(Scope::Loop).map_err(invalid)?;
    let (mut operands, mut report) = (vec![Metadata::Reference(number)], Report::default());
    for setting in list.iter() {
        let (entry, rows) = options.plan(setting, Scope::Loop, place)?;
        for row in rows {
            if let Carrier::Loop(name) = row.carrier {
                let hint = [vec![Metadata::Text(name.into())], row.write(setting)];
                operands.push(Metadata::Tuple(hint.concat()));
            }
        }
        report.push(entry);
    }
    report.note_remarks(place, list);
    Ok((Metadata::Tuple(operands), report))
}
