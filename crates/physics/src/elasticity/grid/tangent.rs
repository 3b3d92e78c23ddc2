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

/// Six numbers for each edge by itself, nine for each two edges, and one for the hourglass modes.
const ENTRIES: usize = 46;
const MIXED: usize = 18;

/// The second derivatives of the energy of some cells.
pub struct Tensors<S: Simd>([Lane<S>; ENTRIES]);

/// Those of a batch, in single precision.
#[derive(Clone, Debug)]
#[repr(C, align(32))]
pub struct Rounded([[f32; BATCH]; ENTRIES]);

impl<S: Simd> Tensors<S> {
    /// From the Hessian of the tetrahedron of the edges, plus `carrying` times the identity.
    #[inline(always)]
    pub fn new(blocks: &EdgeBlocks<S>, carrying: Matrix<S>, hourglass: Lane<S>) -> Self {
        let (mixed, mut entries) = (
            [blocks[5], blocks[4].transpose(), blocks[3]],
            [hourglass; ENTRIES],
        );
        three!(k => {
            let own = diagonal_block(blocks, k + 1).add_diagonal(carrying[k][k]);
            let mixed = mixed[k].add_diagonal(carrying[OTHER_AXES[k][0]][OTHER_AXES[k][1]]);
            three!(i => {
                entries[6 * k + i] = own[i][i];
                entries[6 * k + 3 + i] = own[OTHER_AXES[i][0]][OTHER_AXES[i][1]];
                three!(j => entries[MIXED + 9 * k + 3 * i + j] = mixed[i][j]);
            });
        });
        Self(entries)
    }

    /// The change of the derivative by edge `row`, for a change of edge `column`.
    #[inline(always)]
    pub fn block(&self, row: usize, column: usize) -> Matrix<S> {
        if row == column {
            let [diagonal, across] = [6 * row, 6 * row + 3];
            return Matrix::symmetric(
                three!(i => self.0[diagonal + i]),
                three!(i => self.0[across + i]),
            );
        }
        let first = MIXED + 9 * (3 - row - column);
        let block = Matrix(three!(i => Vector(three!(j => self.0[first + 3 * i + j]))));
        if column == (row + 1) % 3 {
            block
        } else {
            block.transpose()
        }
    }

    /// The stiffness of an hourglass mode of weight 1.
    #[inline(always)]
    pub fn hourglass(&self) -> Lane<S> {
        self.0[ENTRIES - 1]
    }

    /// Moves into `rounded` what that can hold, and keeps the remainder.
    #[inline(always)]
    pub fn round_into(&mut self, group: Group<'_, S, Cubes>, rounded: &mut Rounded) {
        for (entry, numbers) in self.0.iter_mut().zip(&mut rounded.0) {
            for cell in 0..S::F64_LANES {
                numbers[group.place(cell)] = entry.get(cell) as f32;
            }
            *entry = *entry - widened(group, numbers);
        }
    }
}

#[inline(always)]
fn widened<S: Simd>(group: Group<'_, S, Cubes>, numbers: &[f32; BATCH]) -> Lane<S> {
    let mut lane = group.filled();
    for (cell, &number) in numbers[group.place(0)..][..S::F64_LANES].iter().enumerate() {
        lane.set(cell, number.into());
    }
    lane
}

/// The derivative of a grid's [gradient](Grid::gradient) at one motion.
///
/// A product is bound by the bytes that it reads. So the tensors are rounded to single precision, and
/// their remainders are kept only if they are asked for.
#[derive(Debug, Default)]
pub struct GridTangent {
    /// Whether the next tangent keeps 14 digits, and not 7. Round-off resists a rigid turn, so a body
    /// needs them if it is very stiff for its inertia.
    pub is_precise: bool,
    leading: Vec<Rounded>,
    remainders: Vec<Rounded>,
    partials: Mutex<Vec<Partial<DVec3>>>,
}

impl GridTangent {
    #[inline(always)]
    pub(super) fn tensors<S: Simd>(&self, group: Group<'_, S, Cubes>) -> Tensors<S> {
        let mut entries = [group.filled(); ENTRIES];
        for (entry, numbers) in entries.iter_mut().zip(&self.leading[group.index].0) {
            *entry = widened(group, numbers);
        }
        if let Some(remainder) = self.remainders.get(group.index) {
            for (entry, numbers) in entries.iter_mut().zip(&remainder.0) {
                *entry = *entry + widened(group, numbers);
            }
        }
        Tensors(entries)
    }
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
        let (batches, zeros) = (
            self.order.len().div_ceil(BATCH),
            Rounded([[0.0; BATCH]; ENTRIES]),
        );
        tangent.leading.resize(batches, zeros.clone());
        tangent
            .remainders
            .resize(if tangent.is_precise { batches } else { 0 }, zeros);
        let mut remainders = tangent.remainders.chunks_mut(CHUNK / BATCH);
        let stores = tangent.leading.chunks_mut(CHUNK / BATCH);
        let stores = stores.map(|leading| [leading, remainders.next().unwrap_or_default()]);
        (self.chunks.par_iter().zip(Vec::from_iter(stores))).for_each(|(chunk, stores)| {
            let substance = self.substance(materials);
            self.sweep(
                chunk,
                Hessian {
                    substance,
                    motion,
                    projected,
                    stores,
                },
            );
        });
    }

    /// Adds the tangent times `x` to `sum`.
    pub fn multiply_add(&self, tangent: &GridTangent, x: &[DVec3], sum: &mut [DVec3]) {
        let mut partials =
            (tangent.partials.lock()).unwrap_or_else(|poisoned| poisoned.into_inner());
        accumulate(&self.chunks, &mut partials, sum, |chunk, sum| {
            // A loop that does nothing else waits for many reads at once.
            let x = &Vec::from_iter(chunk.nodes.iter().map(|&node| x[node as usize]));
            self.sweep(chunk, Product { tangent, x, sum });
            0.0
        });
    }
}

struct Product<'a> {
    tangent: &'a GridTangent,
    /// On the chunk's nodes.
    x: &'a [DVec3],
    sum: &'a mut [DVec3],
}

impl Kernel<Cubes> for Product<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, Cubes>) {
        let (tensors, modes) = (self.tangent.tensors(group), group.local_modes(self.x));
        let (edges, mut slopes) = (group.edges_of(&modes), group.zeros());
        for (mode, weight) in HOURGLASS {
            slopes[mode] = modes[mode] * (tensors.hourglass() * weight);
        }
        let by_edges = three!(row => {
            let [a, b, c] = three!(column => tensors.block(row, column) * edges[column]);
            a + b + c
        });
        group.add_by_edges(Matrix(by_edges), &mut slopes);
        group.spread(slopes, self.sum);
    }
}
