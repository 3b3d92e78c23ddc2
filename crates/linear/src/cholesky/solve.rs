//! The solve `x = P^T L^-T L^-1 P b`: one sweep through the factor's memory, and one back.

use glam::DVec3;

use super::pivot;
use crate::Analysis;
use crate::lanes::{Block, Lanes, Quad};

/// Solves for `N` vectors at once, which reads the factor no more often than for one.
#[inline(always)]
pub(super) fn solve<const N: usize>(
    lanes: impl Lanes,
    analysis: &Analysis,
    blocks: &[Block],
    vectors: [&mut [DVec3]; N],
    permuted: &mut [[Quad; N]],
) {
    for (which, x) in vectors.iter().enumerate() {
        for (&value, &place) in x.iter().zip(&analysis.places) {
            permuted[place as usize][which] = Quad::new(value);
        }
    }
    forward(lanes, analysis, blocks, permuted);
    backward(lanes, analysis, blocks, permuted);
    for (which, x) in vectors.into_iter().enumerate() {
        for (value, &place) in x.iter_mut().zip(&analysis.places) {
            *value = permuted[place as usize][which].vector();
        }
    }
}

#[inline(always)]
fn forward<const N: usize>(
    lanes: impl Lanes,
    analysis: &Analysis,
    blocks: &[Block],
    x: &mut [[Quad; N]],
) {
    for place in 0..x.len() {
        let column = &blocks[analysis.column(place)];
        let mut splats = [[Quad::default(); 3]; N];
        for (value, splats) in x[place].iter_mut().zip(&mut splats) {
            let solved = pivot::solve(&column[0], value.vector());
            (*value, *splats) = (Quad::new(solved), Quad::splats(solved));
        }
        for (block, &row) in column[1..].iter().zip(analysis.below(place)) {
            let columns = lanes.load(block);
            for (value, solved) in x[row as usize].iter_mut().zip(&splats) {
                *value = lanes.subtract_combination(*value, columns, *solved);
            }
        }
    }
}

#[inline(always)]
fn backward<const N: usize>(
    lanes: impl Lanes,
    analysis: &Analysis,
    blocks: &[Block],
    x: &mut [[Quad; N]],
) {
    for place in (0..x.len()).rev() {
        let column = &blocks[analysis.column(place)];
        let [mut even, mut odd] = [[[Quad::default(); 3]; N]; 2];
        // A lone vector has two sets of sums, so that a product need not wait for the one before it.
        let paired = if N == 1 { column[1..].len() & !1 } else { 0 };
        let (singles, pairs) = column[1..].split_at(column.len() - 1 - paired);
        let (single_rows, pair_rows) = analysis.below(place).split_at(singles.len());
        for (pair, rows) in (pairs.as_chunks::<2>().0.iter())
            .zip(pair_rows.as_chunks::<2>().0)
            .rev()
        {
            accumulate(lanes, &mut odd, &pair[1], &x[rows[1] as usize]);
            accumulate(lanes, &mut even, &pair[0], &x[rows[0] as usize]);
        }
        for (block, &row) in singles.iter().zip(single_rows).rev() {
            accumulate(lanes, &mut odd, block, &x[row as usize]);
        }
        for ((value, even), odd) in x[place].iter_mut().zip(even).zip(odd) {
            let rest = value.vector()
                - DVec3::new(
                    lanes.add(even[0], odd[0]).vector().element_sum(),
                    lanes.add(even[1], odd[1]).vector().element_sum(),
                    lanes.add(even[2], odd[2]).vector().element_sum(),
                );
            *value = Quad::new(pivot::solve_transposed(&column[0], rest));
        }
    }
}

/// Adds the terms of `B^T x`, leaving the sum across lanes for later.
#[inline(always)]
fn accumulate<const N: usize>(
    lanes: impl Lanes,
    sums: &mut [[Quad; 3]; N],
    block: &Block,
    x: &[Quad; N],
) {
    let columns = lanes.load(block);
    for (sums, &x) in sums.iter_mut().zip(x) {
        for axis in 0..3 {
            sums[axis] = lanes.add_product(sums[axis], columns[axis], x);
        }
    }
}
