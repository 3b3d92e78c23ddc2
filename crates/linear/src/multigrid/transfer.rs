//! Interpolation `P` from a level to the next finer, and what is made of it.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::SHARE;
use crate::threads::{share, share_runs};
use crate::{BlockMatrix, Neighbours, Pattern};

/// Each fine node is a weighted sum of a few coarse nodes above it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Transfer {
    above: Lists,
    /// The same the other way round: the fine nodes below each coarse one.
    below: Lists,
}

#[derive(Debug, Serialize, Deserialize)]
struct Lists {
    starts: Vec<u32>,
    nodes: Vec<u32>,
    /// Empty on a lattice, where a fine node is the plain mean of one, two, four or eight.
    weights: Vec<f64>,
}

impl Lists {
    #[inline]
    fn entries(&self, node: usize) -> std::ops::Range<usize> {
        self.starts[node] as usize..self.starts[node + 1] as usize
    }

    #[inline]
    fn even_weight(&self, node: usize) -> f64 {
        [1.0, 0.5, 0.25, 0.125][self.entries(node).len().trailing_zeros() as usize & 3]
    }

    fn transposed(&self, size: usize) -> Self {
        let mut starts = vec![0; size + 1];
        (self.nodes.iter()).for_each(|&node| starts[node as usize + 1] += 1);
        for node in 0..size {
            starts[node + 1] += starts[node];
        }
        let (mut nodes, mut ends) = (vec![0; self.nodes.len()], starts.clone());
        let mut weights = self.weights.clone();
        for from in 0..self.starts.len() - 1 {
            for entry in self.entries(from) {
                let end = &mut ends[self.nodes[entry] as usize];
                nodes[*end as usize] = from as u32;
                if let Some(&weight) = self.weights.get(entry) {
                    weights[*end as usize] = weight;
                }
                *end += 1;
            }
        }
        Self {
            starts,
            nodes,
            weights,
        }
    }
}

impl Transfer {
    /// From the coarse `nodes` above one fine node after another. No `weights` stand for even ones.
    pub(super) fn new(
        starts: Vec<u32>,
        (nodes, weights): (Vec<u32>, Vec<f64>),
        coarse_size: usize,
    ) -> Self {
        let above = Lists {
            starts,
            nodes,
            weights,
        };
        let below = above.transposed(coarse_size);
        Self { above, below }
    }

    /// The coarse nodes above a fine one, with their weights.
    #[inline]
    pub fn above(&self, fine: usize) -> impl Iterator<Item = (u32, f64)> + Clone {
        let (lists, even) = (&self.above, self.above.even_weight(fine));
        let weight = move |entry: usize| lists.weights.get(entry).copied().unwrap_or(even);
        (lists.entries(fine)).map(move |entry| (lists.nodes[entry], weight(entry)))
    }

    #[inline]
    fn below(&self, coarse: usize) -> impl Iterator<Item = (usize, f64)> {
        self.below.entries(coarse).map(|entry| {
            let (fine, weight) = (self.below.nodes[entry], self.below.weights.get(entry));
            let even = || self.above.even_weight(fine as usize);
            (fine as usize, weight.copied().unwrap_or_else(even))
        })
    }

    /// Overwrites `fine` with `P coarse`.
    pub(crate) fn prolong(&self, coarse: &[DVec3], fine: &mut [DVec3]) {
        share_runs(fine, SHARE, |first, values| {
            for (node, value) in (first..).zip(values) {
                let terms = self.above(node);
                *value = terms.map(|(at, weight)| coarse[at as usize] * weight).sum();
            }
        });
    }

    /// Overwrites `coarse` with `P^T fine`.
    pub(crate) fn restrict(&self, fine: &[DVec3], coarse: &mut [DVec3]) {
        share_runs(coarse, SHARE / 8, |first, values| {
            for (node, value) in (first..).zip(values) {
                *value = self.below(node).map(|(at, weight)| fine[at] * weight).sum();
            }
        });
    }

    /// The pattern of `P^T A P`, given the `neighbours` in `A`.
    pub(super) fn coarse_pattern(&self, neighbours: &Neighbours) -> Pattern {
        let size = self.below.starts.len() - 1;
        let (mut couplings, mut met) = (Vec::new(), vec![u32::MAX; size]);
        for row in 0..size as u32 {
            for (node, _) in self.below(row as usize) {
                let near = neighbours.of(node).chain([node as u32]);
                for (column, _) in near.flat_map(|other| self.above(other as usize)) {
                    if column > row && std::mem::replace(&mut met[column as usize], row) != row {
                        couplings.push([row, column]);
                    }
                }
            }
        }
        Pattern::new(size, couplings)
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
        share(rows.into_iter().enumerate(), |(row, sums)| {
            let columns = &pattern.columns()[pattern.row(row)];
            // The last bits of a column nearly always tell its place.
            let mut guesses = [0_u8; 1024];
            (columns.iter().zip(0..=u8::MAX))
                .for_each(|(&own, at)| guesses[own as usize % 1024] = at);
            let place = |node: u32| match usize::from(guesses[node as usize % 1024]) {
                guess if columns[guess] == node => Some(guess),
                _ => columns.binary_search(&node).ok(),
            };
            let mut add = |other: usize, block: DMat3, weight: f64| {
                for (node, share) in self.above(other).filter(|own| own.0 as usize >= row) {
                    if let Some(place) = place(node) {
                        sums[place] += block * (weight * share);
                    }
                }
            };
            for (node, weight) in self.below(row) {
                add(node, fine.diagonal(node), weight);
                for &[other, slot] in neighbours.entries(node) {
                    let (other, block) = (other as usize, fine.blocks()[slot as usize]);
                    let block = if other < node {
                        block.transpose()
                    } else {
                        block
                    };
                    add(other, block, weight);
                }
            }
        });
        coarse
    }
}
