//! A scene as tables of values, and changes to them by path.

use std::path::Path;

use super::{Body, FORMAT, SECTIONS, Scene, WorldSettings, unknown_section};
use crate::vocabulary::{Form, Paths, Rule, Setting};
use crate::{Error, Joint, Load, Pin, Probe, Result, Rigid, Shape, Skeleton, Solid, Value};

/// A path as a scene file holds it.
pub(super) fn spelt(path: &Path) -> String {
    (path.to_string_lossy()).replace(std::path::MAIN_SEPARATOR, "/")
}

/// Where a path leads: a section, the name of a table unless that is the world, and keys in it.
struct Place<'a> {
    section: &'a str,
    name: String,
    keys: Vec<String>,
}

impl Place<'_> {
    fn blame(&self, error: Error) -> Error {
        match self.section {
            "world" => error.under("world"),
            section => error.in_table(section, &self.name),
        }
    }
}

/// The settings of any table.
trait Writable {
    fn written(&self, paths: Paths) -> Value;
}

impl<T: Setting> Writable for T {
    fn written(&self, paths: Paths) -> Value {
        self.write(paths)
    }
}

type Entry<'a> = (&'static str, &'a str, &'a dyn Writable);

fn entries<'a, T: Setting>(
    section: &'static str,
    tables: &'a [(String, T)],
) -> impl Iterator<Item = Entry<'a>> {
    (tables.iter()).map(move |(name, own)| (section, name.as_str(), own as &dyn Writable))
}

impl Scene {
    /// The value that is given at a path such as `"solid.ball.material.young"`, in SI units; `None`
    /// if the key is left to its default.
    pub fn get(&self, path: &str) -> Result<Option<Value>> {
        let place = self.place(path)?;
        let mut value = self.table(&place).ok_or_else(|| self.unknown(&place))?;
        for (depth, key) in place.keys.iter().enumerate() {
            open(&mut value, &place.keys[..depth]);
            let inner = match value {
                Value::Table(entries) => entries.into_iter().find(|own| own.0 == *key).map(|e| e.1),
                Value::List(items) => key.parse().ok().and_then(|at| items.into_iter().nth(at)),
                _ => None,
            };
            let Some(inner) = inner else {
                return Ok(None);
            };
            value = inner;
        }
        Ok(Some(value))
    }

    /// Gives a value to any key, to an item of a list (`"rigid.slab.position.2"`), or to a whole
    /// table, which may be new. It is checked as in a file; if it is refused, nothing changes.
    ///
    /// Paths in the value start from the working folder.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<&mut Self> {
        self.change(path, Some(value.into()))
    }

    /// Returns a key to its default, or takes out a table or an item of a list.
    pub fn remove(&mut self, path: &str) -> Result<&mut Self> {
        self.change(path, None)
    }

    /// The world's keys, and then each named table with its section and its name, in order.
    pub(super) fn tables(&self, paths: Paths) -> (Value, Vec<(&'static str, &str, Value)>) {
        let world = self.world.write(paths);
        let named =
            (self.entries()).map(|(section, name, own)| (section, name, own.written(paths)));
        (world, named.collect())
    }

    /// What [`from_table`](Self::from_table) reads as this scene. Each named table has a section to
    /// itself, since the order of bodies of different kinds matters to round-off.
    pub(super) fn to_table(&self, paths: Paths) -> Value {
        let (world, named) = self.tables(paths);
        let named = (named.into_iter()).map(|own| (own.0, Value::table([(own.1, own.2)])));
        let first = [("format", f64::from(FORMAT).into()), ("world", world)];
        Value::table(first.into_iter().chain(named))
    }

    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let bodies = self.bodies.iter().map(|(name, body)| {
            let own: &dyn Writable = match body {
                Body::Solid(own) => &**own,
                Body::Rigid(own) => &**own,
                Body::Skeleton(own) => &**own,
            };
            (body.section(), name.as_str(), own)
        });
        (bodies.chain(entries("pin", &self.pins)))
            .chain(entries("load", &self.loads))
            .chain(entries("joint", &self.joints))
            .chain(entries("probe", &self.probes))
    }

    fn names(&self, section: &str) -> Vec<&str> {
        Vec::from_iter(
            self.entries()
                .filter(|own| own.0 == section)
                .map(|own| own.1),
        )
    }

    fn table(&self, place: &Place) -> Option<Value> {
        if place.section == "world" {
            return Some(self.world.write(&mut spelt));
        }
        let found = (self.entries()).find(|own| (own.0, own.1) == (place.section, &place.name));
        Some(found?.2.written(&mut spelt))
    }

    fn unknown(&self, place: &Place) -> Error {
        Error::unknown(place.section, &place.name, &self.names(place.section))
    }

    fn place<'a>(&self, path: &'a str) -> Result<Place<'a>> {
        let (section, rest) = path.split_once('.').unwrap_or((path, ""));
        let form = match section {
            "world" => WorldSettings::form(),
            "solid" => Solid::form(),
            "rigid" => Rigid::form(),
            "skeleton" => Skeleton::form(),
            "pin" => Pin::form(),
            "load" => Load::form(),
            "joint" => Joint::form(),
            "probe" => Probe::form(),
            _ => return Err(unknown_section(section)),
        };
        let (name, rest) = match section {
            "world" => (String::new(), rest.to_owned()),
            _ => split_name(rest, &self.names(section)).ok_or_else(|| {
                Error::scene(format!("`{path}` is not the path of a setting")).with_remedy(format!(
                    "write world.KEY or TABLE.NAME.KEY, where TABLE is one of {}",
                    SECTIONS.join(", ")
                ))
            })?,
        };
        let keys = rest.split(['.', '[', ']']).filter(|key| !key.is_empty());
        let keys = Vec::from_iter(keys.map(str::to_owned));
        let place = Place {
            section,
            name,
            keys,
        };
        check_keys(vec![form], &place.keys).map_err(|error| place.blame(error))?;
        Ok(place)
    }

    fn change(&mut self, path: &str, value: Option<Value>) -> Result<&mut Self> {
        let place = self.place(path)?;
        let mut table = self.table(&place);
        if table.is_none() && (value.is_none() || !place.keys.is_empty()) {
            return Err(self.unknown(&place));
        }
        let is_new = table.is_none();
        put(&mut table, &place.keys, 0, value).map_err(|error| place.blame(error))?;
        let (section, name) = (place.section, place.name.as_str());
        match table {
            _ if section == "world" => {
                let keys = table.unwrap_or(Value::Table(Vec::new()));
                let read = WorldSettings::read_checked(&keys, &Rule::PLAIN);
                self.world = read.map_err(|error| place.blame(error))?;
            }
            Some(table) if is_new => drop(self.add_table(section, name, &table)?),
            table => {
                let mut new = Self::default();
                if let Some(table) = table {
                    new.add_table(section, name, &table)?;
                }
                match section {
                    "pin" => replace(&mut self.pins, name, new.pins),
                    "load" => replace(&mut self.loads, name, new.loads),
                    "joint" => replace(&mut self.joints, name, new.joints),
                    "probe" => replace(&mut self.probes, name, new.probes),
                    _ => replace(&mut self.bodies, name, new.bodies),
                }
            }
        }
        // An error must not point at a line that says something else.
        self.source = None;
        Ok(self)
    }
}

fn replace<T>(tables: &mut Vec<(String, T)>, name: &str, new: Vec<(String, T)>) {
    if let Some(at) = tables.iter().position(|own| own.0 == name) {
        tables.splice(at..=at, new);
    }
}

/// Splits `NAME.KEYS`. A known name may hold dots and spaces, and any may be in TOML's quotes.
fn split_name(rest: &str, names: &[&str]) -> Option<(String, String)> {
    let split = |name: &&str| match rest.strip_prefix(name)? {
        "" => Some(((*name).to_owned(), String::new())),
        keys => Some(((*name).to_owned(), keys.strip_prefix('.')?.to_owned())),
    };
    let known = names.iter().filter_map(split).max_by_key(|own| own.0.len());
    known.or_else(|| {
        let parts = match toml_edit::Key::parse(rest) {
            Ok(keys) => Vec::from_iter(keys.iter().map(|key| key.get().to_owned())),
            Err(_) => Vec::from_iter(rest.split('.').map(str::to_owned)),
        };
        let (name, keys) = parts.split_first().filter(|own| !own.0.is_empty())?;
        Some((name.clone(), keys.join(".")))
    })
}

/// Refuses keys that no value of these forms can have.
fn check_keys(mut forms: Vec<Form>, keys: &[String]) -> Result<()> {
    let Some((key, rest)) = keys.split_first() else {
        return Ok(());
    };
    let (mut inner, mut known) = (Vec::new(), Vec::new());
    while let Some(form) = forms.pop() {
        match form {
            Form::Either(others) => forms.extend(others),
            Form::Shape => forms.push(Shape::full_form()),
            Form::List(item, _) if key.parse::<usize>().is_ok() => inner.push(*item),
            Form::Animated(_) if ["keys", "wave"].contains(&&**key) => return Ok(()),
            Form::Mapped(_) if ["map", "value"].contains(&&**key) => return Ok(()),
            Form::Animated(plain) => forms.push(*plain),
            Form::Mapped(plain) => forms.push(Form::Animated(plain)),
            Form::Table(own) => {
                known.extend(own.iter().map(|own| own.name));
                inner.extend(
                    own.into_iter()
                        .filter(|own| own.name == key)
                        .map(|own| own.form),
                );
            }
            _ => {}
        }
    }
    match (inner.is_empty(), known.is_empty()) {
        (true, true) => Err(Error::scene(format!("has no part `{key}`"))
            .with_remedy("set it as a whole, or an item of a list by its number from 0")),
        (true, false) => Err(Error::unknown("key", key, &known).under(key)),
        _ => check_keys(inner, rest).map_err(|error| error.under(key)),
    }
}

/// Spells out a short form, so that its parts can be reached. `keys` lead to it.
fn open(value: &mut Value, keys: &[String]) {
    match (&*value, keys.last().map(String::as_str)) {
        (Value::Text(_), Some("material")) => *value = Value::table([("preset", value.clone())]),
        (Value::Number(_), Some("scale")) => *value = Value::List(vec![value.clone(); 3]),
        (Value::Array { .. }, _) => *value = Value::List(value.items().unwrap_or_default().into()),
        _ => {}
    }
}

/// Puts `new` at the end of the keys from `depth` on; `None` takes out what is there.
fn put(slot: &mut Option<Value>, keys: &[String], depth: usize, new: Option<Value>) -> Result<()> {
    let Some(key) = keys.get(depth) else {
        *slot = new;
        return Ok(());
    };
    if slot.is_none() && new.is_none() {
        return Ok(());
    }
    let index = key.parse::<usize>().ok();
    let value = slot.get_or_insert_with(|| match keys[..depth].last() {
        Some(own) if own == "material" => "steel".into(),
        _ => Value::Table(Vec::new()),
    });
    open(value, &keys[..depth]);
    match (value, index) {
        (Value::Table(entries), None) => {
            let at = entries.iter().position(|own| own.0 == *key);
            let mut inner = at.map(|at| entries.remove(at).1);
            put(&mut inner, keys, depth + 1, new).map_err(|error| error.under(key))?;
            entries.extend(inner.map(|inner| (key.clone(), inner)));
        }
        (Value::List(items), Some(at)) if at < items.len() => {
            let mut inner = Some(items.remove(at));
            put(&mut inner, keys, depth + 1, new).map_err(|error| error.in_item(at))?;
            items.splice(at..at, inner);
        }
        _ => {
            let error = Error::scene(format!("as it is now given, it has no part `{key}`"));
            return Err(error.with_remedy("set it as a whole"));
        }
    }
    Ok(())
}
