//! Settings that may follow keys or a wave in time.

use pliant_physics::{Interpolate, Track};

use super::setting::SPLIT_BY_COMMA;
use super::wave::Wave;
use super::{Dimension, Form, Paths, Rule, Setting, Value};
use crate::wording::exact;
use crate::{Error, Result};

const TIME: Rule = Rule::of(Dimension::TIME);

/// A constant, keys in time, or a wave. A plain value converts into a constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Animated<T>(Course<T>);

#[derive(Clone, Debug, PartialEq)]
enum Course<T> {
    Constant(T),
    Keys(Vec<(f64, T)>),
    Wave(Wave<T>),
}

impl<T> Animated<T> {
    /// Pairs of a time in seconds and a value, in rising order of time.
    ///
    /// Numbers are linear between keys; booleans and names step. The ends are held.
    pub fn keys(keys: impl IntoIterator<Item = (f64, T)>) -> Self {
        Self(Course::Keys(keys.into_iter().collect()))
    }

    /// `mean + amplitude sin(2 pi frequency t + phase)`, in hertz and radians, for a number or a
    /// vector.
    pub fn wave(mean: T, amplitude: T, frequency: f64, phase: f64) -> Self {
        Self(Course::Wave(Wave {
            mean,
            amplitude,
            frequency,
            phase,
        }))
    }

    /// Whether it follows keys or a wave.
    pub(crate) fn is_keyed(&self) -> bool {
        !matches!(self.0, Course::Constant(_))
    }

    /// The same course of other values. A refusal is given its place.
    pub(super) fn convert<U>(&self, convert: impl Fn(&T) -> Result<U>) -> Result<Animated<U>> {
        Ok(Animated(match &self.0 {
            Course::Constant(value) => Course::Constant(convert(value)?),
            Course::Keys(keys) => {
                let key = |(index, (time, value)): (usize, &(f64, T))| {
                    let place = |error: Error| error.in_item(1).in_item(index).under("keys");
                    Ok((*time, convert(value).map_err(place)?))
                };
                Course::Keys(keys.iter().enumerate().map(key).collect::<Result<_>>()?)
            }
            Course::Wave(wave) => Course::Wave(wave.convert(convert).map_err(|e| e.under("wave"))?),
        }))
    }
}

impl<T> From<T> for Animated<T> {
    fn from(value: T) -> Self {
        Self(Course::Constant(value))
    }
}

#[expect(private_bounds, reason = "the methods are private too")]
impl<T: Copy + Setting> Animated<T> {
    /// The track of a checked setting, with each value converted.
    pub(crate) fn track_of<U: Interpolate>(&self, convert: impl Fn(T) -> U) -> Track<U> {
        match &self.0 {
            Course::Constant(value) => Track::constant(convert(*value)),
            Course::Keys(keys) => {
                let keys = keys.iter().map(|&(time, value)| (time, convert(value)));
                Track::keyed(keys.collect()).expect("keys are checked as they enter a scene")
            }
            Course::Wave(wave) => {
                let extremes = (wave.extremes()).expect("waves are checked as they enter a scene");
                Track::wave(extremes.map(convert), wave.frequency, wave.phase)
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
        Some([Value::Number(_), _, _, ..]) => Err((key.mismatch("a pair [time, value]"))
            .with_remedy(format!(
                "put a vector in brackets of its own; {SPLIT_BY_COMMA}"
            ))),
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
        let usage = match T::zero() {
            Some(_) => {
                "write a value, or { keys = [[time, value], ...] }, \
                 or { wave = { amplitude = ..., frequency = ... } }"
            }
            None => "write a value, or { keys = [[time, value], ...] }",
        };
        let known = ["keys", "wave"];
        if let Some((key, _)) = entries.iter().find(|entry| !known.contains(&&*entry.0)) {
            let error = match key.as_str() {
                "map" => Error::scene("this setting cannot vary from vertex to vertex"),
                "value" => Error::scene("only stands beside a `map`"),
                _ => Error::unknown("key", key, &known),
            };
            return Err(error.with_remedy(usage).under(key));
        }
        if let Some(wave) = value.get("wave") {
            return match entries.len() {
                1 => Wave::read(wave, rule).map(|wave| Self(Course::Wave(wave))),
                _ => Err(Error::scene("give `keys` or `wave`, not both")),
            }
            .map_err(|error| error.under("wave"));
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
            Course::Wave(wave) => wave.check(rule).map_err(|error| error.under("wave")),
        }
    }

    fn write(&self, paths: Paths) -> Value {
        match &self.0 {
            Course::Constant(value) => value.write(paths),
            Course::Keys(keys) => Value::keys(keys.iter().map(|key| (key.0, key.1.write(paths)))),
            Course::Wave(wave) => {
                let [mean, amplitude] = [&wave.mean, &wave.amplitude].map(|own| own.write(paths));
                Value::wave(mean, amplitude, wave.frequency, wave.phase)
            }
        }
    }

    fn form() -> Form {
        Form::Animated(Box::new(T::form()))
    }
}
