//! Symmetric matrices of 3 x 3 blocks.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::lanes::{Block, Lanes, Quad, dispatch};
use crate::{Neighbours, Pattern};

/// A symmetric matrix, stored as the blocks of its upper triangle.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BlockMatrix {
    pattern: Arc<Pattern>,
    blocks: Vec<DMat3>,
}

/// Room for a matrix.
#[derive(Debug, Default)]
pub struct SpareMatrix(Option<BlockMatrix>);

impl SpareMatrix {
    /// Zero, in the memory of the last one if that had this very pattern.
    pub fn zeros(&mut self, pattern: &Arc<Pattern>) -> &mut BlockMatrix {
        self.0.take_if(|own| !Arc::ptr_eq(own.pattern(), pattern));
        let matrix = (self.0).get_or_insert_with(|| BlockMatrix::zeros(Arc::clone(pattern)));
        matrix.blocks_mut().fill(DMat3::ZERO);
        matrix
    }
}

impl BlockMatrix {
    /// A matrix of zeros.
    pub fn zeros(pattern: Arc<Pattern>) -> Self {
        let blocks = vec![DMat3::ZERO; pattern.columns().len()];
        Self { pattern, blocks }
    }

    /// Which blocks are stored.
    pub fn pattern(&self) -> &Arc<Pattern> {
        &self.pattern
    }

    /// The stored blocks, by slot.
    pub fn blocks(&self) -> &[DMat3] {
        &self.blocks
    }

    /// The stored blocks, by slot, for writing.
    pub fn blocks_mut(&mut self) -> &mut [DMat3] {
        &mut self.blocks
    }

    pub(crate) fn into_blocks(self) -> Vec<DMat3> {
        self.blocks
    }

    /// The block on the diagonal of a row.
    #[inline]
    pub fn diagonal(&self, row: usize) -> DMat3 {
        self.blocks[self.pattern.row(row).start]
    }

    /// Adds `A x` to `sum`.
    pub fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        dispatch!(multiply_add(self, x, sum));
    }

    /// Adds to `rows` those of `A x`, from the `first` on.
    pub fn multiply_add_rows(
        &self,
        neighbours: &Neighbours,
        first: usize,
        x: &[DVec3],
        rows: &mut [DVec3],
    ) {
        dispatch!(multiply_rows(self, neighbours, first, x, rows));
    }

    /// The stored blocks, each after its row and column.
    pub fn entries(&self) -> impl Iterator<Item = ([u32; 2], DMat3)> {
        (0..self.pattern.size()).flat_map(move |row| {
            let entry = move |slot| {
                (
                    [row as u32, self.pattern.columns()[slot]],
                    self.blocks[slot],
                )
            };
            self.pattern.row(row).map(entry)
        })
    }

    /// Adds to each block on the diagonal a `share` of its [size](block_size).
    pub fn raise_diagonal(&mut self, share: f64) {
        for row in (0..self.pattern.size()).filter(|_| share > 0.0) {
            let block = &mut self.blocks[self.pattern.row(row).start];
            *block += DMat3::IDENTITY * (share * block_size(*block));
        }
    }
}

/// The largest entry on a block's diagonal, by size.
pub fn block_size(block: DMat3) -> f64 {
    DVec3::new(block.x_axis.x, block.y_axis.y, block.z_axis.z)
        .abs()
        .max_element()
}

#[inline(always)]
fn multiply_rows(
    lanes: impl Lanes,
    matrix: &BlockMatrix,
    neighbours: &Neighbours,
    first: usize,
    x: &[DVec3],
    rows: &mut [DVec3],
) {
    for (row, result) in (first..).zip(rows) {
        let (slots, entries) = (matrix.pattern.row(row), neighbours.entries(row));
        let mut transposed = [Quad::default(); 3];
        for &[column, slot] in &entries[..entries.len() + 1 - slots.len()] {
            let block = lanes.load(matrix.blocks[slot as usize].as_ref());
            let other = Quad::new(x[column as usize]);
            for axis in 0..3 {
                transposed[axis] = lanes.add_product(transposed[axis], block[axis], other);
            }
        }
        let mut total = Quad::default();
        for (block, &column) in matrix.blocks[slots.clone()]
            .iter()
            .zip(&matrix.pattern.columns()[slots])
        {
            let term =
                lanes.combination(lanes.load(block.as_ref()), Quad::splats(x[column as usize]));
            total = lanes.add(total, term);
        }
        *result +=
            total.vector() + DVec3::from_array(transposed.map(|sum| sum.vector().element_sum()));
    }
}

#[inline(always)]
fn multiply_add(lanes: impl Lanes, matrix: &BlockMatrix, x: &[DVec3], sum: &mut [DVec3]) {
    let size = matrix.pattern.size();
    let (x, sum) = (&x[..size], &mut sum[..size]);
    for row in 0..size {
        let slots = matrix.pattern.row(row);
        let (blocks, columns) = (
            &matrix.blocks[slots.clone()],
            &matrix.pattern.columns()[slots],
        );
        let own = Quad::splats(x[row]);
        let mut total = lanes.combination(lanes.load(blocks[0].as_ref()), own);
        for (block, &column) in blocks[1..].iter().zip(&columns[1..]) {
            let (block, column) = (block.as_ref(), column as usize);
            total = lanes.add(
                total,
                lanes.combination(lanes.load(block), Quad::splats(x[column])),
            );
            sum[column] += lanes.combination(load_rows(block), own).vector();
        }
        sum[row] += total.vector();
    }
}

#[inline(always)]
fn load_rows(b: &Block) -> [Quad; 3] {
    [
        Quad([b[0], b[3], b[6], b[6]]),
        Quad([b[1], b[4], b[7], b[7]]),
        Quad([b[2], b[5], b[8], b[8]]),
    ]
}
