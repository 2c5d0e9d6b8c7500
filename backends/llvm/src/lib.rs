//! Attaches kernel-knobs properties to LLVM IR as metadata.
