//! Numbers whose dimension depends on another key.

use super::units::Powers;
use super::{Animated, Dimension, Form, Paths, Rule, Setting, Value};
use crate::Result;

/// A number whose unit depends on another key, as a joint's limit is an angle or a length.
///
/// A number in SI units converts into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    value: f64,
    /// Of the unit that it was written with, if any.
    powers: Option<Powers>,
}

impl From<f64> for Quantity {
    fn from(value: f64) -> Self {
        Self {
            value,
            powers: None,
        }
    }
}

impl From<f64> for Animated<Quantity> {
    fn from(value: f64) -> Self {
        Quantity::from(value).into()
    }
}

impl From<Animated<f64>> for Animated<Quantity> {
    fn from(numbers: Animated<f64>) -> Self {
        (numbers.convert(|&value| Ok(value.into()))).expect("every number is a quantity")
    }
}

impl Quantity {
    /// Its value in SI units, unless it was written with a unit of another dimension.
    pub(crate) fn of(self, dimension: Dimension) -> Result<f64> {
        if let Some(powers) = self.powers {
            dimension.check(powers, "this")?;
        }
        Ok(self.value)
    }
}

impl Animated<Quantity> {
    /// The same in SI units, unless a value was written with a unit of another dimension.
    pub(crate) fn of(&self, dimension: Dimension) -> Result<Animated<f64>> {
        self.convert(|quantity| quantity.of(dimension))
    }
}

impl Setting for Quantity {
    fn read(value: &Value, _rule: &Rule) -> Result<Self> {
        match value {
            Value::Number(number) => Ok((*number).into()),
            Value::Text(text) => {
                let (value, powers) = Dimension::ANY.measure(text)?;
                Ok(Self { value, powers })
            }
            _ => Err(value.mismatch(Dimension::ANY.name)),
        }
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        rule.check(self.value)
    }

    fn write(&self, _: Paths) -> Value {
        match self.powers.and_then(Dimension::unit_of) {
            Some(unit) => format!("{:?} {unit}", self.value).into(),
            None => self.value.into(),
        }
    }

    fn form() -> Form {
        Form::Number
    }

    fn zero() -> Option<Self> {
        Some(0.0.into())
    }

    fn plus(&self, other: &Self, factor: f64) -> Option<Self> {
        Some((self.value + factor * other.value).into())
    }
}

/// A least and a greatest [`Quantity`]. Two numbers in SI units convert into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits([Quantity; 2]);

impl From<[f64; 2]> for Limits {
    fn from(limits: [f64; 2]) -> Self {
        Self(limits.map(Quantity::from))
    }
}

impl Limits {
    /// Both in SI units, unless one was written with a unit of another dimension.
    pub(crate) fn of(self, dimension: Dimension) -> Result<[f64; 2]> {
        let end = |end: usize| (self.0[end].of(dimension)).map_err(|error| error.in_item(end));
        Ok([end(0)?, end(1)?])
    }
}

impl Setting for Limits {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        Setting::read(value, rule).map(Self)
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        self.0.check(rule)
    }

    fn write(&self, paths: Paths) -> Value {
        self.0.write(paths)
    }

    fn form() -> Form {
        <[Quantity; 2]>::form()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dimension_is_checked_later() {
        let wave = [("amplitude", "60 rpm".into()), ("frequency", 0.25.into())];
        let wave = Value::table([("wave", Value::table(wave))]);
        let speed = Animated::<Quantity>::read_checked(&wave, &Rule::PLAIN).unwrap();
        let turning = speed.of(Dimension::ANGULAR_SPEED).unwrap().track::<f64>();
        assert!((turning.at(1.0) - std::f64::consts::TAU).abs() < 1e-12);
        let refusal = speed.of(Dimension::SPEED).unwrap_err();
        assert_eq!(refusal.message(), "this is an angular speed, not a speed");
        assert_eq!(refusal.key().unwrap(), "wave.amplitude");

        let limits = Value::List(vec![(-1.0).into(), "5 mm".into()]);
        let limits = Limits::read(&limits, &Rule::PLAIN).unwrap();
        assert_eq!(limits.of(Dimension::LENGTH).unwrap(), [-1.0, 0.005]);
        assert!(limits.of(Dimension::ANGLE).is_err());
    }
}
