//! Tests `loop_fuse_independent`.
//!
//! Fused loops run in the order of their iterations, and no longer one loop after the other. So the
//! promise is false if an access follows one that clashes with it and has a later iteration.

use super::Touch;
use super::monitor::Element;
use super::watch::grown;

/// Loops below this level are fused too, if that is promised, but are not tested.
const MOST_LEVELS: usize = 4;

/// The iterations of the loops around an access, outermost first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    iterations: [u32; MOST_LEVELS],
    levels: u8,
}

impl Position {
    pub(super) fn iterations(&self) -> &[u32] {
        &self.iterations[..self.levels.into()]
    }

    fn is_after(&self, other: &Self) -> bool {
        let common = self.levels.min(other.levels).into();
        self.iterations[..common] > other.iterations[..common]
    }
}

/// One run of a function whose loops are promised to be independent.
pub(super) struct Fusion {
    levels: usize,
    /// The iterations of all loops that are running in the function.
    pub(super) iterations: Vec<u32>,
    /// For each memory, kind of access and element, the latest position.
    latest: Vec<[Vec<Position>; 3]>,
}

impl Fusion {
    pub(super) fn new(levels: u32) -> Self {
        Self {
            levels: MOST_LEVELS.min(levels as usize),
            iterations: Vec::new(),
            latest: Vec::new(),
        }
    }

    pub(super) fn forget(&mut self, memory: u32) {
        grown(&mut self.latest, memory as usize).iter_mut().for_each(Vec::clear);
    }

    /// Notes an access. If fusion would move it before an earlier one, gives its position, and the
    /// position and kind of that one.
    pub(super) fn record(
        &mut self,
        element: Element,
        touch: Touch,
    ) -> Option<(Position, Position, Touch)> {
        let levels = self.levels.min(self.iterations.len());
        let mut now = Position { levels: levels as u8, ..Position::default() };
        now.iterations[..levels].copy_from_slice(&self.iterations[..levels]);
        let latest = grown(&mut self.latest, element.memory as usize);
        for earlier in Touch::ALL {
            if (earlier != Touch::Read || touch != Touch::Read)
                && let Some(then) = latest[earlier as usize].get(element.index as usize)
                && then.is_after(&now)
            {
                return Some((now, *then, earlier));
            }
        }
        let own = grown(&mut latest[touch as usize], element.index as usize);
        *own = now.max(*own);
        None
    }
}
