//! A cursor for formats that have words for headings, and numbers as either text or binary.

use std::path::Path;

use glam::DVec3;

use super::number::{Endian, Number, coordinate, whole};
use crate::read::error::{CUT_SHORT, Place, ReadError, Spot, quoted};

#[derive(Clone)]
pub struct Scanner<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    at: usize,
    /// The line of `at`, until something binary has been read.
    line: Option<usize>,
    /// The place of what was read last.
    place: Place,
    is_in_row: bool,
    /// How numbers are stored, unless as text.
    pub binary: Option<Endian>,
    /// What opens a comment, which runs to the end of its line.
    pub comment: Option<u8>,
}

impl<'a> Scanner<'a> {
    pub fn new(path: &'a Path, bytes: &'a [u8]) -> Self {
        Self {
            path,
            bytes,
            at: 0,
            line: Some(1),
            place: Place::File,
            is_in_row: false,
            binary: None,
            comment: None,
        }
    }

    /// Where the word or number that was read last begins.
    pub fn spot(&self) -> Spot<'a> {
        Spot(self.path, self.place)
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    /// The next word, or in a row the next on its line.
    pub fn word(&mut self) -> Option<&'a str> {
        self.skip_space();
        let word = self.take_until(|byte| byte.is_ascii_whitespace());
        (!word.is_empty()).then(|| str::from_utf8(word).unwrap_or("\u{fffd}"))
    }

    /// The next word, which must be there for `what`.
    pub fn require(&mut self, what: &str) -> Result<&'a str, ReadError> {
        self.word().ok_or_else(|| self.missing(what))
    }

    /// Passes `keyword`, in either case.
    pub fn expect(&mut self, keyword: &str) -> Result<(), ReadError> {
        let what = format!("`{keyword}`");
        match self.require(&what)? {
            word if word.eq_ignore_ascii_case(keyword) => Ok(()),
            word => Err(self.spot().expected(&what, word)),
        }
    }

    /// What is left of the line, trimmed. The cursor goes to the first byte of the next.
    pub fn rest_of_line(&mut self) -> String {
        let text = self.take_until(is_line_end).trim_ascii();
        self.pass_line_end();
        String::from_utf8_lossy(text).into_owned()
    }

    /// The next line that is not blank, without any quotes around it.
    pub fn quoted_line(&mut self) -> Result<String, ReadError> {
        self.skip_space();
        match self.rest_of_line() {
            line if line.is_empty() => Err(self.missing("a name")),
            line => Ok(line.trim_matches('"').to_owned()),
        }
    }

    /// Passes everything up to and including `marker`, if it comes.
    pub fn skip_past(&mut self, marker: &str) -> Result<(), ReadError> {
        let mut windows = self.rest().windows(marker.len());
        let found = windows.position(|window| window == marker.as_bytes());
        let end = found.map_or(self.bytes.len(), |start| self.at + start + marker.len());
        if self.binary.is_some() {
            self.line = None;
        }
        while self.at < end {
            if !self.pass_line_end() {
                self.at += 1;
            }
        }
        match found {
            Some(_) => Ok(()),
            None => Err(self.missing(&quoted(marker))),
        }
    }

    /// Reads what in text must fill one line. Otherwise a lost number would shift all the others,
    /// and be noticed far from its place.
    pub fn row<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        if self.binary.is_some() {
            return read(self);
        }
        self.skip_space();
        self.is_in_row = true;
        let value = read(self)?;
        if let Some(word) = self.word() {
            return Err(self.spot().expected("the end of the line", word));
        }
        self.is_in_row = false;
        Ok(value)
    }

    /// `kind` matters only in a binary file.
    pub fn real(&mut self, kind: Number, what: &str) -> Result<f64, ReadError> {
        let Some(endian) = self.binary else {
            let word = self.require(what)?;
            return word.parse().map_err(|_| self.spot().expected(what, word));
        };
        (self.line, self.place) = (None, Place::Byte(self.at));
        let value = kind.decode(self.rest(), endian);
        let value = value.ok_or_else(|| self.missing(what))?;
        self.at += kind.size();
        Ok(value)
    }

    pub fn whole(&mut self, kind: Number, what: &str) -> Result<usize, ReadError> {
        let value = self.real(kind, what)?;
        whole(self.spot(), value, what)
    }

    pub fn skip(&mut self, count: usize, kind: Number, what: &str) -> Result<(), ReadError> {
        (0..count).try_for_each(|_| self.real(kind, what).map(drop))
    }

    pub fn point(&mut self, kind: Number) -> Result<DVec3, ReadError> {
        let mut point = DVec3::ZERO;
        for axis in 0..3 {
            let value = self.real(kind, "3 coordinates")?;
            point[axis] = coordinate(self.spot(), value)?;
        }
        Ok(point)
    }

    /// A number of `things`, which the rest of the file must have room for.
    pub fn count(&mut self, kind: Number, things: &str) -> Result<usize, ReadError> {
        let count = self.whole(kind, &format!("the count of {things}"))?;
        let bytes = self.rest().len();
        if count <= bytes {
            return Ok(count);
        }
        Err(self.spot().error(
            format!("the header promises {count} {things}, but only {bytes} bytes follow"),
            "correct the count or, if the file was cut short, copy or export it again",
        ))
    }

    /// A count in a heading, which is text even in a binary file.
    pub fn text_count(&mut self, things: &str) -> Result<usize, ReadError> {
        let binary = self.binary.take();
        let count = self.count(Number::INT, things);
        self.binary = binary;
        count
    }

    /// Ends a heading: binary numbers begin on the next line.
    pub fn start_data(&mut self) {
        if self.binary.is_some() {
            self.rest_of_line();
        }
    }

    fn missing(&self, what: &str) -> ReadError {
        if self.is_in_row && !self.rest().is_empty() {
            return self.spot().damaged(format!("the line ends before {what}"));
        }
        let cause = format!("the file ends before {what}");
        self.spot().error(cause, CUT_SHORT)
    }

    fn take_until(&mut self, stop: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|&&byte| !stop(byte)).count();
        if length > 0 {
            self.place = self.line.map_or(Place::Byte(self.at), Place::Line);
        }
        self.at += length;
        &rest[..length]
    }

    fn skip_space(&mut self) {
        while let Some(&byte) = self.rest().first() {
            if Some(byte) == self.comment {
                self.take_until(is_line_end);
            } else if byte.is_ascii_whitespace() && !is_line_end(byte) {
                self.at += 1;
            } else if self.is_in_row || !self.pass_line_end() {
                return;
            }
        }
    }

    fn pass_line_end(&mut self) -> bool {
        self.at += match self.rest() {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => return false,
        };
        self.line = self.line.map(|line| line + 1);
        true
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}
