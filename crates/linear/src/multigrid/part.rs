//! One body's matrices on the coarser levels.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::{Ladder, Transfer};
use crate::threads::share_runs;
use crate::{BlockMatrix, Rounded};

/// Threads share the product of a matrix of more blocks than this, so many rows at a time.
const LARGE: usize = 10_000;
const RUN: usize = 128;

/// A run of the unknowns, which only springs couple to the others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part(Kind);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Kind {
    Flat(BlockMatrix, Vec<u32>),
    /// With the matrices from level 1 on.
    Leveled(Arc<Ladder>, Arc<[Matrix]>),
}

#[derive(Debug, Serialize, Deserialize)]
enum Matrix {
    Exact(BlockMatrix),
    Rounded(Rounded),
}

impl Part {
    /// One that is the same on every level, with the `order` in which to factor it.
    pub fn flat(matrix: BlockMatrix, order: Vec<u32>) -> Self {
        Self(Kind::Flat(matrix, order))
    }

    /// The matrix of one that is flat.
    pub(super) fn flat_matrix(&mut self) -> Option<&mut BlockMatrix> {
        match &mut self.0 {
            Kind::Flat(matrix, _) => Some(matrix),
            Kind::Leveled(..) => None,
        }
    }

    /// One with a ladder, from its matrix on level 1. It is the same on all levels from `depth` on.
    pub fn leveled(ladder: Arc<Ladder>, first: BlockMatrix, depth: usize) -> Self {
        Self::coarsened(ladder, first, depth, false)
    }

    /// The same, with large matrices above the bottom in single precision. Its inertia must be
    /// great enough to outweigh their round-off.
    pub fn rounded(ladder: Arc<Ladder>, first: BlockMatrix, depth: usize) -> Self {
        Self::coarsened(ladder, first, depth, true)
    }

    fn coarsened(ladder: Arc<Ladder>, first: BlockMatrix, depth: usize, rounds: bool) -> Self {
        let mut matrices = vec![first];
        for level in 1..depth {
            matrices.push(ladder.coarsen(level, &matrices[level - 1]));
        }
        let keep = |(matrix, level)| match rounds && level < depth && is_large(&matrix) {
            true => Matrix::Rounded(Rounded::new(matrix)),
            false => Matrix::Exact(matrix),
        };
        let matrices = matrices.into_iter().zip(1..).map(keep).collect();
        Self(Kind::Leveled(ladder, matrices))
    }

    pub(super) fn depth(&self) -> usize {
        match &self.0 {
            Kind::Flat(..) => 0,
            Kind::Leveled(_, matrices) => matrices.len(),
        }
    }

    pub(super) fn size(&self, level: usize) -> usize {
        match &self.0 {
            Kind::Flat(matrix, _) => matrix.pattern().size(),
            Kind::Leveled(ladder, _) => ladder.size(level.min(self.depth())),
        }
    }

    /// For a level above 0 that is not [rounded](Self::rounded), as the coarsest never is.
    pub(super) fn matrix(&self, level: usize) -> &BlockMatrix {
        match &self.0 {
            Kind::Flat(matrix, _) => matrix,
            Kind::Leveled(_, matrices) => match &matrices[level.min(self.depth()) - 1] {
                Matrix::Exact(matrix) => matrix,
                Matrix::Rounded(_) => unreachable!("a rounded matrix is only smoothed"),
            },
        }
    }

    fn rounded_on(&self, level: usize) -> Option<&Rounded> {
        match &self.0 {
            Kind::Leveled(_, matrices) => match matrices.get(level - 1)? {
                Matrix::Rounded(matrix) => Some(matrix),
                Matrix::Exact(_) => None,
            },
            Kind::Flat(..) => None,
        }
    }

    /// The blocks on the diagonal of a level above 0.
    pub(super) fn diagonal(&self, level: usize) -> impl Iterator<Item = DMat3> {
        (0..self.size(level)).map(move |row| match self.rounded_on(level) {
            Some(matrix) => matrix.diagonal(row),
            None => self.matrix(level).diagonal(row),
        })
    }

    /// Of its coarsest matrix.
    pub(super) fn order(&self) -> &[u32] {
        match &self.0 {
            Kind::Flat(_, order) => order,
            Kind::Leveled(ladder, _) => &ladder.order(self.depth()).0,
        }
    }

    /// Onto a level from the next; none if they are the same.
    pub(super) fn transfer(&self, level: usize) -> Option<&Transfer> {
        match &self.0 {
            Kind::Leveled(ladder, _) if level < self.depth() => Some(ladder.transfer(level)),
            _ => None,
        }
    }

    /// Overwrites `product` with its matrix on a level above 0, times `x`.
    pub(super) fn multiply(&self, level: usize, x: &[DVec3], product: &mut [DVec3]) {
        if let Some(matrix) = self.rounded_on(level) {
            product.fill(DVec3::ZERO);
            return matrix.multiply_add(x, product);
        }
        let matrix = self.matrix(level);
        match &self.0 {
            // Whole rows take more work than one triangle does, but threads can share them.
            Kind::Leveled(ladder, _) if is_large(matrix) => {
                let neighbours = ladder.neighbours(level.min(self.depth()));
                share_runs(product, RUN, |first, rows| {
                    rows.fill(DVec3::ZERO);
                    matrix.multiply_add_rows(neighbours, first, x, rows);
                });
            }
            _ => {
                product.fill(DVec3::ZERO);
                matrix.multiply_add(x, product);
            }
        }
    }
}

fn is_large(matrix: &BlockMatrix) -> bool {
    matrix.blocks().len() > LARGE
}
