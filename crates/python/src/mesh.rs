//! Meshes of tetrahedra.

use numpy::PyArray1;
use pliant::{Edge, Face, MeshGroup, MeshSize, Shape, SurfaceVertex, Value, Vertex};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

use crate::arrays::{Indices, Matrix, indices, matrix};
use crate::errors::engine;
use crate::{arguments, value};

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
        let group = |group: &MeshGroup| {
            let vertices = Vec::from_iter(group.vertices.iter().copied().map(f64::from));
            Value::table([
                ("name", group.name.as_str().into()),
                ("vertices", vertices.into()),
                ("faces", array(group.faces.clone())),
            ])
        };
        let mut entries = vec![
            ("type", "mesh".into()),
            ("vertices", array(self.0.vertices())),
            ("tets", array(self.0.tets())),
            (
                "groups",
                Value::List(self.0.groups().iter().map(group).collect()),
            ),
        ];
        if !self.0.mid_nodes().is_empty() {
            entries.push(("mid_nodes", array(self.0.mid_nodes().to_vec())));
        }
        Value::table(entries)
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
        let file = arguments::path(path)?;
        let read = || engine(|| pliant::TetMesh::read(file));
        path.py().detach(read).map(Self)
    }

    #[staticmethod]
    fn from_surface(
        surface: &Bound<'_, PyAny>,
        cell_size: &Bound<'_, PyAny>,
        tets: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let size = match tets.is_none() {
            true => MeshSize::CellSize(arguments::number(
                cell_size,
                "cell_size",
                "the surface's unit",
            )?),
            false => MeshSize::Tets(arguments::count(tets, "tets", 1)?),
        };
        let value = value::read(surface, "surface")?;
        let fill = || engine(|| pliant::TetMesh::from_surface(Shape::try_from(&value)?, size));
        surface.py().detach(fill).map(Self)
    }

    /// Points, read as every other argument is.
    #[staticmethod]
    fn rows<'py>(given: &Bound<'py, PyAny>) -> PyResult<Matrix<'py>> {
        Ok(matrix(given.py(), &arguments::rows(given, "points")?))
    }

    fn write(&self, path: &Bound<'_, PyAny>) -> PyResult<()> {
        let file = arguments::path(path)?;
        path.py().detach(|| engine(|| self.0.write(file)))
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

    fn mid_nodes<'py>(&self, py: Python<'py>) -> Indices<'py> {
        indices(py, self.0.mid_nodes())
    }

    fn groups<'py>(&self, py: Python<'py>) -> Vec<(String, Indices<'py>, Indices<'py>)> {
        let arrays = |group: &MeshGroup| {
            let vertices = indices(py, group.vertices.as_chunks::<1>().0);
            (group.name.clone(), vertices, indices(py, &group.faces))
        };
        self.0.groups().iter().map(arrays).collect()
    }

    /// One of the tables of `pliant.Topology`, row after row, with -1 for none.
    fn topology<'py>(&self, py: Python<'py>, table: &str) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let topology = self.0.topology();
        let numbers = match table {
            "surface_vertices" => rows(
                topology
                    .surface_vertices()
                    .map(|own| [own.vertex().index()]),
            ),
            "vertex_to_surface" => column(
                topology
                    .vertices()
                    .map(|own| Some(own.surface_vertex()?.index())),
            ),
            "edges" => rows(
                topology
                    .edges()
                    .map(|own| own.vertices().map(Vertex::index)),
            ),
            "opposite_edges" => rows(topology.edges().map(|own| [own.opposite().index()])),
            "faces" => rows(
                topology
                    .faces()
                    .map(|own| own.vertices().map(Vertex::index)),
            ),
            "face_edges" => rows(topology.faces().map(|own| own.edges().map(Edge::index))),
            "face_tets" => rows(topology.faces().map(|own| [own.tet().index()])),
            "opposite_faces" => column(topology.faces().map(|own| Some(own.opposite()?.index()))),
            "face_to_surface" => column(
                topology
                    .faces()
                    .map(|own| Some(own.surface_face()?.index())),
            ),
            "surface_faces" => rows(topology.surface_faces().map(|own| [own.face().index()])),
            "surface_triangles" => rows(
                topology
                    .surface_faces()
                    .map(|own| own.vertices().map(SurfaceVertex::index)),
            ),
            "tet_edges" => rows(topology.tets().map(|own| own.edges().map(Edge::index))),
            "tet_faces" => rows(topology.tets().map(|own| own.faces().map(Face::index))),
            _ => return Err(PyKeyError::new_err(table.to_owned())),
        };
        Ok(PyArray1::from_vec(py, numbers))
    }

    fn swapped_count(&self) -> usize {
        self.0.swapped_count()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn volume(&self) -> f64 {
        self.0.volume()
    }

    fn surface_area(&self) -> f64 {
        self.0.surface_area()
    }
}

fn rows<const N: usize>(rows: impl Iterator<Item = [usize; N]>) -> Vec<i64> {
    column(rows.flatten().map(Some))
}

fn column(indices: impl Iterator<Item = Option<usize>>) -> Vec<i64> {
    indices
        .map(|index| index.map_or(-1, |index| index as i64))
        .collect()
}

/// Adds what this file offers to the module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<TetMesh>()
}
