//! The derivative of a grid's gradient, kept as a tensor in each cell and never as a matrix.

use std::sync::Mutex;

use glam::DVec3;
use pulp::Simd;
use rayon::prelude::*;

use super::Grid;
use super::cube::{Cubes, HOURGLASS};
use super::kernels::Hessian;
use crate::elasticity::assembly::{Partial, accumulate};
use crate::elasticity::lane::{BATCH, Lane};
use crate::elasticity::layout::CHUNK;
use crate::elasticity::stiffness::{EdgeBlocks, diagonal_block};
use crate::elasticity::sweep::{Group, Kernel};
use crate::elasticity::tensor::{Matrix, OTHER_AXES, Vector, three};
use crate::elasticity::{Materials, Motion};

type Numbers = [f64; BATCH];

/// The second derivatives of the energy of a batch of cells.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub struct Tensors {
    /// By each edge twice: the entries xx, yy, zz and yz, zx, xy.
    own: [[[Numbers; 3]; 2]; 3],
    /// By the two other edges, in cyclic order; by columns.
    mixed: [[[Numbers; 3]; 3]; 3],
    /// By an hourglass mode of weight 1.
    hourglass: Numbers,
}

impl Tensors {
    /// From the Hessian of the tetrahedron of the edges, plus `carrying` times the identity.
    #[inline(always)]
    pub fn store<S: Simd>(
        &mut self,
        group: Group<'_, S, Cubes>,
        blocks: &EdgeBlocks<S>,
        carrying: Matrix<S>,
        hourglass: Lane<S>,
    ) {
        let mixed = [blocks[5], blocks[4].transpose(), blocks[3]];
        three!(k => {
            let own = diagonal_block(blocks, k + 1).add_diagonal(carrying[k][k]);
            let mixed = mixed[k].add_diagonal(carrying[OTHER_AXES[k][0]][OTHER_AXES[k][1]]);
            three!(i => {
                group.store(own[i][i], &mut self.own[k][0][i]);
                group.store(own[OTHER_AXES[i][0]][OTHER_AXES[i][1]], &mut self.own[k][1][i]);
                three!(j => group.store(mixed[i][j], &mut self.mixed[k][i][j]));
            });
        });
        group.store(hourglass, &mut self.hourglass);
    }

    /// The change of the derivative by edge `row`, for a change of edge `column`.
    #[inline(always)]
    pub fn block<S: Simd>(
        &self,
        group: Group<'_, S, Cubes>,
        row: usize,
        column: usize,
    ) -> Matrix<S> {
        if row == column {
            let [diagonal, across] = &self.own[row];
            return Matrix::symmetric(
                three!(i => group.load(&diagonal[i])),
                three!(i => group.load(&across[i])),
            );
        }
        let mixed = &self.mixed[3 - row - column];
        let block = Matrix(three!(i => Vector(three!(j => group.load(&mixed[i][j])))));
        if column == (row + 1) % 3 {
            block
        } else {
            block.transpose()
        }
    }

    #[inline(always)]
    pub fn hourglass<S: Simd>(&self, group: Group<'_, S, Cubes>) -> Lane<S> {
        group.load(&self.hourglass)
    }
}

/// The derivative of a grid's [gradient](Grid::gradient) at one motion.
#[derive(Debug, Default)]
pub struct GridTangent {
    pub(super) tensors: Vec<Tensors>,
    partials: Mutex<Vec<Partial<DVec3>>>,
}

impl Grid {
    /// Overwrites `tangent`. If `projected`, each cell's part is made positive semi-definite.
    ///
    /// It leaves out one term of the damping, which couples the hourglass modes to the strain and
    /// vanishes with them.
    pub fn tangent(
        &self,
        materials: &Materials,
        motion: Motion,
        projected: bool,
        tangent: &mut GridTangent,
    ) {
        tangent
            .tensors
            .resize(self.order.len().div_ceil(BATCH), Tensors::default());
        let work = self
            .chunks
            .par_iter()
            .zip(tangent.tensors.par_chunks_mut(CHUNK / BATCH));
        work.for_each(|(chunk, tensors)| {
            let substance = self.substance(materials);
            self.sweep(
                chunk,
                Hessian {
                    substance,
                    motion,
                    projected,
                    tensors,
                },
            );
        });
    }

    /// Adds the tangent times `x` to `sum`.
    pub fn multiply_add(&self, tangent: &GridTangent, x: &[DVec3], sum: &mut [DVec3]) {
        let mut partials =
            (tangent.partials.lock()).unwrap_or_else(|poisoned| poisoned.into_inner());
        accumulate(&self.chunks, &mut partials, sum, |chunk, sum| {
            self.sweep(
                chunk,
                Product {
                    tensors: &tangent.tensors[chunk.first_batch..],
                    x,
                    sum,
                },
            );
            0.0
        });
    }
}

struct Product<'a> {
    tensors: &'a [Tensors],
    x: &'a [DVec3],
    sum: &'a mut [DVec3],
}

impl Kernel<Cubes> for Product<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, Cubes>) {
        let (tensors, modes) = (&self.tensors[group.place_in_chunk()], group.modes(self.x));
        let (edges, mut slopes) = (group.edges_of(&modes), group.zeros());
        for (mode, weight) in HOURGLASS {
            slopes[mode] = modes[mode] * (tensors.hourglass(group) * weight);
        }
        let by_edges = three!(row => {
            let [a, b, c] = three!(column => tensors.block(group, row, column) * edges[column]);
            a + b + c
        });
        group.add_by_edges(Matrix(by_edges), &mut slopes);
        group.spread(slopes, self.sum);
    }
}
