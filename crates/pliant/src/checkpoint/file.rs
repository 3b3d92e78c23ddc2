//! A checkpoint's way to and from the disk.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
use std::path::Path;

use crate::scene::envelope::{self, Envelope, MAGIC};
use crate::{Error, ErrorKind, Result};

/// Writes beside `path`, waits for the disk, and then renames, so that after a kill or a power cut
/// there is the old file or the new one.
pub(super) fn write(path: &Path, parts: &[(&str, &[u8])]) -> Result<()> {
    // Two threads, or two machines that share a disk, must not write into one file.
    let number = getrandom::u32().unwrap_or_else(|_| std::process::id());
    let partial = path.with_added_extension(format!("{number}.partial"));
    let replace = || {
        let mut out = BufWriter::new(File::create(&partial)?);
        envelope::write(&mut out, parts)?;
        out.into_inner()?.sync_all()?;
        fs::rename(&partial, path)
    };
    replace().map_err(|cause: io::Error| {
        // The first failure is the one to report.
        let _ = fs::remove_file(&partial);
        let remedy = match cause.kind() {
            io::ErrorKind::NotFound => "create its folder first",
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                "free some space on the disk"
            }
            _ => "choose a file that can be written",
        };
        let message = format!("cannot write {}: {cause}", path.display());
        Error::new(ErrorKind::Write, message).with_remedy(remedy)
    })?;
    // Not every system can sync a folder, and the file is whole either way.
    let _ = File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all());
    Ok(())
}

pub(super) fn read(path: &Path) -> Result<Envelope> {
    let load = || {
        // Opening a pipe would wait for ever.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        (&mut file)
            .take(MAGIC.len() as u64)
            .read_to_end(&mut bytes)?;
        if bytes == MAGIC {
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    };
    let bytes = load().map_err(|cause| {
        Error::scene(format!("cannot read {}: {cause}", path.display()))
            .with_remedy("give the path of a checkpoint")
    })?;
    Envelope::open(bytes, &path.display().to_string())
}
