//! The folder of results, the names in it, and the lock that keeps a second run out.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use crate::view::{REEL, REPORT};
use crate::{Error, ErrorKind, Result};

pub(super) const COLLECTION: &str = "result.pvd";
pub(super) const ELEMENTS: &str = "elements.pvd";
pub(super) const SUMMARY: &str = "summary.json";
pub(super) const HISTORY: &str = "history.csv";
pub(super) const CHECKPOINT: &str = "checkpoint.pliant";
const FRAMES: &str = "frames";
/// It is never removed, or two runs could each lock a file of this name.
const LOCK: &str = ".lock";

/// What a run writes beside its checkpoint. The lists come first, so that they go before their files.
const RECORDS: [&str; 6] = [COLLECTION, ELEMENTS, SUMMARY, HISTORY, REPORT, REEL];

/// The bytes that are held back in the lock file, so that a full disk has room for the summary.
const RESERVE: usize = 1 << 16;

#[derive(Debug)]
pub(super) struct Folder {
    path: PathBuf,
    /// The system releases the lock however the process ends.
    lock: Option<File>,
}

impl Folder {
    /// Checks that `path` can be a folder, and that no run is writing to it. Changes no result.
    pub fn claim(path: &Path) -> Result<Self> {
        let unusable = |cause| Error::scene(format!("cannot use {path:?} for results: {cause}"));
        if path.exists() && !path.is_dir() {
            return Err(unusable("it is a file".to_owned()).with_remedy("name a folder"));
        }
        let mut folder = Self {
            path: std::path::absolute(path).map_err(|cause| unusable(cause.to_string()))?,
            lock: None,
        };
        if folder.file(LOCK).exists() || folder.file(CHECKPOINT).exists() {
            folder.lock()?;
        }
        Ok(folder)
    }

    /// Locks the folder, unless it holds results that may not be replaced.
    pub fn take(&mut self, overwrite: bool) -> Result<()> {
        self.check_replaceable(overwrite)?;
        self.lock()?;
        // Another run may have come and gone just before the lock.
        self.check_replaceable(overwrite)
    }

    /// Creates the folder, and keeps other runs out of it.
    fn lock(&mut self) -> Result<()> {
        if self.lock.is_some() {
            return Ok(());
        }
        fs::create_dir_all(&self.path).map_err(|cause| unwritable(&self.path, cause))?;
        let path = self.file(LOCK);
        let opened = (File::options().write(true).create(true).truncate(false)).open(&path);
        let file = opened.map_err(|cause| unwritable(&path, cause))?;
        // Any other error is that of a file system without locks, where runs must still work.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            let message = format!("another run is writing to {}", self.path.display());
            return Err(Error::scene(message).with_remedy("let it end, or choose another folder"));
        }
        self.lock = Some(file);
        Ok(())
    }

    /// The name of some result that is here already.
    pub fn earlier(&self) -> Result<Option<String>> {
        let mut named = RECORDS.into_iter().chain([CHECKPOINT]);
        if let Some(name) = named.find(|name| self.file(name).symlink_metadata().is_ok()) {
            return Ok(Some(name.to_owned()));
        }
        Ok(names(&self.file(FRAMES))?.find(|name| frame_of(name).is_some()))
    }

    pub fn check_replaceable(&self, overwrite: bool) -> Result<()> {
        let Some(earlier) = self.earlier()?.filter(|_| !overwrite) else {
            return Ok(());
        };
        let message = format!("{} already holds results ({earlier})", self.path.display());
        Err(Error::scene(message).with_remedy(
            "choose another folder, replace them with --overwrite, or go on with --resume \
             (in Python, overwrite=True or resume=True)",
        ))
    }

    /// Removes all results but the checkpoint.
    pub fn clear(&self) -> Result<()> {
        RECORDS.into_iter().try_for_each(|name| self.remove(name))?;
        self.keep_frames(0)
    }

    /// Removes the files of all frames but the first `count`, and what a kill left half written.
    pub fn keep_frames(&self, count: usize) -> Result<()> {
        let frames = self.file(FRAMES);
        fs::create_dir_all(&frames).map_err(|cause| unwritable(&frames, cause))?;
        for name in names(&frames)? {
            let whole = partial_of(&name);
            if frame_of(whole.unwrap_or(&name)).is_some_and(|at| at >= count || whole.is_some()) {
                self.remove(&format!("{FRAMES}/{name}"))?;
            }
        }
        let is_ours = |name| name == CHECKPOINT || RECORDS.contains(&name);
        for name in Vec::from_iter(names(&self.path)?).iter() {
            if partial_of(name).is_some_and(is_ours) {
                self.remove(name)?;
            }
        }
        Ok(())
    }

    /// Removes a file, if it is there.
    pub fn remove(&self, name: &str) -> Result<()> {
        match fs::remove_file(self.file(name)) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(unwritable(&self.file(name), cause))
            }
            _ => Ok(()),
        }
    }

    /// Holds back some room on the disk, if there is any, until [`release`](Self::release).
    pub fn reserve(&self) {
        self.release();
        if let Some(mut file) = self.lock.as_ref() {
            // One write: under a limit on the size of files, a second would raise a signal.
            let _ = file
                .rewind()
                .and_then(|()| file.write(&vec![b' '; RESERVE]));
        }
    }

    pub fn release(&self) {
        if let Some(file) = &self.lock {
            let _ = file.set_len(0);
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// The name of one body's file in one frame. It holds no text of the user's.
    pub fn frame_name(frame: usize, body: usize) -> String {
        format!("{FRAMES}/frame{frame:06}_body{body}.vtu")
    }

    /// The name of the file of the tetrahedra that fill a body's surface.
    pub fn elements_name(frame: usize, body: usize) -> String {
        format!("{FRAMES}/elements{frame:06}_body{body}.vtu")
    }
}

impl Drop for Folder {
    /// Closing would not be enough: a forked process shares the lock.
    fn drop(&mut self) {
        if let Some(file) = &self.lock {
            let _ = file.unlock();
        }
    }
}

/// The names in a folder, which need not exist.
fn names(folder: &Path) -> Result<impl Iterator<Item = String> + use<>> {
    let entries = folder.is_dir().then(|| fs::read_dir(folder)).transpose();
    let entries = entries.map_err(|cause| unwritable(folder, cause))?;
    Ok((entries.into_iter().flatten()).filter_map(|own| own.ok()?.file_name().into_string().ok()))
}

/// The frame to which a file belongs, if a run wrote it.
fn frame_of(name: &str) -> Option<usize> {
    let kinds = ["frame", "elements", "shape"];
    let numbers = kinds.iter().find_map(|kind| name.strip_prefix(kind))?;
    let (frame, body) = numbers.strip_suffix(".vtu")?.split_once("_body")?;
    body.parse::<usize>().and(frame.parse()).ok()
}

/// The file that `NAME.NUMBER.partial` was to become.
fn partial_of(name: &str) -> Option<&str> {
    let (whole, number) = name.strip_suffix(".partial")?.rsplit_once('.')?;
    number.parse::<u32>().is_ok().then_some(whole)
}

pub(super) fn unwritable(path: &Path, cause: io::Error) -> Error {
    write_error(format!("cannot write {}: {cause}", path.display()))
        .with_remedy("choose a folder that can be written to, on a disk with space")
}

pub(super) fn write_error(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Write, cause.to_string())
}

/// Why a run cannot go on from its checkpoint.
pub(super) fn unresumable(cause: impl fmt::Display) -> Error {
    Error::scene(format!("cannot resume: {cause}")).with_remedy(
        "choose another folder, or start again with --overwrite (in Python, overwrite=True)",
    )
}
