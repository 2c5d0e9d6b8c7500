//! Writes, reads, tunes and retargets SPIR-V modules for kernel-knobs.
