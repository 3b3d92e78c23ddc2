//! Settings that may vary from vertex to vertex, as well as in time.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Animated, Dimension, Form, Paths, Rule, Setting, Value};
use crate::{Error, Result};

/// One entry for each vertex of a shape, in the order in which they were given, before welding.
///
/// A vector of numbers, of triples or of booleans converts into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Map(pub(crate) MapSource);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum MapSource {
    Listed(Entries),
    File(PathBuf),
    Attribute(String),
}

/// The entries of a map. Booleans are 0 and 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Entries {
    Numbers(Arc<[f64]>),
    Vectors(Arc<[[f64; 3]]>),
}

impl Map {
    /// The rows of a `.npy` file.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self(MapSource::File(path.into()))
    }

    /// An attribute or a group of the shape's file.
    pub fn attribute(name: impl Into<String>) -> Self {
        Self(MapSource::Attribute(name.into()))
    }

    /// Each entry multiplied by a value, by keys or by a wave.
    pub fn times<T>(self, course: impl Into<Animated<T>>) -> Mapped<T> {
        Mapped(Spread::Painted(self, Factor::Whole(course.into())))
    }
}

impl From<Vec<f64>> for Map {
    fn from(numbers: Vec<f64>) -> Self {
        Self(MapSource::Listed(Entries::Numbers(numbers.into())))
    }
}

impl From<Vec<[f64; 3]>> for Map {
    fn from(vectors: Vec<[f64; 3]>) -> Self {
        Self(MapSource::Listed(Entries::Vectors(vectors.into())))
    }
}

impl From<Vec<bool>> for Map {
    fn from(flags: Vec<bool>) -> Self {
        Vec::from_iter(flags.into_iter().map(f64::from)).into()
    }
}

/// A setting that can vary over a body. A plain value or an [`Animated`] one converts into it;
/// [`Mapped::from_map`] and [`Map::times`] make one that varies.
#[derive(Clone, Debug, PartialEq)]
pub struct Mapped<T>(pub(crate) Spread<T>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Spread<T> {
    Even(Animated<T>),
    Painted(Map, Factor<T>),
}

/// What multiplies the entries of a map.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Factor<T> {
    One,
    Whole(Animated<T>),
    /// One number for all the components of a vector.
    Number(Animated<f64>),
}

impl<T> Mapped<T> {
    /// The entries of a map as they are.
    pub fn from_map(map: impl Into<Map>) -> Self {
        Self(Spread::Painted(map.into(), Factor::One))
    }

    /// Whether it follows keys or a wave.
    pub(crate) fn is_keyed(&self) -> bool {
        match &self.0 {
            Spread::Even(course) | Spread::Painted(_, Factor::Whole(course)) => course.is_keyed(),
            Spread::Painted(_, Factor::Number(course)) => course.is_keyed(),
            Spread::Painted(_, Factor::One) => false,
        }
    }
}

impl Mapped<f64> {
    /// Whether it is infinite, everywhere and always.
    pub(crate) fn is_infinite(&self) -> bool {
        *self == f64::INFINITY.into()
    }
}

impl<T> From<T> for Mapped<T> {
    fn from(value: T) -> Self {
        Self(Spread::Even(value.into()))
    }
}

impl<T> From<Animated<T>> for Mapped<T> {
    fn from(course: Animated<T>) -> Self {
        Self(Spread::Even(course))
    }
}

/// Whether a list names a unit anywhere.
fn has_unit(value: &Value) -> bool {
    match value {
        Value::Text(_) => true,
        Value::List(items) => items.iter().any(has_unit),
        _ => false,
    }
}

fn read_map<T: Setting>(value: &Value, rule: &Rule) -> Result<Map> {
    let items = match value {
        Value::Text(text) if text.to_ascii_lowercase().ends_with(".npy") => {
            return Ok(Map::file(text));
        }
        Value::Text(name) => return Ok(Map::attribute(name)),
        _ => value.items(),
    };
    let expected = "a list, a .npy file or the name of an attribute";
    let items = items.ok_or_else(|| value.mismatch(expected))?;
    match (items.first(), T::form()) {
        (Some(Value::Bool(_)), _) => Vec::<bool>::read(value, rule).map(Map::from),
        (Some(Value::List(_) | Value::Array { .. }), Form::List(..)) => {
            Vec::<[f64; 3]>::read(value, rule).map(Map::from)
        }
        _ => Vec::<f64>::read(value, rule).map(Map::from),
    }
}

fn read_factor<T: Setting>(beside: &[&(String, Value)], rule: &Rule) -> Result<Factor<T>> {
    fn course<T: Setting>(key: &str, value: &Value, rule: &Rule) -> Result<Animated<T>> {
        match key {
            "value" => (T::read(value, rule).map(Animated::from)).map_err(|e| e.under(key)),
            _ => Animated::read(&Value::table([(key, value.clone())]), rule),
        }
    }
    match beside {
        [] => Ok(Factor::One),
        [(key, value)] => course(key, value, rule)
            .map(Factor::Whole)
            .or_else(|error| match (T::form(), course(key, value, rule)) {
                (Form::List(..), Ok(number)) => Ok(Factor::Number(number)),
                _ => Err(error),
            }),
        [(first, _), (second, _), ..] => {
            Err(Error::scene(format!("give `{first}` or `{second}`, not both")).under(second))
        }
    }
}

impl<T: Setting> Setting for Mapped<T> {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        let entries = value.entries().unwrap_or_default();
        let known = ["map", "value", "keys", "wave"];
        if let Some((key, _)) = entries.iter().find(|entry| !known.contains(&&*entry.0)) {
            return Err(Error::unknown("key", key, &known).under(key));
        }
        let Some(given) = value.get("map") else {
            return Animated::read(value, rule).map(Self::from);
        };
        let map = read_map::<T>(given, rule).map_err(|error| error.under("map"))?;
        // The unit belongs to the product, so only one of the two may have it.
        let dimension = match given {
            Value::List(_) if has_unit(given) => Dimension::NONE,
            _ => rule.dimension,
        };
        let beside = Vec::from_iter(entries.iter().filter(|entry| entry.0 != "map"));
        let factor = read_factor(&beside, &Rule::of(dimension))?;
        Ok(Self(Spread::Painted(map, factor)))
    }

    /// The range of a map is checked when it is read, with the vertices.
    fn check(&self, rule: &Rule) -> Result<()> {
        let finite = Rule::of(rule.dimension);
        match &self.0 {
            Spread::Even(course) if course.is_keyed() => course.check(&rule.finite()),
            Spread::Even(course) => course.check(rule),
            Spread::Painted(_, Factor::One) => Ok(()),
            Spread::Painted(_, Factor::Whole(course)) => course.check(&finite),
            Spread::Painted(_, Factor::Number(course)) => course.check(&finite),
        }
    }

    fn resolve(&mut self, folder: &Path) {
        if let Spread::Painted(Map(MapSource::File(path)), _) = &mut self.0 {
            path.resolve(folder);
        }
    }

    fn write(&self, paths: Paths) -> Value {
        let (map, factor) = match &self.0 {
            Spread::Even(course) => return course.write(paths),
            Spread::Painted(map, factor) => (map, factor),
        };
        let map = match &map.0 {
            MapSource::Listed(Entries::Numbers(numbers)) => numbers.to_vec().write(paths),
            MapSource::Listed(Entries::Vectors(vectors)) => vectors.to_vec().write(paths),
            MapSource::File(path) => path.write(paths),
            MapSource::Attribute(name) => name.write(paths),
        };
        let factor = match factor {
            Factor::One => Value::Table(Vec::new()),
            Factor::Whole(course) => course.write(paths),
            Factor::Number(course) => course.write(paths),
        };
        let beside = match factor {
            Value::Table(entries) => entries,
            value => vec![("value".into(), value)],
        };
        Value::table([("map".into(), map)].into_iter().chain(beside))
    }

    fn form() -> Form {
        Form::Mapped(Box::new(T::form()))
    }
}
