//! Meshes of tetrahedra.

use pliant::Value;
use pyo3::prelude::*;

use crate::arrays::{Indices, Matrix, indices, matrix};
use crate::errors::engine;
use crate::value;

#[pyclass(frozen, module = "pliant._native")]
pub struct TetMesh(pub pliant::TetMesh);

impl TetMesh {
    /// The native mesh inside a `pliant.TetMesh`.
    pub fn behind<'py>(object: &Bound<'py, PyAny>) -> Option<Bound<'py, Self>> {
        object.getattr("_native").ok()?.cast_into().ok()
    }

    /// The table that gives a body this mesh.
    pub fn shape(&self) -> Value {
        fn array<T: Into<f64>, const N: usize>(rows: Vec<[T; N]>) -> Value {
            Value::Array {
                shape: vec![rows.len(), N],
                data: rows.into_iter().flatten().map(Into::into).collect(),
            }
        }
        Value::table([
            ("type", "mesh".into()),
            ("vertices", array(self.0.vertices())),
            ("tets", array(self.0.tets())),
        ])
    }
}

#[pymethods]
impl TetMesh {
    #[new]
    fn new(shape: &Bound<'_, PyAny>) -> PyResult<Self> {
        let value = value::read(shape, "shape")?;
        let build = || engine(|| pliant::TetMesh::from_value(&value));
        shape.py().detach(build).map(Self)
    }

    #[staticmethod]
    fn read(path: &Bound<'_, PyAny>) -> PyResult<Self> {
        let file = crate::arguments::path(path)?;
        let read = || engine(|| pliant::TetMesh::read(file));
        path.py().detach(read).map(Self)
    }

    fn vertices<'py>(&self, py: Python<'py>) -> Matrix<'py> {
        matrix(py, &self.0.vertices())
    }

    fn tets<'py>(&self, py: Python<'py>) -> Indices<'py> {
        indices(py, &self.0.tets())
    }

    fn edges<'py>(&self, py: Python<'py>) -> Indices<'py> {
        indices(py, &self.0.edges())
    }

    fn faces<'py>(&self, py: Python<'py>) -> Indices<'py> {
        indices(py, &self.0.faces())
    }

    fn volume(&self) -> f64 {
        self.0.volume()
    }

    fn surface_area(&self) -> f64 {
        self.0.surface_area()
    }
}

/// Adds what this file offers to the module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<TetMesh>()
}
