//! The constants that properties take. Those of different properties differ, so that a mix-up is
//! an error.

/// For [`Ivdep`](super::Ivdep) and [`LoopCoalesce`](super::LoopCoalesce): no limit. It is their default.
pub const UNLIMITED: u32 = u32::MAX;

/// For [`MaximumRegisters`](super::MaximumRegisters): the compiler chooses. It is the default.
pub const AUTOMATIC: u32 = u32::MAX;

/// For [`ReadWriteMode`](super::ReadWriteMode): the port only reads.
pub const READ: u32 = 0x101;
/// For [`ReadWriteMode`](super::ReadWriteMode): the port only writes.
pub const WRITE: u32 = 0x102;
/// For [`ReadWriteMode`](super::ReadWriteMode): the port reads and writes.
pub const READ_WRITE: u32 = 0x103;

/// For [`FpgaMemory`](super::FpgaMemory): the compiler chooses the kind of RAM. It is the default.
pub const ANY_RAM: u32 = 0x201;
/// For [`FpgaMemory`](super::FpgaMemory): small RAM made of logic blocks.
pub const MLAB: u32 = 0x202;
/// For [`FpgaMemory`](super::FpgaMemory): dedicated RAM blocks.
pub const BLOCK_RAM: u32 = 0x203;

/// For [`Merge`](super::Merge): the memories are stacked, one after the other.
pub const DEPTH: u32 = 0x301;
/// For [`Merge`](super::Merge): the memories lie side by side, in wider words.
pub const WIDTH: u32 = 0x302;

/// For [`DeviceHas`](super::DeviceHas): 16-bit floating point.
pub const FP16: u32 = 1 << 16;
/// For [`DeviceHas`](super::DeviceHas): 64-bit floating point.
pub const FP64: u32 = 1 << 17;
/// For [`DeviceHas`](super::DeviceHas): 64-bit atomic operations.
pub const ATOMIC64: u32 = 1 << 18;
