//! The solve `x = P^T L^-T L^-1 P b`: one sweep through the factor's memory, and one back.

use glam::DVec3;

use super::pivot;
use crate::Analysis;
use crate::lanes::{Block, Lanes, Quad};

#[inline(always)]
pub(super) fn solve(
    lanes: impl Lanes,
    analysis: &Analysis,
    blocks: &[Block],
    x: &mut [DVec3],
    permuted: &mut [Quad],
) {
    for (&value, &place) in x.iter().zip(&analysis.places) {
        permuted[place as usize] = Quad::new(value);
    }
    forward(lanes, analysis, blocks, permuted);
    backward(lanes, analysis, blocks, permuted);
    for (value, &place) in x.iter_mut().zip(&analysis.places) {
        *value = permuted[place as usize].vector();
    }
}

#[inline(always)]
fn forward(lanes: impl Lanes, analysis: &Analysis, blocks: &[Block], x: &mut [Quad]) {
    for place in 0..x.len() {
        let column = &blocks[analysis.column(place)];
        let solved = pivot::solve(&column[0], x[place].vector());
        x[place] = Quad::new(solved);
        let solved = Quad::splats(solved);
        for (block, &row) in column[1..].iter().zip(analysis.below(place)) {
            let value = &mut x[row as usize];
            *value = lanes.subtract_combination(*value, lanes.load(block), solved);
        }
    }
}

#[inline(always)]
fn backward(lanes: impl Lanes, analysis: &Analysis, blocks: &[Block], x: &mut [Quad]) {
    for place in (0..x.len()).rev() {
        let column = &blocks[analysis.column(place)];
        // Two sets of sums, so that a product need not wait for the one before it.
        let [mut even, mut odd] = [[Quad::default(); 3]; 2];
        let (single, pairs) = column[1..].as_rchunks::<2>();
        let (single_row, pair_rows) = analysis.below(place).as_rchunks::<2>();
        for (pair, rows) in pairs.iter().zip(pair_rows).rev() {
            accumulate(lanes, &mut odd, &pair[1], x[rows[1] as usize]);
            accumulate(lanes, &mut even, &pair[0], x[rows[0] as usize]);
        }
        if let ([block], &[row]) = (single, single_row) {
            accumulate(lanes, &mut odd, block, x[row as usize]);
        }
        let rest = x[place].vector()
            - DVec3::new(
                lanes.add(even[0], odd[0]).vector().element_sum(),
                lanes.add(even[1], odd[1]).vector().element_sum(),
                lanes.add(even[2], odd[2]).vector().element_sum(),
            );
        x[place] = Quad::new(pivot::solve_transposed(&column[0], rest));
    }
}

/// Adds the terms of `B^T x`, leaving the sum across lanes for later.
#[inline(always)]
fn accumulate(lanes: impl Lanes, sums: &mut [Quad; 3], block: &Block, x: Quad) {
    let columns = lanes.load(block);
    for axis in 0..3 {
        sums[axis] = lanes.add_product(sums[axis], columns[axis], x);
    }
}
