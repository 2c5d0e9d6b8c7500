//! The ports of a kernel.

use super::banks::not_power_of_two;
use super::{READ, READ_WRITE, WRITE, key};
use crate::Form;

catalogue! {
    /// Gives the argument input wires of its own.
    ///
    /// The value is read from a port when the kernel starts, whatever the kernel's own interface.
    /// Use it for an argument that other hardware drives. If it is wrong, the ports do not match
    /// the design around the kernel.
    ///
    /// - Rules: Not with `register_map`.
    /// - SPIR-V: decoration `ConduitKernelArgumentINTEL`.
    /// - LLVM: 6175 in `!spirv.ParameterDecorations`.
    /// - DPC++: `conduit`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Conduit];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct Conduit as conduit {
        class: Hint,
        scopes: [Pointer, Scalar],
        form: Form::Flag,
        conflicts [key::register_map]
            => "{Name} and {Other} exclude each other. Remove one of them.";
    }

    /// Holds the argument in a control register.
    ///
    /// A processor writes the value over a memory-mapped bus, whatever the kernel's own interface.
    /// Use it for an argument that software sets. If it is wrong, the ports do not match the design
    /// around the kernel.
    ///
    /// - Rules: Not with `conduit`.
    /// - SPIR-V: decoration `RegisterMapKernelArgumentINTEL`.
    /// - LLVM: 6176 in `!spirv.ParameterDecorations`.
    /// - DPC++: `register_map`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![RegisterMap];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct RegisterMap as register_map {
        class: Hint,
        scopes: [Pointer, Scalar],
        form: Form::Flag,
    }

    /// Promises that the argument does not change while the kernel runs.
    ///
    /// The hardware then need not carry a copy of the value along with each invocation. Use it for
    /// settings of a pipelined kernel that change only while it is idle. If it is wrong,
    /// invocations in flight see a mix of the old and the new value.
    ///
    /// - SPIR-V: decoration `StableKernelArgumentINTEL`.
    /// - LLVM: 6183 in `!spirv.ParameterDecorations`.
    /// - DPC++: `stable`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Conduit, Stable];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct Stable as stable {
        class: Promise,
        scopes: [Pointer, Scalar],
        form: Form::Flag,
    }

    /// The global memory that the pointer reaches.
    ///
    /// Pointers with the same number share one memory-mapped port, and those with different numbers
    /// get their own. On a board, the numbers are those of its memories. Use it to spread buffers
    /// over memories, or to describe a port. If it is wrong, the kernel reads another memory than
    /// the one that holds the data.
    ///
    /// - Range: any.
    /// - SPIR-V: decoration `BufferLocationINTEL`.
    /// - LLVM: 5921 in `!spirv.ParameterDecorations`.
    /// - DPC++: `buffer_location<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![BufferLocation<1>];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct BufferLocation<const N: u32> as buffer_location {
        class: Hint,
        scopes: [Pointer],
        form: Form::Numbers(0..=u32::MAX),
    }

    /// The width of the address bus, in bits.
    ///
    /// A narrower bus needs fewer wires and smaller adders. Use it to match the size of the memory
    /// behind the port. If it is wrong, addresses beyond the width cannot be reached.
    ///
    /// - Range: any.
    /// - Rules: Needs `buffer_location`.
    /// - SPIR-V: decoration `MMHostInterfaceAddressWidthINTEL`.
    /// - LLVM: 6177 in `!spirv.ParameterDecorations`.
    /// - DPC++: `awidth<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![BufferLocation<1>, Awidth<20>];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct Awidth<const N: u32> as awidth {
        class: Hint,
        scopes: [Pointer],
        form: Form::Numbers(0..=u32::MAX),
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// The width of the data bus, in bits.
    ///
    /// It is how much one transfer moves. Use it to match the memory, and to feed an unrolled loop
    /// in one cycle. If it is wrong, a narrow bus takes several cycles for one access, and a wide
    /// one wastes area.
    ///
    /// - Range: any.
    /// - Rules: Needs `buffer_location`.
    /// - SPIR-V: decoration `MMHostInterfaceDataWidthINTEL`.
    /// - LLVM: 6178 in `!spirv.ParameterDecorations`.
    /// - DPC++: `dwidth<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![BufferLocation<1>, Dwidth<256>];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct Dwidth<const N: u32> as dwidth {
        class: Hint,
        scopes: [Pointer],
        form: Form::Numbers(0..=u32::MAX),
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// The cycles that a read takes; 0 is variable.
    ///
    /// With a fixed latency the compiler schedules reads exactly. With 0 the kernel waits for the
    /// memory's valid signal. Use it with the latency of on-chip RAM, and with 0 for external or
    /// shared memory. If it is wrong, the kernel takes data in a cycle in which it is not there.
    ///
    /// - Range: any.
    /// - Rules: Needs `buffer_location`.
    /// - SPIR-V: decoration `MMHostInterfaceLatencyINTEL`.
    /// - LLVM: 6179 in `!spirv.ParameterDecorations`.
    /// - DPC++: `latency<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![BufferLocation<1>, Latency<0>];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct Latency<const N: u32> as latency {
        class: Hint,
        scopes: [Pointer],
        form: Form::Numbers(0..=u32::MAX),
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// The directions that the port supports.
    ///
    /// The signals of an unused direction are left out. Use it for a buffer that is only an input
    /// or only an output. If it is wrong, the kernel's accesses in the missing direction have no
    /// port.
    ///
    /// - Range: `READ`, `WRITE` or `READ_WRITE`.
    /// - Rules: Needs `buffer_location`.
    /// - SPIR-V: decoration `MMHostInterfaceReadWriteModeINTEL`.
    /// - LLVM: 6180 in `!spirv.ParameterDecorations`.
    /// - DPC++: `read_write_mode_read`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![BufferLocation<1>, ReadWriteMode<READ>];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct ReadWriteMode<const MODE: u32> as read_write_mode {
        class: Hint,
        scopes: [Pointer],
        form: Form::Choice(&[("read", READ), ("write", WRITE), ("read_write", READ_WRITE)]),
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// The most transfers in one transaction.
    ///
    /// A burst moves consecutive words for one address. Use it for external memory, which is fast
    /// only in bursts. If it is wrong, the port asks for longer bursts than the memory takes, or
    /// wastes bandwidth on short ones.
    ///
    /// - Range: any.
    /// - Rules: Needs `buffer_location`.
    /// - SPIR-V: decoration `MMHostInterfaceMaxBurstINTEL`.
    /// - LLVM: 6181 in `!spirv.ParameterDecorations`.
    /// - DPC++: `maxburst<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![BufferLocation<1>, Latency<0>, Maxburst<8>];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct Maxburst<const N: u32> as maxburst {
        class: Hint,
        scopes: [Pointer],
        form: Form::Numbers(0..=u32::MAX),
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// Whether the memory may signal that it is busy.
    ///
    /// The port gets an input that holds a request until the memory takes it. Use it when the
    /// memory is shared, or cannot take a request in every cycle. If it is wrong, without it, a
    /// request to a busy memory is lost.
    ///
    /// - Range: `true`, the default, or `false`.
    /// - Rules: Needs `buffer_location`.
    /// - SPIR-V: decoration `MMHostInterfaceWaitRequestINTEL`.
    /// - LLVM: 6182 in `!spirv.ParameterDecorations`.
    /// - DPC++: `wait_request_requested`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![BufferLocation<1>, Latency<0>, WaitRequest];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct WaitRequest<const ON: bool = true> as wait_request {
        class: Hint,
        scopes: [Pointer],
        form: Form::Switch,
        needs [key::buffer_location]
            => "{Name} describes a memory-mapped port, so the same argument needs buffer_location.";
    }

    /// Promises that the address is a multiple of `N` bytes.
    ///
    /// Aligned accesses need no logic to shift bytes into place, and merge into wide ones more
    /// readily. Use it with a wide data bus, when you control the allocation. If it is wrong, the
    /// kernel reads and writes the wrong bytes.
    ///
    /// - Range: a power of two.
    /// - SPIR-V: decoration `Alignment`.
    /// - LLVM: `align` on the parameter.
    /// - DPC++: `alignment<N>`.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Alignment<64>];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct Alignment<const N: u32> as alignment {
        class: Promise,
        scopes: [Pointer],
        form: Form::Numbers(1..=u32::MAX),
        check |_| { not_power_of_two(N) } => "{Name} is {A}, which is not a power of two.";
    }

    /// Promises that no other argument reaches the same memory.
    ///
    /// The compiler then need not order accesses through this pointer against those through others.
    /// In a Rust kernel it follows from `&` and `&mut`. Use it on a compiled kernel whose buffers
    /// never overlap. If it is wrong, results are wrong where buffers overlap.
    ///
    /// - SPIR-V: decoration `FuncParamAttr NoAlias`.
    /// - LLVM: `noalias` on the parameter.
    /// - DPC++: only `[[intel::kernel_args_restrict]]`, for all pointers.
    ///
    /// ```
    /// # use kernel_knobs_properties::{catalogue::*, *};
    /// type Tuned = props![Restrict];
    /// # let _ = <Tuned as Valid<scope::Pointer>>::LIST;
    /// ```
    pub struct Restrict as restrict {
        class: Promise,
        scopes: [Pointer],
        form: Form::Flag,
    }
}
