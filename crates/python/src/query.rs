//! The contact query on its own. Every call lets other Python threads run.

use std::sync::{PoisonError, RwLock};

use numpy::{PyArray1, PyArrayMethods};
use pliant::{ContactPoint, Destination, Pose, QueryBody};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::{self, Rotation};
use crate::arrays::{Indices, Matrix, Vector, indices, matrix, vector};
use crate::errors::engine;
use crate::value;

#[pyclass(frozen, module = "pliant._native")]
pub struct ContactQuery(RwLock<pliant::ContactQuery>);

type Object<'py> = Bound<'py, PyAny>;

/// A name, with either a position and a rotation, or vertices and `None`.
type Move<'py> = (Object<'py>, Object<'py>, Object<'py>);

enum Goal {
    Pose(Pose),
    Vertices(Vec<[f64; 3]>),
}

impl ContactQuery {
    fn read<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&pliant::ContactQuery) -> pliant::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| engine(|| call(&self.0.read().unwrap_or_else(PoisonError::into_inner))))
    }

    fn write<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&mut pliant::ContactQuery) -> pliant::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| engine(|| call(&mut self.0.write().unwrap_or_else(PoisonError::into_inner))))
    }

    /// Reads something of one body.
    fn about<T: Send>(
        &self,
        name: &Object<'_>,
        call: fn(&pliant::ContactQuery, &str) -> pliant::Result<T>,
    ) -> PyResult<T> {
        let text = arguments::text(name, "name")?;
        self.read(name.py(), |query| call(query, &text))
    }
}

fn pose(position: &Object<'_>, rotation: &Object<'_>) -> PyResult<Pose> {
    let position = arguments::vector(position, "position")?;
    Ok(match arguments::rotation(rotation)? {
        Rotation::Angles(angles) => Pose::from_angles(position, angles),
        Rotation::Matrix(rows) => Pose::new(position, rows),
    })
}

#[pymethods]
impl ContactQuery {
    #[new]
    fn new() -> Self {
        Self(RwLock::default())
    }

    /// Returns the body's index, and the warnings about it.
    fn add(&self, name: &Object<'_>, keys: &Object<'_>) -> PyResult<(usize, Vec<String>)> {
        let name = arguments::text(name, "name")?;
        let table = value::read(keys, &name)?;
        self.write(keys.py(), |query| {
            let known = query.warnings().len();
            let index = query.add(&name, QueryBody::try_from(&table)?)?;
            Ok((index, query.warnings()[known..].to_vec()))
        })
    }

    fn ignore(&self, first: &Object<'_>, second: &Object<'_>) -> PyResult<()> {
        let (a, b) = (
            arguments::text(first, "first")?,
            arguments::text(second, "second")?,
        );
        self.write(first.py(), |query| query.ignore(&a, &b))
    }

    fn names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.read(py, |query| Ok(query.names().map(str::to_owned).collect()))
    }

    fn pose<'py>(&self, name: &Object<'py>) -> PyResult<(Vector<'py>, Matrix<'py>)> {
        let (py, pose) = (name.py(), self.about(name, pliant::ContactQuery::pose)?);
        Ok((vector(py, &pose.position), matrix(py, &pose.rotation)))
    }

    fn vertices<'py>(&self, name: &Object<'py>) -> PyResult<Matrix<'py>> {
        Ok(matrix(
            name.py(),
            &self.about(name, pliant::ContactQuery::vertices)?,
        ))
    }

    fn triangles<'py>(&self, name: &Object<'py>) -> PyResult<Indices<'py>> {
        Ok(indices(
            name.py(),
            &self.about(name, pliant::ContactQuery::triangles)?,
        ))
    }

    fn field_bytes(&self, name: &Object<'_>) -> PyResult<usize> {
        self.about(name, pliant::ContactQuery::field_bytes)
    }

    fn set_pose(
        &self,
        name: &Object<'_>,
        position: &Object<'_>,
        rotation: &Object<'_>,
    ) -> PyResult<()> {
        let (text, pose) = (arguments::text(name, "name")?, pose(position, rotation)?);
        self.write(name.py(), |query| query.set_pose(&text, pose))
    }

    fn set_vertices(&self, name: &Object<'_>, vertices: &Object<'_>) -> PyResult<()> {
        let (text, rows) = (
            arguments::text(name, "name")?,
            arguments::rows(vertices, "vertices")?,
        );
        self.write(name.py(), |query| query.set_vertices(&text, &rows))
    }

    /// The fields of `pliant.ContactPoints`.
    fn contacts<'py>(&self, margin: &Object<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (py, margin) = (margin.py(), arguments::number(margin, "margin", "metres")?);
        let all = self.read(py, |query| query.contacts(margin))?;
        let (count, fields) = (all.len(), PyDict::new(py));
        let numbers = |part: fn(&ContactPoint) -> &[f64]| {
            PyArray1::from_iter(py, all.iter().flat_map(part).copied())
        };
        let bodies = all
            .iter()
            .flat_map(|each| each.bodies.map(|body| body as i64));
        let vertices = all.iter().flat_map(|each| each.vertices.as_flattened());
        let vertices = vertices.map(|vertex| vertex.map_or(-1, i64::from));
        fields.set_item(
            "bodies",
            PyArray1::from_iter(py, bodies).reshape([count, 2])?,
        )?;
        fields.set_item("points", numbers(|each| &each.point).reshape([count, 3])?)?;
        fields.set_item("normals", numbers(|each| &each.normal).reshape([count, 3])?)?;
        fields.set_item("gaps", numbers(|each| std::slice::from_ref(&each.gap)))?;
        fields.set_item(
            "overlaps",
            numbers(|each| std::slice::from_ref(&each.overlap)),
        )?;
        fields.set_item(
            "vertices",
            PyArray1::from_iter(py, vertices).reshape([count, 2, 3])?,
        )?;
        fields.set_item(
            "weights",
            numbers(|each| each.weights.as_flattened()).reshape([count, 2, 3])?,
        )?;
        Ok(fields)
    }

    fn crossings<'py>(&self, py: Python<'py>) -> PyResult<Indices<'py>> {
        let pairs = self.read(py, |query| Ok(query.crossings()))?;
        let pairs = pairs.iter().map(|pair| pair.map(|body| body as u32));
        Ok(indices(py, &Vec::from_iter(pairs)))
    }

    /// The safe fraction of some moves, which are made if `advance` says so.
    fn sweep(&self, py: Python<'_>, moves: Vec<Move<'_>>, advance: bool) -> PyResult<f64> {
        let goal = |(name, place, rotation): &Move<'_>| {
            let name = arguments::text(name, "a key of moves")?;
            let goal = match rotation.is_none() {
                true => Goal::Vertices(arguments::rows(place, &format!("{name}.vertices"))?),
                false => Goal::Pose(pose(place, rotation)?),
            };
            Ok((name, goal))
        };
        let goals: Vec<_> = moves.iter().map(goal).collect::<PyResult<_>>()?;
        let moves = Vec::from_iter(goals.iter().map(|(name, goal)| match goal {
            Goal::Pose(pose) => (&**name, Destination::Pose(*pose)),
            Goal::Vertices(rows) => (&**name, Destination::Vertices(rows)),
        }));
        match advance {
            true => self.write(py, |query| query.advance(&moves)),
            false => self.read(py, |query| query.safe_fraction(&moves)),
        }
    }
}
