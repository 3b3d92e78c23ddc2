//! One of a mechanism's constraints, as its flight sees it.

use glam::{DMat3, DVec3};
use smallvec::SmallVec;

use crate::bodies::Stencil;
use crate::solver::{Constraint, Law};

/// A constraint where the links now are.
#[derive(Debug)]
pub(super) struct Lock {
    /// Its joint's place in the mechanism.
    pub place: usize,
    pub constraint: Constraint,
    /// The first block of each side.
    pub firsts: [usize; 2],
    /// 1 on each held axis.
    pub axes: DVec3,
    /// The rate that it must keep.
    pub rate: DVec3,
    /// The blocks of `J`.
    pub blocks: SmallVec<[(usize, DMat3); 4]>,
}

impl Lock {
    pub fn new(place: usize, constraint: Constraint, firsts: [usize; 2]) -> Self {
        let mut stencil = Stencil::default();
        let still = [DVec3::ZERO; 2];
        constraint.linearize([&still; 2], firsts.map(|first| first as u32), &mut stencil);
        let axes = match constraint.law {
            Law::Tie { axes, .. } => axes,
            Law::Contact { .. } => DVec3::ZERO,
        };
        Self {
            place,
            constraint,
            firsts,
            axes,
            rate: DVec3::ZERO,
            blocks: (stencil.blocks().map(|(block, own)| (block as usize, own))).collect(),
        }
    }

    /// `J v`.
    pub fn rate_at(&self, velocities: &[DVec3]) -> DVec3 {
        (self
            .blocks
            .iter()
            .map(|&(block, own)| own * velocities[block]))
        .sum()
    }

    /// Adds `M^-1 J^T impulse` to the velocities.
    pub fn push(&self, impulse: DVec3, mobilities: &[DMat3], velocities: &mut [DVec3]) {
        for &(block, own) in &self.blocks {
            velocities[block] += mobilities[block] * (own.transpose() * impulse);
        }
    }
}
