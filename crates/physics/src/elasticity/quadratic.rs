//! Ten-node tetrahedra on the kernels, integrated at four Gauss points.
//!
//! In barycentric coordinates `L`, a field with values `u_i` at the corners is
//! `u = sum_i L_i u_i + sum_ij 4 L_i L_j d_ij`. The bulge `d_ij` of an edge is the value at its
//! node less the mean of its ends. At `L`, the field has the gradient of a linear tetrahedron with
//! the corner values `u_i + 4 sum_j L_j d_ij`. Bulges are small, so they add no round-off.

use glam::{DMat3, DVec3};
use pulp::Simd;

use super::element::Element;
use super::layout::{Batch, Point};
use super::shape_functions::{GAUSS_POINTS, MID_EDGES, PAIRS, Shape, slopes};
use super::stiffness::{EDGES, EdgeBlocks, corners, diagonal_block};
use super::sweep::Group;
use super::tensor::{Matrix, Vector, three};

/// Ten-node tetrahedra: the corners, then the nodes of the [`MID_EDGES`].
pub type Quadratic = Batch<10, 4, 55>;

/// By Gauss point, node and corner, how much of the node's value the point's tetrahedron has there.
const SLOPES: [[[f64; 4]; 10]; 4] = {
    let [a, b, c, d] = GAUSS_POINTS;
    [slopes(a), slopes(b), slopes(c), slopes(d)]
};

/// The corners at which a node's [`SLOPES`] are not zero.
#[inline(always)]
fn ends(node: usize) -> &'static [usize] {
    match node {
        0..4 => &[0, 1, 2, 3][node..=node],
        _ => &MID_EDGES[node - 4],
    }
}

/// A nodal field, up to a constant.
pub struct Bulged<S: Simd> {
    edges: Matrix<S>,
    /// Twice each `d_ij`.
    bulges: [Vector<S>; 6],
}

impl Element for Quadratic {
    const POINTS: usize = 4;
    const PAIRS: &[[usize; 2]] = &PAIRS;

    type PerPoint<T: Copy> = [T; 4];
    type Field<S: Simd> = Bulged<S>;

    #[inline(always)]
    fn per_point<T: Copy>(value: T) -> [T; 4] {
        [value; 4]
    }

    #[inline(always)]
    fn point(&self, index: usize) -> &Point {
        &self.points[index]
    }

    #[inline(always)]
    fn corners(&self, place: usize) -> [u32; 4] {
        let [a, b, c, d, ..] = self.nodes[place];
        [a, b, c, d]
    }

    fn rest_edges(nodes: &[DVec3], point: usize) -> DMat3 {
        Shape::new(nodes).jacobian(GAUSS_POINTS[point])
    }

    #[inline(always)]
    fn gather<S: Simd>(group: Group<'_, S, Self>, field: &[DVec3]) -> Bulged<S> {
        let origin = group.at_node(field, 0);
        let [a, b, c] = three!(corner => group.at_node(field, corner + 1));
        let (ends, mut bulges) = ([origin, a, b, c], [origin; 6]);
        for (edge, [i, j]) in MID_EDGES.into_iter().enumerate() {
            let middle = group.at_node(field, 4 + edge);
            bulges[edge] = (middle - ends[i]) + (middle - ends[j]);
        }
        Bulged {
            edges: Matrix([a - origin, b - origin, c - origin]),
            bulges,
        }
    }

    #[inline(always)]
    fn edges<S: Simd>(field: &Bulged<S>, point: usize) -> Matrix<S> {
        let (zero, at) = (field.edges[0][0].constant(0.0), GAUSS_POINTS[point]);
        let mut shifts = [Vector([zero; 3]); 4];
        for (&bulge, [i, j]) in field.bulges.iter().zip(MID_EDGES) {
            shifts[i] = shifts[i].add_scaled(bulge, zero.constant(2.0 * at[j]));
            shifts[j] = shifts[j].add_scaled(bulge, zero.constant(2.0 * at[i]));
        }
        field.edges + Matrix(three!(edge => shifts[edge + 1] - shifts[0]))
    }

    #[inline(always)]
    fn add_gradient<S: Simd>(
        group: Group<'_, S, Self>,
        slopes: &[Matrix<S>; 4],
        gradient: &mut [DVec3],
    ) {
        let zero = group.volume().constant(0.0);
        let mut shares = [Vector([zero; 3]); 10];
        for (&slope, weights) in slopes.iter().zip(&SLOPES) {
            let forces = corners(slope);
            for (node, share) in shares.iter_mut().enumerate() {
                for &end in ends(node) {
                    *share = share.add_scaled(forces[end], zero.constant(weights[node][end]));
                }
            }
        }
        for (node, share) in shares.iter().enumerate() {
            group.add_at_node(node, share, gradient);
        }
    }

    #[inline(always)]
    fn add_hessian<S: Simd>(
        group: Group<'_, S, Self>,
        hessians: &[EdgeBlocks<S>; 4],
        blocks: &mut [DMat3],
    ) {
        let zero = group.volume().constant(0.0);
        // By corner, corner and point.
        let mut whole = [[[Matrix::scalar(zero); 4]; 4]; 4];
        for (point, hessian) in hessians.iter().enumerate() {
            for (block, [i, j]) in hessian.iter().zip(EDGES) {
                (whole[i][j][point], whole[j][i][point]) = (*block, block.transpose());
            }
            for (corner, row) in whole.iter_mut().enumerate() {
                row[corner][point] = diagonal_block(hessian, corner);
            }
        }
        for (which, &[a, b]) in PAIRS.iter().enumerate() {
            let mut block = Matrix::scalar(zero);
            for &i in ends(a) {
                for &j in ends(b) {
                    for (&part, weights) in whole[i][j].iter().zip(&SLOPES) {
                        let weight = zero.constant(weights[a][i] * weights[b][j]);
                        block = block.add_scaled(part, weight);
                    }
                }
            }
            group.scatter(which, &upper(group, [a, b], block), blocks);
        }
    }
}

/// The block of two nodes, as the upper triangle of the mesh's matrix holds it.
#[inline(always)]
fn upper<S: Simd>(
    group: Group<'_, S, Quadratic>,
    [a, b]: [usize; 2],
    block: Matrix<S>,
) -> Matrix<S> {
    if a == b {
        return block.symmetric_part();
    }
    let below = group.node_number(a).exceeds(group.node_number(b));
    let transposed = block.transpose();
    Matrix(three!(j => Vector::select(below, transposed[j], block[j])))
}
