//! The types that a setting can have.

use std::path::{Path, PathBuf};

use super::{Key, Rule, Value};
use crate::{Error, Result};

/// How a setting is written, for the schema and the reference page.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    Number,
    Integer,
    Bool,
    Text,
    Choice(Vec<&'static str>),
    /// Items of one form, and their count if it is fixed.
    List(Box<Form>, Option<usize>),
    Animated(Box<Form>),
    Mapped(Box<Form>),
    Table(Vec<Key>),
    Either(Vec<Form>),
    /// A shape, which the schema defines once.
    Shape,
}

/// Spells each path that a setting holds, as it is written.
pub(crate) type Paths<'a> = &'a mut dyn FnMut(&Path) -> String;

/// A type that a key can hold.
pub(crate) trait Setting: Sized {
    /// Converts a dynamic value, units included.
    fn read(value: &Value, rule: &Rule) -> Result<Self>;

    /// Checks what the type alone does not. Typed and dynamic settings both pass through here.
    fn check(&self, _rule: &Rule) -> Result<()> {
        Ok(())
    }

    /// The value that reads as this one, to the bit.
    fn write(&self, paths: Paths) -> Value;

    fn form() -> Form;

    /// Makes its relative paths start from `folder`.
    fn resolve(&mut self, _folder: &Path) {}

    /// Nought, if it is made of numbers.
    fn zero() -> Option<Self> {
        None
    }

    /// `self + factor * other`, if it is made of numbers.
    fn plus(&self, _other: &Self, _factor: f64) -> Option<Self> {
        None
    }

    fn read_checked(value: &Value, rule: &Rule) -> Result<Self> {
        let setting = Self::read(value, rule)?;
        setting.check(rule)?;
        Ok(setting)
    }
}

impl Setting for f64 {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        match value {
            Value::Number(number) => Ok(*number),
            Value::Text(unit) if rule.takes_bare_unit && unit.starts_with(char::is_alphabetic) => {
                rule.dimension.parse(&format!("1 {unit}"))
            }
            Value::Text(text) => rule.dimension.parse(text),
            _ => Err(value.mismatch(rule.dimension.name)),
        }
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        rule.check(*self)
    }

    fn write(&self, _: Paths) -> Value {
        Value::Number(*self)
    }

    fn form() -> Form {
        Form::Number
    }

    fn zero() -> Option<Self> {
        Some(0.0)
    }

    fn plus(&self, other: &Self, factor: f64) -> Option<Self> {
        Some(self + factor * other)
    }
}

impl Setting for u32 {
    fn read(value: &Value, _rule: &Rule) -> Result<Self> {
        match *value {
            Value::Number(number) if f64::from(number as u32) == number => Ok(number as u32),
            _ => Err(value.mismatch("a whole number, 0 or more")),
        }
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        rule.check(f64::from(*self))
    }

    fn write(&self, _: Paths) -> Value {
        Value::Number((*self).into())
    }

    fn form() -> Form {
        Form::Integer
    }
}

impl Setting for bool {
    fn read(value: &Value, _rule: &Rule) -> Result<Self> {
        match value {
            Value::Bool(flag) => Ok(*flag),
            _ => Err(value.mismatch("true or false, without quotes")),
        }
    }

    fn write(&self, _: Paths) -> Value {
        Value::Bool(*self)
    }

    fn form() -> Form {
        Form::Bool
    }
}

impl Setting for String {
    fn read(value: &Value, _rule: &Rule) -> Result<Self> {
        match value {
            Value::Text(text) => Ok(text.clone()),
            _ => Err(value.mismatch("a name in quotes")),
        }
    }

    fn write(&self, _: Paths) -> Value {
        Value::Text(self.clone())
    }

    fn form() -> Form {
        Form::Text
    }
}

impl Setting for PathBuf {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        String::read(value, rule).map(Self::from)
    }

    fn check(&self, _rule: &Rule) -> Result<()> {
        let text = self.to_string_lossy();
        if text.is_empty() {
            return Err(Error::scene("is empty").with_remedy("give the path of a file"));
        } else if text.contains(char::is_control) {
            let error = Error::scene(format!("the path {text:?} holds a control character"));
            return Err(error
                .with_remedy("in double quotes a backslash is an escape: write forward slashes"));
        }
        Ok(())
    }

    /// A scene that was written on Windows finds its files anywhere.
    fn resolve(&mut self, folder: &Path) {
        let slashed = self
            .to_str()
            .filter(|text| text.contains('\\') && !folder.join(text).exists());
        *self = folder
            .join(slashed.map_or_else(|| self.clone(), |text| text.replace('\\', "/").into()));
    }

    fn write(&self, paths: Paths) -> Value {
        Value::Text(paths(self))
    }

    fn form() -> Form {
        Form::Text
    }
}

fn check_each<T: Setting>(items: &[T], rule: &Rule) -> Result<()> {
    (items.iter().enumerate())
        .try_for_each(|(index, item)| item.check(rule).map_err(|error| error.in_item(index)))
}

impl<T: Setting> Setting for Vec<T> {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        let items = value.items().ok_or_else(|| value.mismatch("a list"))?;
        (items.iter().enumerate())
            .map(|(index, item)| T::read(item, rule).map_err(|error| error.in_item(index)))
            .collect()
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        check_each(self, rule)
    }

    fn write(&self, paths: Paths) -> Value {
        Value::compact(self.iter().map(|item| item.write(paths)))
    }

    fn form() -> Form {
        Form::List(Box::new(T::form()), None)
    }
}

impl<T: Setting, const N: usize> Setting for [T; N] {
    fn read(value: &Value, rule: &Rule) -> Result<Self> {
        let mismatch = || value.mismatch(&format!("a list of {N}"));
        let count = match value {
            Value::List(items) => items.len(),
            Value::Array { shape, .. } => shape.first().copied().unwrap_or(0),
            _ => return Err(mismatch()),
        };
        if count != N {
            return Err(count_error(mismatch(), count > N, &T::form(), value));
        }
        Vec::read(value, rule)?.try_into().map_err(|_| mismatch())
    }

    fn check(&self, rule: &Rule) -> Result<()> {
        check_each(self, rule)
    }

    fn write(&self, paths: Paths) -> Value {
        Value::List(self.iter().map(|item| item.write(paths)).collect())
    }

    fn form() -> Form {
        Form::List(Box::new(T::form()), Some(N))
    }

    fn zero() -> Option<Self> {
        let zeros = (0..N).map(|_| T::zero());
        zeros.collect::<Option<Vec<T>>>()?.try_into().ok()
    }

    fn plus(&self, other: &Self, factor: f64) -> Option<Self> {
        let sums = (self.iter().zip(other)).map(|(own, other)| own.plus(other, factor));
        sums.collect::<Option<Vec<T>>>()?.try_into().ok()
    }
}

pub(super) const SPLIT_BY_COMMA: &str =
    "a decimal comma splits a number in two: write a decimal point";

/// A typed list of numbers that is too long may have been written with decimal commas.
fn count_error(error: Error, too_long: bool, item: &Form, value: &Value) -> Error {
    if too_long && matches!((item, value), (Form::Number, Value::List(_))) {
        error.with_remedy(SPLIT_BY_COMMA)
    } else {
        error
    }
}
