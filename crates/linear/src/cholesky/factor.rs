//! The numerical factorisation, `L_ij L_jj^T = A_ij - sum over k < j of L_ik L_jk^T`, on blocks.
//!
//! Each column gathers the sum from the sparse columns on its left (Davis, "Direct Methods for
//! Sparse Linear Systems", 2006, chapter 4). The columns of a dense front instead send their share
//! to the right as soon as they are known.

use glam::DVec3;

use super::{NotPositiveDefinite, at_least, front, pivot};
use crate::lanes::{Block, Lanes, Quad, store};
use crate::tree::NONE;
use crate::{Analysis, BlockMatrix};

#[derive(Debug, Default)]
pub(super) struct Scratch {
    /// The column in hand, by place.
    sums: Vec<[Quad; 3]>,
    queues: Queues,
    front: front::Scratch,
}

/// For each row, a linked list of the finished columns whose next unused block is in that row.
#[derive(Debug, Default)]
struct Queues {
    heads: Vec<u32>,
    /// By column: the next column of its list, and the block that waits.
    links: Vec<(u32, usize)>,
}

impl Queues {
    fn reset(&mut self, size: usize) {
        at_least(&mut self.heads, size).fill(NONE);
        at_least(&mut self.links, size);
    }

    /// Queues `column` at the row of `block`, unless that is past its end.
    #[inline(always)]
    fn push(&mut self, analysis: &Analysis, column: usize, block: usize) {
        if block < analysis.column(column).end {
            let head = &mut self.heads[analysis.rows[block] as usize];
            self.links[column] = (*head, block);
            *head = column as u32;
        }
    }
}

/// Writes the lower triangle of the reordered matrix into the structure of its factor.
pub(super) fn copy_matrix(
    analysis: &Analysis,
    matrix: &BlockMatrix,
    blocks: &mut [Block],
) -> Result<(), NotPositiveDefinite> {
    blocks.as_flattened_mut().fill(0.0);
    let pattern = matrix.pattern();
    for (row, &place) in analysis.places.iter().enumerate() {
        // Every other entry reaches a pivot, but half of a diagonal block is never read.
        if !matrix.diagonal(row).is_finite() {
            return Err(NotPositiveDefinite);
        }
        for slot in pattern.row(row) {
            let block = &matrix.blocks()[slot];
            let is_upper = place < analysis.places[pattern.columns()[slot] as usize];
            let lower = if is_upper { block.transpose() } else { *block };
            blocks[analysis.targets[slot]] = lower.to_cols_array();
        }
    }
    Ok(())
}

/// Replaces the matrix in `blocks` by its factor.
#[inline(always)]
pub(super) fn factor(
    lanes: impl Lanes,
    analysis: &Analysis,
    blocks: &mut [Block],
    scratch: &mut Scratch,
) -> Result<(), NotPositiveDefinite> {
    let sums = at_least(&mut scratch.sums, analysis.size());
    scratch.queues.reset(analysis.size());
    let mut fronts = analysis.fronts.iter().peekable();
    for place in 0..analysis.size() {
        gather(lanes, analysis, blocks, place, &mut scratch.queues, sums);
        let column = analysis.column(place);
        let entries = blocks[column.clone()]
            .iter_mut()
            .zip(&analysis.rows[column.clone()]);
        if fronts.peek().is_some_and(|front| front.contains(&place)) {
            for (block, &row) in entries {
                store(block, sums[row as usize]);
            }
            if let Some(front) = fronts.next_if(|front| front.end == place + 1) {
                front::eliminate(analysis, blocks, front.clone(), &mut scratch.front)?;
            }
        } else {
            let diagonal = pivot::factor(sums[place])?;
            for (block, &row) in entries.skip(1) {
                store(block, pivot::divide(lanes, sums[row as usize], &diagonal));
            }
            blocks[column.start] = diagonal;
            scratch.queues.push(analysis, place, column.start + 1);
        }
    }
    Ok(())
}

/// Leaves in `sums` the column at `place`, less the share of every sparse column on its left.
#[inline(always)]
fn gather(
    lanes: impl Lanes,
    analysis: &Analysis,
    blocks: &[Block],
    place: usize,
    queues: &mut Queues,
    sums: &mut [[Quad; 3]],
) {
    let column = analysis.column(place);
    for (block, &row) in blocks[column.clone()].iter().zip(&analysis.rows[column]) {
        sums[row as usize] = lanes.load(block);
    }
    let mut source = queues.heads[place];
    while source != NONE {
        let (next, first) = queues.links[source as usize];
        let rest = first..analysis.column(source as usize).end;
        let b = &blocks[first];
        let x = Quad::splats(DVec3::new(b[0], b[3], b[6]));
        let y = Quad::splats(DVec3::new(b[1], b[4], b[7]));
        let z = Quad::splats(DVec3::new(b[2], b[5], b[8]));
        for (block, &row) in blocks[rest.clone()].iter().zip(&analysis.rows[rest]) {
            let columns = lanes.load(block);
            let sum = &mut sums[row as usize];
            sum[0] = lanes.subtract_combination(sum[0], columns, x);
            sum[1] = lanes.subtract_combination(sum[1], columns, y);
            sum[2] = lanes.subtract_combination(sum[2], columns, z);
        }
        queues.push(analysis, source as usize, first + 1);
        source = next;
    }
}
