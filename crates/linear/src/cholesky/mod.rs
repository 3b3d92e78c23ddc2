//! The sparse factorisation `P A P^T = L L^T`, with `P` the order of elimination.

mod factor;
mod front;
mod pivot;
mod solve;
mod update;

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::lanes::{Block, Quad, dispatch};
use crate::{Analysis, BlockMatrix};
use factor::factor;
use solve::solve;
pub use update::RankOne;
use update::update;

/// The matrix has no Cholesky factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the matrix is not positive definite, or holds a value that is not finite")]
pub struct NotPositiveDefinite;

/// Scratch memory for factors of any size. What it held before never affects a result.
#[derive(Debug, Default)]
pub struct Workspace {
    vector: Vec<Quad>,
    factor: factor::Scratch,
    changes: Vec<[Quad; update::BATCH]>,
}

/// The Cholesky factor of a symmetric positive definite [`BlockMatrix`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cholesky {
    analysis: Arc<Analysis>,
    blocks: Vec<Block>,
}

impl Cholesky {
    /// Room for a factor. It means nothing until [`factor`](Self::factor) has succeeded.
    pub fn new(analysis: Arc<Analysis>) -> Self {
        let blocks = vec![[0.0; 9]; analysis.rows.len()];
        Self { analysis, blocks }
    }

    /// The structure of the factor.
    pub fn analysis(&self) -> &Arc<Analysis> {
        &self.analysis
    }

    /// Factors `matrix`, whose diagonal blocks must be symmetric. After an error the factor means
    /// nothing until this next succeeds.
    ///
    /// # Panics
    /// If the pattern of `matrix` is not the analysed one.
    pub fn factor(
        &mut self,
        matrix: &BlockMatrix,
        workspace: &mut Workspace,
    ) -> Result<(), NotPositiveDefinite> {
        assert!(
            matrix.pattern() == self.analysis.pattern(),
            "the matrix must have the analysed pattern"
        );
        factor::copy_matrix(&self.analysis, matrix, &mut self.blocks)?;
        dispatch!(factor(
            &self.analysis,
            &mut self.blocks,
            &mut workspace.factor
        ))
    }

    /// Replaces `x` by `A^-1 x`.
    ///
    /// # Panics
    /// If `x` does not have one entry per block row.
    pub fn solve(&self, x: &mut [DVec3], workspace: &mut Workspace) {
        self.solve_each([x], workspace);
    }

    /// Does the same for several vectors, faster than for each in turn.
    pub fn solve_each<const N: usize>(
        &self,
        vectors: [&mut [DVec3]; N],
        workspace: &mut Workspace,
    ) {
        let size = self.analysis.size();
        assert!(
            vectors.iter().all(|x| x.len() == size),
            "one entry per block row"
        );
        let scratch = at_least(&mut workspace.vector, N * size).as_chunks_mut().0;
        dispatch!(solve(&self.analysis, &self.blocks, vectors, scratch));
    }

    /// Whether a term that couples these rows lies inside the factor's structure, fill included.
    pub fn covers(&self, rows: &[u32]) -> bool {
        // The rows of one column are all coupled to each other by its elimination.
        self.analysis.first_place(rows).is_none_or(|first| {
            let column = &self.analysis.rows[self.analysis.column(first)];
            let place = |row: u32| &self.analysis.places[row as usize];
            rows.iter()
                .all(|&row| column.binary_search(place(row)).is_ok())
        })
    }

    /// Turns the factor of `A` into that of `A + sum(sign v v^T)`, additions first. After an error
    /// the factor means nothing until [`factor`](Self::factor) next succeeds.
    ///
    /// Subtracting a term leaves behind its rounding error, about `1e-16 |v|^2`.
    ///
    /// # Panics
    /// If the factor does not [cover](Self::covers) the rows of a change.
    pub fn update(
        &mut self,
        changes: &[RankOne],
        workspace: &mut Workspace,
    ) -> Result<(), NotPositiveDefinite> {
        let covered = changes.iter().all(|change| self.covers(&change.rows));
        assert!(covered, "a change must lie inside the factor's structure");
        let scratch = at_least(&mut workspace.changes, self.analysis.size());
        dispatch!(update(&self.analysis, &mut self.blocks, changes, scratch))
    }

    /// The floating-point operations of one rank-one change on these rows.
    pub fn update_flops(&self, rows: &[u32]) -> f64 {
        let path = self.analysis.path(self.analysis.first_place(rows));
        let blocks: usize = path.map(|place| self.analysis.column(place).len()).sum();
        54.0 * blocks as f64
    }
}

/// The first `length` items of a buffer that only ever grows.
fn at_least<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}
