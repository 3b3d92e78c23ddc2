//! What the kernels ask of an element, and the answers of the linear one.
//!
//! At each of its integration points, an element acts as a linear tetrahedron: the one whose edges
//! are the derivatives of position by the element's own coordinates there. So the materials know
//! only linear tetrahedra, and an element says how those follow from its nodes.

use std::ops::IndexMut;

use glam::{DMat3, DVec3};
use pulp::Simd;

use super::layout::{Batch, Point};
use super::stiffness::{EDGES, EdgeBlocks, corners, diagonal_block};
use super::sweep::Group;
use super::tensor::{Matrix, three};

/// A [`Batch`] of elements of one order. What computes with lanes must be `#[inline(always)]`.
pub trait Element: Sized {
    /// The number of integration points.
    const POINTS: usize;
    /// The pairs of nodes that have a block, in the order of [`Batch::local_slots`].
    const PAIRS: &[[usize; 2]];

    /// A value for each integration point.
    type PerPoint<T: Copy>: IndexMut<usize, Output = T>;
    /// A nodal field on a group of elements, up to a constant.
    type Field<S: Simd>;

    fn per_point<T: Copy>(value: T) -> Self::PerPoint<T>;

    fn point(&self, index: usize) -> &Point;

    /// The corner nodes of the element at a place in the batch.
    fn corners(&self, place: usize) -> [u32; 4];

    /// The edges from corner 0 of a point's tetrahedron, for the positions of one element's nodes.
    fn rest_edges(nodes: &[DVec3], point: usize) -> DMat3;

    fn gather<S: Simd>(group: Group<'_, S, Self>, field: &[DVec3]) -> Self::Field<S>;

    /// The field at corners 1 to 3 of a point's tetrahedron, less its value at corner 0.
    fn edges<S: Simd>(field: &Self::Field<S>, point: usize) -> Matrix<S>;

    /// Adds to a chunk's gradient, given the derivatives by the [`edges`](Self::edges).
    fn add_gradient<S: Simd>(
        group: Group<'_, S, Self>,
        slopes: &Self::PerPoint<Matrix<S>>,
        gradient: &mut [DVec3],
    );

    /// Adds to a chunk's blocks, given the Hessians of the points' tetrahedra.
    fn add_hessian<S: Simd>(
        group: Group<'_, S, Self>,
        hessians: &Self::PerPoint<EdgeBlocks<S>>,
        blocks: &mut [DMat3],
    );
}

/// Four-node tetrahedra. Their nodes ascend, so each block lies in the upper triangle as it is.
pub type Linear = Batch<4, 1, 10>;

impl Element for Linear {
    const POINTS: usize = 1;
    const PAIRS: &[[usize; 2]] = &{
        let [a, b, c, d, e, f] = EDGES;
        [a, b, c, d, e, f, [0, 0], [1, 1], [2, 2], [3, 3]]
    };

    type PerPoint<T: Copy> = [T; 1];
    type Field<S: Simd> = Matrix<S>;

    #[inline(always)]
    fn per_point<T: Copy>(value: T) -> [T; 1] {
        [value]
    }

    #[inline(always)]
    fn point(&self, _index: usize) -> &Point {
        &self.points[0]
    }

    #[inline(always)]
    fn corners(&self, place: usize) -> [u32; 4] {
        self.nodes[place]
    }

    fn rest_edges(nodes: &[DVec3], _point: usize) -> DMat3 {
        let [a, b, c] = three!(edge => nodes[edge + 1] - nodes[0]);
        DMat3::from_cols(a, b, c)
    }

    #[inline(always)]
    fn gather<S: Simd>(group: Group<'_, S>, field: &[DVec3]) -> Matrix<S> {
        let origin = group.at_node(field, 0);
        Matrix(three!(edge => group.at_node(field, edge + 1) - origin))
    }

    #[inline(always)]
    fn edges<S: Simd>(field: &Matrix<S>, _point: usize) -> Matrix<S> {
        *field
    }

    #[inline(always)]
    fn add_gradient<S: Simd>(group: Group<'_, S>, slopes: &[Matrix<S>; 1], gradient: &mut [DVec3]) {
        for (node, share) in corners(slopes[0]).iter().enumerate() {
            group.add_at_node(node, share, gradient);
        }
    }

    #[inline(always)]
    fn add_hessian<S: Simd>(
        group: Group<'_, S>,
        [hessian]: &[EdgeBlocks<S>; 1],
        blocks: &mut [DMat3],
    ) {
        for (edge, block) in hessian.iter().enumerate() {
            group.scatter(edge, block, blocks);
        }
        for node in 0..4 {
            group.scatter(EDGES.len() + node, &diagonal_block(hessian, node), blocks);
        }
    }
}
