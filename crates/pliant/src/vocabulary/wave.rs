//! A setting that swings as a sine.

use super::{Dimension, Key, Rule, Setting, Value};
use crate::{Error, Result};

const FREQUENCY: Rule = Rule::positive(Dimension::FREQUENCY);
const PHASE: Rule = Rule::of(Dimension::ANGLE);

/// `mean + amplitude sin(2 pi frequency t + phase)`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Wave<T> {
    pub mean: T,
    pub amplitude: T,
    pub frequency: f64,
    pub phase: f64,
}

fn cannot_swing() -> Error {
    Error::scene("only numbers and vectors can follow a wave")
        .with_remedy("write { keys = [[time, value], ...] }")
}

impl<T> Wave<T> {
    pub fn convert<U>(&self, convert: impl Fn(&T) -> Result<U>) -> Result<Wave<U>> {
        Ok(Wave {
            mean: convert(&self.mean).map_err(|error| error.under("mean"))?,
            amplitude: convert(&self.amplitude).map_err(|error| error.under("amplitude"))?,
            frequency: self.frequency,
            phase: self.phase,
        })
    }
}

impl<T: Setting> Wave<T> {
    /// Its values where the sine is -1 and 1.
    pub fn extremes(&self) -> Option<[T; 2]> {
        let at = |sine| self.mean.plus(&self.amplitude, sine);
        Some([at(-1.0)?, at(1.0)?])
    }

    pub fn read(table: &Value, rule: &Rule) -> Result<Self> {
        let zero = T::zero().ok_or_else(cannot_swing)?;
        let known = ["mean", "amplitude", "frequency", "phase"];
        if let Some((key, _)) = (table.entries()?.iter()).find(|own| !known.contains(&&*own.0)) {
            return Err(Error::unknown("key", key, &known).under(key));
        }
        Ok(Self {
            mean: Key::read_optional(table, "mean", rule)?.unwrap_or(zero),
            amplitude: Key::read_required(table, "amplitude", rule)?,
            frequency: Key::read_required(table, "frequency", &FREQUENCY)?,
            phase: Key::read_optional(table, "phase", &PHASE)?.unwrap_or(0.0),
        })
    }

    pub fn check(&self, rule: &Rule) -> Result<()> {
        let extremes = self.extremes().ok_or_else(cannot_swing)?;
        Key::check(Some(&self.mean), "mean", &Rule::of(rule.dimension))?;
        Key::check(
            Some(&self.amplitude),
            "amplitude",
            &Rule::of(rule.dimension),
        )?;
        Key::check(Some(&self.frequency), "frequency", &FREQUENCY)?;
        Key::check(Some(&self.phase), "phase", &PHASE)?;
        let outside = |error: Error| {
            Error::scene(format!("at its peak or trough, it {}", error.message()))
                .with_remedy("change its `mean`, or lessen its `amplitude`")
        };
        (extremes.iter()).try_for_each(|extreme| extreme.check(rule).map_err(outside))
    }
}
