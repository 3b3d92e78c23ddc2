//! Symmetric matrices of 3 x 3 blocks.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use crate::Pattern;
use crate::lanes::{Block, Lanes, Quad, dispatch};

/// A symmetric matrix, stored as the blocks of its upper triangle.
#[derive(Clone, Debug)]
pub struct BlockMatrix {
    pattern: Arc<Pattern>,
    blocks: Vec<DMat3>,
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

    /// The block on the diagonal of a row.
    #[inline]
    pub fn diagonal(&self, row: usize) -> DMat3 {
        self.blocks[self.pattern.row(row).start]
    }

    /// Adds `A x` to `sum`.
    pub fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        dispatch!(multiply_add(self, x, sum));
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
