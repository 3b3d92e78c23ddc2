//! Why a mesh file was refused.

use std::fmt;
use std::path::{Path, PathBuf};

pub(super) const DAMAGED: &str = "correct the file, or export the mesh again";
pub(super) const CUT_SHORT: &str = "it may have been cut short, so copy or export it again";

/// Where in a file something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The file as a whole.
    File,
    /// Counted from 1.
    Line(usize),
    /// Counted from 0.
    Byte(usize),
    /// Such as cell 7, numbered as the format numbers them.
    Item(&'static str, usize),
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File => write!(out, "in the file"),
            Self::Line(line) => write!(out, "on line {line}"),
            Self::Byte(byte) => write!(out, "at byte {byte}"),
            Self::Item(kind, number) => write!(out, "in {kind} {number}"),
        }
    }
}

/// A place, with its file.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a>(pub &'a Path, pub Place);

impl Spot<'_> {
    pub fn error(self, cause: impl Into<String>, remedy: impl Into<String>) -> ReadError {
        ReadError::new(self.0, self.1, cause, remedy)
    }

    /// For a fault that only a new file mends.
    pub fn damaged(self, cause: impl Into<String>) -> ReadError {
        self.error(cause, DAMAGED)
    }

    pub fn expected(self, what: &str, found: &str) -> ReadError {
        let remedy = if found.contains([',', ';']) {
            "write decimals with a point, and separate numbers by spaces"
        } else {
            DAMAGED
        };
        self.error(format!("expected {what}, found {}", quoted(found)), remedy)
    }
}

/// A mesh file that could not be read. It is shown as `file:line: cause; remedy`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadError {
    /// The file at fault, which for TetGen may be the other of the pair.
    pub path: PathBuf,
    /// Where the fault is.
    pub place: Place,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
}

impl ReadError {
    pub(super) fn new(
        path: &Path,
        place: Place,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self {
            path: path.to_owned(),
            place,
            // A library's message may repeat a piece of the file.
            cause: cause.into().replace(char::is_control, " "),
            remedy: remedy.into(),
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.path.display())?;
        match self.place {
            Place::File => {}
            Place::Line(line) => write!(out, ":{line}")?,
            place => write!(out, ": {place}")?,
        }
        write!(out, ": {}; {}", self.cause, self.remedy)
    }
}

impl std::error::Error for ReadError {}

/// A piece of a file, short and free of control characters, to be shown in a message.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    let mut shown = String::new();
    for character in text.chars().take(LONGEST) {
        match character {
            '\\' | '\'' | '"' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    let is_cut = text.chars().nth(LONGEST).is_some();
    format!("`{shown}{}`", if is_cut { "..." } else { "" })
}

/// The choices that a message offers, cut short if they are very many.
pub(super) fn listed(choices: &[String]) -> String {
    const MOST: usize = 50;
    match choices.split_at_checked(MOST) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => choices.join(", "),
    }
}
