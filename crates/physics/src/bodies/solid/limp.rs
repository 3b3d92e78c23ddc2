//! A limp solid's Hessian, split into its diagonal and the rest.

use std::sync::{Mutex, PoisonError};

use glam::{DMat3, DVec3};
use pliant_linear::split::{Couplings, Inverses, Single, narrow, widen};

use super::SolidMover;
use super::hessian::Stiffness;
use crate::bodies::{Leveled, Mover};
use crate::reuse::{fill, refill};

/// A grid of more nodes than this is faster without a matrix, which would not stay in the cache.
const MOST_ASSEMBLED: usize = 2000;
/// A sweep is the work of one thread. A solid of more nodes than this takes products, which all can share.
const MOST_SWEPT: usize = 4000;

#[derive(Debug, Default)]
pub(super) struct Split {
    /// Whether it is of the present tangent.
    pub is_current: bool,
    diagonal: Vec<DMat3>,
    inverses: Inverses,
    is_positive: bool,
    couplings: Option<Couplings>,
    /// Whether those hold all the rest. If not, that is found from the whole.
    is_packed: bool,
    room: Mutex<[Vec<DVec3>; 2]>,
}

impl SolidMover {
    /// Brings the split up to date, after `assemble`.
    pub fn split(&mut self) {
        if std::mem::replace(&mut self.split.is_current, true) {
            return;
        }
        let (mut diagonal, size) = (std::mem::take(&mut self.split.diagonal), self.start.len());
        self.split.is_packed = self.pressure.is_empty()
            && match &self.stiffness {
                Stiffness::Tetrahedra(tangent) => tangent.is_compact(),
                Stiffness::Grid(..) => size <= MOST_ASSEMBLED,
            };
        if self.split.is_packed {
            self.write_grid_matrix();
            self.write_pulls();
            let (matrix, pulls) = (self.stiffness.matrix(), &self.pull_entries);
            let (pattern, blocks) = (matrix.pattern(), matrix.blocks());
            let couplings = (self.split.couplings)
                .get_or_insert_with(|| Couplings::new(pattern, size <= MOST_SWEPT));
            match self.pulls.is_empty() {
                true => couplings.fill(pattern, |slot| blocks[slot]),
                false => {
                    couplings.fill(pattern, |slot| blocks[slot] + DMat3::IDENTITY * pulls[slot])
                }
            }
            let block = |node: usize| {
                let slot = pattern.row(node).start;
                blocks[slot] + DMat3::IDENTITY * self.inertia(slot, [node; 2])
            };
            refill(&mut diagonal, (0..size).map(block));
        } else {
            fill(&mut diagonal, size, DMat3::ZERO);
            self.add_diagonal(&mut diagonal);
        }
        let Split {
            inverses,
            is_positive,
            ..
        } = &mut self.split;
        inverses.resize(size);
        *is_positive = (diagonal.iter().enumerate()).all(|(node, block)| inverses.set(node, block));
        self.split.diagonal = diagonal;
    }

    pub fn diagonal(&self) -> &[DMat3] {
        &self.split.diagonal
    }

    /// Of the blocks on the diagonal, if those are positive definite.
    pub fn inverses(&self) -> Option<&Inverses> {
        self.split.is_positive.then_some(&self.split.inverses)
    }

    /// The rest, if it is to be swept.
    pub fn swept(&self) -> Option<&Couplings> {
        (self.split.couplings.as_ref()).filter(|own| self.split.is_packed && own.is_swept())
    }

    /// Otherwise, this overwrites `product` with the rest times `x`.
    pub fn couple(&self, x: &[Single], product: &mut [Single]) {
        if let (true, Some(couplings)) = (self.split.is_packed, &self.split.couplings) {
            return couplings.multiply(x, product);
        }
        let [wide, sum] = &mut *self
            .split
            .room
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        refill(wide, x.iter().copied().map(widen));
        refill(
            sum,
            (self.split.diagonal.iter().zip(&*wide)).map(|(block, &x)| *block * -x),
        );
        self.multiply_add(wide, sum);
        (product.iter_mut().zip(sum)).for_each(|(product, sum)| *product = narrow(*sum));
    }
}
