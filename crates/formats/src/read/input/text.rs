//! A text file as numbered lines of fields.

use std::path::{Path, PathBuf};
use std::str::SplitWhitespace;

use glam::DVec3;

use super::file;
use super::number::coordinate;
use crate::read::error::{CUT_SHORT, Place, ReadError, Spot};

pub struct Text {
    path: PathBuf,
    content: String,
}

impl Text {
    /// Bytes that are not UTF-8 are harmless in comments and names, and are refused in numbers.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        Ok(Self::new(path, &file::read(path)?))
    }

    pub fn new(path: &Path, bytes: &[u8]) -> Self {
        let (content, ..) = encoding_rs::UTF_8.decode(bytes);
        Self {
            path: path.to_owned(),
            content: content.replace("\r\n", "\n").replace('\r', "\n"),
        }
    }

    /// The lines that are not blank once everything from `comment` on is dropped.
    pub fn lines(&self, comment: Option<char>) -> Lines<'_> {
        Lines {
            path: &self.path,
            rest: &self.content,
            number: 0,
            comment,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

pub struct Lines<'a> {
    path: &'a Path,
    rest: &'a str,
    number: usize,
    comment: Option<char>,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        while !self.rest.is_empty() {
            let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
            self.rest = rest;
            self.number += 1;
            let end = self.comment.and_then(|comment| line.find(comment));
            let text = line[..end.unwrap_or(line.len())].trim();
            if !text.is_empty() {
                return Some(Line {
                    path: self.path,
                    number: self.number,
                    text,
                });
            }
        }
        None
    }
}

impl<'a> Lines<'a> {
    /// The next line, which must hold `what`.
    pub fn require(&mut self, what: impl std::fmt::Display) -> Result<Line<'a>, ReadError> {
        self.next().ok_or_else(|| {
            let place = match self.number {
                0 => Place::File,
                number => Place::Line(number),
            };
            Spot(self.path, place).error(format!("the file ends before {what}"), CUT_SHORT)
        })
    }

    /// Refuses a count, given on `header`, of more `things` than the rest of the file has bytes.
    pub fn check_room(&self, header: Line, count: usize, things: &str) -> Result<(), ReadError> {
        let bytes = self.rest.len();
        if count <= bytes {
            return Ok(());
        }
        Err(header.error(
            format!("the header promises {count} {things}, but only {bytes} bytes follow"),
            "correct the count or, if the file was cut short, copy or export it again",
        ))
    }
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub path: &'a Path,
    pub number: usize,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    pub fn spot(&self) -> Spot<'a> {
        Spot(self.path, Place::Line(self.number))
    }

    pub fn error(&self, cause: impl Into<String>, remedy: impl Into<String>) -> ReadError {
        self.spot().error(cause, remedy)
    }

    pub fn expected(&self, what: &str, found: &str) -> ReadError {
        self.spot().expected(what, found)
    }

    pub fn fields(&self) -> SplitWhitespace<'a> {
        self.text.split_whitespace()
    }

    pub fn whole(&self, field: &str, what: &str) -> Result<usize, ReadError> {
        field
            .parse()
            .map_err(|_| self.expected(&format!("a whole number for {what}"), field))
    }

    pub fn real(&self, field: &str) -> Result<f64, ReadError> {
        field.parse().map_err(|_| self.expected("a number", field))
    }

    /// The point in the first three of `fields`. The others must be numbers, and are dropped.
    pub fn point(&self, fields: &[&str]) -> Result<DVec3, ReadError> {
        let Some((coordinates, others)) = fields.split_first_chunk::<3>() else {
            return Err(self.expected("three coordinates", self.text));
        };
        let mut point = DVec3::ZERO;
        for (axis, field) in coordinates.iter().enumerate() {
            point[axis] = coordinate(self.spot(), self.real(field)?)?;
        }
        for field in others {
            self.real(field)?;
        }
        Ok(point)
    }
}
