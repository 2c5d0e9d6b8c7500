//! Finds accesses to one element by two iterations of a loop that are near each other.

use super::Touch;
use super::monitor::Element;

/// The accesses of the iterations of one run of a loop.
///
/// An access is stamped with the start of its run plus its iteration, so a new run makes every
/// stamp stale without clearing any.
#[derive(Default)]
pub(super) struct Watch {
    start: u64,
    /// The highest stamp so far.
    highest: u64,
    shadows: Vec<Shadow>,
}

#[derive(Default)]
struct Shadow {
    /// For each kind of access and each element, the last two iterations. One of two is not the
    /// running one, and as iterations count up, it is the nearest.
    stamps: [Vec<[u64; 2]>; 3],
    /// Older stamps belong to an array that had this place before.
    born: u64,
}

impl Watch {
    pub(super) fn start_run(&mut self) {
        self.highest += 1;
        self.start = self.highest;
    }

    /// Forgets an array's past, when `iteration` has made it anew.
    pub(super) fn forget(&mut self, memory: u32, iteration: u64) {
        if let Some(shadow) = self.shadows.get_mut(memory as usize) {
            shadow.born = self.start + iteration;
        }
    }

    /// Notes an access, and gives an earlier one that is nearer than `distance`, unless both read.
    #[inline(always)]
    pub(super) fn record(
        &mut self,
        Element { memory, index }: Element,
        (iteration, touch): (u64, Touch),
        distance: u64,
    ) -> Option<(u64, Touch)> {
        let now = self.start + iteration;
        self.highest = self.highest.max(now);
        let shadow = grown(&mut self.shadows, memory as usize);
        let oldest = self.start.max(shadow.born);
        for earlier in Touch::ALL {
            if (earlier != Touch::Read || touch != Touch::Read)
                && let Some(stamps) = shadow.stamps[earlier as usize].get(index as usize)
            {
                let other = if stamps[0] == now { stamps[1] } else { stamps[0] };
                if other >= oldest && other.abs_diff(now) < distance {
                    return Some((other - self.start, earlier));
                }
            }
        }
        let stamps = grown(&mut shadow.stamps[touch as usize], index as usize);
        if stamps[0] != now {
            *stamps = [now, stamps[0]];
        }
        None
    }
}

/// The item at `index`, which is added if need be.
#[inline(always)]
pub(super) fn grown<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    #[cold]
    fn grow<T: Default>(items: &mut Vec<T>, index: usize) {
        items.resize_with((index + 1).next_multiple_of(16), T::default);
    }
    if index >= items.len() {
        grow(items, index);
    }
    &mut items[index]
}
