//! The derivative of a grid's gradient, kept as a tensor in each cell and never as a matrix.

use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::{DMat3, DVec3};
use pliant_linear::{prefetch, threads};
use pulp::Simd;

use super::cube::{Cubes, HOURGLASS};
use super::kernels::Hessian;
use super::matrices::CellBlocks;
use super::{Grid, GridChunk, gathered};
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
/// How many batches ahead a product asks for its tensors.
const AHEAD: usize = 3;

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
    room: Mutex<Room>,
}

/// Scratch memory for what is made of a tangent.
#[derive(Debug, Default)]
pub(super) struct Room {
    products: Vec<Partial<DVec3>>,
    pub blocks: Vec<Partial<DMat3>>,
    pub cells: Vec<CellBlocks>,
}

impl GridTangent {
    pub(super) fn room(&self) -> MutexGuard<'_, Room> {
        self.room.lock().unwrap_or_else(PoisonError::into_inner)
    }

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
        let find = |chunk: &GridChunk, stores: [&mut [Rounded]; 2]| {
            gathered(
                chunk,
                [motion.start, motion.displacement],
                |[start, displacement]| {
                    let motion = Motion {
                        start,
                        displacement,
                        ..motion
                    };
                    let kernel = Hessian {
                        substance: self.substance(materials),
                        motion,
                        projected,
                        stores,
                    };
                    self.sweep(chunk, kernel);
                },
            )
        };
        let work = (self.chunks.iter()).zip(tangent.leading.chunks_mut(CHUNK / BATCH));
        if tangent.is_precise {
            let work = work.zip(tangent.remainders.chunks_mut(CHUNK / BATCH));
            threads::share(work, |((chunk, first), second)| {
                find(chunk, [first, second])
            });
        } else {
            threads::share(work, |(chunk, leading)| find(chunk, [leading, &mut []]));
        }
    }

    /// Adds the tangent times `x` to `sum`.
    pub fn multiply_add(&self, tangent: &GridTangent, x: &[DVec3], sum: &mut [DVec3]) {
        accumulate(
            &self.chunks,
            &mut tangent.room().products,
            sum,
            |chunk, sum| {
                let next = self.chunks.get(chunk.first_batch / (CHUNK / BATCH) + 1);
                let next = (next.unwrap_or(chunk), x);
                prefetch(&next.0.nodes);
                gathered(chunk, [x], |[x]| {
                    self.sweep(
                        chunk,
                        Product {
                            tangent,
                            x,
                            sum,
                            next,
                        },
                    );
                });
                0.0
            },
        );
    }
}

struct Product<'a> {
    tangent: &'a GridTangent,
    /// On the chunk's nodes.
    x: &'a [DVec3],
    sum: &'a mut [DVec3],
    /// The next chunk, and the whole of `x`.
    next: (&'a GridChunk, &'a [DVec3]),
}

impl Product<'_> {
    /// Each group asks for its share of what later ones read, which so arrives while it computes.
    #[inline(always)]
    fn look_ahead<S: Simd>(&self, group: Group<'_, S, Cubes>) {
        let (first, share) = (
            group.place(0) * ENTRIES / BATCH,
            S::F64_LANES * ENTRIES / BATCH,
        );
        for store in [&self.tangent.leading, &self.tangent.remainders] {
            if let Some(later) = store.get(group.index + AHEAD) {
                prefetch(&later.0[first..][..share]);
            }
        }
        let ((next, x), batch) = (self.next, group.index % (CHUNK / BATCH));
        // A chunk seldom has twice as many nodes as cells.
        for &node in next
            .nodes
            .iter()
            .skip(2 * (group.rank(0) % CHUNK))
            .take(2 * S::F64_LANES)
        {
            prefetch(&x[node as usize..][..1]);
        }
        if let (0, Some(cubes)) = (first, next.batches.get(batch)) {
            prefetch(&cubes.point);
            prefetch(&cubes.local_nodes);
        }
    }
}

impl Kernel<Cubes> for Product<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, Cubes>) {
        self.look_ahead(group);
        let (tensors, modes) = (self.tangent.tensors(group), group.modes(self.x));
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
