//! Trilinear interpolation `P` from a lattice to the next finer, and what is made of it.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::SHARE;
use crate::{BlockMatrix, Neighbours, Pattern};

/// Each fine node is the plain mean of the one, two, four or eight coarse nodes above it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Transfer {
    starts: Vec<u32>,
    above: Vec<u32>,
    /// The same the other way round: the fine nodes below each coarse one.
    below_starts: Vec<u32>,
    below: Vec<u32>,
}

impl Transfer {
    pub(super) fn new(starts: Vec<u32>, above: Vec<u32>, coarse_size: usize) -> Self {
        let mut below_starts = vec![0; coarse_size + 1];
        above
            .iter()
            .for_each(|&coarse| below_starts[coarse as usize + 1] += 1);
        for coarse in 0..coarse_size {
            below_starts[coarse + 1] += below_starts[coarse];
        }
        let (mut below, mut ends) = (vec![0; above.len()], below_starts.clone());
        for (fine, bounds) in (0..).zip(starts.windows(2)) {
            for &coarse in &above[bounds[0] as usize..bounds[1] as usize] {
                below[ends[coarse as usize] as usize] = fine;
                ends[coarse as usize] += 1;
            }
        }
        Self {
            starts,
            above,
            below_starts,
            below,
        }
    }

    /// The coarse nodes above a fine one, and the weight of each.
    #[inline]
    pub fn above(&self, fine: usize) -> (&[u32], f64) {
        const WEIGHTS: [f64; 4] = [1.0, 0.5, 0.25, 0.125];
        let nodes = &self.above[self.starts[fine] as usize..self.starts[fine + 1] as usize];
        (nodes, WEIGHTS[nodes.len().trailing_zeros() as usize & 3])
    }

    #[inline]
    fn below(&self, coarse: usize) -> impl Iterator<Item = (usize, f64)> {
        let nodes =
            &self.below[self.below_starts[coarse] as usize..self.below_starts[coarse + 1] as usize];
        nodes
            .iter()
            .map(|&fine| (fine as usize, self.above(fine as usize).1))
    }

    /// Overwrites `fine` with `P coarse`.
    pub(crate) fn prolong(&self, coarse: &[DVec3], fine: &mut [DVec3]) {
        (fine.par_iter_mut().enumerate().with_min_len(SHARE)).for_each(|(node, value)| {
            let (nodes, weight) = self.above(node);
            *value = nodes
                .iter()
                .map(|&above| coarse[above as usize])
                .sum::<DVec3>()
                * weight;
        });
    }

    /// Overwrites `coarse` with `P^T fine`.
    pub(crate) fn restrict(&self, fine: &[DVec3], coarse: &mut [DVec3]) {
        (coarse.par_iter_mut().enumerate().with_min_len(SHARE / 8)).for_each(|(node, value)| {
            *value = self
                .below(node)
                .map(|(below, weight)| fine[below] * weight)
                .sum();
        });
    }

    /// Galerkin's `P^T A P`, given the `neighbours` in `A` and the `pattern` of the result.
    pub(crate) fn coarsen(
        &self,
        fine: &BlockMatrix,
        neighbours: &Neighbours,
        pattern: &Arc<Pattern>,
    ) -> BlockMatrix {
        let mut coarse = BlockMatrix::zeros(Arc::clone(pattern));
        let (mut rest, mut rows) = (coarse.blocks_mut(), Vec::with_capacity(pattern.size()));
        for row in 0..pattern.size() {
            rows.extend(rest.split_off_mut(..pattern.row(row).len()));
        }
        (rows.into_par_iter().enumerate().with_min_len(SHARE / 64)).for_each(|(row, sums)| {
            let columns = &pattern.columns()[pattern.row(row)];
            let mut add = |other: usize, block: DMat3, weight: f64| {
                let (nodes, share) = self.above(other);
                let block = block * (weight * share);
                for node in nodes.iter().filter(|&&node| node as usize >= row) {
                    if let Some(place) = columns.iter().position(|column| column == node) {
                        sums[place] += block;
                    }
                }
            };
            for (node, weight) in self.below(row) {
                add(node, fine.diagonal(node), weight);
                for &[other, slot] in neighbours.entries(node) {
                    let (other, block) = (other as usize, fine.blocks()[slot as usize]);
                    add(
                        other,
                        if other < node {
                            block.transpose()
                        } else {
                            block
                        },
                        weight,
                    );
                }
            }
        });
        coarse
    }
}
