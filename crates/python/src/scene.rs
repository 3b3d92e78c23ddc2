//! Keyword tables, handed to the scene layer to be checked.

use pliant::Value;
use pyo3::prelude::*;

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
