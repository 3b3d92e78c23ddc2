//! The text of a scene file: its values, and the place of each.

use std::ops::Range;
use std::path::PathBuf;

use toml_edit::{Document, Item, TableLike};

use crate::error::{Location, Segment};
use crate::{Error, Result, Value};

/// A parsed scene file, kept so that later errors can point into it.
#[derive(Debug)]
pub(crate) struct Source {
    file: Option<PathBuf>,
    document: Document<String>,
}

impl Source {
    pub fn parse(text: &str, file: Option<PathBuf>) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        match Document::parse(text.to_owned()) {
            Ok(document) => Ok(Self { file, document }),
            Err(cause) => {
                let span = cause.span().unwrap_or(0..0);
                let error = Error::scene(format!("not valid TOML: {}", cause.message().trim()));
                let error = match syntax_remedy(text, span.start) {
                    Some(remedy) => error.with_remedy(remedy),
                    None => error,
                };
                Err(error.with_location(Some(location(text, file, span))))
            }
        }
    }

    pub fn value(&self) -> Value {
        table_value(self.document.as_table())
    }

    /// Where the table `[section.name]` is first named, in bytes.
    pub fn offset(&self, section: &str, name: &str) -> Option<usize> {
        let section = self.document.get(section)?.as_table_like()?;
        Some(section.get_key_value(name)?.0.span()?.start)
    }

    /// Points `error` at the line of its key, or of the nearest table that is written.
    pub fn locate(&self, error: Error) -> Error {
        let mut item = self.document.as_item();
        let mut span = None;
        for (depth, segment) in error.path().iter().enumerate() {
            let found = match segment {
                Segment::Index(index) => item.get(*index).map(|inner| (inner.span(), inner)),
                Segment::Key(key) => (item.as_table_like())
                    .and_then(|table| table.get_key_value(key))
                    .map(|(key, inner)| (entry_span(key, inner), inner)),
            };
            match found {
                Some((place, inner)) => (span, item) = (place.or(span), inner),
                // The table was added by a program, after the file was read.
                None if depth < 2 => return error,
                None => break,
            }
        }
        let text = self.document.raw();
        error.with_location(span.map(|span| location(text, self.file.clone(), span)))
    }
}

/// From a key to the end of its value; a table's name alone.
fn entry_span(key: &toml_edit::Key, item: &Item) -> Option<Range<usize>> {
    let key = key.span()?;
    let end = item.as_value().and_then(toml_edit::Value::span);
    Some(key.start..end.map_or(key.end, |value| value.end.max(key.end)))
}

fn table_value(table: &dyn TableLike) -> Value {
    Value::table(table.iter().map(|(key, item)| (key, item_value(item))))
}

fn item_value(item: &Item) -> Value {
    match item {
        Item::Value(value) => inline_value(value),
        Item::Table(table) => table_value(table),
        Item::ArrayOfTables(tables) => Value::List(tables.iter().map(|t| table_value(t)).collect()),
        Item::None => Value::Table(Vec::new()),
    }
}

fn inline_value(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => Value::Number(*number.value() as f64),
        Toml::Float(number) => Value::Number(*number.value()),
        Toml::Boolean(flag) => Value::Bool(*flag.value()),
        Toml::Datetime(date) => date.value().to_string().into(),
        Toml::Array(items) => Value::List(items.iter().map(inline_value).collect()),
        Toml::InlineTable(table) => table_value(table),
    }
}

/// The line around a byte, split there.
fn line_at(text: &str, offset: usize) -> (&str, &str) {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    (
        before.rsplit('\n').next().unwrap_or(""),
        after.split(['\r', '\n']).next().unwrap_or(""),
    )
}

fn location(text: &str, file: Option<PathBuf>, span: Range<usize>) -> Location {
    // A mesh typed in place can make a line of megabytes.
    const CONTEXT: usize = 100;
    let start = text.floor_char_boundary(span.start);
    let line = text[..start].matches('\n').count() + 1;
    let (before, after) = line_at(text, start);
    let column = before.chars().count();
    let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
    let lead = before.chars().skip(column.saturating_sub(CONTEXT));
    let shown: String = (lead.chain(after.chars().take(CONTEXT)).map(printable)).collect();
    let marked = after.char_indices().take_while(|at| at.0 < span.len());
    let marks = "^".repeat(marked.count().clamp(1, CONTEXT));
    let indent = " ".repeat(column.min(CONTEXT));
    Location {
        file,
        line,
        column: column + 1,
        excerpt: format!("{line:>5} | {shown}\n      | {indent}{marks}"),
    }
}

/// The likely cause of a syntax error, from the look of its line.
fn syntax_remedy(text: &str, offset: usize) -> Option<&'static str> {
    let (before, after) = line_at(text, offset);
    let line = format!("{before}{after}");
    if line.contains(['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}']) {
        return Some("write straight quotes in place of curly ones");
    } else if line.contains(|letter: char| letter.is_whitespace() && !letter.is_ascii()) {
        return Some("the line holds a special space, such as a no-break one: type it again");
    } else if text.contains('\r') && !text.contains('\n') {
        return Some("save the file with Unix (LF) or Windows (CR LF) line ends");
    }
    let is_decimal =
        |own: &[u8; 3]| own[0].is_ascii_digit() && own[1] == b',' && own[2].is_ascii_digit();
    let near = &line.as_bytes()[before.len().saturating_sub(4)..line.len().min(before.len() + 2)];
    if near.array_windows().any(is_decimal) {
        return Some(
            "write a decimal point in place of a decimal comma, and commas between the items of a list",
        );
    }
    let key_end = before.rfind('=')?;
    let value = format!("{}{after}", &before[key_end + 1..]);
    let value = value.trim_start().trim_start_matches('-');
    let rest = value.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    let digit = |letter: char| letter.is_ascii_digit();
    let numeric = rest.len() < value.len();
    // Inside braces, the digits after a decimal comma are taken for a key.
    if numeric && rest.strip_prefix(',').is_some_and(|r| r.starts_with(digit)) {
        Some("write a decimal point in place of a decimal comma")
    } else if numeric
        && rest
            .trim_start()
            .starts_with(|c: char| c.is_alphabetic() || c == '/')
    {
        Some("a quantity with a unit goes in quotes, as in \"10 ms\"")
    } else if value.starts_with('"') && value.contains('\\') {
        Some("write a path with forward slashes, or in single quotes")
    } else {
        None
    }
}
