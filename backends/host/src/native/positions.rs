//! Loops over the work-items of a box, x fastest, in the forms that LLVM vectorizes best.

use std::hint::black_box;
use std::ops::Range;

use kernel_knobs_core::backend::Run;

type Position = [u32; 3];

/// Runs `body` for each position below `end`.
#[inline(always)]
pub(super) fn below(end: Position, body: impl Fn(Position)) {
    for z in 0..end[2] {
        for y in 0..end[1] {
            for x in 0..end[0] {
                body([x, y, z]);
            }
        }
    }
}

/// Runs `body` for each position in `inner`, or else for all others that are below `around`.
///
/// It calls `body` in one place only, so that LLVM inlines it whatever its size.
#[inline(always)]
pub(super) fn in_rows(
    inner: Range<Position>,
    around: Option<Position>,
    is_group: bool,
    body: impl Fn(Position, Run<u32>),
) {
    let Range { start: first, end } = around.map_or(inner.clone(), |end| [0; 3]..end);
    let crosses =
        |dimension: usize, at| (inner.start[dimension]..inner.end[dimension]).contains(&at);
    let zero = black_box(0);
    for z in first[2]..end[2] {
        for y in first[1]..end[1] {
            let has_gap =
                around.is_some() && crosses(0, inner.start[0]) && crosses(1, y) && crosses(2, z);
            for side in 0..=u32::from(has_gap) {
                let start = if side == 1 { inner.end[0] } else { first[0] };
                let stop = if has_gap && side == 0 { inner.start[0] } else { end[0] };
                let (length, mut offset) = (stop.saturating_sub(start), 0);
                while offset < length {
                    body([start + offset, y, z], Run { start, length, offset });
                    offset += 1;
                    // LLVM leaves the last pass through a loop with checks to scalar code, and with
                    // it a whole vector's worth of a group's row. This exit, which is never taken,
                    // keeps the real test at the top, so that the last pass is the empty one.
                    assert!(!is_group || offset != zero);
                }
            }
        }
    }
}
