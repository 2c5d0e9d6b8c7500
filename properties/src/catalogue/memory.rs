//! Arrays and tables on the chip.

use super::{ANY_RAM, BLOCK_RAM, DEPTH, MLAB, WIDTH, key};
use crate::Form;

catalogue! {
    /// Keeps the data in registers.
    pub struct FpgaRegister as fpga_register {
        class: Hint,
        scopes: [Memory],
        form: Form::Flag,
        conflicts [
            key::fpga_memory, key::numbanks, key::bankwidth, key::bank_bits, key::singlepump,
            key::doublepump, key::max_replicates, key::private_copies, key::simple_dual_port,
            key::true_dual_port, key::force_pow2_depth, key::merge, key::stride_size,
            key::word_size, key::partition_cyclic, key::partition_block,
        ] => "{Name} keeps the data in registers, so {Other}, which shapes a RAM, cannot apply.";
        conflicts [key::partition_complete]
            => "{Name} and {Other} say the same. Remove one of them.";
    }

    /// Keeps the data in RAM.
    pub struct FpgaMemory<const KIND: u32 = ANY_RAM> as fpga_memory {
        class: Hint,
        scopes: [Memory],
        form: Form::Choice(&[("any", ANY_RAM), ("mlab", MLAB), ("block_ram", BLOCK_RAM)]),
    }

    /// The number of banks.
    pub struct Numbanks<const N: u32> as numbanks {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(1..=u32::MAX),
        check |_| { not_power_of_two(N) } => "{Name} is {A}, which is not a power of two.";
    }

    /// The width of each bank, in bytes.
    pub struct Bankwidth<const N: u32> as bankwidth {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(1..=u32::MAX),
        check |_| { not_power_of_two(N) } => "{Name} is {A}, which is not a power of two.";
    }

    /// The run of address bits, from `FIRST` to `LAST`, that selects the bank.
    pub struct BankBits<const FIRST: u32, const LAST: u32> as bank_bits {
        class: Hint,
        scopes: [Memory],
        form: Form::Run(0..=u32::MAX),
        check |_| { if FIRST.abs_diff(LAST) < 31 { None } else { Some([FIRST, LAST]) } }
            => "{Name} runs from {A} to {B}, but can have at most 31 bits.";
        check |list| {
            let bits = FIRST.abs_diff(LAST) + 1;
            match list.number::<key::numbanks>() {
                Some(banks) if banks != 1 << bits => Some([bits, 1 << bits, banks]),
                _ => None,
            }
        } => "{Name} has {A} bits, which select {B} banks, but numbanks is {C}.";
    }

    /// Clocks the RAM at the rate of the kernel.
    pub struct Singlepump as singlepump {
        class: Hint,
        scopes: [Memory],
        form: Form::Flag,
        conflicts [key::doublepump]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Clocks the RAM at twice the rate of the kernel.
    pub struct Doublepump as doublepump {
        class: Hint,
        scopes: [Memory],
        form: Form::Flag,
    }

    /// The most copies made to gain read ports.
    pub struct MaxReplicates<const N: u32> as max_replicates {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// The copies kept for overlapping loop iterations; 0 lets the compiler choose.
    pub struct PrivateCopies<const N: u32> as private_copies {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(0..=u32::MAX),
    }

    /// Gives the RAM one port that reads and one that writes.
    pub struct SimpleDualPort as simple_dual_port {
        class: Hint,
        scopes: [Memory],
        form: Form::Flag,
        conflicts [key::true_dual_port]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Gives the RAM ports that both read and write.
    pub struct TrueDualPort as true_dual_port {
        class: Hint,
        scopes: [Memory],
        form: Form::Flag,
    }

    /// Whether the depth is rounded up to a power of two.
    pub struct ForcePow2Depth<const ON: bool = true> as force_pow2_depth {
        class: Hint,
        scopes: [Memory],
        form: Form::Switch,
    }

    /// Builds all memories with the same label as one.
    pub struct Merge<const GROUP: u128, const DIRECTION: u32> as merge {
        class: Hint,
        scopes: [Memory],
        form: Form::LabelledChoice(&[("depth", DEPTH), ("width", WIDTH)]),
    }

    /// How many consecutive words go to one bank.
    pub struct StrideSize<const N: u32> as stride_size {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// How many elements make one word.
    pub struct WordSize<const N: u32> as word_size {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// Deals the elements out to `BANKS` memories in turn.
    pub struct PartitionCyclic<const BANKS: u32> as partition_cyclic {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(1..=u32::MAX),
        conflicts [key::partition_block, key::numbanks, key::bankwidth, key::bank_bits]
            => "{Name} sets the banks itself, so {Other} cannot apply.";
        check |_| { not_power_of_two(BANKS) }
            => "{Name} is {A}, but banks can only express a power of two.";
    }

    /// Cuts the array into `BANKS` blocks of consecutive elements.
    pub struct PartitionBlock<const BANKS: u32> as partition_block {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(2..=u32::MAX),
        conflicts [key::numbanks, key::bankwidth, key::bank_bits]
            => "{Name} sets the banks itself, so {Other} cannot apply.";
        check |_| { not_power_of_two(BANKS) }
            => "{Name} is {A}, but banks can only express a power of two.";
    }

    /// Gives each element a register of its own.
    pub struct PartitionComplete as partition_complete {
        class: Hint,
        scopes: [Memory],
        form: Form::Flag,
        conflicts [
            key::fpga_memory, key::numbanks, key::bankwidth, key::bank_bits, key::singlepump,
            key::doublepump, key::max_replicates, key::private_copies, key::simple_dual_port,
            key::true_dual_port, key::force_pow2_depth, key::merge, key::stride_size,
            key::word_size, key::partition_cyclic, key::partition_block,
        ] => "{Name} keeps the data in registers, so {Other}, which shapes a RAM, cannot apply.";
    }
}

pub(super) const fn not_power_of_two(number: u32) -> Option<[u32; 1]> {
    if number.is_power_of_two() { None } else { Some([number]) }
}
