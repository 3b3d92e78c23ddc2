//! A file's bytes.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::read::error::{Place, ReadError, Spot};
use crate::read::{files, limits};

/// Refuses what is missing, and folders, pipes and devices.
pub fn check(path: &Path) -> Result<(), ReadError> {
    length(path).map(drop)
}

pub fn length(path: &Path) -> Result<u64, ReadError> {
    if let Some(length) = files::length(path).map_err(|error| unreadable(path, &error))? {
        return Ok(length);
    }
    let remedy = "give the path of a file, and not of a folder, a pipe or a device";
    Err(ReadError::new(
        path,
        Place::File,
        "this is not a file",
        remedy,
    ))
}

pub fn read(path: &Path) -> Result<Vec<u8>, ReadError> {
    read_up_to(path, limits::BYTES)
}

pub fn read_up_to(path: &Path, most: u64) -> Result<Vec<u8>, ReadError> {
    limits::check(Spot(path, Place::File), length(path)?, most, "bytes in it")?;
    files::read(path).map_err(|error| unreadable(path, &error))
}

/// For a file that may be text: what has a byte-order mark becomes UTF-8 without one.
pub fn without_mark(bytes: Vec<u8>) -> Vec<u8> {
    match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => bytes[mark..].to_vec(),
        Some((encoding, _)) => encoding.decode(&bytes).0.into_owned().into_bytes(),
        None => bytes,
    }
}

fn unreadable(path: &Path, error: &io::Error) -> ReadError {
    if error.kind() == ErrorKind::NotFound {
        return ReadError::new(path, Place::File, "there is no such file", "check the path");
    }
    let cause = format!("cannot read the file: {error}");
    ReadError::new(
        path,
        Place::File,
        cause,
        "check the path and its permissions",
    )
}
