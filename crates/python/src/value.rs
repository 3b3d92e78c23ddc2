//! Python objects as the dynamic values that the scene layer checks.

use std::collections::HashMap;

use numpy::PyArrayDescrMethods;
use numpy::{PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pliant::Value;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyBytes, PyFloat, PyInt, PyMapping, PySequence, PyString};

use crate::arguments::mismatch;
use crate::errors::SceneError;
use crate::mesh::TetMesh;

/// Deeper than any setting, and shallow enough to stop at a list that holds itself.
const MAX_DEPTH: usize = 16;

/// The most items in all the lists and dictionaries of one value, which then take 6 GB.
const MOST_ITEMS: usize = 100_000_000;
/// The most numbers in one array: a hundred million positions.
const MOST_NUMBERS: usize = 300_000_000;

/// Converts `object`, which errors call `path`.
pub fn read(object: &Bound<'_, PyAny>, path: &str) -> PyResult<Value> {
    counted(object, path, 0)
}

fn counted(object: &Bound<'_, PyAny>, path: &str, depth: usize) -> PyResult<Value> {
    if Census::default().items(object, depth)? > MOST_ITEMS {
        return Err(too_many(path, MOST_ITEMS));
    }
    nested(object, path, depth)
}

pub fn is_small(object: &Bound<'_, PyAny>) -> bool {
    Census::default()
        .items(object, 0)
        .is_ok_and(|items| items < 40)
}

fn too_many(path: &str, most: usize) -> PyErr {
    SceneError::new_err(format!(
        "{path}: holds more than {most} values, which is Pliant's limit"
    ))
}

fn is_text(object: &Bound<'_, PyAny>) -> bool {
    object.is_instance_of::<PyString>()
        || object.is_instance_of::<PyBytes>()
        || object.is_instance_of::<PyByteArray>()
}

/// Counts what a value would come to. A range, or lists that share their items, can stand for far
/// more than they take. Each large list is kept, so that no other takes its address.
#[derive(Default)]
struct Census<'py>(HashMap<usize, (Bound<'py, PyAny>, usize)>);

impl<'py> Census<'py> {
    /// It stops once it is past the limit. Eight numbers of an array take the room of one item.
    fn items(&mut self, object: &Bound<'py, PyAny>, depth: usize) -> PyResult<usize> {
        if object.is_instance_of::<PyFloat>()
            || object.is_instance_of::<PyInt>()
            || is_text(object)
            || depth > MAX_DEPTH
        {
            return Ok(1);
        } else if let Some(known) = self.0.get(&object.as_ptr().addr()) {
            return Ok(known.1);
        } else if let Ok(array) = object.cast::<PyUntypedArray>() {
            return Ok(1 + array.len() / 8);
        }
        let items = match object.cast::<PyMapping>() {
            Ok(mapping) => mapping.values()?.into_any(),
            Err(_) if object.cast::<PySequence>().is_ok() => object.clone(),
            Err(_) => return Ok(1),
        };
        // One that holds itself is refused for that, later.
        let address = object.as_ptr().addr();
        self.0.insert(address, (object.clone(), 1));
        let mut total = items.len().unwrap_or(usize::MAX).min(MOST_ITEMS) + 1;
        let mut items = items.try_iter()?;
        while total <= MOST_ITEMS
            && let Some(item) = items.next()
        {
            total += self.items(&item?, depth + 1)? - 1;
        }
        match total {
            ..16 => self.0.remove(&address),
            _ => self.0.insert(address, (object.clone(), total)),
        };
        Ok(total)
    }
}

fn nested(object: &Bound<'_, PyAny>, path: &str, depth: usize) -> PyResult<Value> {
    let unfit = || {
        mismatch(
            path,
            "a number, text, a list, a dictionary or an array",
            object,
        )
    };
    if depth > MAX_DEPTH {
        let message = format!("{path}: is nested too deeply, or holds itself");
        Err(SceneError::new_err(message))
    } else if let Ok(flag) = object.cast::<PyBool>() {
        Ok(Value::Bool(flag.is_true()))
    } else if object.is_instance_of::<PyFloat>() || object.is_instance_of::<PyInt>() {
        let too_large = |_| SceneError::new_err(format!("{path}: the number is too large"));
        object.extract().map(Value::Number).map_err(too_large)
    } else if object.is_instance_of::<PyString>() {
        crate::arguments::text(object, path).map(Value::Text)
    } else if is_text(object) {
        Err(unfit())
    } else if let Ok(mapping) = object.cast::<PyMapping>() {
        table(mapping, path, depth)
    } else if object.cast::<PySequence>().is_ok() {
        let items = object.try_iter()?;
        let items = items.map(|item| nested(&item?, path, depth + 1));
        items.collect::<PyResult<_>>().map(Value::List)
    } else if let Some(mesh) = TetMesh::behind(object) {
        Ok(mesh.get().shape())
    } else if object.hasattr("__fspath__")? {
        nested(&object.call_method0("__fspath__")?, path, depth + 1)
    } else if object.hasattr("__array__")? {
        array(object, path, depth)
    } else {
        Err(unfit())
    }
}

/// A key whose value is `None` is left out, so that it takes its default.
fn table(mapping: &Bound<'_, PyMapping>, path: &str, depth: usize) -> PyResult<Value> {
    let mut entries = Vec::new();
    for entry in mapping.items()? {
        let (key, value): (Bound<PyAny>, Bound<PyAny>) = entry.extract()?;
        let key = crate::arguments::text(&key, &format!("a key of {path}"))?;
        if !value.is_none() {
            let value = nested(&value, &format!("{path}.{key}"), depth + 1)?;
            entries.push((key, value));
        }
    }
    Ok(Value::Table(entries))
}

/// A numpy array or scalar, or anything that numpy can take as one.
fn array(object: &Bound<'_, PyAny>, path: &str, depth: usize) -> PyResult<Value> {
    let numpy = object.py().import("numpy")?;
    // As a plain array it would show the numbers that its mask hides.
    let is_masked = numpy.getattr("ma")?.call_method1("is_masked", (object,))?;
    if is_masked.is_truthy()? {
        let message = format!("{path}: the array has masked entries\n  help: fill them in");
        return Err(SceneError::new_err(message));
    }
    let array = numpy.call_method1("asarray", (object,))?;
    let array = array.cast::<PyUntypedArray>()?;
    let is_numeric = b"fiu".contains(&array.dtype().kind());
    let most = if is_numeric { MOST_NUMBERS } else { MOST_ITEMS };
    // An axis of no length would hide the others.
    let lengths = array.shape().iter().map(|&length| length.max(1));
    if lengths.fold(1, usize::saturating_mul) > most {
        return Err(too_many(path, most));
    }
    match array.dtype().kind() {
        b'f' | b'i' | b'u' => {
            // A fresh copy is aligned, in native byte order, and laid out by rows.
            let copy = array.call_method1("astype", ("float64", "C"))?;
            let data = copy.cast::<PyArrayDyn<f64>>()?.to_vec()?;
            Ok(match array.shape() {
                [] => Value::Number(data[0]),
                shape => Value::Array {
                    shape: shape.to_vec(),
                    data,
                },
            })
        }
        b'b' | b'U' | b'O' => counted(&array.call_method0("tolist")?, path, depth + 1),
        _ => Err(SceneError::new_err(format!(
            "{path}: expected real numbers, found an array of {}",
            array.dtype()
        ))),
    }
}
