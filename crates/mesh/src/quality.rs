//! How well shaped the tetrahedra are.
//!
//! The shape of a tetrahedron is its volume-length ratio `6 sqrt(2) V / L^3`, with `V` its volume
//! and `L` the root mean square of its six edge lengths: 1 if it is regular and 0 if it is flat.

use glam::DVec3;

use crate::TetMesh;
use crate::topology::{Sides, TET_EDGES, TET_FACES};
use crate::vertices::{area_vector, corners, signed_volume};
use crate::weld::usage;

/// Below this shape, the sign of the volume is close to round-off.
pub(crate) const FLAT: f64 = 1e-12;

/// Figures by which to judge a tetrahedral mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quality {
    /// The least volume-length ratio: 1 for a regular tetrahedron, 0 for a flat one.
    pub min_shape: f64,
    /// The mean volume-length ratio.
    pub mean_shape: f64,
    /// The tetrahedron that has `min_shape`.
    pub worst_tet: usize,
    /// The least angle between two faces of a tetrahedron, in radians.
    pub min_dihedral_angle: f64,
    /// The greatest angle between two faces of a tetrahedron, in radians.
    pub max_dihedral_angle: f64,
    /// The length of the shortest edge.
    pub min_edge_length: f64,
    /// The length of the longest edge.
    pub max_edge_length: f64,
    /// The number of vertices that belong to no tetrahedron.
    pub unused_vertices: usize,
    /// The number of faces whose two tetrahedra lie on the same side, and so overlap.
    pub folded_faces: usize,
}

impl TetMesh {
    /// Measures every tetrahedron.
    pub fn quality(&self) -> Quality {
        let used = usage(self.vertices().len(), self.tets());
        let mut quality = Quality {
            min_shape: f64::INFINITY,
            mean_shape: 0.0,
            worst_tet: 0,
            min_dihedral_angle: f64::INFINITY,
            max_dihedral_angle: 0.0,
            min_edge_length: f64::INFINITY,
            max_edge_length: 0.0,
            unused_vertices: used.iter().filter(|&&used| !used).count(),
            folded_faces: Sides::of_tets(self.tets())
                .groups()
                .filter(|group| matches!(group, [a, b] if a.reversed == b.reversed))
                .count(),
        };
        for (index, &tet) in self.tets().iter().enumerate() {
            let points = corners(self.vertices(), tet);
            let shape = signed_shape(points);
            quality.mean_shape += shape / self.tets().len() as f64;
            if shape < quality.min_shape {
                (quality.min_shape, quality.worst_tet) = (shape, index);
            }
            let normals = TET_FACES.map(|face| area_vector(face.map(|corner| points[corner])));
            // The six pairs of corners also list the six pairs of faces.
            for [a, b] in TET_EDGES {
                let length = points[a].distance(points[b]);
                quality.min_edge_length = quality.min_edge_length.min(length);
                quality.max_edge_length = quality.max_edge_length.max(length);
                let angle = normals[a]
                    .cross(normals[b])
                    .length()
                    .atan2(-normals[a].dot(normals[b]));
                quality.min_dihedral_angle = quality.min_dihedral_angle.min(angle);
                quality.max_dihedral_angle = quality.max_dihedral_angle.max(angle);
            }
        }
        quality
    }
}

/// The volume-length ratio, negative for a tetrahedron of negative volume.
pub(crate) fn signed_shape(points: [DVec3; 4]) -> f64 {
    let squares: f64 = TET_EDGES
        .iter()
        .map(|&[a, b]| points[a].distance_squared(points[b]))
        .sum();
    let mean_square = squares / 6.0;
    let shape =
        6.0 * std::f64::consts::SQRT_2 * signed_volume(points) / (mean_square * mean_square.sqrt());
    if shape.is_finite() { shape } else { 0.0 }
}
