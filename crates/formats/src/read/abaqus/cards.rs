//! An input file as cards: a `*KEYWORD, PARAMETER=VALUE` line, and the rows of data under it.

use std::path::Path;
use std::rc::Rc;

use crate::read::error::{Place, ReadError, Spot, quoted};
use crate::read::input::{Line, Text, file};
use crate::read::limits;

/// Of files that include one another.
const DEEPEST: usize = 8;
const MOST_INCLUDED: u64 = 10_000;

/// A line that outlives its file's text, which may be an included one.
pub struct Row {
    path: Rc<Path>,
    number: usize,
    text: String,
}

impl Row {
    pub fn line(&self) -> Line<'_> {
        Line {
            path: &self.path,
            number: self.number,
            text: &self.text,
        }
    }

    pub fn spot(&self) -> Spot<'_> {
        Spot(&self.path, Place::Line(self.number))
    }

    /// A comma at the end opens no field.
    pub fn fields(&self) -> Vec<&str> {
        split(self.text.trim_end_matches([',', ' ', '\t']))
    }

    /// An empty field is 0, and an exponent may be written as in Fortran.
    pub fn numbers(&self, skipped: usize) -> Result<Vec<f64>, ReadError> {
        let number = |&field: &&str| match field {
            "" => Ok(0.0),
            _ => {
                let number = field.replace(['d', 'D'], "e").parse();
                number.map_err(|_| self.spot().expected("a number", field))
            }
        };
        self.fields().iter().skip(skipped).map(number).collect()
    }

    pub fn is_continued(&self) -> bool {
        self.text.ends_with(',')
    }
}

pub struct Card {
    /// In upper case and without spaces, as `ENDPART`.
    pub keyword: String,
    pub heading: Row,
    pub rows: Vec<Row>,
}

impl Card {
    /// The value, which is empty for a parameter that is only a flag.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.heading.fields().into_iter().skip(1).find_map(|field| {
            let (own, value) = field.split_once('=').unwrap_or((field, ""));
            let is_it = own.trim().eq_ignore_ascii_case(name);
            is_it.then(|| value.trim().trim_matches('"'))
        })
    }

    pub fn require(&self, name: &str) -> Result<&str, ReadError> {
        let value = self.parameter(name).filter(|value| !value.is_empty());
        value.ok_or_else(|| {
            self.heading
                .spot()
                .damaged(format!("the keyword needs `{name}=`"))
        })
    }

    pub fn unsupported(&self) -> ReadError {
        self.heading.spot().error(
            format!(
                "Pliant does not make nodes or elements by {}",
                quoted(&self.heading.text)
            ),
            "export a plain list of nodes and elements, in Cartesian coordinates",
        )
    }
}

/// At commas that are outside quotes.
fn split(text: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let fields = text.split(|letter| {
        is_quoted ^= letter == '"';
        letter == ',' && !is_quoted
    });
    fields.map(str::trim).collect()
}

/// The cards of a file and of those that it includes.
pub fn read(path: &Path) -> Result<Vec<Card>, ReadError> {
    let mut cards = Vec::new();
    append(path, &mut cards, 0, &mut Included::default())?;
    Ok(cards)
}

/// All that has been included so far. A few small files can include each other many times over.
#[derive(Default)]
struct Included {
    files: u64,
    bytes: u64,
}

fn append(
    path: &Path,
    cards: &mut Vec<Card>,
    depth: usize,
    included: &mut Included,
) -> Result<(), ReadError> {
    let (text, shared) = (Text::open(path)?, Rc::<Path>::from(path));
    let mut lines = text
        .lines(None)
        .filter(|line| !line.text.starts_with("**"))
        .peekable();
    while let Some(line) = lines.next() {
        let mut row = Row {
            path: Rc::clone(&shared),
            number: line.number,
            text: line.text.to_owned(),
        };
        if !row.text.starts_with('*') {
            let stray = || line.expected("an Abaqus keyword, such as `*NODE`", line.text);
            cards.last_mut().ok_or_else(stray)?.rows.push(row);
            continue;
        }
        let is_parameter = |next: &Line| !next.text.starts_with('*') && next.text.contains('=');
        while let Some(next) = lines.next_if(|next| row.is_continued() && is_parameter(next)) {
            row.text += next.text;
        }
        let card = Card {
            keyword: row.fields()[0][1..]
                .replace(char::is_whitespace, "")
                .to_uppercase(),
            heading: row,
            rows: Vec::new(),
        };
        let input = match card.keyword.as_str() {
            "INCLUDE" => Some(card.require("INPUT")?),
            "NODE" | "ELEMENT" => card.parameter("INPUT"),
            _ => None,
        };
        let input = input.map(|name| path.with_file_name(name.replace('\\', "/")));
        if card.keyword != "INCLUDE" {
            cards.push(card);
        }
        match input {
            Some(_) if depth == DEEPEST => {
                return Err(line.error("the files include each other", "remove this line"));
            }
            Some(input) => {
                included.files += 1;
                included.bytes += file::length(&input)?;
                limits::check(line.spot(), included.files, MOST_INCLUDED, "files included")?;
                limits::check(line.spot(), included.bytes, limits::BYTES, "bytes included")?;
                append(&input, cards, depth + 1, included)?;
            }
            None => {}
        }
    }
    Ok(())
}
