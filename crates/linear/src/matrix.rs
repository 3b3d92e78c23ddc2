//! Symmetric matrices of 3 x 3 blocks.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use crate::Pattern;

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

    /// Adds `A x` to `sum`.
    pub fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        for row in 0..self.pattern.size() {
            let slots = self.pattern.row(row);
            let mut total = self.blocks[slots.start] * x[row];
            for slot in slots.skip(1) {
                let column = self.pattern.columns()[slot] as usize;
                total += self.blocks[slot] * x[column];
                sum[column] += self.blocks[slot].transpose() * x[row];
            }
            sum[row] += total;
        }
    }
}
