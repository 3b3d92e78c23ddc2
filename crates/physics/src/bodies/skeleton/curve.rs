//! The curve along which a skeleton follows a Newton direction.
//!
//! A straight move that swings a stiff link also stretches it, at a cost that stops a line search
//! dead. So each link is swung by a true rotation instead, and the nodes go where they fit those
//! links best, by least squares weighted with the links' stiffness and the nodes' inertia. That is
//! exact for a rigid motion and for any chain, and leaves the direction at the start as it was.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pliant_linear::{BlockMatrix, Cholesky, Workspace};

use super::SkeletonMover;
use crate::bodies::Hold;
use crate::reuse::fill;
use crate::rotation::Turn;
use crate::skeleton::Skeleton;

/// The least that inertia weighs against the links, which keeps the fit from being singular.
const LEAST_INERTIA: f64 = 1e-10;
/// How much more a held direction weighs than the rest of its node.
const HELD: f64 = 1e6;

#[derive(Debug)]
pub(super) struct Curve {
    factor: Cholesky,
    /// The inertial step and the holds for which it was factored, if it was.
    key: Option<(f64, Vec<Hold>)>,
}

impl Curve {
    pub fn new(skeleton: &Skeleton) -> Self {
        Self {
            factor: Cholesky::new(Arc::clone(&skeleton.graph)),
            key: None,
        }
    }

    pub fn prepare(&mut self, skeleton: &Skeleton, (step, holds): (f64, &[Hold])) {
        if (self.key.as_ref()).is_some_and(|own| own.0 == step && own.1 == holds) {
            return;
        }
        let pattern = skeleton.graph.pattern();
        let mut matrix = BlockMatrix::zeros(Arc::clone(pattern));
        let (blocks, mut total) = (matrix.blocks_mut(), 0.0);
        for link in &skeleton.links {
            let [a, b] = link.nodes.map(|node| node as u32);
            for (row, column, sign) in [(a, a, 1.0), (b, b, 1.0), (a.min(b), a.max(b), -1.0)] {
                if let Some(slot) = pattern.slot(row, column) {
                    blocks[slot] += DMat3::IDENTITY * (sign * link.elongation);
                }
            }
            total += link.elongation;
        }
        let inertia = step.powi(-2).max(LEAST_INERTIA * total / skeleton.mass);
        for (node, sphere) in skeleton.definition.nodes.iter().enumerate() {
            blocks[pattern.row(node).start] += DMat3::IDENTITY * (inertia * sphere.mass);
        }
        for &(node, free) in holds.iter().filter(|own| (own.0 as usize) < pattern.size()) {
            let block = &mut blocks[pattern.row(node as usize).start];
            *block += (DMat3::IDENTITY - free) * (HELD * block.x_axis.x);
        }
        let outcome = self.factor.factor(&matrix, &mut Workspace::default());
        self.key = outcome.is_ok().then(|| (step, holds.to_vec()));
    }
}

impl SkeletonMover {
    /// Goes a `length` along the curve that leaves `unknowns` in `direction`.
    pub(super) fn follow(
        &self,
        unknowns: &[DVec3],
        direction: &[DVec3],
        length: f64,
        end: &mut [DVec3],
    ) {
        for (block, end) in end.iter_mut().enumerate() {
            *end = unknowns[block] + direction[block] * length;
        }
        if self.curve.key.is_none() {
            return;
        }
        let (bends, workspace) = &mut *self.room();
        fill(bends, self.start.len(), DVec3::ZERO);
        for link in &self.skeleton.links {
            let ([a, b], span) = (link.nodes, self.span(link, unknowns));
            let change = (direction[b] - direction[a]) * length;
            let square = span.length_squared().max(f64::MIN_POSITIVE);
            let (swing, stretch) = (span.cross(change) / square, span.dot(change) / square);
            let swung = Turn::new(swing).movement(span * (1.0 + stretch));
            let pull = (swung - swing.cross(span)) * link.elongation;
            bends[a] -= pull;
            bends[b] += pull;
        }
        (self.curve.factor).solve(bends, workspace);
        for &(node, free) in &self.holds {
            if let Some(bend) = bends.get_mut(node as usize) {
                *bend = free * *bend;
            }
        }
        end.iter_mut()
            .zip(bends)
            .for_each(|(end, bend)| *end += *bend);
    }
}
