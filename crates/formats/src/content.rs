//! What a file of a mesh or its animation holds, whatever its format.

use glam::DVec3;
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

/// Which part of a file of animation to read, and how it is to play.
#[derive(Clone, Copy, Debug, Default)]
pub struct Playback<'a> {
    /// A glTF clip's name or index. It may be left out if there is only one.
    pub clip: Option<&'a str>,
    /// Frames a second. OBJ, NumPy and PC2 files need it; it replaces the times of an MDD file; and
    /// it is the least rate at which a glTF clip is sampled, by default 120.
    pub rate: Option<f64>,
    /// Whether the first frame will follow the last. A last frame that repeats it is left out.
    pub looped: bool,
}

/// Positions of the same vertices at even times.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    /// One frame at least, all of one length, which is not 0.
    pub positions: Vec<Vec<DVec3>>,
    /// How many of them to play in a second. It may differ from the rate that was asked for.
    pub rate: f64,
}

/// Finite numbers on each of a file's vertices, in its order.
#[derive(Clone, Debug, PartialEq)]
pub struct VertexData {
    /// Numbers for each vertex, at least 1.
    pub width: usize,
    /// Vertex by vertex.
    pub values: Vec<f64>,
}

impl VertexData {
    /// One number for each vertex, if it has one or if all of its own are equal, as in a grey.
    pub fn scalars(&self) -> Option<Vec<f64>> {
        let single = |row: &[f64]| row.iter().all(|&own| own == row[0]).then_some(row[0]);
        self.values.chunks(self.width).map(single).collect()
    }

    /// One vector for each vertex, if it has three numbers.
    pub fn vectors(&self) -> Option<Vec<DVec3>> {
        (self.width == 3).then(|| self.values.chunks(3).map(DVec3::from_slice).collect())
    }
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
