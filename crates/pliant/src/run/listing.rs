//! A `.pvd` file that grows by a frame at a time, and is whole at every moment.
//!
//! A spare copy is brought up to date and renamed over it. Copying a long list for each frame would
//! take quadratic time, so then the file that was replaced is kept as the next spare.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use pliant_formats::DataSet;

use super::extent::Extent;
use super::folder::{unresumable, unwritable};
use crate::Result;

/// The bytes from which a list is long.
const LONG: u64 = 1 << 18;

#[derive(Debug)]
pub(super) struct Listing {
    path: PathBuf,
    /// All but the closing tags.
    pub extent: Extent,
    /// How many of those bytes the spare has.
    shared: u64,
}

impl Listing {
    /// Touches no file. A list without entries has none.
    pub fn new(path: PathBuf, extent: Extent) -> Self {
        Self {
            path,
            extent,
            shared: 0,
        }
    }

    /// Checks that the list is as it was left, and that its files are there.
    pub fn check(&self) -> Result<()> {
        self.extent.check(&self.path, |line| {
            let name = (line.rsplit_once(" file=\"")).and_then(|(_, rest)| rest.split('"').next());
            match name.map(|name| self.path.with_file_name(name)) {
                Some(file) if !is_whole(&file) => Err(unresumable(format!(
                    "{} is missing or cut short",
                    file.display()
                ))),
                _ => Ok(()),
            }
        })
    }

    /// Makes the file hold its extent and then `data_sets`, whatever followed before.
    pub fn append(&mut self, data_sets: &[DataSet]) -> Result<()> {
        if self.extent.length == 0 && data_sets.is_empty() {
            return Ok(());
        }
        self.replace(data_sets).map_err(|cause| {
            self.drop_spare();
            unwritable(&self.path, cause)
        })
    }

    fn replace(&mut self, data_sets: &[DataSet]) -> io::Result<()> {
        let (length, [spare, replaced]) = (self.extent.length, self.spares());
        let mut text = String::from(if length == 0 { DataSet::OPENING } else { "" });
        for data_set in data_sets {
            text += &data_set.entry()?;
        }
        let mut out = (File::options().write(true).create(true).truncate(false)).open(&spare)?;
        out.set_len(self.shared)?;
        out.seek(SeekFrom::End(0))?;
        if length > self.shared {
            let mut listed = File::open(&self.path)?;
            listed.seek(SeekFrom::Start(self.shared))?;
            if self.shared + io::copy(&mut listed.take(length - self.shared), &mut out)? < length {
                return Err(io::Error::other("another program has cut it short"));
            }
        }
        out.write_all([&text, DataSet::CLOSING].concat().as_bytes())?;
        drop(out);
        let is_linked = length >= LONG && fs::hard_link(&self.path, &replaced).is_ok();
        fs::rename(&spare, &self.path)?;
        let is_kept = is_linked && fs::rename(&replaced, &spare).is_ok();
        self.shared = if is_kept { length } else { 0 };
        self.extent = self.extent.and(text.as_bytes());
        Ok(())
    }

    fn spares(&self) -> [PathBuf; 2] {
        ["0.partial", "1.partial"].map(|ending| self.path.with_added_extension(ending))
    }

    pub fn drop_spare(&mut self) {
        self.shared = 0;
        for file in self.spares() {
            // One that stays is only clutter, which the next run here removes.
            let _ = fs::remove_file(file);
        }
    }
}

/// Whether a VTK file has its last tag. A power cut can leave one short, or padded with zeros.
fn is_whole(path: &Path) -> bool {
    let mut end = [0; 16];
    let read = |mut file: File| {
        file.seek(SeekFrom::End(-16))?;
        file.read_exact(&mut end)
    };
    // Opening a pipe would wait for ever.
    path.is_file()
        && File::open(path).and_then(read).is_ok()
        && end.trim_ascii_end().ends_with(b"</VTKFile>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_is_what_one_write_would_give() {
        let folder = tempfile::tempdir().unwrap();
        let [grown, whole] = ["grown.pvd", "whole.pvd"].map(|name| folder.path().join(name));
        let data_sets = Vec::from_iter((0..60).map(|frame| DataSet {
            time: f64::from(frame),
            part: 0,
            name: "é".repeat(LONG as usize / 40),
            file: format!("{frame}.vtu"),
        }));
        let holds = |count: usize| {
            pliant_formats::write_pvd(&whole, &data_sets[..count]).unwrap();
            assert!(fs::read(&grown).unwrap() == fs::read(&whole).unwrap());
        };
        let mut listing = Listing::new(grown.clone(), Extent::default());
        let mut extents = Vec::new();
        for (frame, data_set) in data_sets.chunks(1).enumerate() {
            listing.append(data_set).unwrap();
            extents.push(listing.extent);
            holds(frame + 1);
        }
        assert_eq!(listing.shared, extents[58].length);
        listing.drop_spare();
        let mut resumed = Listing::new(grown.clone(), extents[39]);
        resumed.append(&[]).unwrap();
        holds(40);
        resumed.append(&data_sets[40..42]).unwrap();
        holds(42);
    }
}
