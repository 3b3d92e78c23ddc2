//! Meshes as users see them.

mod handles;
pub(crate) mod topology;

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

pub use handles::{Edge, Face, SurfaceFace, SurfaceVertex, Tet, Vertex};
pub use topology::{Meshed, Topology};

use crate::model::Outline;
use crate::vocabulary::{Rule, Setting};
use crate::{BoxShape, Cells, MeshShape, Result, Shape, SphereShape, Value};

/// A checked mesh of four-node tetrahedra, all of positive volume. Cheap to clone.
///
/// Vertices and tetrahedra keep the order in which they were given, and are counted from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct TetMesh(pub(crate) Arc<pliant_mesh::TetMesh>);

impl TetMesh {
    /// Checks a mesh. A tetrahedron of negative volume has two of its corners swapped.
    pub fn new(vertices: Vec<[f64; 3]>, tets: Vec<[u32; 4]>) -> Result<Self> {
        Self::from_shape(MeshShape::new(vertices).tets(tets))
    }

    /// Reads TetGen files (either of the two, or their base name) or a Gmsh file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_shape(path.as_ref())
    }

    /// A box about the origin: the shape `box`.
    pub fn cuboid(half_extents: [f64; 3], cells: impl Into<Cells>) -> Result<Self> {
        Self::from_shape(BoxShape::new(half_extents).cells(cells))
    }

    /// A ball about the origin. A resolution of 0.2 is coarse, and 1 is fine.
    pub fn sphere(radius: f64, resolution: f64) -> Result<Self> {
        Self::from_shape(SphereShape::new(radius).resolution(resolution))
    }

    /// The mesh that a solid of this shape has.
    pub fn from_shape(shape: impl Into<Shape>) -> Result<Self> {
        let shape = shape.into();
        shape.check(&Rule::PLAIN)?;
        Ok(Self::of(Arc::new(Outline::tets_of(&shape)?)))
    }

    pub(crate) fn of(mesh: Arc<pliant_mesh::TetMesh>) -> Self {
        Self(mesh)
    }

    /// The mesh for a `shape` as a scene file would hold it.
    pub fn from_value(shape: &Value) -> Result<Self> {
        Self::from_shape(Shape::read(shape, &Rule::PLAIN)?)
    }

    /// The positions of the vertices.
    pub fn vertices(&self) -> Vec<[f64; 3]> {
        arrays(self.0.vertices().iter().copied())
    }

    /// The four vertices of each tetrahedron.
    pub fn tets(&self) -> Vec<[u32; 4]> {
        self.0.tets().to_vec()
    }

    /// Every edge once, the lower index first.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        self.0.edges()
    }

    /// Every face once, inner ones included.
    pub fn faces(&self) -> Vec<[u32; 3]> {
        self.0.faces()
    }

    /// Handles on its vertices, edges, faces and tetrahedra. Their tables are built on first use.
    pub fn topology(&self) -> Topology<&Self> {
        Topology(self)
    }

    /// The volume, m^3.
    pub fn volume(&self) -> f64 {
        self.0.volume()
    }

    /// The area of the boundary, cavities included, m^2.
    pub fn surface_area(&self) -> f64 {
        self.0.surface_area()
    }
}

/// The triangles that bound a body. Messages number a body's faces as they are numbered here.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// Positions in the world. Each belongs to a triangle.
    pub vertices: Vec<[f64; 3]>,
    /// Indices of `vertices`, counter-clockwise as seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

pub(crate) fn arrays(vectors: impl IntoIterator<Item = DVec3>) -> Vec<[f64; 3]> {
    vectors.into_iter().map(Into::into).collect()
}
