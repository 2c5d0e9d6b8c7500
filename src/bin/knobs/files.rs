//! Reads files up to a limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kernel_knobs::{Printable, llvm, spirv};

/// A path as it goes into a message.
pub(crate) fn name(path: &Path) -> String {
    Printable(&path.to_string_lossy()).to_string()
}

pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        // A pipe does not tell its length, so it is checked again afterwards.
        let is_within = file.metadata()?.len() <= limit as u64
            && file.take(limit as u64 + 1).read_to_end(&mut bytes)? <= limit;
        ensure!(is_within, "too large: the limit is {} MiB", limit >> 20);
        Ok(bytes)
    };
    read().with_context(|| name(path))
}

pub(crate) fn read_module(path: &Path) -> Result<Vec<u8>> {
    read(path, if is_ir(path) { llvm::Module::MAX_BYTES } else { spirv::Module::MAX_BYTES })
}

/// Whether the name is that of LLVM IR as text. Any other is taken for SPIR-V.
pub(crate) fn is_ir(path: &Path) -> bool {
    has_extension(path, "ll")
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}
