//! Brings the modes and decorations of a kernel or argument in line with a plan.

use kernel_knobs_core::Place;
use rspirv::spirv::{Decoration, Op};

use super::Pass;
use crate::Error;
use crate::encoding::{self, Encoding, Item, Kind, Plan};

/// A new mode or decoration of an id.
pub(super) struct Addition {
    pub(super) kind: Kind,
    pub(super) id: u32,
    pub(super) item: Item,
}

/// A function or parameter of the entry point, and its twin in the inner function.
#[derive(Clone, Copy)]
pub(super) struct Holder {
    pub(super) outer: u32,
    pub(super) inner: Option<u32>,
    pub(super) is_parameter: bool,
}

impl Holder {
    /// Whether DPC++ writes the row on the inner function too.
    fn mirrors(self, row: &Encoding) -> bool {
        const ON_BOTH: [u32; 2] = [Decoration::Alignment as u32, Decoration::FuncParamAttr as u32];
        row.slot.kind == Kind::Decoration
            && (!self.is_parameter || ON_BOTH.contains(&row.slot.enumerant))
    }
}

impl Pass<'_> {
    /// What the table has a row for, as a plan. The outer id has the last word.
    pub(super) fn existing(&self, holder: Holder) -> Result<Plan, Error> {
        let mut plan = Plan::default();
        let ids = [Some(holder.outer), holder.inner].into_iter().flatten();
        for found in ids.flat_map(|id| self.attached.of(id)) {
            let (enumerant, items) = (found.slot.enumerant, plan.items(found.slot.kind));
            let mut rows = encoding::rows_of(found.slot, self.target);
            if let Some(row) = rows.find(|row| row.shares(enumerant, found.operands))
                && !items.iter().any(|item| row.shares(item.enumerant, &item.operands))
            {
                let operands = found.values(self.module)?.unwrap_or_default().into_owned();
                items.push(Item { enumerant, operands });
            }
        }
        Ok(plan)
    }

    /// Makes the module hold what `plan` holds for each of `rows`.
    pub(super) fn attach(
        &mut self,
        holder: Holder,
        rows: &[&Encoding],
        plan: &mut Plan,
        place: &Place,
    ) -> Result<(), Error> {
        for row in rows {
            let mut items = plan.items(row.slot.kind).iter();
            let item = items.find(|item| row.shares(item.enumerant, &item.operands));
            self.attach_to(holder.outer, row, item, true, place)?;
            if let Some(inner) = holder.inner {
                self.attach_to(inner, row, item, holder.mirrors(row), place)?;
            }
        }
        Ok(())
    }

    fn attach_to(
        &mut self,
        id: u32,
        row: &Encoding,
        mut unwritten: Option<&Item>,
        may_add: bool,
        place: &Place,
    ) -> Result<(), Error> {
        let (kind, enumerant) = (row.slot.kind, row.slot.enumerant);
        let old = self.attached.of(id);
        for old in old.filter(|old| old.slot == row.slot && row.shares(enumerant, old.operands)) {
            let (new, values) = (unwritten.take(), old.values(self.module)?);
            if new.is_some_and(|new| values.as_deref() == Some(&new.operands)) {
                continue;
            }
            if old.target() != id || values.is_none() {
                let source = match values {
                    None => "a specialization constant",
                    Some(_) => "a decoration group; flatten that with spirv-opt",
                };
                let problem = format!("its {} comes from {source}", row.property.name()).into();
                return Err(Error::AmbiguousKernel { name: place.kernel.to_string(), problem });
            }
            let span = old.instruction.span();
            match new {
                Some(new) => {
                    self.edits.replace(span, op(kind) as u32, &[&[id, enumerant], &new.operands])?
                }
                None => self.edits.remove(span),
            }
        }
        let new = unwritten.filter(|_| may_add);
        self.additions.extend(new.map(|item| Addition { kind, id, item: item.clone() }));
        Ok(())
    }
}

/// Strings go in a plain `OpDecorate` too: DPC++'s translator crashes on `OpDecorateString`.
pub(super) fn op(kind: Kind) -> Op {
    if kind == Kind::Mode { Op::ExecutionMode } else { Op::Decorate }
}
