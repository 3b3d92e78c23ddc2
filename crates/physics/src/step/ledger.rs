//! Keeps contact from winding up a turning body.
//!
//! A contact pushes along the arm that the body has at the end of the step. A corner that is by
//! then rising is pushed all the same, which does work that no real contact could. For a faceted
//! wheel that turns by about a facet in a step, this work does not average out: the wheel speeds up.
//!
//! So each body keeps a ledger of that work. What is gained, beyond a little credit for what has
//! been lost, is taken back out of its spin.

use glam::DVec3;

use super::Stepper;
use crate::bodies::RigidFit;
use crate::reuse::fill;
use crate::solver::{Constraint, Group, Law};

/// The credit that a body may hold, as a share of the energy of its spin...
const CREDIT: f64 = 0.002;
/// ...and of the work of its contact forces, were they to act along its turn.
const CREDIT_IN_CONTACT: f64 = 0.3;
/// A solid gives way under a contact by about this many times the give of one of its nodes. A
/// corner that rises by less than that is still pressed flat.
const GIVE: f64 = 3.0;

/// One body's contacts in one part of a step, J.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    /// The body's turn and its rigid motion, if it touches another.
    motion: Option<(DVec3, RigidFit)>,
    /// Its share of the work of the normal forces, along the velocities at the end.
    work: f64,
    /// The part of that which comes from the curve of its own path.
    curved: f64,
    /// The normal forces times the lengths of the arcs that they are on.
    arcs: f64,
}

impl Stepper<'_> {
    /// For movers whose answer has been accepted.
    pub(super) fn balance_ledgers(&mut self, time: f64) {
        if self.motion.contacts.is_empty() {
            return;
        }
        let mut entries = std::mem::take(&mut self.scratch.ledgers);
        fill(&mut entries, self.model.bodies.len(), Entry::default());
        let is_entered =
            |own: &&Group| own.bodies[0] != own.bodies[1] && !self.stage.has_sleeper(own.bodies);
        for group in self.motion.contacts.iter().filter(is_entered) {
            let turns = group.bodies.map(|body| {
                let (turn, motion) = entries[body].motion.get_or_insert_with(|| {
                    let motion = self.motion.bodies[body].rigid_motion(&self.model.bodies[body]);
                    (self.stage.movers[body].turn(), motion)
                });
                (*turn, motion.center)
            });
            for constraint in &group.constraints {
                self.enter(constraint, group.bodies, turns, &mut entries);
            }
        }
        for (body, entry) in entries.iter().enumerate() {
            let Some((_, motion)) = entry.motion else {
                continue;
            };
            let mass = self.model.mass(self.parameters, body, time);
            // Round-off can make it negative in a body that is stretched to a needle.
            let spin = (0.5 * mass * motion.angular.dot(motion.inertia * motion.angular)).max(0.0);
            let credit = self.motion.credits[body] - entry.work.min(entry.curved.max(0.0));
            self.motion.credits[body] = credit
                .min(CREDIT * spin + CREDIT_IN_CONTACT * entry.arcs)
                .max(0.0);
            // A pinned body turns about its pins, and its contacts are no wheel's.
            let is_free = self
                .model
                .pins_on(self.parameters, body, time)
                .next()
                .is_none()
                && !self.motion.bodies[body].has_fixed_nodes();
            if credit < 0.0 && spin > 0.0 && is_free {
                let kept = (1.0 + credit / spin).max(0.0).sqrt();
                self.motion.bodies[body].add_spin(motion.center, motion.angular * (kept - 1.0));
            }
        }
        self.scratch.ledgers = entries;
    }

    /// `turns` has each body's turn and its centre.
    fn enter(
        &self,
        constraint: &Constraint,
        bodies: [usize; 2],
        turns: [(DVec3, DVec3); 2],
        entries: &mut [Entry],
    ) {
        let Law::Contact { normal, .. } = constraint.law else {
            return;
        };
        let push = normal.dot(constraint.force).max(0.0);
        let (mut work, mut sides) = (0.0, [Entry::default(); 2]);
        for (side, normal) in [(0, normal), (1, -normal)] {
            let (mover, site, (turn, center)) = (
                &self.stage.movers[bodies[side]],
                &constraint.sites[side],
                turns[side],
            );
            work += push * normal.dot(site.displacement(mover.unknowns()));
            if self.model.bodies[bodies[side]].shape.surface().is_some() {
                let swing = turn.cross(site.position(mover.unknowns()) - center);
                let (rise, give) = (
                    0.5 * normal.dot(turn.cross(swing)),
                    GIVE * push * mover.scales().elastic_compliance,
                );
                sides[side].curved = push * (rise - rise.min(give).max(-give));
                sides[side].arcs = push * swing.length();
            }
        }
        let (work, arcs) = (
            work + sides[0].curved + sides[1].curved,
            sides[0].arcs + sides[1].arcs,
        );
        for (body, side) in bodies
            .into_iter()
            .zip(sides)
            .filter(|(_, side)| side.arcs > 0.0)
        {
            entries[body].work += work * side.arcs / arcs;
            entries[body].curved += side.curved;
            entries[body].arcs += side.arcs;
        }
    }
}
