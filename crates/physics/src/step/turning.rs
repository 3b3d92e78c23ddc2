//! Keeps every body's turn in one part of a step small.

use glam::DVec3;
use pliant_collide::Shape;

use super::Stepper;
use super::interval::Interval;
use crate::bodies::{AnyMover, BodyState};
use crate::reuse::fill;
use crate::rotation::turn_between;
use crate::solver::{Failure, Group};
use crate::{JointKind, StepError, StepFailure};

/// The most that a rigid body should turn in one part, rad. Its points are swept along chords.
const RIGID_TURN: f64 = 0.5;
/// The same for a solid, whose velocities are chords too: its spin is off by about a third of the
/// square of this.
const SOLID_TURN: f64 = 0.2;
/// The same for a jointed body, which would rebound from a dead stop by a third of the square.
const JOINTED_TURN: f64 = 0.25;
/// The same for a node of a skeleton, whose links know its turn only up to whole ones.
const NODE_TURN: f64 = 0.6;
/// A meeting on a chord is believed once a part has only this many halvings left.
const DOUBTS: u32 = super::HALVINGS - 7;
/// Two meshes with more pairs than this in the envelope fit snugly.
const SNUG: usize = 2000;
const LEAST_SNUG_TURN: f64 = 0.05;
/// The most parts that a step may be asked for.
pub(super) const MOST_PARTS: f64 = 10_000.0;

impl Stepper<'_> {
    /// The parts that a step needs for no body to turn far in one.
    pub(super) fn parts_for_turning(&mut self, whole: Interval) -> Result<usize, StepError> {
        let mut parts = 1.0_f64;
        self.find_snug_turns();
        for body in self.awake() {
            let snug = self.scratch.limits[body];
            let turn = self
                .expected_turn(body, whole)
                .max(self.driven_turn(body, whole));
            parts = parts.max((turn / self.turn_limit(body).min(snug)).ceil());
            if !turn.is_finite() || parts > MOST_PARTS {
                let failure = if turn.is_finite() {
                    StepFailure::TooFast { turn }
                } else {
                    StepFailure::NotFinite
                };
                return Err(StepError {
                    time: whole.start,
                    substep: whole.length,
                    bodies: vec![body],
                    failure,
                });
            }
        }
        Ok(parts as usize)
    }

    /// The parts that one part of a step needs, if a blow earlier in that step has set a body spinning
    /// so fast that it would be refused.
    pub(super) fn parts_for_spin(&self, part: Interval) -> usize {
        let moving = self
            .awake()
            .filter(|&body| !self.model.bodies[body].is_collider());
        let turns = moving.map(|body| self.expected_turn(body, part) / self.turn_limit(body));
        match turns.fold(0.0, f64::max).ceil() {
            parts if parts > 2.0 && parts <= MOST_PARTS * part.share => parts as usize,
            _ => 1,
        }
    }

    /// A blow can set a body turning much further than was expected. And a pair that met only in the
    /// middle of the step may have met only on a chord, inside the true path.
    pub(super) fn check_turns(&self, contacts: &[Group]) -> Result<(), Failure> {
        let turn = |mover: &AnyMover| match mover {
            AnyMover::Skeleton(own) => {
                (own.greatest_node_turn() * SOLID_TURN / NODE_TURN).max(mover.turn().length())
            }
            _ => mover.turn().length(),
        };
        let turn = |body: usize| turn(&self.stage.movers[body]);
        let too_far = self
            .awake()
            .find(|&body| turn(body) > 2.0 * self.turn_limit(body));
        let doubtful = contacts.iter().find_map(|group| {
            let impacts = group
                .constraints
                .iter()
                .filter(|each| each.key.impact > 0 && each.force != DVec3::ZERO);
            let gap = impacts.map(|each| each.length).reduce(f64::min)?;
            let sag = |body: usize| {
                let shape = &self.model.bodies[body].shape;
                shape.surface().map_or(0.0, |_| {
                    self.model.bodies[body].size() * turn(body).powi(2) / 16.0
                })
            };
            group
                .bodies
                .into_iter()
                .find(|&body| self.halvings > DOUBTS && sag(body) > gap)
        });
        match too_far.or(doubtful) {
            Some(body) => Err(Failure {
                bodies: vec![body],
                cause: StepFailure::TooFast { turn: turn(body) },
            }),
            None => Ok(()),
        }
    }

    /// Finds for each body the turn at which its chords would sag by the gap, if it fits snugly into
    /// another. Such a step would most likely be refused, after much work.
    fn find_snug_turns(&mut self) {
        let turns = &mut self.scratch.limits;
        fill(turns, self.model.bodies.len(), f64::INFINITY);
        for group in self
            .motion
            .contacts
            .iter()
            .filter(|own| own.constraints.len() > SNUG)
        {
            let gap: f64 = group
                .bodies
                .map(|body| self.stage.hulls[body].thickness())
                .iter()
                .sum();
            let sizes = group.bodies.map(|body| self.model.bodies[body].size());
            for (body, size) in group.bodies.into_iter().zip(sizes) {
                if sizes.iter().all(|size| size.is_finite()) {
                    turns[body] = turns[body].min((16.0 * gap / size).sqrt().max(LEAST_SNUG_TURN));
                }
            }
        }
    }

    fn turn_limit(&self, index: usize) -> f64 {
        let body = &self.model.bodies[index];
        match *body.shape {
            // A free ball looks the same however it turns.
            Shape::Sphere { .. } if !(body.is_collider() || self.model.is_attached(index)) => {
                f64::INFINITY
            }
            _ if body.has_nodes() => SOLID_TURN,
            _ if self.model.is_attached(index) => JOINTED_TURN,
            _ => RIGID_TURN,
        }
    }

    /// The furthest that a motor is sure to turn one of a body's hinges.
    fn driven_turn(&self, body: usize, whole: Interval) -> f64 {
        let hinges =
            (self.model.joints_of(body)).filter(|own| own.1.definition.kind == JointKind::Hinge);
        let turns = hinges.filter_map(|(joint, _)| self.demand(joint, whole).certain_change());
        turns.map(f64::abs).fold(0.0, f64::max)
    }

    fn expected_turn(&self, body: usize, whole: Interval) -> f64 {
        let state = &self.motion.bodies[body];
        match (&self.parameters.bodies[body].placing, state) {
            (Some(placing), BodyState::Rigid(rigid)) => {
                let keyed: DVec3 =
                    placing.rotation.at(whole.end) - placing.rotation.at(whole.start);
                keyed.abs().element_sum()
                    + turn_between(placing.at(whole.start).rotation, rigid.rotation).length()
            }
            (_, BodyState::Skeleton(own)) => {
                let [body, node] = own.rates_of_turn();
                body.max(node * SOLID_TURN / NODE_TURN) * whole.length
            }
            _ => {
                state
                    .rigid_motion(&self.model.bodies[body])
                    .angular
                    .length()
                    * whole.length
            }
        }
    }
}
