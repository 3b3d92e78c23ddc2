//! The outside of a packed scene and of a checkpoint, which is the same in every format.
//!
//! ```text
//! MAGIC   format: u32   { name: 8 bytes, padded with spaces   length: u64   bytes }*   CRC-32: u32
//! ```
//!
//! Numbers are little-endian, and the checksum is of all that comes before it. A reader passes over
//! parts that it does not know.

use std::io::{self, Write};

use serde::de::DeserializeOwned;

use crate::{Error, Result};

pub(crate) const MAGIC: &[u8; 8] = b"\x89PLIANT\n";
/// The newest format. It rises when an earlier version of Pliant would misread a file.
const FORMAT: u32 = 1;
const NAME: usize = 8;

pub(crate) fn write(out: &mut dyn Write, parts: &[(&str, &[u8])]) -> io::Result<()> {
    let mut checksum = crc32fast::Hasher::new();
    let mut put = |bytes: &[u8]| {
        checksum.update(bytes);
        out.write_all(bytes)
    };
    put(MAGIC)?;
    put(&FORMAT.to_le_bytes())?;
    for (name, bytes) in parts {
        put(format!("{name:NAME$}").as_bytes())?;
        put(&(bytes.len() as u64).to_le_bytes())?;
        put(bytes)?;
    }
    out.write_all(&checksum.finalize().to_le_bytes())
}

/// Bytes whose checksum and format have been checked.
pub(crate) struct Envelope {
    /// Without the checksum.
    bytes: Vec<u8>,
    /// What errors call it.
    pub subject: String,
}

impl Envelope {
    pub fn open(mut bytes: Vec<u8>, subject: &str) -> Result<Self> {
        if !bytes.starts_with(MAGIC) && !MAGIC.starts_with(&bytes) {
            let error = Error::scene(format!("{subject} was not written by Pliant in this form"));
            return Err(error.with_remedy(
                "a checkpoint comes from `world.save`; a scene file is read by `Scene.load`",
            ));
        }
        let checked = (bytes.split_last_chunk())
            .filter(|(rest, sum)| crc32fast::hash(rest) == u32::from_le_bytes(**sum));
        let format = checked.and_then(|own| own.0.get(MAGIC.len()..)?.first_chunk().copied());
        match format.map(u32::from_le_bytes) {
            None => Err(damaged(
                subject,
                "it is cut short, or its checksum is wrong",
            )),
            Some(..=FORMAT) => {
                bytes.truncate(bytes.len() - 4);
                let subject = subject.to_owned();
                Ok(Self { bytes, subject })
            }
            Some(newer) => Err(Error::scene(format!(
                "{subject} is in format {newer}, and this version of Pliant reads format {FORMAT}"
            ))
            .with_remedy("upgrade Pliant")),
        }
    }

    pub fn part(&self, name: &str) -> Option<&[u8]> {
        let mut rest = &self.bytes[MAGIC.len() + 4..];
        loop {
            let (own, after) = rest.split_first_chunk::<NAME>()?;
            let (length, after) = after.split_first_chunk()?;
            let length = usize::try_from(u64::from_le_bytes(*length)).ok()?;
            let (bytes, after) = after.split_at_checked(length)?;
            if own.trim_ascii_end() == name.as_bytes() {
                return Some(bytes);
            }
            rest = after;
        }
    }

    /// A part that is MessagePack.
    pub fn decode<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let missing = || damaged(&self.subject, &format!("it has no {name}"));
        rmp_serde::from_slice(self.part(name).ok_or_else(missing)?)
            .map_err(|cause| damaged(&self.subject, &format!("in its {name}, {cause}")))
    }
}

pub(crate) fn damaged(subject: &str, how: &str) -> Error {
    Error::scene(format!("{subject} is damaged: {how}")).with_remedy("use another copy of it")
}
