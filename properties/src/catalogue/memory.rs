//! Arrays and tables on the chip.

use super::{ANY_RAM, BLOCK_RAM, DEPTH, MLAB, WIDTH, key};
use crate::Form;

catalogue! {
    /// Keeps the data in registers.
    ///
    /// Every element can be read and written in the same cycle. Use it for small arrays with
    /// constant indices, such as a shift register. If it is wrong, a large array, or a computed
    /// index, costs much logic.
    ///
    /// - Rules: Not with `fpga_memory`, `numbanks`, `bankwidth`, `bank_bits`, `singlepump`,
    ///   `doublepump`, `max_replicates`, `private_copies`, `simple_dual_port`, `true_dual_port`,
    ///   `force_pow2_depth`, `merge`, `stride_size`, `word_size`, `partition_cyclic`,
    ///   `partition_block` or `partition_complete`.
    /// - SPIR-V: decoration `RegisterINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::fpga_register]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![FpgaRegister];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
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
    ///
    /// RAM is dense, but has few ports. `MLAB` suits shallow arrays and `BLOCK_RAM` deep ones. Use
    /// it for large arrays with computed indices, or to move an array to the kind of RAM that is
    /// left. If it is wrong, accesses queue for the ports, or one kind of RAM runs out.
    ///
    /// - Range: `MLAB`, `BLOCK_RAM`, or by default `ANY_RAM`.
    /// - Rules: Not with `fpga_register` or `partition_complete`.
    /// - SPIR-V: decoration `MemoryINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::fpga_memory("MLAB")]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![FpgaMemory<MLAB>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct FpgaMemory<const KIND: u32 = ANY_RAM> as fpga_memory {
        class: Hint,
        scopes: [Memory],
        form: Form::Choice(&[("any", ANY_RAM), ("mlab", MLAB), ("block_ram", BLOCK_RAM)]),
    }

    /// Clocks the RAM at the rate of the kernel.
    ///
    /// Each RAM block then has its two physical ports. Use it when a doubled RAM clock would limit
    /// the kernel's. If it is wrong, the compiler makes more copies to gain ports, or accesses
    /// stall.
    ///
    /// - Rules: Not with `fpga_register`, `doublepump` or `partition_complete`.
    /// - SPIR-V: decoration `SinglepumpINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::singlepump]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Singlepump];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct Singlepump as singlepump {
        class: Hint,
        scopes: [Memory],
        form: Form::Flag,
        conflicts [key::doublepump]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Clocks the RAM at twice the rate of the kernel.
    ///
    /// Each port then serves two accesses in one cycle of the kernel. Use it to gain ports without
    /// more RAM. If it is wrong, the RAM's top speed limits the kernel's clock.
    ///
    /// - Rules: Not with `fpga_register`, `singlepump` or `partition_complete`.
    /// - SPIR-V: decoration `DoublepumpINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::doublepump]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Doublepump];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct Doublepump as doublepump {
        class: Hint,
        scopes: [Memory],
        form: Form::Flag,
    }

    /// The most copies made to gain read ports.
    ///
    /// All copies hold the same data: each write goes to all, and each serves its own reads. Use it
    /// to cap the RAM of an array with many readers. If it is wrong, reads share a port, and stall.
    ///
    /// - Range: at least 1.
    /// - Rules: Not with `fpga_register` or `partition_complete`.
    /// - SPIR-V: decoration `MaxReplicatesINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::max_replicates(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![MaxReplicates<2>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct MaxReplicates<const N: u32> as max_replicates {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(1..=u32::MAX),
    }

    /// The copies kept for overlapping loop iterations; 0 lets the compiler choose.
    ///
    /// An array that is declared inside a loop needs one copy for each iteration in flight. Use it
    /// to trade RAM against the overlap of the loop around the array. If it is wrong, too few make
    /// iterations wait, and too many waste RAM.
    ///
    /// - Range: any.
    /// - Rules: Not with `fpga_register` or `partition_complete`.
    /// - SPIR-V: decoration `MaxPrivateCopiesINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::private_copies(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![PrivateCopies<2>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct PrivateCopies<const N: u32> as private_copies {
        class: Hint,
        scopes: [Memory],
        form: Form::Numbers(0..=u32::MAX),
    }

    /// Gives the RAM one port that reads and one that writes.
    ///
    /// No port does both, which some kinds of RAM require. Use it to keep the compiler from
    /// building true dual-port RAM. If it is wrong, the compiler makes more copies to gain ports,
    /// or accesses stall.
    ///
    /// - Rules: Not with `fpga_register`, `true_dual_port` or `partition_complete`.
    /// - SPIR-V: decoration `SimpleDualPortINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::simple_dual_port]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![SimpleDualPort];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct SimpleDualPort as simple_dual_port {
        class: Hint,
        scopes: [Memory],
        form: Form::Flag,
        conflicts [key::true_dual_port]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Gives the RAM ports that both read and write.
    ///
    /// Two reads, or two writes, can then happen in one cycle. Use it for an array with two
    /// writers. If it is wrong, on a chip without such RAM, it is imitated at a cost in area.
    ///
    /// - Rules: Not with `fpga_register`, `simple_dual_port` or `partition_complete`.
    /// - SPIR-V: decoration `TrueDualPortINTEL`.
    /// - LLVM: none.
    /// - DPC++: `bi_directional_ports_true`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![TrueDualPort];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct TrueDualPort as true_dual_port {
        class: Hint,
        scopes: [Memory],
        form: Form::Flag,
    }

    /// Whether the depth is rounded up to a power of two.
    ///
    /// Rounding up keeps address decoding simple. An exact depth joins RAM blocks with more logic.
    /// Use it with `false`, to save RAM on an array that is just above a power of two. If it is
    /// wrong, rounding wastes RAM, and not rounding may lower the clock.
    ///
    /// - Range: `true`, the default, or `false`.
    /// - Rules: Not with `fpga_register` or `partition_complete`.
    /// - SPIR-V: decoration `ForcePow2DepthINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::force_pow2_depth(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![ForcePow2Depth<false>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct ForcePow2Depth<const ON: bool = true> as force_pow2_depth {
        class: Hint,
        scopes: [Memory],
        form: Form::Switch,
    }

    /// Builds all memories with the same label as one.
    ///
    /// `DEPTH` stacks them, and `WIDTH` puts them side by side in wider words. Use it with `DEPTH`
    /// for small arrays that are used at different times, and with `WIDTH` for arrays that are used
    /// at the same index. If it is wrong, their accesses compete for the ports.
    ///
    /// - Range: a `label` of at most 16 bytes, then `DEPTH` or `WIDTH`.
    /// - Rules: Not with `fpga_register` or `partition_complete`.
    /// - SPIR-V: decoration `MergeINTEL`.
    /// - LLVM: none.
    /// - DPC++: `[[intel::merge("name", "width")]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Merge<{ label("taps") }, WIDTH>];
    /// # let _ = <Tuned as Valid<scope::Memory>>::LIST;
    /// ```
    pub struct Merge<const GROUP: u128, const DIRECTION: u32> as merge {
        class: Hint,
        scopes: [Memory],
        form: Form::LabelledChoice(&[("depth", DEPTH), ("width", WIDTH)]),
    }
}
