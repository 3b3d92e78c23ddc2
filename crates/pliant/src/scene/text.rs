//! Writing a scene file.

use std::path::{Component, Path, PathBuf};

use pliant_formats::write_atomically;

use super::tables::spelt;
use super::{FORMAT, Scene};
use crate::vocabulary::Paths;
use crate::{Error, ErrorKind, Result, Value};

/// A value that is longer is written over several lines.
const WIDTH: usize = 90;

impl Scene {
    /// The text of a scene file that [`loads`](Self::loads) reads as this scene, to the bit.
    ///
    /// Quantities are numbers in SI units. Comments are not kept.
    pub fn dumps(&self) -> String {
        self.text(&mut spelt)
    }

    /// Writes a scene file, whole or not at all. Its paths lead from its folder to the files that
    /// this scene names, which are not copied.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let place = std::path::absolute(path).unwrap_or_default();
        let folder = place.parent().unwrap_or(&place);
        let text = self.text(&mut |file| spelt(&seen_from(folder, file)));
        write_atomically(path, |out| out.write_all(text.as_bytes()))
            .map_err(|cause| Error::new(ErrorKind::Write, cause.to_string()))
    }

    fn text(&self, paths: Paths) -> String {
        let (world, named) = self.tables(paths);
        let mut text = format!("format = {FORMAT}\n");
        if world != Value::Table(Vec::new()) {
            text += "\n[world]\n";
            write_keys(&mut text, "", &world);
        }
        for (section, name, table) in named {
            text += &format!("\n[{section}.{}]\n", toml_edit::Key::new(name));
            write_keys(&mut text, "", &table);
        }
        text
    }
}

/// The way to a file from an absolute folder; absolute itself if they share only the root.
fn seen_from(folder: &Path, file: &Path) -> PathBuf {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    if let Ok(inside) = file.strip_prefix(folder) {
        return inside.to_owned();
    }
    // `..` leads out of where a linked folder really is.
    let real = |path: Option<&Path>| path?.canonicalize().ok();
    let (Some(from), Some(to), Some(name)) =
        (real(Some(folder)), real(file.parent()), file.file_name())
    else {
        return file;
    };
    let shared = (from.components().zip(to.components())).take_while(|(a, b)| a == b);
    let shared = Vec::from_iter(shared.map(|own| own.0));
    if !matches!(shared.last(), Some(Component::Normal(_))) {
        return file;
    }
    let up = (from.components().skip(shared.len())).map(|_| Component::ParentDir);
    PathBuf::from_iter(up.chain(to.components().skip(shared.len()))).join(name)
}

/// A line for each key of a table. Those of a long table inside it get lines of their own.
fn write_keys(text: &mut String, prefix: &str, table: &Value) {
    for (key, value) in table.entries().unwrap_or_default() {
        match (value, short(value)) {
            (Value::Table(_), None) => write_keys(text, &format!("{prefix}{key}."), value),
            _ => *text += &format!("{prefix}{key} = {}\n", lines(value, 0)),
        }
    }
}

/// A long list has a line for each row, or as many numbers on a line as fit.
fn lines(value: &Value, indent: usize) -> String {
    let items = match (short(value), value.items()) {
        (Some(line), _) => return line,
        (None, None) => return inline(value),
        (None, Some(items)) => items,
    };
    let (mut text, mut width) = ("[".to_owned(), WIDTH);
    for item in items.iter() {
        let own = lines(item, indent + 4);
        if width + own.len() < WIDTH && matches!(item, Value::Number(_)) {
            text.push(' ');
        } else {
            text += &format!("\n{:1$}", "", indent + 4);
            width = indent + 4;
        }
        width += own.len() + 2;
        text += &own;
        text.push(',');
    }
    text + &format!("\n{:indent$}]", "")
}

fn short(value: &Value) -> Option<String> {
    let line = (size(value) < WIDTH).then(|| inline(value));
    line.filter(|line| line.len() <= WIDTH)
}

/// The number of plain values in it.
fn size(value: &Value) -> usize {
    match value {
        Value::List(items) => items.iter().map(size).sum(),
        Value::Table(entries) => entries.iter().map(|own| size(&own.1)).sum(),
        Value::Array { data, .. } => data.len(),
        _ => 1,
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Number(own) => number(*own),
        Value::Text(text) => toml_edit::Value::from(text.as_str()).to_string(),
        Value::Table(entries) if entries.is_empty() => "{}".to_owned(),
        Value::Table(entries) => {
            let pairs = entries
                .iter()
                .map(|(key, own)| format!("{key} = {}", inline(own)));
            format!("{{ {} }}", Vec::from_iter(pairs).join(", "))
        }
        Value::List(_) | Value::Array { .. } => {
            let items = value.items().unwrap_or_default();
            format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", "))
        }
    }
}

/// The fewest digits that give the same bits.
fn number(value: f64) -> String {
    let (plain, size) = (value.to_string(), value.abs());
    if (1e-4..1e5).contains(&size) || plain == "0" {
        return plain;
    }
    // TOML's whole numbers have no sign at 0, and only 64 bits.
    let powered = format!("{value:e}");
    match size != 0.0 && size < 1e15 && plain.len() < powered.len() {
        true => plain,
        false => powered,
    }
}
