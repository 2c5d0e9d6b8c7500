//! How an array is spread over RAMs that work in parallel.

use super::key;
use crate::Form;

catalogue! {
    /// The number of banks.
    ///
    /// Each bank holds a share of the words and has its own ports. The lowest bits of a word's
    /// address select the bank. Use it when an unrolled loop reaches several neighbouring elements
    /// in one cycle. If it is wrong, accesses that meet in one bank stall.
    ///
    /// - Range: a power of two.
    /// - Rules: Must be 2 to the power of the number of `bank_bits`. Not with `fpga_register`,
    ///   `partition_cyclic`, `partition_block` or `partition_complete`.
    /// - SPIR-V: decoration `NumbanksINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::numbanks(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Numbanks<4>, Bankwidth<4>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct Numbanks<const N: u32> as numbanks {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(1..=u32::MAX),
        check |_| { not_power_of_two(N) } => "{Name} is {A}, which is not a power of two.";
    }

    /// The width of each bank, in bytes.
    ///
    /// It is the size of the word that one access moves. Use it to fetch several neighbouring
    /// elements with one access. If it is wrong, a narrow bank splits accesses, and a wide one
    /// wastes RAM.
    ///
    /// - Range: a power of two.
    /// - Rules: Not with `fpga_register`, `partition_cyclic`, `partition_block` or
    ///   `partition_complete`.
    /// - SPIR-V: decoration `BankwidthINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::bankwidth(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Numbanks<4>, Bankwidth<8>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct Bankwidth<const N: u32> as bankwidth {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(1..=u32::MAX),
        check |_| { not_power_of_two(N) } => "{Name} is {A}, which is not a power of two.";
    }

    /// The run of address bits, from `FIRST` to `LAST`, that selects the bank.
    ///
    /// The bits are those of a word's address, not a byte's. A file lists them all: `[3, 4, 5]`.
    /// Use it when parallel accesses differ in a higher index, such as the row. If it is wrong,
    /// accesses that meet in one bank stall.
    ///
    /// - Range: at most 31 bits, rising or falling.
    /// - Rules: `numbanks`, if given, must be 2 to the power of their number. Not with
    ///   `fpga_register`, `partition_cyclic`, `partition_block` or `partition_complete`.
    /// - SPIR-V: decoration `BankBitsINTEL`, with `NumbanksINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::bank_bits(3, 4, 5)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![BankBits<3, 5>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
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

    /// How many consecutive words go to one bank.
    ///
    /// The banks take turns in runs of this length. Use it when parallel accesses lie a fixed
    /// distance apart. If it is wrong, accesses that meet in one bank stall.
    ///
    /// - Range: at least 1.
    /// - Rules: Not with `fpga_register` or `partition_complete`.
    /// - SPIR-V: decoration `StridesizeINTEL`.
    /// - LLVM: none.
    /// - DPC++: `stride_size<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Numbanks<4>, StrideSize<2>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct StrideSize<const N: u32> as stride_size {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// How many elements make one word.
    ///
    /// A word is what one access to the RAM moves. Use it to fetch several neighbouring elements
    /// with one access. If it is wrong, a small word splits accesses, and a large one wastes RAM.
    ///
    /// - Range: at least 1.
    /// - Rules: Not with `fpga_register` or `partition_complete`.
    /// - SPIR-V: decoration `WordsizeINTEL`.
    /// - LLVM: none.
    /// - DPC++: `word_size<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![WordSize<2>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct WordSize<const N: u32> as word_size {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// Deals the elements out to `BANKS` memories in turn.
    ///
    /// Element `i` goes to memory `i % BANKS`. The size of an element must be a power of two. Use
    /// it when an unrolled loop reaches `BANKS` neighbouring elements in one cycle. If it is wrong,
    /// accesses that meet in one memory stall.
    ///
    /// - Range: a power of two.
    /// - Rules: Not with `fpga_register`, `partition_block`, `numbanks`, `bankwidth`, `bank_bits`
    ///   or `partition_complete`.
    /// - SPIR-V: as `numbanks`, with the `bankwidth` of one element.
    /// - LLVM: none.
    /// - DPC++: none; triSYCL has `partition_array` with `cyclic<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![PartitionCyclic<4>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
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
    ///
    /// The length of the array and the size of an element must be powers of two. Use it when
    /// parallel accesses each stay in their own part of the array. If it is wrong, accesses that
    /// meet in one block stall.
    ///
    /// - Range: a power of two from 2.
    /// - Rules: Not with `fpga_register`, `partition_cyclic`, `numbanks`, `bankwidth`, `bank_bits`
    ///   or `partition_complete`.
    /// - SPIR-V: as `numbanks` and `bankwidth`, with the top address bits as `bank_bits`.
    /// - LLVM: none.
    /// - DPC++: none; triSYCL has `partition_array` with `block<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![PartitionBlock<4>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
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
    ///
    /// It is triSYCL's name for `fpga_register`. Use it for small tables that are read whole in
    /// every cycle. If it is wrong, a large array, or a computed index, costs much logic.
    ///
    /// - Rules: Not with `fpga_register`, `fpga_memory`, `numbanks`, `bankwidth`, `bank_bits`,
    ///   `singlepump`, `doublepump`, `max_replicates`, `private_copies`, `simple_dual_port`,
    ///   `true_dual_port`, `force_pow2_depth`, `merge`, `stride_size`, `word_size`,
    ///   `partition_cyclic` or `partition_block`.
    /// - SPIR-V: as `fpga_register`.
    /// - LLVM: none.
    /// - DPC++: none; triSYCL has `partition_array` with `complete<>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![PartitionComplete];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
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
