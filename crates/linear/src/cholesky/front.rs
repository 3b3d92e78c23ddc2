//! Elimination of a wide supernode with faer's dense kernels.
//!
//! With `T` the square top of its columns and `B` the rows below, `T = D D^T` and `C = B D^-T` are
//! those columns of the factor, and `C C^T` is subtracted from the columns on the right.

use std::mem::MaybeUninit;
use std::ops::Range;

use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::reborrow::{IntoConst, Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

use super::{NotPositiveDefinite, at_least, pivot};
use crate::Analysis;
use crate::lanes::Block;

/// The block columns of `C C^T` that are formed at once, few enough to stay in the cache.
const STRIP_WIDTH: usize = 48;
/// The values in a cache line.
const LINE: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Scratch {
    front: Vec<f64>,
    strip: Vec<f64>,
    /// By place: the block row in the front.
    positions: Vec<usize>,
    stack: Vec<MaybeUninit<u8>>,
}

/// A dense matrix by columns. Each starts a cache line, so that the way in which faer splits its
/// sums cannot depend on where the allocator put the buffer.
struct Dense<'a> {
    values: &'a mut [f64],
    height: usize,
    width: usize,
    stride: usize,
}

impl<'a> Dense<'a> {
    fn new(buffer: &'a mut Vec<f64>, block_rows: usize, block_columns: usize) -> Self {
        let (height, width) = (3 * block_rows, 3 * block_columns);
        // An odd number of lines spreads a row over the sets of the cache.
        let stride = (height.div_ceil(LINE) | 1) * LINE;
        let buffer = at_least(buffer, stride * width + LINE);
        let skipped = LINE - buffer.as_ptr().addr() / size_of::<f64>() % LINE;
        let values = &mut buffer[skipped..][..stride * width];
        Self {
            values,
            height,
            width,
            stride,
        }
    }

    fn matrix(&mut self) -> MatMut<'_, f64> {
        MatMut::from_column_major_slice_mut(self.values, self.stride, self.width)
            .subrows_mut(0, self.height)
    }

    /// The three columns of a block column, each by block rows.
    fn block_column(&mut self, column: usize) -> [&mut [[f64; 3]]; 3] {
        let (x, rest) = self.values[3 * column * self.stride..].split_at_mut(self.stride);
        let (y, z) = rest.split_at_mut(self.stride);
        [x, y, z].map(|values| values[..self.height].as_chunks_mut().0)
    }
}

/// Factors `columns`, which have received the share of all columns on their left.
pub(super) fn eliminate(
    analysis: &Analysis,
    blocks: &mut [Block],
    columns: Range<usize>,
    scratch: &mut Scratch,
) -> Result<(), NotPositiveDefinite> {
    let below = analysis.below(columns.end - 1);
    let positions = at_least(&mut scratch.positions, analysis.size());
    let places = columns.clone().chain(below.iter().map(|&row| row as usize));
    for (position, place) in places.enumerate() {
        positions[place] = position;
    }
    let mut front = Dense::new(
        &mut scratch.front,
        columns.len() + below.len(),
        columns.len(),
    );
    front.values.fill(0.0);
    for place in columns.clone() {
        let mut dense = front.block_column(place - columns.start);
        for index in analysis.column(place) {
            let position = positions[analysis.rows[index] as usize];
            for (to, from) in dense.iter_mut().zip(blocks[index].as_chunks().0) {
                to[position] = *from;
            }
        }
    }
    factor_dense(front.matrix(), &mut scratch.stack)?;
    for place in columns.clone() {
        let dense = front.block_column(place - columns.start);
        for index in analysis.column(place) {
            let position = positions[analysis.rows[index] as usize];
            for (to, from) in blocks[index].as_chunks_mut().0.iter_mut().zip(&dense) {
                *to = from[position];
            }
        }
        let diagonal = &mut blocks[analysis.column(place).start];
        for axis in 0..3 {
            pivot::set_diagonal(diagonal, axis, diagonal[4 * axis])?;
        }
    }
    for first in (0..below.len()).step_by(STRIP_WIDTH) {
        let rows = &below[first..];
        let mut strip = Dense::new(&mut scratch.strip, rows.len(), rows.len().min(STRIP_WIDTH));
        let c = front
            .matrix()
            .into_const()
            .get(3 * (columns.len() + first).., ..);
        outer_product(strip.matrix(), c);
        subtract_strip(analysis, blocks, rows, &mut strip);
    }
    Ok(())
}

fn factor_dense(
    front: MatMut<'_, f64>,
    stack: &mut Vec<MaybeUninit<u8>>,
) -> Result<(), NotPositiveDefinite> {
    let width = front.ncols();
    let needed = cholesky_in_place_scratch::<f64>(width, Par::Seq, Default::default());
    stack.resize(needed.unaligned_bytes_required(), MaybeUninit::uninit());
    let stack = MemStack::new(stack);
    let (mut top, bottom) = front.split_at_row_mut(width);
    cholesky_in_place(
        top.rb_mut(),
        Default::default(),
        Par::Seq,
        stack,
        Default::default(),
    )
    .map_err(|_| NotPositiveDefinite)?;
    solve_lower_triangular_in_place(top.rb(), bottom.transpose_mut(), Par::Seq);
    Ok(())
}

/// Writes the first columns of `C C^T`, on and below the diagonal.
fn outer_product(strip: MatMut<'_, f64>, c: MatRef<'_, f64>) {
    let width = strip.ncols();
    let (top, bottom) = strip.split_at_row_mut(width);
    let (c_top, c_bottom) = c.split_at_row(width);
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let right = c_top.transpose();
    triangular::matmul(
        top,
        lower,
        Accum::Replace,
        c_top,
        full,
        right,
        full,
        1.0,
        Par::Seq,
    );
    matmul(bottom, Accum::Replace, c_bottom, right, 1.0, Par::Seq);
}

/// Subtracts a strip whose block rows, and first block columns, are at the places `rows`.
fn subtract_strip(analysis: &Analysis, blocks: &mut [Block], rows: &[u32], strip: &mut Dense<'_>) {
    for column in 0..strip.width / 3 {
        let [x, y, z] = strip.block_column(column);
        // Stale values lie above the diagonal.
        (y[column][0], z[column][0], z[column][1]) = (0.0, 0.0, 0.0);
        let mut target = analysis.column(rows[column] as usize).start;
        for (position, &row) in rows.iter().enumerate().skip(column) {
            while analysis.rows[target] != row {
                target += 1;
            }
            let share = [x[position], y[position], z[position]];
            for (value, part) in blocks[target].iter_mut().zip(share.as_flattened()) {
                *value -= part;
            }
            target += 1;
        }
    }
}
