//! Arguments that are not settings of a scene. One of the wrong type or shape is a `SceneError`.

use std::path::PathBuf;

use pliant::Value;
use pyo3::prelude::*;
use pyo3::types::PyBool;

use crate::errors::SceneError;

/// The error for finding `object` in place of `expected`.
pub fn mismatch(name: &str, expected: &str, object: &Bound<'_, PyAny>) -> PyErr {
    // The text of a list can be vast, and is not shown if it is long.
    let is_small = crate::value::is_small(object);
    let shown = is_small
        .then(|| object.repr().ok())
        .flatten()
        .map(|text| text.to_string());
    let found = match shown {
        Some(text) if text.len() <= 40 => text,
        _ => match object.get_type().name() {
            Ok(kind) => format!("a value of the type {kind}"),
            Err(_) => "something else".to_owned(),
        },
    };
    SceneError::new_err(format!("{name}: expected {expected}, found {found}"))
}

pub fn text(object: &Bound<'_, PyAny>, name: &str) -> PyResult<String> {
    object.extract().map_err(|_| mismatch(name, "text", object))
}

pub fn path(object: &Bound<'_, PyAny>) -> PyResult<PathBuf> {
    object
        .extract()
        .map_err(|_| mismatch("path", "a file's path", object))
}

pub fn count(object: &Bound<'_, PyAny>, name: &str, least: usize) -> PyResult<usize> {
    match object.extract() {
        Ok(count) if count >= least && !object.is_instance_of::<PyBool>() => Ok(count),
        _ => Err(mismatch(
            name,
            &format!("a whole number, {least} or more"),
            object,
        )),
    }
}

pub fn number(object: &Bound<'_, PyAny>, name: &str, unit: &str) -> PyResult<f64> {
    match crate::value::read(object, name) {
        Ok(Value::Number(number)) => Ok(number),
        _ => Err(mismatch(name, &format!("a number, in {unit}"), object)),
    }
}

/// Three numbers.
pub fn vector(object: &Bound<'_, PyAny>, name: &str) -> PyResult<[f64; 3]> {
    shaped(object, name, "3 numbers", triple)
}

/// Any number of 3 x 3 matrices.
pub fn matrices(object: &Bound<'_, PyAny>, name: &str) -> PyResult<Vec<[[f64; 3]; 3]>> {
    let expected = "3 x 3 matrices";
    let items = object
        .try_iter()
        .map_err(|_| mismatch(name, expected, object))?;
    // An iterator may never end, and no skeleton has so many nodes.
    items
        .take(1_000_000)
        .map(|item| {
            shaped(&item?, name, expected, |value| {
                triples(value)?.try_into().ok()
            })
        })
        .collect()
}

/// Any number of booleans.
pub fn flags(object: &Bound<'_, PyAny>, name: &str, expected: &str) -> PyResult<Vec<bool>> {
    let flag = |item: &Value| match *item {
        Value::Bool(flag) => Some(flag),
        _ => None,
    };
    shaped(object, name, expected, |value| match value {
        Value::List(items) => items.iter().map(flag).collect(),
        _ => None,
    })
}

/// Any number of rows of three numbers.
pub fn rows(object: &Bound<'_, PyAny>, name: &str) -> PyResult<Vec<[f64; 3]>> {
    shaped(object, name, "rows of 3 numbers", triples)
}

pub enum Rotation {
    Angles([f64; 3]),
    Matrix([[f64; 3]; 3]),
}

pub fn rotation(object: &Bound<'_, PyAny>) -> PyResult<Rotation> {
    let matrix = |value: &Value| Some(Rotation::Matrix(triples(value)?.try_into().ok()?));
    shaped(object, "rotation", "a 3 x 3 matrix or 3 angles", |value| {
        triple(value)
            .map(Rotation::Angles)
            .or_else(|| matrix(value))
    })
}

fn shaped<T>(
    object: &Bound<'_, PyAny>,
    name: &str,
    expected: &str,
    convert: impl FnOnce(&Value) -> Option<T>,
) -> PyResult<T> {
    if object.is_none() {
        return Err(mismatch(name, expected, object));
    }
    let value = crate::value::read(object, name)?;
    convert(&value).ok_or_else(|| match value {
        Value::Array { shape, .. } => SceneError::new_err(format!(
            "{name}: expected {expected}, found an array of shape {shape:?}"
        )),
        _ => mismatch(name, expected, object),
    })
}

fn triples(value: &Value) -> Option<Vec<[f64; 3]>> {
    match value {
        Value::Array { shape, data } if matches!(shape[..], [_, 3]) => {
            Some(data.as_chunks().0.to_vec())
        }
        Value::List(rows) => rows.iter().map(triple).collect(),
        _ => None,
    }
}

fn triple(value: &Value) -> Option<[f64; 3]> {
    match value {
        Value::Array { shape, data } if shape[..] == [3] => data[..].try_into().ok(),
        Value::List(items) => match items[..] {
            [Value::Number(x), Value::Number(y), Value::Number(z)] => Some([x, y, z]),
            _ => None,
        },
        _ => None,
    }
}
