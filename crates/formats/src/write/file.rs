//! Replacing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// A file that could not be written. What was at its path before is still there.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}{}", path.display(), remedy(cause))]
#[non_exhaustive]
pub struct WriteError {
    /// The file.
    pub path: PathBuf,
    /// The system's error, or one of kind `InvalidInput` for content that the format cannot hold.
    pub cause: io::Error,
}

fn remedy(cause: &io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::InvalidInput => "",
        ErrorKind::NotFound => "; create its folder first",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "; free some space on the disk",
        _ => "; choose a place that can be written to",
    }
}

pub(super) fn invalid(message: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, message)
}

/// Writes beside `path` and then renames, so that a reader never sees half a file, even if this
/// program is killed. The folder must exist.
pub fn write_atomically(
    path: impl AsRef<Path>,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), WriteError> {
    let path = path.as_ref();
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    let failed = |cause| WriteError {
        path: path.to_owned(),
        cause,
    };
    let mut out = BufWriter::new(File::create(&partial).map_err(failed)?);
    let written = content(&mut out).and_then(|()| out.flush());
    drop(out);
    written
        .and_then(|()| fs::rename(&partial, path))
        .map_err(|cause| {
            // The first failure is the one to report.
            let _ = fs::remove_file(&partial);
            failed(cause)
        })
}
