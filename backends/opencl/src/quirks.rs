//! What some drivers need and cannot be asked for. They are known by the name of their platform.

/// The threads of Intel's FPGA emulator: its default, and the variable that sets another number.
const EMULATOR_THREADS: (usize, &str) = (32, "OCL_TBB_NUM_WORKERS");

/// Half of the stack that a thread gets on Linux when `ulimit -s` is unlimited, its usual least.
const POCL_PRIVATE_BYTES: u64 = 1 << 20;

/// Its vendor id and its extensions are those of Intel's boards too, which compile nothing.
pub(crate) fn is_fpga_emulator(platform: &str) -> bool {
    platform.contains("FPGA Emulation Platform")
}

/// Whether the driver of `other` must start before that of `platform`.
///
/// The emulator shares its pool of threads with Intel's CPU runtime. If that starts later, it cuts
/// the pool to one thread for each core, and designs hang from then on.
pub(crate) fn starts_before(other: &str, platform: &str) -> bool {
    other == "Intel(R) OpenCL" && is_fpga_emulator(platform)
}

/// What is wrong, unless this many tasks can run at once. The emulator gives each a thread, and a
/// design hangs if they run out. It counts the caller's thread, which only waits.
pub(crate) fn check_tasks(platform: &str, tasks: usize) -> Result<(), String> {
    let (default, variable) = EMULATOR_THREADS;
    let threads = std::env::var(variable).ok().and_then(|text| text.trim().parse().ok());
    let most = threads.unwrap_or(default).clamp(2, 256) - 1;
    if tasks <= most || !is_fpga_emulator(platform) {
        return Ok(());
    }
    Err(format!(
        "the design has {tasks} tasks, the host's ends of pipes included, but the FPGA emulator \
         runs {most} at once; set {variable} to one more than is needed, up to 256"
    ))
}

/// The most that the arrays of a work-group's items may take together. PoCL puts them on the stack
/// of a thread, and does not check that they fit. Other drivers lower the size of groups.
pub(crate) fn private_bytes(platform: &str) -> u64 {
    if platform == "Portable Computing Language" { POCL_PRIVATE_BYTES } else { u64::MAX }
}
