//! The ten-node tetrahedron and its six-node face: nodes on edges, and shape functions.
//!
//! With barycentric coordinates `L`, a corner's shape function is `L (2 L - 1)`, and that of the
//! node between corners `a` and `b` is `4 La Lb`.

use std::collections::HashMap;

use glam::{DMat3, DVec3};
use pliant_physics::SolidMesh;

/// The corners between which an element's mid-edge nodes lie.
pub(super) const EDGES: [[usize; 2]; 6] = pliant_physics::SolidMesh::EDGES;

/// Gives each edge of linear tetrahedra a node at its middle, numbered after the corners. Returns
/// the ends of each.
pub(super) fn add_mid_nodes(mesh: &mut SolidMesh) -> Vec<[u32; 2]> {
    let (mut known, mut edges) = (HashMap::new(), Vec::new());
    let corners = mesh.vertices.len();
    for tet in &mesh.tets {
        mesh.mid_nodes.push(EDGES.map(|[a, b]| {
            let ends = [tet[a].min(tet[b]), tet[a].max(tet[b])];
            *known.entry(ends).or_insert_with(|| {
                edges.push(ends);
                (corners + edges.len() - 1) as u32
            })
        }));
    }
    for ends in &edges {
        let [a, b] = ends.map(|node| mesh.vertices[node as usize]);
        mesh.vertices.push(a.midpoint(b));
    }
    edges
}

/// The nodes on the edges 01, 12 and 20 of each face.
pub(super) fn face_mid_nodes(faces: &[[u32; 3]], edges: &[[u32; 2]], first: u32) -> Vec<[u32; 3]> {
    let known: HashMap<[u32; 2], u32> = edges.iter().copied().zip(first..).collect();
    let on = |(a, b): (u32, u32)| known[&[a.min(b), a.max(b)]];
    Vec::from_iter(
        faces
            .iter()
            .map(|&[a, b, c]| [(a, b), (b, c), (c, a)].map(on)),
    )
}

/// The four triangles by which a face collides.
pub(super) fn quarters([a, b, c]: [u32; 3], [ab, bc, ca]: [u32; 3]) -> [[u32; 3]; 4] {
    [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
}

/// The shape functions at a point: those of the corners, and those of the edges.
fn weights(at: [f64; 4]) -> ([f64; 4], [f64; 6]) {
    (
        at.map(|own| own * (2.0 * own - 1.0)),
        EDGES.map(|[a, b]| 4.0 * at[a] * at[b]),
    )
}

/// The derivative of position by each barycentric coordinate, of an element or a face.
fn slopes<const N: usize>(corners: [DVec3; N], mids: &[DVec3], at: [f64; N]) -> [DVec3; N] {
    let mut slopes = std::array::from_fn(|own| (corners[own] - corners[0]) * (4.0 * at[own] - 1.0));
    // The first three edges of an element are those of a face.
    for (&[a, b], &mid) in EDGES.iter().zip(mids) {
        slopes[a] += (mid - corners[0]) * (4.0 * at[b]);
        slopes[b] += (mid - corners[0]) * (4.0 * at[a]);
    }
    slopes
}

/// The integral over a face of each shape function, corners first. On a straight face the corners
/// have none of the area, and each edge a third.
pub(super) fn face_areas(corners: [DVec3; 3], mids: [DVec3; 3]) -> [f64; 6] {
    // Strang and Fix's rule of six points and degree four: a repeated coordinate, and a weight.
    const RULE: [(f64, f64); 2] = [
        (0.445_948_490_915_965, 0.223_381_589_678_011),
        (0.091_576_213_509_771, 0.109_951_743_655_322),
    ];
    let mut areas = [0.0; 6];
    for (repeated, weight) in RULE {
        for odd in 0..3 {
            let mut at = [repeated; 3];
            at[odd] = 1.0 - 2.0 * repeated;
            let [a, b, c] = slopes(corners, &mids, at);
            let area = weight * (b - a).cross(c - a).length() / 2.0;
            let (of_corners, of_edges) = weights([at[0], at[1], at[2], 0.0]);
            for own in 0..3 {
                areas[own] += area * of_corners[own];
                areas[3 + own] += area * of_edges[own];
            }
        }
    }
    areas
}

/// The first element whose edges are so curved that it is inside out at a Gauss point.
pub(super) fn first_folded(mesh: &SolidMesh) -> Option<usize> {
    const FAR: f64 = 0.138_196_601_125_010_5;
    let place = |node: u32| mesh.vertices[node as usize];
    (mesh.tets.iter().zip(&mesh.mid_nodes)).position(|(tet, mids)| {
        (0..4).any(|near| {
            let mut at = [FAR; 4];
            at[near] = 1.0 - 3.0 * FAR;
            let [a, b, c, d] = slopes(tet.map(place), &mids.map(place), at);
            DMat3::from_cols(b - a, c - a, d - a).determinant() <= 0.0
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_area_of_a_face_lies_on_its_edges_and_includes_a_bulge() {
        let corners = [DVec3::ZERO, DVec3::X, DVec3::Y].map(|corner| corner + 5.0);
        let mut mids = [0, 1, 2].map(|own| corners[own].midpoint(corners[(own + 1) % 3]));
        let straight = face_areas(corners, mids);
        assert!(straight[..3].iter().all(|area| area.abs() < 1e-14));
        assert!((straight[3..].iter()).all(|area| (area - 1.0 / 6.0).abs() < 1e-14));
        // A parabola adds two thirds of its chord times its height.
        mids[0].y -= 0.15;
        assert!((face_areas(corners, mids).iter().sum::<f64>() - 0.6).abs() < 1e-14);
    }
}
