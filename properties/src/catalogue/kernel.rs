//! The clock, the interface and the needs of a whole kernel.

use super::{ATOMIC64, AUTOMATIC, FP16, FP64, key};
use crate::Form;

catalogue! {
    /// The clock frequency, in MHz, that the compiler pipelines the kernel for.
    pub struct SchedulerTargetFmaxMhz<const N: u32> as scheduler_target_fmax_mhz {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(0..=1_048_576),
    }

    /// Starts the kernel through control and status registers.
    pub struct IpInterfaceCsr as ip_interface_csr {
        class: Hint,
        scopes: [Kernel],
        form: Form::Flag,
        conflicts [key::ip_interface_streaming]
            => "at most one of ip_interface_csr and ip_interface_streaming can be applied to an IP component.";
    }

    /// Starts the kernel through ready and valid signals.
    pub struct IpInterfaceStreaming as ip_interface_streaming {
        class: Hint,
        scopes: [Kernel],
        form: Form::Flag,
    }

    /// Removes back-pressure from the return of a streaming kernel.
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
    pub struct IpWaitForDoneWrite as ip_wait_for_done_write {
        class: Hint,
        scopes: [Kernel],
        form: Form::Flag,
        needs [key::ip_interface_csr]
            => "ip_wait_for_done_write requires ip_interface_csr. Consider adding ip_interface_csr to your IP component, or removing ip_wait_for_done_write.";
    }

    /// The size of the register file of each GPU thread.
    pub struct MaximumRegisters<const N: u32 = AUTOMATIC> as maximum_registers {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(0..=u32::MAX),
        check |_| { if matches!(N, 128 | 256 | AUTOMATIC) { None } else { Some([N]) } }
            => "{Name} is {A}, but can only be 128, 256 or automatic.";
    }

    /// Promises that no two pointer arguments reach the same memory.
    pub struct KernelArgsRestrict as kernel_args_restrict {
        class: Promise,
        scopes: [Kernel],
        form: Form::Flag,
    }

    /// Optional features that a device needs to run the kernel.
    pub struct DeviceHas<const ASPECTS: u32> as device_has {
        class: Requirement,
        scopes: [Kernel],
        form: Form::Choices(&[("fp16", FP16), ("fp64", FP64), ("atomic64", ATOMIC64)]),
    }
}
