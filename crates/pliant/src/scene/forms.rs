//! Values of a body's keys that several Rust types convert into.

use crate::vocabulary::{Form, Paths, Rule, Setting};
use crate::{Result, Value};

/// A factor for each axis. One number, or three, convert into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale(pub(crate) [f64; 3]);

impl From<f64> for Scale {
    fn from(factor: f64) -> Self {
        Self([factor; 3])
    }
}

impl From<[f64; 3]> for Scale {
    fn from(factors: [f64; 3]) -> Self {
        Self(factors)
    }
}

impl Setting for Scale {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        match value {
            Value::List(_) | Value::Array { .. } => Setting::read(value, rule).map(Self),
            _ => f64::read(value, rule).map(Self::from),
        }
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        self.0.iter().try_for_each(|&factor| rule.check(factor))
    }

    fn write(&self, _: Paths) -> Value {
        match self.0 {
            [x, y, z] if x == y && y == z => x.into(),
            each => each.into(),
        }
    }

    fn form() -> Form {
        Form::Either(vec![f64::form(), <[f64; 3]>::form()])
    }
}

/// Names of bodies. An array or a vector of strings converts into it.
#[derive(Clone, Debug, PartialEq)]
pub struct Names(pub(crate) Vec<String>);

impl<T: Into<String>> From<Vec<T>> for Names {
    fn from(names: Vec<T>) -> Self {
        Self(names.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<String>, const N: usize> From<[T; N]> for Names {
    fn from(names: [T; N]) -> Self {
        Vec::from(names).into()
    }
}

impl Setting for Names {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        Vec::read(value, rule).map(Self)
    }

    fn write(&self, paths: Paths) -> Value {
        self.0.write(paths)
    }

    fn form() -> Form {
        Vec::<String>::form()
    }
}
