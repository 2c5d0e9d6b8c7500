//! What a device has room for, and work-groups that fit it.

use cl3::ext::*;
use kernel_knobs_core::Error;

use crate::api::{DeviceId, Kernel};

/// Larger groups gain nothing, where the choice is ours.
const PREFERRED_GROUP: usize = 1024;

/// With fewer groups than this for each compute unit, some would wait for the last ones.
const GROUPS_PER_UNIT: usize = 4;

pub(crate) struct Limits {
    pub(crate) buffer_bytes: u64,
    pub(crate) address_bits: u64,
    local_bytes: u64,
    group: [usize; 3],
    compute_units: usize,
}

impl Limits {
    pub(crate) fn query(id: DeviceId) -> Result<Self, Error> {
        let group = id.list::<usize>(CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
        Ok(Self {
            buffer_bytes: id.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            address_bits: id.number(CL_DEVICE_ADDRESS_BITS)?,
            local_bytes: id.number(CL_DEVICE_LOCAL_MEM_SIZE)?,
            group: std::array::from_fn(|dimension| group.get(dimension).copied().unwrap_or(1)),
            compute_units: id.number(CL_DEVICE_MAX_COMPUTE_UNITS)? as usize,
        })
    }

    /// What is wrong, unless the device can run `kernel` in groups of this size.
    pub(crate) fn check_group(&self, kernel: &Kernel, group: [usize; 3]) -> Result<(), String> {
        let items = group.into_iter().fold(1, usize::saturating_mul);
        if kernel.largest_group == 0 {
            return Err("the device has no room for the arrays of even one work-item".into());
        }
        if items <= kernel.largest_group && group.iter().zip(self.group).all(|(&a, b)| a <= b) {
            return Ok(());
        }
        Err(format!(
            "its work-groups are {group:?}, but the device's are at most {:?}, with {} items in all",
            self.group, kernel.largest_group
        ))
    }

    /// What is wrong, unless a work-group can have this much memory.
    pub(crate) fn check_local(&self, bytes: u64) -> Result<(), String> {
        if bytes <= self.local_bytes {
            return Ok(());
        }
        Err(format!(
            "a work-group takes {bytes} bytes of local memory, but the device has {}",
            self.local_bytes
        ))
    }

    /// A size of work-groups for independent items, with at most `most` of them.
    ///
    /// A driver must choose a divisor of the launch, which for a prime is 1. These are powers of two
    /// and the launch is rounded up, which thus takes no id past 2^32 - 1.
    pub(crate) fn choose_group(&self, size: [usize; 3], most: usize) -> [usize; 3] {
        let share =
            size.into_iter().product::<usize>() / (GROUPS_PER_UNIT * self.compute_units.max(1));
        let mut room = most.min(PREFERRED_GROUP).min(share);
        std::array::from_fn(|dimension| {
            // Rounding up then adds less than an eighth, and nothing to a power of two.
            let snug = (size[dimension] / 8).max(1 << size[dimension].trailing_zeros().min(30));
            let side = 1 << room.min(snug).min(self.group[dimension]).max(1).ilog2();
            room /= side;
            side
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Limits;

    #[test]
    fn groups_are_large_whatever_divides_the_launch_and_leave_no_unit_idle() {
        let group = [512, 512, 2];
        let limits =
            Limits { buffer_bytes: 0, address_bits: 64, local_bytes: 0, group, compute_units: 4 };
        for (size, most, expected) in [
            ([1, 1, 1], 4096, [1, 1, 1]),
            ([64, 1, 1], 4096, [4, 1, 1]),
            ([1_000_003, 1, 1], 4096, [512, 1, 1]),
            ([1_000_003, 1, 1], 100, [64, 1, 1]),
            ([1_000_003, 1, 1], 0, [1, 1, 1]),
            ([3, 1_000_003, 1], 4096, [1, 512, 1]),
            ([16, 16, 4096], 4096, [16, 16, 2]),
        ] {
            assert_eq!(limits.choose_group(size, most), expected, "{size:?}");
        }
    }
}
