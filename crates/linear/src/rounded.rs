//! A matrix in single precision, as a product with a large one is bound by the bytes it reads.
//!
//! Its rows are in bands. Each band reads its blocks once, for both triangles, and what it adds to
//! later rows is summed in the order of the bands, so threads do not change the bits.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::lanes::{Lanes, Quad, dispatch};
use crate::threads::{share, share_runs};
use crate::{BlockMatrix, Pattern, prefetch};

/// The fewest and the most rows of a band. Wide bands have less to hand on, but are fewer to share.
const BAND: [usize; 2] = [128, 4096];
const BANDS: usize = 12;
/// How many blocks ahead a product asks for them.
const AHEAD: usize = 96;

thread_local! {
    /// A band's entries of `x`, and its sums.
    static BAND_ROOM: RefCell<(Vec<DVec3>, Vec<Quad>)> = RefCell::default();
}

/// A symmetric matrix, for products alone.
#[derive(Debug, Serialize, Deserialize)]
pub struct Rounded {
    pattern: Arc<Pattern>,
    blocks: Vec<[f32; 9]>,
    /// For each block, the place of its column among its band's rows, and then those `beyond`.
    places: Vec<u32>,
    /// For each band, the later rows to which it is coupled, ascending.
    beyond: Vec<Vec<u32>>,
    /// Room for what the bands add to those.
    #[serde(skip)]
    spills: Mutex<Vec<Vec<DVec3>>>,
}

impl Rounded {
    /// In place of an exact one.
    pub fn new(matrix: BlockMatrix) -> Self {
        let (pattern, mut exact) = (Arc::clone(matrix.pattern()), matrix.into_blocks());
        let mut blocks = vec![[0.0; 9]; exact.len()];
        // Piece by piece, so that both are never whole in memory.
        for (index, piece) in blocks.chunks_mut(1 << 16).enumerate().rev() {
            for (block, exact) in piece.iter_mut().zip(exact.drain(index << 16..)) {
                *block = round(&exact);
            }
            exact.shrink_to_fit();
        }
        Self::of(pattern, blocks)
    }

    /// Zero, with room for a matrix of this pattern.
    pub fn zeros(pattern: Arc<Pattern>) -> Self {
        let blocks = vec![[0.0; 9]; pattern.columns().len()];
        Self::of(pattern, blocks)
    }

    /// Takes the values of a matrix of its pattern.
    pub fn fill(&mut self, matrix: &BlockMatrix) {
        share_runs(&mut self.blocks, BAND[1], |first, blocks| {
            (blocks.iter_mut().zip(&matrix.blocks()[first..]))
                .for_each(|(block, exact)| *block = round(exact));
        });
    }

    fn of(pattern: Arc<Pattern>, blocks: Vec<[f32; 9]>) -> Self {
        let mut places = Vec::with_capacity(blocks.len());
        let width = band_width(&pattern);
        let band = |first: usize| {
            let end = (first + width).min(pattern.size());
            let columns = &pattern.columns()[pattern.row(first).start..pattern.row(end - 1).end];
            let mut later =
                Vec::from_iter(columns.iter().copied().filter(|&own| own >= end as u32));
            later.sort_unstable();
            later.dedup();
            later.shrink_to_fit();
            places.extend(columns.iter().map(|&column| match column < end as u32 {
                true => column - first as u32,
                false => (end - first + later.partition_point(|&own| own < column)) as u32,
            }));
            later
        };
        let beyond = (0..pattern.size()).step_by(width).map(band).collect();
        Self {
            pattern,
            blocks,
            places,
            beyond,
            spills: Mutex::default(),
        }
    }

    /// The block on the diagonal of a row.
    pub fn diagonal(&self, row: usize) -> DMat3 {
        DMat3::from_cols_array(&self.blocks[self.pattern.row(row).start].map(f64::from))
    }

    /// Adds the matrix times `x` to `sum`.
    pub fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        // The room is not held locked, as this thread may take up another product meanwhile.
        let room = || self.spills.lock().unwrap_or_else(PoisonError::into_inner);
        let mut spills = std::mem::take(&mut *room());
        spills.resize(self.beyond.len(), Vec::new());
        let width = band_width(&self.pattern);
        let bands = sum.chunks_mut(width).enumerate().zip(&mut spills);
        share(bands, |((index, rows), spill)| {
            BAND_ROOM.with_borrow_mut(|(near, sums)| {
                let first = index * width;
                x[first..][..rows.len()].clone_into(near);
                near.extend(self.beyond[index].iter().map(|&row| x[row as usize]));
                sums.clear();
                sums.resize(near.len(), Quad::default());
                dispatch!(multiply_band(self, first, rows.len(), near, sums));
                (rows.iter_mut().zip(&*sums)).for_each(|(row, sum)| *row += sum.vector());
                spill.clear();
                spill.extend(sums[rows.len()..].iter().map(|sum| sum.vector()));
            });
        });
        for (rows, spill) in self.beyond.iter().zip(&spills) {
            (rows.iter().zip(spill)).for_each(|(&row, &part)| sum[row as usize] += part);
        }
        *room() = spills;
    }
}

fn band_width(pattern: &Pattern) -> usize {
    pattern.size().div_ceil(BANDS).clamp(BAND[0], BAND[1])
}

fn round(block: &DMat3) -> [f32; 9] {
    block.to_cols_array().map(|entry| entry as f32)
}

#[inline(always)]
fn multiply_band(
    lanes: impl Lanes,
    matrix: &Rounded,
    first: usize,
    count: usize,
    x: &[DVec3],
    sums: &mut [Quad],
) {
    for row in 0..count {
        let slots = matrix.pattern.row(first + row);
        prefetch(
            matrix
                .blocks
                .get(slots.start + AHEAD..slots.end + AHEAD)
                .unwrap_or_default(),
        );
        let (blocks, places) = (&matrix.blocks[slots.clone()], &matrix.places[slots]);
        let own = Quad::splats(x[row]);
        let mut total = lanes.combination(lanes.widen(&blocks[0])[0], own);
        for (block, &place) in blocks[1..].iter().zip(&places[1..]) {
            let ([columns, rows], place) = (lanes.widen(block), place as usize);
            total = lanes.add(total, lanes.combination(columns, Quad::splats(x[place])));
            sums[place] = lanes.add(sums[place], lanes.combination(rows, own));
        }
        sums[row] = lanes.add(sums[row], total);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small whole numbers, with which single precision is exact.
    #[test]
    fn a_product_is_that_of_the_matrix() {
        let size = 17_000;
        let pairs =
            (0..size).flat_map(|row| [1, 37, 600, 9000].map(|step| [row, (row + step) % size]));
        let pattern = Arc::new(Pattern::new(size as usize, pairs));
        let mut matrix = BlockMatrix::zeros(pattern);
        for (slot, block) in matrix.blocks_mut().iter_mut().enumerate() {
            *block =
                DMat3::from_cols_array(&std::array::from_fn(|at| ((slot + at * at) % 23) as f64));
        }
        let x =
            Vec::from_iter((0..size).map(|row| [5, 7, 11].map(|own| f64::from(row % own)).into()));
        let (mut right, mut found) = (vec![DVec3::ZERO; x.len()], vec![DVec3::ZERO; x.len()]);
        matrix.multiply_add(&x, &mut right);
        let rounded = Rounded::new(matrix.clone());
        rounded.multiply_add(&x, &mut found);
        assert_eq!(found, right);
        assert_eq!(rounded.diagonal(700), matrix.diagonal(700));
    }
}
