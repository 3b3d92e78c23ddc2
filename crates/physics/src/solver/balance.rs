//! How far from balance an island is, relative to the forces on each of its bodies.
//!
//! Each body is judged by its own forces, so that a heavy one cannot hide a light one. Its net force
//! and torque are judged apart from its vertices', whose round-off in a stiff body can exceed its
//! weight.

use glam::DVec3;

use super::system::System;

/// The share of clamping forces, which cancel, that counts towards the scale of a net force.
const CLAMPING_SHARE: f64 = 0.05;

/// A body on which nothing acts is judged by this share of the island's mean acceleration.
const BYSTANDER_SHARE: f64 = 1e-3;

/// The forces against which one body's residual is measured, N.
#[derive(Clone, Copy, Debug, Default)]
struct Yardstick {
    /// Applied and inertial.
    own: f64,
    contact: f64,
    /// Of pressures, whose total is among its own.
    pressure: f64,
    reaction: f64,
    /// The round-off of the constraints' forces.
    noise: f64,
}

#[derive(Debug, Default)]
pub(super) struct Balance {
    yardsticks: Vec<Yardstick>,
}

impl Balance {
    /// Takes the forces at the current iterate, and returns the relative residual there.
    pub fn weigh(&mut self, system: &System) -> f64 {
        let masses = system
            .members
            .iter()
            .map(|member| member.mover.scales().inertial_compliance.recip());
        let evaluations = &system.current.evaluations;
        let acceleration =
            evaluations.iter().map(|each| each.forces()).sum::<f64>() / masses.clone().sum::<f64>();
        self.yardsticks.clear();
        for ((member, evaluation), mass) in system.members.iter().zip(evaluations).zip(masses) {
            let held = member
                .mover
                .holds()
                .iter()
                .map(|hold| member.blocks.start + hold.0 as usize);
            // A rigid body's second block holds a torque, which is no measure of force.
            let held = held.filter(|_| member.mover.scales().elastic_compliance > 0.0);
            self.yardsticks.push(Yardstick {
                pressure: evaluation.clamping,
                noise: 64.0 * f64::EPSILON * evaluation.clamping,
                own: evaluation.forces() + BYSTANDER_SHARE * acceleration * mass,
                reaction: held
                    .map(|block| (system.gradient[block] + system.residual[block]).length())
                    .sum(),
                ..Yardstick::default()
            });
        }
        for span in &system.spans {
            let (mut contact, mut noise) = (0.0, 0.0);
            for row in system.rows[span.rows.clone()]
                .iter()
                .filter(|row| row.force != DVec3::ZERO)
            {
                contact += row.force.length();
                noise += 4.0 * f64::EPSILON * row.penalty * row.reach(&system.current.unknowns);
            }
            for member in span.members.into_iter().flatten() {
                self.yardsticks[member].contact += contact;
                self.yardsticks[member].noise += noise;
            }
        }
        self.measure(system, &system.residual)
    }

    /// The size of the forces on a body, of which those that cancel count for less.
    pub fn forces(&self, member: usize) -> f64 {
        let Yardstick {
            own,
            contact,
            pressure,
            reaction,
            ..
        } = self.yardsticks[member];
        own + CLAMPING_SHARE * (contact + pressure + reaction)
    }

    /// The largest relative size of a body's part of `residual`.
    pub fn measure(&self, system: &System, residual: &[DVec3]) -> f64 {
        let ratios =
            (0..system.members.len()).map(|member| self.of_member(system, member, residual));
        ratios.fold(0.0, |most, ratio| {
            if ratio > most || ratio.is_nan() {
                ratio
            } else {
                most
            }
        })
    }

    pub fn of_member(&self, system: &System, member: usize, residual: &[DVec3]) -> f64 {
        let Yardstick {
            own,
            contact,
            pressure,
            reaction,
            noise,
        } = self.yardsticks[member];
        let member = &system.members[member];
        let blocks = member.blocks.clone();
        let imbalance = member
            .mover
            .imbalance(&system.current.unknowns[blocks.clone()], &residual[blocks]);
        if !(imbalance.total + imbalance.net + own + contact).is_finite() {
            return f64::NAN;
        }
        let relative = |excess: f64, scale: f64| {
            if excess > 0.0 {
                excess / scale.max(1e-30 * excess)
            } else {
                0.0
            }
        };
        let total = relative(
            imbalance.total - imbalance.floor - noise,
            own + contact + pressure + CLAMPING_SHARE * reaction,
        );
        total.max(relative(
            imbalance.net - noise,
            own + CLAMPING_SHARE * contact,
        ))
    }
}
