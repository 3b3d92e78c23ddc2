//! Meshes as users see them.

mod builder;
mod constructors;
mod handles;
pub(crate) mod topology;

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use pliant_formats::{Mesh, write_mesh};

pub use builder::TetMeshBuilder;
pub use constructors::MeshSize;
pub(crate) use handles::TET_EDGES;
pub use handles::{Edge, Face, SurfaceFace, SurfaceVertex, Tet, Vertex};
pub use topology::{Meshed, Topology};

use crate::wording::{count, list};
use crate::{Error, ErrorKind, Result};

/// A checked mesh of tetrahedra, all of positive volume. Cheap to clone, and usable as a `shape`.
///
/// Vertices and tetrahedra keep the order in which they were given, and are counted from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct TetMesh(pub(crate) Arc<pliant_mesh::TetMesh>, Arc<Details>);

/// What a mesh's source says beyond its corners.
#[derive(Debug, Default, PartialEq)]
struct Details {
    mid_nodes: Vec<[u32; 6]>,
    groups: Vec<MeshGroup>,
    warnings: Vec<String>,
}

impl TetMesh {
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

    /// For each tetrahedron, the vertices in the middle of its edges 01, 12, 02, 03, 13 and 23.
    /// Empty unless it was given with ten nodes to each. Its measures take the edges as straight.
    pub fn mid_nodes(&self) -> &[[u32; 6]] {
        &self.1.mid_nodes
    }

    /// The named parts that it was given with.
    pub fn groups(&self) -> &[MeshGroup] {
        &self.1.groups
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

    /// How many tetrahedra were given with negative volume, and had two indices swapped.
    pub fn swapped_count(&self) -> usize {
        self.0.flipped_count()
    }

    /// What is likely wrong with it, though it can be used. The wording may change.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.1.warnings.clone();
        let mut used = vec![false; self.0.vertices().len()];
        for &vertex in (self.0.tets().as_flattened().iter()).chain(self.mid_nodes().as_flattened())
        {
            used[vertex as usize] = true;
        }
        let unused = Vec::from_iter((0..used.len()).filter(|&vertex| !used[vertex]));
        if !unused.is_empty() {
            let many = count(unused.len(), "vertex is", "vertices are");
            warnings.push(format!("{many} in no tetrahedron: {}", list(unused)));
        }
        let folded = self.0.quality().folded_faces;
        if folded > 0 {
            let faces = count(folded, "face", "faces");
            warnings.push(format!(
                "tetrahedra overlap their neighbours across {faces}"
            ));
        }
        warnings
    }

    /// Writes it in the format of the extension: `.vtu`, `.msh`, `.node` with `.ele`, or its surface
    /// as `.obj` or `.stl`. Groups are not written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        write_mesh(path, &Mesh::Tets((*self.0).clone()), self.mid_nodes())
            .map_err(|cause| Error::new(ErrorKind::Write, cause.to_string()))
    }
}

/// A named part of a mesh, which `select = { group = "name" }` takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshGroup {
    /// Its name.
    pub name: String,
    /// Its vertices.
    pub vertices: Vec<u32>,
    /// Its triangles, if it is made of faces.
    pub faces: Vec<[u32; 3]>,
}

impl MeshGroup {
    /// A group of vertices.
    pub fn new(name: impl Into<String>, vertices: impl Into<Vec<u32>>) -> Self {
        Self {
            name: name.into(),
            vertices: vertices.into(),
            faces: Vec::new(),
        }
    }

    /// Makes it a group of faces.
    #[must_use]
    pub fn with_faces(mut self, faces: impl Into<Vec<[u32; 3]>>) -> Self {
        self.faces = faces.into();
        self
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
