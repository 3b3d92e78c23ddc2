//! Settings that may follow keys in time.

use pliant_physics::{Interpolate, Track};

use super::{Dimension, Form, Rule, Setting, Value};
use crate::wording::exact;
use crate::{Error, Result};

const TIME: Rule = Rule::of(Dimension::TIME);

/// A constant, or keys in time. A plain value converts into a constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Animated<T>(Course<T>);

#[derive(Clone, Debug, PartialEq)]
enum Course<T> {
    Constant(T),
    Keys(Vec<(f64, T)>),
}

impl<T> Animated<T> {
    /// Pairs of a time in seconds and a value, in rising order of time.
    ///
    /// Numbers are linear between keys; booleans and names step. The ends are held.
    pub fn keys(keys: impl IntoIterator<Item = (f64, T)>) -> Self {
        Self(Course::Keys(keys.into_iter().collect()))
    }
}

impl<T> From<T> for Animated<T> {
    fn from(value: T) -> Self {
        Self(Course::Constant(value))
    }
}

impl<T: Copy> Animated<T> {
    pub(crate) fn is_keyed(&self) -> bool {
        matches!(self.0, Course::Keys(_))
    }

    /// The track of a checked setting, with each value converted.
    pub(crate) fn track_of<U: Interpolate>(&self, convert: impl Fn(T) -> U) -> Track<U> {
        match &self.0 {
            Course::Constant(value) => Track::constant(convert(*value)),
            Course::Keys(keys) => {
                let keys = keys.iter().map(|&(time, value)| (time, convert(value)));
                Track::keyed(keys.collect()).expect("keys are checked as they enter a scene")
            }
        }
    }

    /// The track of a checked setting.
    pub(crate) fn track<U: Interpolate + From<T>>(&self) -> Track<U> {
        self.track_of(U::from)
    }

    /// The track of a checked setting that may have been left out.
    pub(crate) fn track_or<U: Interpolate + From<T>>(
        setting: &Option<Self>,
        default: U,
    ) -> Track<U> {
        (setting.as_ref()).map_or_else(|| Track::constant(default), Self::track)
    }
}

fn read_key<T: Setting>(key: &Value, rule: &Rule) -> Result<(f64, T)> {
    match key.items().as_deref() {
        Some([time, value]) => Ok((
            f64::read(time, &TIME).map_err(|error| error.in_item(0))?,
            T::read(value, rule).map_err(|error| error.in_item(1))?,
        )),
        _ => Err(key.mismatch("a pair [time, value]")),
    }
}

fn check_key<T: Setting>(keys: &[(f64, T)], index: usize, rule: &Rule) -> Result<()> {
    let (time, value) = &keys[index];
    TIME.check(*time).map_err(|error| error.in_item(0))?;
    value.check(rule).map_err(|error| error.in_item(1))?;
    match keys[..index].last() {
        Some((earlier, _)) if earlier >= time => Err(Error::scene(format!(
            "the times of keys must rise, but {} s follows {} s",
            exact(*time),
            exact(*earlier)
        ))),
        _ => Ok(()),
    }
}

impl<T: Setting> Setting for Animated<T> {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        let Value::Table(entries) = value else {
            return T::read(value, rule).map(Self::from);
        };
        let usage = "write a value, or { keys = [[time, value], ...] }";
        if let Some((key, _)) = entries.iter().find(|entry| entry.0 != "keys") {
            let error = match key.as_str() {
                "wave" | "map" | "value" => Error::unsupported(key),
                _ => Error::unknown("key", key, &["keys"]),
            };
            return Err(error.with_remedy(usage).under(key));
        }
        let keys = (value.get("keys").and_then(Value::items))
            .ok_or_else(|| Error::scene("expected a list of keys").with_remedy(usage))?;
        let keys = keys.iter().enumerate().map(|(index, key)| {
            read_key(key, rule).map_err(|error| error.in_item(index).under("keys"))
        });
        Ok(Self(Course::Keys(keys.collect::<Result<_>>()?)))
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        match &self.0 {
            Course::Constant(value) => value.check(rule),
            Course::Keys(keys) if keys.is_empty() => {
                Err(Error::scene("needs at least one [time, value] pair").under("keys"))
            }
            Course::Keys(keys) => (0..keys.len()).try_for_each(|index| {
                check_key(keys, index, rule).map_err(|error| error.in_item(index).under("keys"))
            }),
        }
    }

    fn form() -> Form {
        Form::Animated(Box::new(T::form()))
    }
}
