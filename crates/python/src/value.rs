//! Python objects as the dynamic values that the scene layer checks.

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

/// Converts `object`, which errors call `path`.
pub fn read(object: &Bound<'_, PyAny>, path: &str) -> PyResult<Value> {
    nested(object, path, 0)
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
    } else if object.is_instance_of::<PyBytes>() || object.is_instance_of::<PyByteArray>() {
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
        b'b' | b'U' | b'O' => nested(&array.call_method0("tolist")?, path, depth + 1),
        _ => Err(SceneError::new_err(format!(
            "{path}: expected real numbers, found an array of {}",
            array.dtype()
        ))),
    }
}
