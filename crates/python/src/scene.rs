//! Keyword tables, handed to the scene layer to be checked.

use numpy::{PyArray1, PyArrayMethods};
use pliant::Value;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::engine;
use crate::{arguments, value};

#[pyclass(module = "pliant._native")]
pub struct Scene(pub pliant::Scene);

#[pymethods]
impl Scene {
    #[new]
    fn new(world: &Bound<'_, PyAny>) -> PyResult<Self> {
        let table = Value::table([("world", value::read(world, "world")?)]);
        engine(|| pliant::Scene::from_table(&table)).map(Self)
    }

    #[staticmethod]
    fn load(path: &Bound<'_, PyAny>) -> PyResult<Self> {
        let path = arguments::path(path)?;
        engine(|| pliant::Scene::load(path)).map(Self)
    }

    #[staticmethod]
    fn loads(text: &Bound<'_, PyAny>) -> PyResult<Self> {
        let text = arguments::text(text, "text")?;
        engine(|| pliant::Scene::loads(&text)).map(Self)
    }

    #[staticmethod]
    fn unpack(packed: &[u8]) -> PyResult<Self> {
        engine(|| pliant::Scene::unpack(packed)).map(Self)
    }

    fn pack(&self) -> PyResult<Vec<u8>> {
        engine(|| self.0.pack())
    }

    fn fingerprint(&self) -> PyResult<String> {
        engine(|| self.0.fingerprint())
    }

    fn dumps(&self) -> PyResult<String> {
        engine(|| Ok(self.0.dumps()))
    }

    fn save(&self, path: &Bound<'_, PyAny>) -> PyResult<()> {
        let path = arguments::path(path)?;
        engine(|| self.0.save(path))
    }

    fn get<'py>(&self, path: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (py, path) = (path.py(), arguments::text(path, "path")?);
        let value = engine(|| self.0.get(&path))?;
        value.map(|value| object(py, value)).transpose()
    }

    fn set(&mut self, path: &Bound<'_, PyAny>, value: Option<&Bound<'_, PyAny>>) -> PyResult<()> {
        let path = arguments::text(path, "path")?;
        match value.map(|value| value::read(value, &path)).transpose()? {
            Some(value) => engine(|| self.0.set(&path, value).map(drop)),
            None => engine(|| self.0.remove(&path).map(drop)),
        }
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn add(
        &mut self,
        section: &str,
        name: &Bound<'_, PyAny>,
        keys: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let name = arguments::text(name, "name")?;
        let table = value::read(keys, &format!("{section}.{name}"))?;
        engine(|| self.0.add_table(section, &name, &table).map(drop))
    }
}

fn object(py: Python<'_>, value: Value) -> PyResult<Bound<'_, PyAny>> {
    match value {
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Number(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::List(items) => {
            let items = items.into_iter().map(|item| object(py, item));
            items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Table(entries) => {
            let table = PyDict::new(py);
            for (key, value) in entries {
                table.set_item(key, object(py, value)?)?;
            }
            Ok(table.into_any())
        }
        Value::Array { shape, data } => Ok(PyArray1::from_vec(py, data).reshape(shape)?.into_any()),
        _ => Ok(py.None().into_bound(py)),
    }
}
