//! How much of a growing file is written, so that a resumed run can go on from there.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folder::unresumable;
use crate::Result;

/// The first bytes of a file.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub(super) struct Extent {
    pub length: u64,
    checksum: u32,
}

impl Extent {
    /// The extent with `bytes` added.
    pub fn and(self, bytes: &[u8]) -> Self {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        hasher.update(bytes);
        Self {
            length: self.length + bytes.len() as u64,
            checksum: hasher.finalize(),
        }
    }

    /// Checks that the file still starts with these bytes, and that each line of them is `sound`.
    pub fn check(self, path: &Path, mut sound: impl FnMut(&str) -> Result<()>) -> Result<()> {
        if self.length == 0 {
            return Ok(());
        }
        let unreadable = |cause| unresumable(format!("cannot read {}: {cause}", path.display()));
        let mut reader = BufReader::new(File::open(path).map_err(unreadable)?.take(self.length));
        let (mut found, mut line, mut lines) = (Self::default(), Vec::new(), Ok(()));
        while reader.read_until(b'\n', &mut line).map_err(unreadable)? > 0 {
            found = found.and(&line);
            lines = lines.and_then(|()| sound(&String::from_utf8_lossy(&line)));
            line.clear();
        }
        if found != self {
            let path = path.display();
            return Err(unresumable(format!("{path} has changed since the run")));
        }
        lines
    }
}
