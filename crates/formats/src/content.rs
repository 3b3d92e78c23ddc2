//! What a mesh file holds, whatever its format.

use pliant_mesh::{TetMesh, TriMesh};

/// All of a file's vertices, in its order and units and not welded, and its elements.
#[derive(Clone, Debug, PartialEq)]
pub enum Mesh {
    /// A volume.
    Tets(TetMesh),
    /// A surface, wound as in the file.
    Triangles(TriMesh),
}

/// A mesh, with what else its file says of it. Indices are into the mesh's vertices.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshFile {
    /// The tetrahedra by their corners, or the surface if there are none.
    pub mesh: Mesh,
    /// The nodes on edges 01 12 02 03 13 23 of each tetrahedron as `mesh` stores it. Empty unless
    /// the file has 10-node tetrahedra.
    pub mid_nodes: Vec<[u32; 6]>,
    /// Sorted by name. None is empty, and no two share a name.
    pub groups: Vec<Group>,
}

/// A named part of a mesh.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// As in the file or, for a group that has only a number, such as `surface 3`.
    pub name: String,
    /// Ascending, with any mid-edge nodes that the file lists.
    pub vertices: Vec<u32>,
    /// Triangles by their corners, wound as in the file. Empty unless the group is made of faces.
    pub faces: Vec<[u32; 3]>,
}

/// The edges on which a format puts the last six nodes of a 10-node tetrahedron.
pub(crate) type EdgeOrder = [[usize; 2]; 6];

/// Pliant's own order, which is also that of VTK, Abaqus and Medit.
pub(crate) const EDGES: EdgeOrder = [[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]];
pub(crate) const GMSH_EDGES: EdgeOrder = [[0, 1], [1, 2], [0, 2], [0, 3], [2, 3], [1, 3]];
/// Since TetGen 1.5.
pub(crate) const TETGEN_EDGES: EdgeOrder = [[2, 3], [0, 3], [0, 1], [1, 2], [1, 3], [0, 2]];

/// Mid-edge nodes that are in the order `from`, put in the order `to`.
pub(crate) fn reordered(nodes: [u32; 6], from: &EdgeOrder, to: &EdgeOrder) -> [u32; 6] {
    let mut on_edge = [[0; 4]; 4];
    for (&[a, b], node) in from.iter().zip(nodes) {
        on_edge[a][b] = node;
        on_edge[b][a] = node;
    }
    to.map(|[a, b]| on_edge[a][b])
}
