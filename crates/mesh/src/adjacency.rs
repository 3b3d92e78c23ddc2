//! Numbers for the edges, faces and surface of a tetrahedral mesh, and the ways between them.
//!
//! Directed edge `2 i` runs up edge `i` of [`TetMesh::edges`], and `2 i + 1` runs down it. Face
//! `4 t + k` is the side of tetrahedron `t` that lies opposite its corner `k`.

use crate::TetMesh;
use crate::topology::{Sides, TET_FACES, lowest_first};

/// The tables behind [`TetMesh::adjacency`].
#[derive(Clone, Debug)]
pub struct Adjacency {
    edges: Vec<[u32; 2]>,
    across: Vec<Across>,
    surface_faces: Vec<usize>,
    surface_vertices: Vec<u32>,
}

/// What lies on the other side of a face.
#[derive(Clone, Copy, Debug)]
enum Across {
    Face { tet: u32, corner: u8 },
    Outside { surface_face: u32 },
}

impl Adjacency {
    pub(crate) fn new(mesh: &TetMesh) -> Self {
        let tets = mesh.tets();
        let mut across = vec![Across::Outside { surface_face: 0 }; 4 * tets.len()];
        let (mut surface_faces, mut surface_vertices) = (Vec::new(), Vec::new());
        for group in Sides::of_tets(tets).groups() {
            let on_face = group[0].vertices;
            let [(face, this), (other_face, other)] = [0, group.len() - 1].map(|side| {
                let tet = group[side].element;
                let corners = tets[tet as usize].iter();
                let corner = corners
                    .take_while(|vertex| on_face.contains(vertex))
                    .count() as u8;
                (
                    4 * tet as usize + usize::from(corner),
                    Across::Face { tet, corner },
                )
            });
            if face == other_face {
                let surface_face = surface_faces.len() as u32;
                across[face] = Across::Outside { surface_face };
                surface_faces.push(face);
                surface_vertices.extend(on_face);
            } else {
                (across[face], across[other_face]) = (other, this);
            }
        }
        surface_vertices.sort_unstable();
        surface_vertices.dedup();
        Self {
            edges: mesh.edges(),
            across,
            surface_faces,
            surface_vertices,
        }
    }

    /// The number of directed edges.
    pub fn edge_count(&self) -> usize {
        2 * self.edges.len()
    }

    /// Where a directed edge starts and ends.
    pub fn edge(&self, edge: usize) -> [u32; 2] {
        let ends = self.edges[edge / 2];
        [ends[edge % 2], ends[1 - edge % 2]]
    }

    /// The directed edge from one vertex to another, which share a tetrahedron.
    pub fn edge_between(&self, from: u32, to: u32) -> usize {
        let ends = [from.min(to), from.max(to)];
        2 * self.edges.partition_point(|&edge| edge < ends) + usize::from(from > to)
    }

    /// The same triangle as a face of the neighbouring tetrahedron.
    pub fn opposite_face(&self, face: usize) -> Option<usize> {
        match self.across[face] {
            Across::Face { tet, corner } => Some(4 * tet as usize + usize::from(corner)),
            Across::Outside { .. } => None,
        }
    }

    /// The faces of the surface, in the order of [`TetMesh::boundary`].
    pub fn surface_faces(&self) -> &[usize] {
        &self.surface_faces
    }

    /// The place of a face in [`Self::surface_faces`].
    pub fn surface_face_of(&self, face: usize) -> Option<usize> {
        match self.across[face] {
            Across::Face { .. } => None,
            Across::Outside { surface_face } => Some(surface_face as usize),
        }
    }

    /// The vertices of the surface, in rising order.
    pub fn surface_vertices(&self) -> &[u32] {
        &self.surface_vertices
    }

    /// How many surface vertices come before a vertex: for one of them, its own number.
    pub fn surface_vertices_before(&self, vertex: u32) -> usize {
        (self.surface_vertices).partition_point(|&other| other < vertex)
    }
}

impl TetMesh {
    /// The vertices of a face, wound outward from its tetrahedron, the lowest index first.
    pub fn face(&self, face: usize) -> [u32; 3] {
        let tet = self.tets()[face / 4];
        lowest_first(TET_FACES[face % 4].map(|corner| tet[corner]))
    }
}
