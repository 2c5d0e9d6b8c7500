//! The clock, the interface and the needs of a whole kernel.

use super::{ATOMIC64, AUTOMATIC, FP16, FP64, key};
use crate::Form;

catalogue! {
    /// The clock frequency, in MHz, that the compiler pipelines the kernel for.
    ///
    /// A higher target puts more registers between operations, which costs area and latency. It
    /// does not set the clock that the board runs at. Use it to trade area against speed for one
    /// kernel. If it is wrong, the kernel is larger than it need be, or it holds back the clock; a
    /// loop may get a longer initiation interval.
    ///
    /// - Range: 0 to 1048576.
    /// - SPIR-V: execution mode `SchedulerTargetFmaxMhzINTEL`.
    /// - LLVM: `!scheduler_target_fmax_mhz`.
    /// - DPC++: `[[intel::scheduler_target_fmax_mhz(N)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![SchedulerTargetFmaxMhz<480>];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct SchedulerTargetFmaxMhz<const N: u32> as scheduler_target_fmax_mhz {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(0..=1_048_576),
    }

    /// Starts the kernel through control and status registers.
    ///
    /// Start, done and, unless they say otherwise, the arguments become registers that a processor
    /// reads and writes over a memory-mapped bus. Use it when software drives the kernel. If it is
    /// wrong, the ports do not match the design around the kernel.
    ///
    /// - Rules: Not with `ip_interface_streaming` or `ip_stall_free_return`.
    /// - SPIR-V: execution mode `RegisterMapInterfaceINTEL`.
    /// - LLVM: `!ip_interface !{!"csr"}`.
    /// - DPC++: `register_map_interface<>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![IpInterfaceCsr];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct IpInterfaceCsr as ip_interface_csr {
        class: Hint,
        scopes: [Kernel],
        form: Form::Flag,
        conflicts [key::ip_interface_streaming]
            => "at most one of ip_interface_csr and ip_interface_streaming can be applied to an IP component.";
    }

    /// Starts the kernel through ready and valid signals.
    ///
    /// Start and done become wires with a handshake and, unless they say otherwise, so do the
    /// arguments. Use it when other hardware drives the kernel, or invocations are to overlap. If
    /// it is wrong, the ports do not match the design around the kernel.
    ///
    /// - Rules: Not with `ip_interface_csr`.
    /// - SPIR-V: execution mode `StreamingInterfaceINTEL`.
    /// - LLVM: `!ip_interface !{!"streaming"}`.
    /// - DPC++: `streaming_interface<>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![IpInterfaceStreaming];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct IpInterfaceStreaming as ip_interface_streaming {
        class: Hint,
        scopes: [Kernel],
        form: Form::Flag,
    }

    /// Removes back-pressure from the return of a streaming kernel.
    ///
    /// The kernel loses the input by which its consumer says "wait", and the logic behind it. Use
    /// it when the consumer can take a result in every cycle. If it is wrong, a done signal that
    /// the consumer was not ready for is lost.
    ///
    /// - Rules: Needs `ip_interface_streaming`. Not with `ip_interface_csr`.
    /// - SPIR-V: operand 1 of `StreamingInterfaceINTEL`.
    /// - LLVM: `!ip_interface !{!"streaming", !"stall_free_return"}`.
    /// - DPC++: `streaming_interface_remove_downstream_stall`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![IpInterfaceStreaming, IpStallFreeReturn];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct IpStallFreeReturn as ip_stall_free_return {
        class: Hint,
        scopes: [Kernel],
        form: Form::Flag,
        conflicts [key::ip_interface_csr] unless [key::ip_interface_streaming]
            => "ip_stall_free_return cannot be applied to an IP component with a CSR interface. Please remove ip_stall_free_return or add ip_interface_streaming to your IP component.";
        needs [key::ip_interface_streaming, key::ip_interface_csr]
            => "ip_stall_free_return requires ip_interface_streaming. Consider adding ip_interface_streaming to your IP component, or removing ip_stall_free_return.";
    }

    /// Holds a finished kernel until its done register is written.
    ///
    /// The kernel stalls after each invocation until software acknowledges it. Use it when software
    /// must see every completion before the next one. If it is wrong, software that never
    /// acknowledges leaves the kernel stalled.
    ///
    /// - Rules: Needs `ip_interface_csr`.
    /// - SPIR-V: operand 1 of `RegisterMapInterfaceINTEL`.
    /// - LLVM: `!ip_interface !{!"csr", !"wait_for_done_write"}`.
    /// - DPC++: `register_map_interface_wait_for_done_write`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![IpInterfaceCsr, IpWaitForDoneWrite];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct IpWaitForDoneWrite as ip_wait_for_done_write {
        class: Hint,
        scopes: [Kernel],
        form: Form::Flag,
        needs [key::ip_interface_csr]
            => "ip_wait_for_done_write requires ip_interface_csr. Consider adding ip_interface_csr to your IP component, or removing ip_wait_for_done_write.";
    }

    /// The size of the register file of each GPU thread.
    ///
    /// This is for Intel GPUs, where twice the registers leave room for half the threads. Use it
    /// when a kernel spills registers to memory. If it is wrong, too few registers spill, and too
    /// many leave the GPU underused.
    ///
    /// - Range: 128, 256, or by default `AUTOMATIC`.
    /// - SPIR-V: execution mode `MaximumRegistersINTEL`, or `NamedMaximumRegistersINTEL`.
    /// - LLVM: `!RegisterAllocMode`, as llvm-spirv 19 reads it.
    /// - DPC++: `grf_size<N>`, `grf_size_automatic`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![MaximumRegisters<256>];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct MaximumRegisters<const N: u32 = AUTOMATIC> as maximum_registers {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(0..=u32::MAX),
        check |_| { if matches!(N, 128 | 256 | AUTOMATIC) { None } else { Some([N]) } }
            => "{Name} is {A}, but can only be 128 or 256. For automatic, give no number (in a file, true).";
    }

    /// Promises that no two pointer arguments reach the same memory.
    ///
    /// The compiler then need not order the loads of one argument after the stores of another. It
    /// is `restrict` on every pointer argument. Use it when loops are held back by dependencies
    /// between buffers that never overlap. If it is wrong, results are wrong where buffers overlap.
    ///
    /// - SPIR-V: decoration `FuncParamAttr NoAlias` on each pointer.
    /// - LLVM: `noalias` on each pointer.
    /// - DPC++: `[[intel::kernel_args_restrict]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![KernelArgsRestrict];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct KernelArgsRestrict as kernel_args_restrict {
        class: Promise,
        scopes: [Kernel],
        form: Form::Flag,
    }

    /// Optional features that a device needs to run the kernel.
    ///
    /// It changes no hardware. A device without one of the features is refused before the kernel
    /// runs. Use it to fail early and by name on an unfit device. If it is wrong, a device that
    /// could run the kernel is refused.
    ///
    /// - Range: any of `FP16`, `FP64` and `ATOMIC64`, joined with `|`.
    /// - SPIR-V: capabilities `Float16`, `Float64`, `Int64Atomics`.
    /// - LLVM: `!sycl_declared_aspects`.
    /// - DPC++: `[[sycl::device_has(..)]]`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![DeviceHas<{ FP16 | FP64 }>];
    /// # let _ = <Tuned as Valid>::LIST;
    /// ```
    pub struct DeviceHas<const ASPECTS: u32> as device_has {
        class: Requirement,
        scopes: [Kernel],
        form: Form::Choices(&[("fp16", FP16), ("fp64", FP64), ("atomic64", ATOMIC64)]),
    }
}
