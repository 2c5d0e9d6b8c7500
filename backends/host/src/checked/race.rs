//! Finds two parties, work-items or groups, that touch one element with no barrier between them.

use std::cell::Cell;

use kernel_knobs_core::{Fault, Location};

use super::Touch;
use crate::fault;

/// The running party, and the period between two barriers that it runs in.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// Above the stamps of all earlier periods, so that a barrier need not clear any shadow.
    period: u64,
    party: u64,
}

impl Turn {
    pub(super) const FIRST: Self = Self { period: 1, party: 0 };

    #[inline(always)]
    pub(super) fn of(self, party: u64) -> Self {
        Self { party, ..self }
    }

    /// Parties take their turns in order, so the last one has the highest stamp.
    #[inline(always)]
    pub(super) fn after_barrier(self) -> Self {
        Self { period: self.period + self.party + 1, party: 0 }
    }

    #[inline(always)]
    fn stamp(self) -> u64 {
        (self.period + self.party) << FLAG_BITS
    }
}

/// What is known of one element: the stamp of the first party that touched it in the latest period,
/// a flag for each kind of touch since, and [`SEVERAL`].
#[derive(Clone, Default)]
pub(super) struct Shadow(Cell<u64>);

const FLAG_BITS: u32 = 4;
const FLAGS: u64 = (1 << FLAG_BITS) - 1;
/// Other parties have touched it too, all by reading or all atomically.
const SEVERAL: u64 = 1 << Touch::ALL.len();

impl Shadow {
    /// Notes a touch of the element at `index`, and faults if it races. `by` is what a party is.
    #[inline(always)]
    pub(super) fn note(&self, by: &str, turn: Turn, index: u32, touch: Touch, at: Location) {
        let (known, flag) = (self.0.get(), 1 << touch as u64);
        let (stamp, flags) = (known & !FLAGS, known & FLAGS);
        self.0.set(if stamp < turn.period << FLAG_BITS {
            turn.stamp() | flag
        } else if stamp == turn.stamp() && flags & SEVERAL == 0 {
            known | flag
        } else if flags & !SEVERAL == flag && touch != Touch::Write {
            known | SEVERAL
        } else {
            race(known, by, turn.period, turn.party, index, touch, at)
        });
    }
}

/// It takes only scalars, so that its callers prepare nothing until they get here.
#[cold]
fn race(
    known: u64,
    by: &str,
    period: u64,
    party: u64,
    index: u32,
    touch: Touch,
    at: Location,
) -> ! {
    let other = match (known >> FLAG_BITS) - period {
        first if first == party => "another".to_owned(),
        first => format!("{by} {first}"),
    };
    let clashes = |earlier: &Touch| *earlier != touch || touch == Touch::Write;
    let mut clashing = [Touch::Write, Touch::Update, Touch::Read].into_iter().filter(clashes);
    let earlier = clashing.find(|&earlier| known & 1 << earlier as u64 != 0).unwrap_or(touch);
    let evidence = format!(
        "{by} {party} {} it and {other} {} it, with no barrier between",
        touch.verb(),
        earlier.verb()
    );
    fault::raise(Fault::Race { index: index.into(), evidence }, at)
}
