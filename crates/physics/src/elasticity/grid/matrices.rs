//! A grid's tangent in the shape functions of its own cells, or of those of twice the side.
//!
//! The latter is Galerkin's `P^T K P`, found without `K`.

use std::sync::Arc;

use glam::DMat3;
use pliant_linear::{BlockMatrix, threads};
use pulp::Simd;

use super::Grid;
use super::cube::{Cubes, HOURGLASS};
use super::tangent::{GridTangent, Tensors};
use crate::elasticity::assembly::accumulate;
use crate::elasticity::lane::Lane;
use crate::elasticity::layout::slot_of;
use crate::elasticity::sweep::{Group, Kernel};
use crate::elasticity::tensor::{Matrix, OTHER_AXES, Vector, three};

/// The chunks whose results are held at one time, for each thread. It does not affect the sums.
const WAVE: usize = 4;
/// The pairs of corners `a <= b`, by `b` and then `a`.
const PAIRS: usize = 36;

impl Grid {
    /// Adds the tangent's blocks on the diagonal to `diagonal`.
    pub fn add_diagonal(&self, tangent: &GridTangent, diagonal: &mut [DMat3]) {
        let mut room = tangent.room();
        for wave in self.chunks.chunks(WAVE * threads::count()) {
            accumulate(wave, &mut room.blocks, diagonal, |chunk, sums| {
                self.sweep(chunk, Diagonal { tangent, sums });
                0.0
            });
        }
    }

    /// The tangent on level 0 or 1 of the [ladder](Self::ladder).
    pub fn matrix(&self, tangent: &GridTangent, level: usize) -> BlockMatrix {
        let mut matrix = BlockMatrix::zeros(Arc::clone(self.ladder.pattern(level)));
        self.add_matrix(tangent, level, &mut matrix);
        matrix
    }

    /// Adds the same to a matrix.
    pub fn add_matrix(&self, tangent: &GridTangent, level: usize, matrix: &mut BlockMatrix) {
        let (pattern, mut room) = (self.ladder.pattern(level), tangent.room());
        room.cells
            .resize_with(WAVE * threads::count(), CellBlocks::default);
        for wave in self.chunks.chunks(room.cells.len()) {
            threads::share(wave.iter().zip(&mut room.cells), |(chunk, found)| {
                found.cells.clear();
                found.blocks.clear();
                let kernel = CellMatrices {
                    grid: self,
                    tangent,
                    is_coarse: level == 1,
                    found,
                };
                self.sweep(chunk, kernel);
            });
            let found = room.cells[..wave.len()].iter();
            for (cell, blocks) in
                found.flat_map(|own| own.cells.iter().zip(own.blocks.chunks(PAIRS)))
            {
                let nodes = self.ladder.cells(level)[*cell as usize];
                let mut blocks = blocks.iter();
                for (corner, &b) in nodes.iter().enumerate() {
                    for (&a, &block) in nodes[..=corner].iter().zip(&mut blocks) {
                        matrix.blocks_mut()[slot_of(pattern, a, b) as usize] +=
                            if a <= b { block } else { block.transpose() };
                    }
                }
            }
        }
    }
}

/// Some cells, and a block for each pair of each one's corners.
#[derive(Debug, Default)]
pub(super) struct CellBlocks {
    cells: Vec<u32>,
    blocks: Vec<DMat3>,
}

/// A shape function, by what the energy sees of it.
#[derive(Clone, Copy)]
struct Shape<S: Simd> {
    edges: Vector<S>,
    hourglass: [Lane<S>; 4],
}

impl<S: Simd> Shape<S> {
    /// That of a `corner`. Along each axis, the factor of the upper corners has the mean `middle` on
    /// the cell, and rises by `rise` across it.
    #[inline(always)]
    fn new(group: Group<'_, S, Cubes>, corner: usize, middle: Vector<S>, rise: f64) -> Self {
        let is_upper = three!(axis => corner >> axis & 1 == 1);
        let sums =
            three!(axis => if is_upper[axis] { middle[axis] } else { -middle[axis] + 1.0 } * 2.0);
        let rises = three!(axis => if is_upper[axis] { rise } else { -rise });
        let values = three!(axis => sums[axis] + group.point()[axis] * rises[axis]);
        let [x, y, z] = rises;
        Self {
            edges: Vector(
                three!(k => values[OTHER_AXES[k][0]] * values[OTHER_AXES[k][1]] * rises[k]),
            ),
            hourglass: [
                sums[2] * (x * y),
                sums[1] * (x * z),
                sums[0] * (y * z),
                sums[0].constant(x * y * z),
            ],
        }
    }

    /// What a move of this shape does to the cells.
    #[inline(always)]
    fn response(&self, tensors: &Tensors<S>) -> Response<S> {
        let mut hourglass = self.hourglass;
        for (part, (_, weight)) in hourglass.iter_mut().zip(HOURGLASS) {
            *part = *part * tensors.hourglass() * weight;
        }
        let edges = three!(row => {
            (tensors.block(row, 0) * self.edges[0])
                .add_scaled(tensors.block(row, 1), self.edges[1])
                .add_scaled(tensors.block(row, 2), self.edges[2])
        });
        Response { edges, hourglass }
    }
}

struct Response<S: Simd> {
    edges: [Matrix<S>; 3],
    hourglass: [Lane<S>; 4],
}

impl<S: Simd> Response<S> {
    /// The block in the row of a `shape`.
    #[inline(always)]
    fn on(&self, shape: &Shape<S>) -> Matrix<S> {
        let mut hourglass = self.hourglass[0] * shape.hourglass[0];
        for mode in 1..4 {
            hourglass = hourglass.add_product(self.hourglass[mode], shape.hourglass[mode]);
        }
        (self.edges[0] * shape.edges[0])
            .add_scaled(self.edges[1], shape.edges[1])
            .add_scaled(self.edges[2], shape.edges[2])
            .add_diagonal(hourglass)
    }
}

struct Diagonal<'a> {
    tangent: &'a GridTangent,
    sums: &'a mut [DMat3],
}

impl Kernel<Cubes> for Diagonal<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, Cubes>) {
        let (tensors, middle) = (
            &self.tangent.tensors(group),
            Vector([group.filled().constant(0.5); 3]),
        );
        for (corner, nodes) in group.batch.local_nodes.iter().enumerate() {
            let shape = Shape::new(group, corner, middle, 1.0);
            let block = shape.response(tensors).on(&shape);
            block.add_to(group.simd, self.sums, |cell| {
                nodes[group.place(cell)].into()
            });
        }
    }
}

/// Adds up the matrices of a chunk's cells, or of their parents.
struct CellMatrices<'a> {
    grid: &'a Grid,
    tangent: &'a GridTangent,
    is_coarse: bool,
    found: &'a mut CellBlocks,
}

impl Kernel<Cubes> for CellMatrices<'_> {
    #[inline(always)]
    fn visit<S: Simd>(&mut self, group: Group<'_, S, Cubes>) {
        let Grid {
            order,
            octants,
            ladder,
            ..
        } = self.grid;
        let (mut middle, mut places) = (Vector([group.filled().constant(0.5); 3]), [0; 8]);
        for (cell, place) in places[..S::F64_LANES].iter_mut().enumerate() {
            let mut target = order[group.rank(cell).min(order.len() - 1)];
            if self.is_coarse {
                let octant = octants[target as usize];
                three!(axis => middle[axis].set(cell, 0.25 + 0.5 * f64::from(octant >> axis & 1)));
                target = ladder.parents()[target as usize];
            }
            if self.found.cells.last() != Some(&target) {
                self.found.cells.push(target);
                self.found.blocks.extend([DMat3::ZERO; PAIRS]);
            }
            *place = self.found.blocks.len() - PAIRS;
        }
        let tensors = self.tangent.tensors(group);
        let rise = if self.is_coarse { 0.5 } else { 1.0 };
        let mut shapes = [Shape::new(group, 0, middle, rise); 8];
        for b in 0..8 {
            shapes[b] = Shape::new(group, b, middle, rise);
            let response = shapes[b].response(&tensors);
            for (a, shape) in shapes[..=b].iter().enumerate() {
                let slot = |cell: usize| places[cell] + b * (b + 1) / 2 + a;
                response
                    .on(shape)
                    .add_to(group.simd, &mut self.found.blocks, slot);
            }
        }
    }
}
