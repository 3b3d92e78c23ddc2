//! Why a mesh file was refused.

use std::fmt;
use std::path::{Path, PathBuf};

/// A mesh file that could not be read. It is shown as `file:line: cause; remedy`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadError {
    /// The file at fault, which for TetGen may be the other of the pair.
    pub path: PathBuf,
    /// The line at fault, counted from 1, unless the file as a whole is.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
}

impl ReadError {
    pub(super) fn new(
        path: &Path,
        line: Option<usize>,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self {
            path: path.to_owned(),
            line,
            cause: cause.into(),
            remedy: remedy.into(),
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(out, ":{line}")?;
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
