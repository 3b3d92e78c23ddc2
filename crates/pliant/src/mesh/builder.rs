//! A mesh built up piece by piece.

use crate::{Result, TetMesh};

/// Collects vertices and tetrahedra, in any order. Nothing is checked until [`finish`](Self::finish).
///
/// ```
/// let mut builder = pliant::TetMeshBuilder::new();
/// let corners = [[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 6.0]];
/// let corners = corners.map(|corner| builder.add_vertex(corner));
/// builder.add_tet(corners);
/// let mesh = builder.finish()?;
/// assert_eq!((mesh.volume(), mesh.tets()), (1.0, vec![[0, 2, 1, 3]]));
/// # Ok::<(), pliant::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TetMeshBuilder {
    vertices: Vec<[f64; 3]>,
    tets: Vec<[u32; 4]>,
}

impl TetMeshBuilder {
    /// An empty builder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a vertex, and returns its index.
    pub fn add_vertex(&mut self, position: [f64; 3]) -> u32 {
        self.vertices.push(position);
        (self.vertices.len() - 1) as u32
    }

    /// Adds a tetrahedron on four vertices, and returns its index.
    pub fn add_tet(&mut self, vertices: [u32; 4]) -> u32 {
        self.tets.push(vertices);
        (self.tets.len() - 1) as u32
    }

    /// The mesh so far. A tetrahedron of negative volume has its second and third index swapped.
    ///
    /// The error names the first tetrahedron that is flat, repeated, the third on a face, or on a
    /// vertex that is not there. Lesser faults are in the mesh's [`warnings`](TetMesh::warnings).
    pub fn finish(&self) -> Result<TetMesh> {
        TetMesh::new(self.vertices.clone(), self.tets.clone())
    }
}
