//! The nodes of a skeleton, looked up by its name at each use.

use numpy::PyArray1;
use pliant::SkeletonBody;
use pyo3::prelude::*;

use crate::arguments;
use crate::arrays::{Indices, Matrix, Vector, indices, matrix, vector};
use crate::body::Body;

#[pyclass(frozen, module = "pliant._native")]
pub struct Nodes(Py<Body>);

impl Nodes {
    fn read<T>(&self, py: Python<'_>, read: impl FnOnce(SkeletonBody) -> T) -> PyResult<T> {
        let body = self.0.get();
        (body.world.get()).with(py, |world| world.skeleton(&body.name).map(read))
    }
}

#[pymethods]
impl Nodes {
    #[new]
    fn new(body: Py<Body>) -> Self {
        Self(body)
    }

    fn radii<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        Ok(vector(py, &self.read(py, |own| own.radii())?))
    }

    fn inertias<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py>> {
        Ok(vector(py, &self.read(py, |own| own.inertias())?))
    }

    fn links<'py>(&self, py: Python<'py>) -> PyResult<Indices<'py>> {
        Ok(indices(py, &self.read(py, |own| own.links())?))
    }

    /// Three rows for each node.
    fn rotations<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(
            py,
            self.read(py, |own| own.rotations())?.as_flattened(),
        ))
    }

    fn fixed<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<bool>>> {
        Ok(PyArray1::from_vec(py, self.read(py, |own| own.fixed())?))
    }

    fn link_stiffnesses<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(py, &self.read(py, |own| own.link_stiffnesses())?))
    }

    fn angular_velocities<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(py, &self.read(py, |own| own.angular_velocities())?))
    }

    fn accelerations<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(py, &self.read(py, |own| own.accelerations())?))
    }

    fn angular_accelerations<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(
            py,
            &self.read(py, |own| own.angular_accelerations())?,
        ))
    }

    fn moments<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(py, &self.read(py, |own| own.moments())?))
    }

    fn set_angular_velocities(&self, given: &Bound<'_, PyAny>) -> PyResult<()> {
        let rows = arguments::rows(given, "angular_velocities")?;
        (self.0.get()).change(given.py(), |mut body| body.set_angular_velocities(&rows))
    }

    fn set_moments(&self, given: &Bound<'_, PyAny>) -> PyResult<()> {
        let rows = arguments::rows(given, "moments")?;
        (self.0.get()).change(given.py(), |mut body| body.set_moments(&rows))
    }

    fn set_rotations(&self, given: &Bound<'_, PyAny>) -> PyResult<()> {
        let matrices = arguments::matrices(given, "rotations")?;
        (self.0.get()).change(given.py(), |mut body| body.set_rotations(&matrices))
    }

    fn set_fixed(&self, given: &Bound<'_, PyAny>) -> PyResult<()> {
        let flags = arguments::flags(given, "fixed", "True or False for each node")?;
        (self.0.get()).change(given.py(), |mut body| body.set_fixed(&flags))
    }
}
