//! Reads files up to a limit, and writes them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kernel_knobs::Printable;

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

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).with_context(|| format!("cannot write {}", name(path)))
}

/// Writes beside the file and renames, so that a failure leaves the file as it was.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    let path = match &existing {
        // A device or a pipe must not be renamed over.
        Some(found) if !found.is_file() => return fs::write(path, bytes),
        Some(found) if found.permissions().readonly() => {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        // Writes through a symbolic link.
        Some(_) => fs::canonicalize(path)?,
        None => std::path::absolute(path)?,
    };
    // The default would be a file that only its owner can read.
    let create = |path: &Path| File::create_new(path);
    let mut temporary = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    if let Some(found) = existing {
        temporary.as_file().set_permissions(found.permissions())?;
    }
    temporary.write_all(bytes)?;
    temporary.as_file().sync_all()?;
    temporary.persist(&path)?;
    Ok(())
}
