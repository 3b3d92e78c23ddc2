//! Gives a solid back the spin that backward Euler takes from it.
//!
//! A step loses the angular momentum `h sum m v_old x v_new`. It is returned as a rigid motion,
//! chosen among those that the pins allow: any for a free body, a turn about the axis for a hinged
//! one, none for a clamped one.
//!
//! About the axis of a slender body, that sum is mostly made of its swinging, and so little inertia
//! would make a great spin of it. There the body gets back what a steady spin loses, `theta^2` of it.

use glam::{DMat3, DVec3};

use super::SolidMover;
use crate::bodies::RigidFit;
use crate::rotation::{cross_matrix, greatest_eigenvalue};

/// How much heavier than the whole body a held direction of a node counts in the fit.
const HELD: f64 = 1e9;
/// An axis is slender if its inertia is under about this share of the greatest.
const SLENDER: f64 = 0.08;

impl SolidMover {
    /// The motion to add to the velocities at the end of the step.
    pub(super) fn lost_spin(&self) -> Option<RigidFit> {
        if self.scheme.carry > 0.0 || self.scheme.is_settling() {
            return None;
        }
        let mass = &self.density.mass;
        let end = |node: usize| self.start[node] + self.unknowns[node];
        let fit = RigidFit::exact(mass, end, &self.coasting);
        let old_frame = self.frame_move(&self.coasting, fit.linear);
        let new_frame = self.frame_move(&self.unknowns, mass.mean(&self.unknowns));
        let lost = mass.bilinear(
            |node| {
                [
                    self.coasting[node] - old_frame,
                    self.unknowns[node] - new_frame,
                ]
            },
            |[old, _], [_, new]| old.cross(new),
        );
        // The blocks of the mass matrix of rigid motions, for each kilogram.
        let (mut sliding, mut coupling, mut turning) =
            (DMat3::IDENTITY, DMat3::ZERO, fit.inertia * fit.mass.recip());
        for &(node, free) in &self.holds {
            let held = (DMat3::IDENTITY - free) * (HELD / self.holds.len() as f64);
            let lever = -cross_matrix(end(node as usize) - fit.center);
            sliding += held;
            coupling += held * lever;
            turning += lever.transpose() * held * lever;
        }
        let following = -(sliding.inverse() * coupling);
        let inertia = turning + coupling.transpose() * following;
        let mut angular = solve(inertia, lost / (fit.mass * self.scheme.length));
        if self.holds.len() <= 1 {
            let ratio = inertia * (SLENDER * greatest_eigenvalue(inertia)).recip();
            let share = (DMat3::IDENTITY + ratio * ratio * ratio * ratio).inverse();
            let steady = fit.angular * (fit.angular.length_squared() / self.scheme.length);
            angular += share * (steady - angular);
        }
        angular.is_finite().then(|| RigidFit {
            linear: following * angular,
            angular,
            ..fit
        })
    }

    /// The move of the frame in which turning is measured: the pins', or else the `free` one.
    fn frame_move(&self, moves: &[DVec3], free: DVec3) -> DVec3 {
        let (mut sum, mut counts) = (DVec3::ZERO, DVec3::ZERO);
        for &(node, projector) in &self.holds {
            let held = DVec3::ONE - projector * DVec3::ONE;
            sum += held * moves[node as usize];
            counts += held;
        }
        DVec3::select(counts.cmpgt(DVec3::ZERO), sum / counts, free)
    }
}

/// Solves a positive definite system by elimination. Cofactors would lose a small eigenvalue.
fn solve(matrix: DMat3, right: DVec3) -> DVec3 {
    let (mut rows, mut right) = ([matrix.x_axis, matrix.y_axis, matrix.z_axis], right);
    for pivot in 0..3 {
        for row in (0..3).filter(|&row| row != pivot) {
            let factor = rows[row][pivot] / rows[pivot][pivot];
            rows[row] -= rows[pivot] * factor;
            right[row] -= right[pivot] * factor;
        }
    }
    right / DVec3::new(rows[0].x, rows[1].y, rows[2].z)
}
