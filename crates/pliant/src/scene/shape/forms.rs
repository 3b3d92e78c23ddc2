//! Values of a shape's keys that can be written in more than one way.

use crate::vocabulary::{Form, Paths, Rule, Setting};
use crate::{Error, Result, Value};

/// A number of cells for each axis. One count, or three, convert into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cells(pub(crate) [u32; 3]);

impl From<u32> for Cells {
    fn from(count: u32) -> Self {
        Self([count; 3])
    }
}

impl From<[u32; 3]> for Cells {
    fn from(counts: [u32; 3]) -> Self {
        Self(counts)
    }
}

impl Setting for Cells {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        match value {
            Value::Number(_) => u32::read(value, rule).map(Self::from),
            _ => Setting::read(value, rule).map(Self),
        }
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        self.0.iter().try_for_each(|count| count.check(rule))
    }

    fn write(&self, paths: Paths) -> Value {
        self.0.write(paths)
    }

    fn form() -> Form {
        Form::Either(vec![u32::form(), <[u32; 3]>::form()])
    }
}

/// A direction: a vector of any length, which converts into it, or one of the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Direction(pub(crate) [f64; 3]);

impl Direction {
    /// Along x.
    pub const X: Self = Self([1.0, 0.0, 0.0]);
    /// Along y.
    pub const Y: Self = Self([0.0, 1.0, 0.0]);
    /// Along z.
    pub const Z: Self = Self([0.0, 0.0, 1.0]);
}

impl From<[f64; 3]> for Direction {
    fn from(vector: [f64; 3]) -> Self {
        Self(vector)
    }
}

impl Setting for Direction {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        match value {
            Value::Text(name) if name == "x" => Ok(Self::X),
            Value::Text(name) if name == "y" => Ok(Self::Y),
            Value::Text(name) if name == "z" => Ok(Self::Z),
            Value::List(_) | Value::Array { .. } => Setting::read(value, rule).map(Self),
            _ => Err(value.mismatch("\"x\", \"y\", \"z\" or a list of 3")),
        }
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        self.0.check(rule)?;
        let unit = glam::DVec3::from(self.0).try_normalize();
        unit.map(drop)
            .ok_or_else(|| Error::scene("must be a direction, such as [0, 0, 1]"))
    }

    fn write(&self, paths: Paths) -> Value {
        self.0.write(paths)
    }

    fn form() -> Form {
        Form::Either(vec![Form::Choice(vec!["x", "y", "z"]), <[f64; 3]>::form()])
    }
}
