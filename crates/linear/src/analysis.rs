//! Where the blocks of a Cholesky factor lie, before any value is known.
//!
//! The factor is stored by block columns, each starting with its diagonal, with no padding: a solve
//! is bound by the bytes that it reads. Supernodes exist only while factoring, as dense fronts, so
//! relaxing them costs the solve nothing.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Pattern;
use crate::tree::{Permuted, Tree, column_flops};

/// Fewer block columns than this do not repay being copied into a dense front.
const LEAST_FRONT_WIDTH: usize = 16;
/// Nor do fewer block rows.
const LEAST_FRONT_HEIGHT: usize = 48;
/// A column joins a front if it fills this share of its length there.
const LEAST_FRONT_DENSITY: f64 = 0.8;

/// The structure of the Cholesky factor of any matrix with one pattern, in one order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Analysis {
    pattern: Arc<Pattern>,
    /// The position of each row in the order of elimination.
    pub(crate) places: Vec<u32>,
    /// The first block of each column of the factor, and the number of blocks.
    starts: Vec<usize>,
    /// The place of each block's row, ascending within a column.
    pub(crate) rows: Vec<u32>,
    /// The block of the factor on which each slot of the pattern falls.
    pub(crate) targets: Vec<usize>,
    /// Runs of columns that are eliminated together as a dense matrix, ascending.
    pub(crate) fronts: Vec<Range<usize>>,
    factor_flops: f64,
}

impl Analysis {
    /// Analyses `pattern` for eliminating row `order[k]` k-th.
    ///
    /// # Panics
    /// If `order` is not a permutation of the rows.
    pub fn new(pattern: Arc<Pattern>, order: &[u32]) -> Self {
        let matrix = Permuted::new(&pattern, order);
        let tree = Tree::new(&matrix);
        let mut starts = vec![0; order.len() + 1];
        for (column, &height) in tree.heights.iter().enumerate() {
            starts[column + 1] = starts[column] + height as usize;
        }
        let mut rows = vec![0; starts[order.len()]];
        let mut targets = vec![0; pattern.columns().len()];
        let mut lasts = starts.clone();
        for (place, &row) in order.iter().enumerate() {
            rows[starts[place]] = place as u32;
            targets[pattern.row(row as usize).start] = starts[place];
            for entry in matrix.row(place) {
                let mut column = entry.column as usize;
                while rows[lasts[column]] != place as u32 {
                    lasts[column] += 1;
                    rows[lasts[column]] = place as u32;
                    column = tree.parents[column] as usize;
                }
                targets[entry.slot as usize] = lasts[entry.column as usize];
            }
        }
        Self {
            pattern,
            places: matrix.places,
            starts,
            rows,
            targets,
            fronts: find_fronts(&tree),
            factor_flops: tree
                .heights
                .iter()
                .map(|&height| column_flops(height))
                .sum(),
        }
    }

    /// The pattern that was analysed.
    pub fn pattern(&self) -> &Arc<Pattern> {
        &self.pattern
    }

    /// The floating-point operations of one factorisation.
    pub fn factor_flops(&self) -> f64 {
        self.factor_flops
    }

    /// The floating-point operations of one solve.
    pub fn solve_flops(&self) -> f64 {
        36.0 * self.rows.len() as f64 - 18.0 * self.size() as f64
    }

    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.places.len()
    }

    /// The blocks of one column of the factor.
    #[inline]
    pub(crate) fn column(&self, place: usize) -> Range<usize> {
        self.starts[place]..self.starts[place + 1]
    }

    /// The places of a column's rows below the diagonal. The first is its parent in the tree.
    #[inline]
    pub(crate) fn below(&self, place: usize) -> &[u32] {
        &self.rows[self.starts[place] + 1..self.starts[place + 1]]
    }

    /// The place of whichever of these rows is eliminated first.
    pub(crate) fn first_place(&self, rows: &[u32]) -> Option<usize> {
        rows.iter()
            .map(|&row| self.places[row as usize] as usize)
            .min()
    }

    /// The columns from `first` up to the root of its tree.
    pub(crate) fn path(&self, first: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(first, |&place| {
            self.below(place).first().map(|&parent| parent as usize)
        })
    }
}

/// Grows each front backwards from its last column. As every other column has its parent in the
/// front, its rows are among the front's columns and the rows of that last one.
fn find_fronts(tree: &Tree) -> Vec<Range<usize>> {
    let mut fronts = Vec::new();
    let mut end = tree.parents.len();
    while end > 0 {
        let below = tree.heights[end - 1] as usize - 1;
        let joins = |column: usize| {
            let length = (end - column + below) as f64;
            (tree.parents[column] as usize) < end
                && f64::from(tree.heights[column]) >= LEAST_FRONT_DENSITY * length
        };
        let width = 1
            + (0..end - 1)
                .rev()
                .take_while(|&column| joins(column))
                .count();
        if width >= LEAST_FRONT_WIDTH && width + below >= LEAST_FRONT_HEIGHT {
            fronts.push(end - width..end);
        }
        end -= width;
    }
    fronts.reverse();
    fronts
}
