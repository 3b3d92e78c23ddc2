//! The files of an export. They are written in a folder of their own, and take their places only
//! when all are whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Error, ErrorKind, Result};

/// The folder of OBJ sequences.
const SEQUENCES: &str = "obj";

/// Where an export goes, from the run's folder.
#[derive(Clone, Debug)]
pub(super) enum Destination {
    File(String),
    /// The start of the names of numbered OBJ files.
    Sequence(String),
}

impl Destination {
    /// The path of one of `frames` files, from the run's folder.
    pub fn path(&self, frame: usize, frames: usize) -> PathBuf {
        let digits = (frames.max(1) - 1).to_string().len().max(4);
        match self {
            Self::File(name) => name.into(),
            Self::Sequence(stem) => {
                Path::new(SEQUENCES).join(format!("{stem}_{frame:0digits$}.obj"))
            }
        }
    }

    /// What an earlier export left there, if it may be replaced.
    pub fn claim(&self, folder: &Path, overwrite: bool) -> Result<Vec<PathBuf>> {
        let mut found = match self {
            Self::File(name) => vec![folder.join(name)],
            Self::Sequence(stem) => {
                let is_frame = |name: &str| {
                    let number = name.strip_prefix(stem)?.strip_prefix('_')?;
                    number.strip_suffix(".obj")?.parse::<usize>().ok()
                };
                let entries = fs::read_dir(folder.join(SEQUENCES)).into_iter().flatten();
                let frames = (entries.flatten())
                    .filter(|own| own.file_name().to_str().and_then(is_frame).is_some());
                frames.map(|own| own.path()).collect()
            }
        };
        found.retain(|path| path.symlink_metadata().is_ok());
        match found.iter().min() {
            Some(path) if !overwrite => Err(Error::scene(format!("{} exists", path.display()))
                .with_remedy("move it away, or replace it with --overwrite (overwrite=True)")),
            _ => Ok(found),
        }
    }
}

pub(super) struct Staging<'a> {
    folder: &'a Path,
    waiting: TempDir,
    /// From the run's folder. Each waits under its number in this list.
    files: Vec<PathBuf>,
}

impl<'a> Staging<'a> {
    pub fn new(folder: &'a Path) -> Result<Self> {
        let waiting = (tempfile::Builder::new().prefix(".export-")).tempdir_in(folder);
        Ok(Self {
            folder,
            waiting: waiting.map_err(|cause| unwritable(folder, cause))?,
            files: Vec::new(),
        })
    }

    /// Writes a file that will go to `path`. `content` may wrap an [`Error`] in its own.
    pub fn write(
        &mut self,
        path: PathBuf,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let written = File::create(self.place(self.files.len())).and_then(|file| {
            let mut out = BufWriter::new(file);
            content(&mut out).and_then(|()| out.flush())
        });
        written.map_err(|cause| unwritable(&self.folder.join(&path), cause))?;
        self.files.push(path);
        Ok(())
    }

    /// Puts the files in their places, removes what is left of the `earlier` ones, and lists them.
    pub fn commit(self, mut earlier: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        let paths = Vec::from_iter(self.files.iter().map(|own| self.folder.join(own)));
        for (number, path) in paths.iter().enumerate() {
            (fs::create_dir_all(path.parent().unwrap_or(self.folder)))
                .and_then(|()| fs::rename(self.place(number), path))
                .map_err(|cause| unwritable(path, cause))?;
        }
        let new = std::collections::BTreeSet::from_iter(&paths);
        earlier.retain(|path| !new.contains(path));
        for path in earlier {
            fs::remove_file(&path).map_err(|cause| unwritable(&path, cause))?;
        }
        Ok(paths)
    }

    fn place(&self, number: usize) -> PathBuf {
        self.waiting.path().join(number.to_string())
    }
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    let cause = match cause.downcast::<Error>() {
        Ok(own) => return own,
        Err(cause) => cause,
    };
    let message = format!("cannot write {}: {cause}", path.display());
    match cause.kind() {
        io::ErrorKind::InvalidInput => Error::scene(message),
        _ => Error::new(ErrorKind::Write, message).with_remedy(
            "the run's folder must be one that can be written to, on a disk with space",
        ),
    }
}
