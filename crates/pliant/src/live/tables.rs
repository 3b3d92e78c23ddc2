//! Changes to a scene's TOML that leave its comments and its layout alone.

use glam::DVec3;
use toml_edit::{Array, DocumentMut, InlineTable, Item, RawString, Table, TableLike, Value};

use crate::{Error, Result};

const INDENT: &str = "\n    ";

/// Twelve digits, so that round-off in a change of axes does not reach the file.
pub(super) fn number(value: f64) -> Value {
    let value = format!("{value:.11e}").parse().unwrap_or(value);
    match value.fract() == 0.0 && value.abs() < 1e15 {
        true => (value as i64).into(),
        false => value.into(),
    }
}

pub(super) fn vector(value: DVec3) -> Value {
    let noise = 1e-12 * value.abs().max_element();
    let parts = value
        .to_array()
        .map(|own| if own.abs() < noise { 0.0 } else { own });
    Value::from_iter(parts.map(number))
}

pub(super) fn indices(values: impl IntoIterator<Item = usize>) -> Value {
    Value::from_iter(values.into_iter().map(|own| own as i64))
}

/// The table under a key, which is made if it is not there.
pub(super) fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(key, Item::Table(new));
    }
    (parent.get_mut(key).and_then(Item::as_table_like_mut))
        .ok_or_else(|| Error::scene("is not a table").under(key))
}

/// The list under a key, likewise.
pub(super) fn list<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut Array> {
    if let Some(tables) = parent.get(key).and_then(Item::as_array_of_tables).cloned() {
        let mut items = Array::new();
        (tables.into_iter()).for_each(|own| push(&mut items, own.into_inline_table()));
        parent.remove(key);
        parent.insert(key, toml_edit::value(items));
    } else if !parent.contains_key(key) {
        parent.insert(key, toml_edit::value(Array::new()));
    }
    (parent.get_mut(key).and_then(Item::as_array_mut))
        .ok_or_else(|| Error::scene("is not a list").under(key))
}

/// Changes one table of a list.
pub(super) fn revise(items: &mut Array, index: usize, change: impl FnOnce(&mut InlineTable)) {
    if let Some(item) = items.get_mut(index).and_then(Value::as_inline_table_mut) {
        change(item);
        item.fmt();
    }
}

/// Sets a key, or removes it. A comment beside it stays.
pub(super) fn put(table: &mut dyn TableLike, key: &str, value: Option<Value>) {
    match (table.get_mut(key).and_then(Item::as_value_mut), value) {
        (Some(old), Some(new)) => replace(old, new),
        (_, value) => {
            table.remove(key);
            value.map(|value| table.insert(key, Item::Value(value)));
        }
    }
}

fn replace(old: &mut Value, mut new: Value) {
    *new.decor_mut() = old.decor().clone();
    *old = new;
}

fn text(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str)
        .unwrap_or_default()
        .to_owned()
}

/// Adds an item on a line of its own. The comment after an item is held by what follows it.
pub(super) fn push(items: &mut Array, item: impl Into<Value>) {
    let mut before = text(Some(items.trailing()));
    if let Some(last) = items.iter_mut().last() {
        before.insert_str(0, &text(last.decor().suffix()));
        last.decor_mut().set_suffix("");
    }
    items.push_formatted(
        item.into()
            .decorated(before.trim_end().to_owned() + INDENT, ""),
    );
    items.set_trailing("\n");
    items.set_trailing_comma(true);
}

/// Removes an item, and the comment after it.
pub(super) fn remove(items: &mut Array, index: usize) {
    let before = text(items.remove(index).decor().prefix());
    let joined = |after: String| match (before.find('\n'), after.find('\n')) {
        (Some(end), Some(start)) => format!("{}{}", &before[..end], &after[start..]),
        _ => before.clone(),
    };
    match items.get_mut(index) {
        Some(next) => {
            let prefix = joined(text(next.decor().prefix()));
            next.decor_mut().set_prefix(prefix);
        }
        None => items.set_trailing(joined(text(Some(items.trailing())))),
    }
}

/// Takes a deleted node out of a list of nodes, and numbers the later ones anew.
pub(super) fn renumber(nodes: &mut Array, deleted: usize) {
    let index = |own: &Value| (own.as_integer()).or(own.as_float().map(|own| own as i64));
    while let Some(place) =
        (0..nodes.len()).find(|&at| nodes.get(at).and_then(index) == Some(deleted as i64))
    {
        remove(nodes, place);
    }
    for node in nodes.iter_mut() {
        if let Some(later) = index(node).filter(|&own| own > deleted as i64) {
            replace(node, (later - 1).into());
        }
    }
}

/// Goes through the pins, loads and probes of a body, and removes those that `keep` turns down.
pub(super) fn sift_attachments(
    document: &mut DocumentMut,
    body: &str,
    mut keep: impl FnMut(&mut dyn TableLike) -> bool,
) {
    for section in ["pin", "load", "probe"] {
        let Some(tables) = document.get_mut(section).and_then(Item::as_table_like_mut) else {
            continue;
        };
        let dropped = Vec::from_iter(tables.iter_mut().filter_map(|(name, own)| {
            let own = own.as_table_like_mut()?;
            (own.get("body")?.as_str()? == body && !keep(own)).then(|| name.get().to_owned())
        }));
        for name in dropped {
            tables.remove(&name);
        }
    }
}

/// Takes a deleted node out of a table's `select`. False if that leaves it empty.
pub(super) fn reselect(owner: &mut dyn TableLike, deleted: usize) -> bool {
    let keeps = |part: &mut dyn TableLike| {
        (part.get_mut("vertices").and_then(Item::as_array_mut)).is_none_or(|nodes| {
            renumber(nodes, deleted);
            !nodes.is_empty()
        })
    };
    match owner.get_mut("select").map(Item::as_table_like_mut) {
        None => true,
        Some(Some(part)) => keeps(part),
        Some(None) => list(owner, "select").is_ok_and(|parts| sift(parts, &keeps)),
    }
}

fn sift(parts: &mut Array, keeps: &impl Fn(&mut dyn TableLike) -> bool) -> bool {
    for index in (0..parts.len()).rev() {
        let is_kept = match parts.get_mut(index) {
            Some(Value::InlineTable(part)) => keeps(part),
            Some(Value::Array(inner)) => sift(inner, keeps),
            _ => true,
        };
        if !is_kept {
            remove(parts, index);
        }
    }
    !parts.is_empty()
}

/// Takes a body out of what the others `ignore`.
pub(super) fn forget(document: &mut DocumentMut, body: &str) {
    let sections = document
        .iter_mut()
        .filter_map(|own| own.1.as_table_like_mut());
    let tables = sections.flat_map(|own| own.iter_mut());
    for table in tables.filter_map(|own| own.1.as_table_like_mut()) {
        match table.get_mut("ignore").and_then(Item::as_value_mut) {
            Some(Value::Array(names)) => names.retain(|own| own.as_str() != Some(body)),
            Some(name) if name.as_str() == Some(body) => drop(table.remove("ignore")),
            _ => {}
        }
    }
}
