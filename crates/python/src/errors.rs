//! Pliant's errors as the exceptions of `pliant._errors`.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pliant::ErrorKind;
use pyo3::import_exception;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

import_exception!(pliant._errors, Error);
import_exception!(pliant._errors, MeshError);
import_exception!(pliant._errors, SceneError);
import_exception!(pliant._errors, StepError);

/// Runs a call into the engine, and turns its error, or a panic, into an exception.
pub fn engine<T>(call: impl FnOnce() -> pliant::Result<T>) -> PyResult<T> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(outcome) => outcome.map_err(|error| exception(&error)),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let cause = text.or(panic.downcast_ref::<&str>().copied());
            Err(Error::new_err(format!(
                "a fault in Pliant itself: {}\n  help: please report it, with the scene",
                cause.unwrap_or("no cause is known")
            )))
        }
    }
}

fn exception(error: &pliant::Error) -> PyErr {
    let text = error.to_string();
    let exception = match error.kind() {
        ErrorKind::Scene => SceneError::new_err(text),
        ErrorKind::Mesh => MeshError::new_err(text),
        ErrorKind::Step => StepError::new_err(text),
        _ => Error::new_err(text),
    };
    let described = Python::attach(|py| {
        let value = exception.value(py);
        value.setattr("key", error.key())?;
        value.setattr("line", error.line())?;
        value.setattr("bodies", PyTuple::new(py, error.bodies())?)?;
        value.setattr("vertices", PyTuple::new(py, error.vertices())?)?;
        value.setattr("time", error.time())
    });
    described.err().unwrap_or(exception)
}
