//! What `apply` and `retarget` do with their result: it is written whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kernel_knobs::Report;
use tempfile::NamedTempFile;

use crate::{files, print};

#[derive(clap::Args)]
pub(crate) struct Output {
    /// Where to write the module, whole or not at all; it may be the input, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Fail if the target would ignore anything
    #[arg(long)]
    strict: bool,
}

impl Output {
    /// Refuses a name that promises the other format.
    pub(crate) fn check_format(&self, input: &Path) -> Result<()> {
        let (format, other) =
            if files::is_ir(input) { ("LLVM IR", "spv") } else { ("SPIR-V", "ll") };
        ensure!(
            !files::has_extension(&self.output, other),
            "{} would hold {format}, as the input does; llvm-spirv translates between the two",
            files::name(&self.output)
        );
        Ok(())
    }

    /// Writes the module and prints the report.
    pub(crate) fn deliver(&self, module: &[u8], report: &Report) -> Result<()> {
        if self.strict {
            report.strict()?;
        }
        let (path, report) = (&self.output, report.to_string());
        let cannot_write = || format!("cannot write {}", files::name(path));
        if path == Path::new("-") {
            print(module)?;
        } else if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            // A device or a pipe must not be renamed over.
            fs::write(path, module).with_context(cannot_write)?;
        } else {
            let (draft, destination) = draft(path, module).with_context(cannot_write)?;
            // The renaming comes last, so that no failure follows it.
            print(report.as_bytes()).context("cannot print the report")?;
            return draft.persist(destination).map(drop).with_context(cannot_write);
        }
        // The module may have gone to standard output.
        let _ = io::stderr().write_all(report.as_bytes());
        Ok(())
    }
}

/// Writes `bytes` beside the file that `path` leads to, and returns that file's own name too.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<(NamedTempFile, PathBuf)> {
    // This also fails for a cycle of links.
    let existing = match fs::metadata(path) {
        Ok(found) if found.permissions().readonly() => Err(io::ErrorKind::PermissionDenied.into()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }?;
    // `fs::canonicalize` would not follow a link to a file that is yet to be made.
    let mut path = std::path::absolute(path)?;
    while let Ok(next) = fs::read_link(&path) {
        path = path.with_file_name("").join(next);
    }
    // The default would be a file that only its owner can read.
    let create = |path: &Path| File::create_new(path);
    let mut draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    if let Some(existing) = existing {
        copy_access(&existing, draft.as_file())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok((draft, path))
}

fn copy_access(from: &Metadata, to: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(to, None, Some(from.gid()));
        let _ = fchown(to, Some(from.uid()), None);
    }
    to.set_permissions(from.permissions())
}
