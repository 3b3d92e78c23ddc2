//! The folder of results, and the names in it.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use crate::{Error, ErrorKind, Result};

pub(super) const COLLECTION: &str = "result.pvd";
pub(super) const ELEMENTS: &str = "elements.pvd";
pub(super) const SUMMARY: &str = "summary.json";
pub(super) const HISTORY: &str = "history.csv";
const FRAMES: &str = "frames";

#[derive(Debug)]
pub(super) struct Folder(PathBuf);

impl Folder {
    /// Checks that results may go to `path`. Changes nothing.
    pub fn claim(path: &Path, overwrite: bool) -> Result<Self> {
        let unusable = |cause| Error::scene(format!("cannot use {path:?} for results: {cause}"));
        let folder = Self(std::path::absolute(path).map_err(|cause| unusable(cause.to_string()))?);
        if path.exists() && !path.is_dir() {
            return Err(unusable("it is a file".to_owned()).with_remedy("name a folder"));
        }
        match folder.results()?.first() {
            Some(earlier) if !overwrite => Err(Error::scene(format!(
                "{} already holds results ({})",
                path.display(),
                earlier.file_name().unwrap_or_default().display()
            ))
            .with_remedy("choose another folder with --out, or replace them with --overwrite")),
            _ => Ok(folder),
        }
    }

    /// Creates the folder, and removes the results that [`claim`](Self::claim) allowed to go.
    pub fn prepare(&self) -> Result<()> {
        let frames = self.file(FRAMES);
        fs::create_dir_all(&frames).map_err(|cause| unwritable(&frames, cause))?;
        (self.results()?.iter())
            .try_for_each(|file| fs::remove_file(file).map_err(|cause| unwritable(file, cause)))
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// The name of one body's file in one frame. It holds no text of the user's.
    pub fn frame_name(frame: usize, body: usize) -> String {
        format!("{FRAMES}/frame{frame:06}_body{body}.vtu")
    }

    /// The name of the file of the tetrahedra that fill a body's surface.
    pub fn elements_name(frame: usize, body: usize) -> String {
        format!("{FRAMES}/elements{frame:06}_body{body}.vtu")
    }

    /// The files here whose names a run writes.
    fn results(&self) -> Result<Vec<PathBuf>> {
        let named = [COLLECTION, ELEMENTS, SUMMARY, HISTORY].map(|name| self.file(name));
        let mut found = Vec::from_iter(
            named
                .into_iter()
                .filter(|file| file.symlink_metadata().is_ok()),
        );
        let frames = self.file(FRAMES);
        if frames.is_dir() {
            let unreadable = |cause| unwritable(&frames, cause);
            for entry in fs::read_dir(&frames).map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?;
                if entry.file_name().to_str().is_some_and(is_frame) {
                    found.push(entry.path());
                }
            }
        }
        Ok(found)
    }
}

fn is_frame(name: &str) -> bool {
    let numbers = || {
        (name.strip_prefix("frame").or(name.strip_prefix("elements")))?
            .strip_suffix(".vtu")?
            .split_once("_body")
    };
    numbers().is_some_and(|(frame, body)| [frame, body].iter().all(|n| n.parse::<u64>().is_ok()))
}

pub(super) fn unwritable(path: &Path, cause: io::Error) -> Error {
    write_error(format!("cannot write {}: {cause}", path.display()))
        .with_remedy("choose a folder that can be written to, on a disk with space")
}

pub(super) fn write_error(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Write, cause.to_string())
}
