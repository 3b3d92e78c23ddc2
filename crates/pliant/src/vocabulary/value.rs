//! Settings whose type is only known at run time.

use std::borrow::Cow;

use crate::{Error, Result, wording};

/// A value as it could be written in a scene file, not yet checked.
///
/// [`World::set`](crate::World::set) takes one, and other languages hand over whole tables with
/// [`Scene::add_table`](crate::Scene::add_table). Numbers, text, arrays and vectors convert into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A number in SI units, a count or an index.
    Number(f64),
    /// A name, a path, or a quantity with its unit.
    Text(String),
    /// A list.
    List(Vec<Value>),
    /// Keys with their values, in order.
    Table(Vec<(String, Value)>),
    /// Nested lists of numbers, held compactly.
    Array {
        /// The length along each axis, the outermost first.
        shape: Vec<usize>,
        /// The numbers, the last axis running fastest.
        data: Vec<f64>,
    },
}

impl Value {
    /// A table of these keys and values.
    pub fn table<K: Into<String>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value));
        Self::Table(entries.collect())
    }

    /// `{ keys = [[time, value], ...] }`, with times in seconds.
    pub fn keys<T: Into<Value>>(keys: impl IntoIterator<Item = (f64, T)>) -> Self {
        let pair = |(time, value): (f64, T)| Self::List(vec![time.into(), value.into()]);
        Self::table([("keys", Self::List(keys.into_iter().map(pair).collect()))])
    }

    /// `{ wave = { mean, amplitude, frequency, phase } }`, in hertz and radians.
    pub fn wave<T: Into<Value>>(mean: T, amplitude: T, frequency: f64, phase: f64) -> Self {
        let wave = Self::table([
            ("mean", mean.into()),
            ("amplitude", amplitude.into()),
            ("frequency", frequency.into()),
            ("phase", phase.into()),
        ]);
        Self::table([("wave", wave)])
    }

    /// A list of items that are alike; an array, if they are numbers or lists of them of one shape.
    pub(crate) fn compact(items: impl Iterator<Item = Value>) -> Self {
        let (mut count, mut row, mut data) = (0, Vec::new(), Vec::new());
        let mut items = items.peekable();
        while let Some(item) = items.peek() {
            let (before, shape) = (data.len(), item.flatten(&mut data));
            match shape.filter(|shape| !shape.contains(&0) && (count == 0 || *shape == row)) {
                Some(shape) => (count, row, _) = (count + 1, shape, items.next()),
                None => {
                    data.truncate(before);
                    break;
                }
            }
        }
        let shape = [&[count], &row[..]].concat();
        let array = Self::Array { shape, data };
        if count > 0 && items.peek().is_none() {
            return array;
        }
        let rows = array.items().unwrap_or_default().into_owned();
        Self::List(rows.into_iter().chain(items).collect())
    }

    /// Adds its numbers to `data` and gives their shape, if it has nothing else.
    fn flatten(&self, data: &mut Vec<f64>) -> Option<Vec<usize>> {
        match self {
            Self::Number(number) => {
                data.push(*number);
                Some(Vec::new())
            }
            Self::Array { shape, data: own } => {
                data.extend(own);
                Some(shape.clone())
            }
            Self::List(items) => {
                let row = items.first()?.flatten(data)?;
                let is_alike = |item: &Value| item.flatten(data).as_ref() == Some(&row);
                (items[1..].iter().all(is_alike)).then(|| [&[items.len()], &row[..]].concat())
            }
            _ => None,
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        let Self::Table(entries) = self else {
            return None;
        };
        Some(&entries.iter().find(|entry| entry.0 == key)?.1)
    }

    pub(crate) fn entries(&self) -> Result<&[(String, Value)]> {
        match self {
            Self::Table(entries) => Ok(entries),
            _ => Err(self.mismatch("a table")),
        }
    }

    /// The items of a list, or the rows of an array.
    pub(crate) fn items(&self) -> Option<Cow<'_, [Value]>> {
        match self {
            Self::List(items) => Some(Cow::Borrowed(items)),
            Self::Array { shape, data } => {
                let (&count, inner) = shape.split_first()?;
                let size = (shape.iter()).try_fold(1, |size: usize, &n| size.checked_mul(n))?;
                let row = |row: &[f64]| match inner {
                    [] => Self::Number(row[0]),
                    _ => Self::Array {
                        shape: inner.to_vec(),
                        data: row.to_vec(),
                    },
                };
                let width = (size / count.max(1)).max(1);
                (size == data.len()).then(|| data.chunks(width).map(row).collect())
            }
            _ => None,
        }
    }

    /// The error for finding this value in place of `expected`.
    pub(crate) fn mismatch(&self, expected: &str) -> Error {
        let found = match self {
            Self::Bool(value) => value.to_string(),
            Self::Number(value) => wording::exact(*value),
            Self::Text(text) => format!("{text:?}"),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Table(_) => "a table".to_owned(),
            Self::Array { shape, data } => {
                format!("{} numbers in the shape {shape:?}", data.len())
            }
        };
        let error = Error::scene(format!("expected {expected}, found {found}"));
        if self.get("map").is_some() {
            error.with_remedy("there can be no map here")
        } else if self.get("keys").or(self.get("wave")).is_some() {
            error.with_remedy("this setting cannot be animated: give one value")
        } else {
            error
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        Self::Number(value.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
