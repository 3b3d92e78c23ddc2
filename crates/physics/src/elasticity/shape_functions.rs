//! The shape functions of the ten-node tetrahedron, and the shape that they give it.
//!
//! In barycentric coordinates `L`, corner `i` has `N = L_i (2 L_i - 1)` and the node of edge `ij`
//! has `N = 4 L_i L_j`.

use std::array::from_fn;

use glam::{DMat3, DVec3};

/// The ends of the edges of nodes 4 to 9.
pub const MID_EDGES: [[usize; 2]; 6] = [[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]];

/// Every pair of nodes `a <= b`.
pub const PAIRS: [[usize; 2]; 55] = {
    let (mut pairs, mut index) = ([[0; 2]; 55], 1);
    while index < pairs.len() {
        let [a, b] = pairs[index - 1];
        pairs[index] = if b < 9 { [a, b + 1] } else { [a + 1; 2] };
        index += 1;
    }
    pairs
};

/// A Gauss point's coordinate for the three far corners, `(5 - sqrt 5) / 20`, and for the near one.
const FAR: f64 = 0.138_196_601_125_010_5;
const NEAR: f64 = 1.0 - 3.0 * FAR;

/// With equal weights, they integrate polynomials of degree two.
pub const GAUSS_POINTS: [[f64; 4]; 4] = [
    [NEAR, FAR, FAR, FAR],
    [FAR, NEAR, FAR, FAR],
    [FAR, FAR, NEAR, FAR],
    [FAR, FAR, FAR, NEAR],
];

/// `N`, by node.
pub fn values(at: [f64; 4]) -> [f64; 10] {
    from_fn(|node| match node {
        0..4 => at[node] * (2.0 * at[node] - 1.0),
        _ => 4.0 * at[MID_EDGES[node - 4][0]] * at[MID_EDGES[node - 4][1]],
    })
}

/// `dN/dL`, by node and coordinate.
pub const fn slopes(at: [f64; 4]) -> [[f64; 4]; 10] {
    let (mut slopes, mut node) = ([[0.0; 4]; 10], 0);
    while node < 10 {
        if node < 4 {
            slopes[node][node] = 4.0 * at[node] - 1.0;
        } else {
            let [i, j] = MID_EDGES[node - 4];
            (slopes[node][i], slopes[node][j]) = (4.0 * at[j], 4.0 * at[i]);
        }
        node += 1;
    }
    slopes
}

/// The barycentric coordinates of a node.
fn coordinates(node: usize) -> [f64; 4] {
    let ends = (node.checked_sub(4)).map_or([node; 2], |edge| MID_EDGES[edge]);
    from_fn(|corner| ends.iter().filter(|&&end| end == corner).count() as f64 / 2.0)
}

/// The weights that carry a linear field from the Gauss points to a node.
pub fn extrapolation(node: usize) -> [f64; 4] {
    coordinates(node).map(|coordinate| (coordinate - FAR) / (NEAR - FAR))
}

/// Where an element's nodes put it, up to a translation.
pub struct Shape {
    edges: DMat3,
    /// Twice the offset of each edge's node from its middle.
    bulges: [DVec3; 6],
}

impl Shape {
    /// From ten nodes.
    pub fn new(nodes: &[DVec3]) -> Self {
        let [a, b, c] = [1, 2, 3].map(|corner| nodes[corner] - nodes[0]);
        let bulges = from_fn(|edge| {
            let [i, j] = MID_EDGES[edge];
            (nodes[4 + edge] - nodes[i]) + (nodes[4 + edge] - nodes[j])
        });
        Self {
            edges: DMat3::from_cols(a, b, c),
            bulges,
        }
    }

    /// The derivatives of position by `L_1` to `L_3`, at the cost of `L_0`, as columns.
    pub fn jacobian(&self, at: [f64; 4]) -> DMat3 {
        let mut shifts = [DVec3::ZERO; 4];
        for (&bulge, [i, j]) in self.bulges.iter().zip(MID_EDGES) {
            shifts[i] += bulge * (2.0 * at[j]);
            shifts[j] += bulge * (2.0 * at[i]);
        }
        let [origin, a, b, c] = shifts;
        self.edges + DMat3::from_cols(a - origin, b - origin, c - origin)
    }
}

/// Whether a ten-node tetrahedron has a positive Jacobian at its Gauss points and at its nodes.
///
/// The corners come first, then the nodes of edges 01, 12, 02, 03, 13 and 23.
pub fn is_valid_quadratic(nodes: [DVec3; 10]) -> bool {
    let shape = Shape::new(&nodes);
    let mut places = (0..10).map(coordinates).chain(GAUSS_POINTS);
    places.all(|at| shape.jacobian(at).determinant() > 0.0)
}
