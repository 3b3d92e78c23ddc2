//! Starts the movers on a part of a step: their forces, their holds and their first guess.

mod skeleton;
mod solid;

use std::ops::{Add, Mul};

use glam::{DMat3, DVec3};

use super::interval::Interval;
use super::pace::Pace;
use super::{Scratch, Stepper};
use crate::bodies::BodyState;
use crate::bodies::{AnyMover, Pinned, RigidMover, RigidState, Scheme, SolidMover, SolidState};
use crate::model::{Kind, Model};
use crate::reuse::{fill, refill};
use crate::rotation::{Turn, outer, turn_between};
use crate::solver::{Failure, Group};
use crate::{Integrator, Interpolate, Parameters, Placing, Pose, StepFailure, Track};

/// One body, about to begin.
#[derive(Clone, Copy)]
struct Outset<'a> {
    model: &'a Model,
    parameters: &'a Parameters,
    body: usize,
    part: Interval,
    scheme: Scheme,
    /// Whether it can fall: it touched no other at the end of the last step, and no tie holds it.
    is_clear: bool,
}

impl Stepper<'_> {
    pub(super) fn begin(&mut self, part: Interval, pace: Pace) -> Result<(), Failure> {
        let (model, parameters) = (self.model, self.parameters);
        let Scratch { clear, pinned, .. } = &mut *self.scratch;
        let (mut clear, mut pinned) = (std::mem::take(clear), std::mem::take(pinned));
        fill(&mut clear, model.bodies.len(), true);
        for &Group { bodies: [a, b], .. } in &self.motion.contacts {
            if a != b {
                (clear[a], clear[b]) = (false, false);
            }
        }
        for pin in model.pins.iter().filter(|pin| !pin.holds_nodes()) {
            let held = [Some(pin.definition.body), pin.definition.to];
            held.into_iter()
                .flatten()
                .for_each(|body| clear[body] = false);
        }
        for (index, joint) in model.joints.iter().enumerate() {
            if model.rail_of(joint.definition.body) != Some(index)
                || parameters.attachments.motors[index].is_some()
            {
                joint
                    .bodies()
                    .into_iter()
                    .flatten()
                    .for_each(|body| clear[body] = false);
            }
        }
        for (body, &is_clear) in clear.iter().enumerate() {
            if self.stage.is_asleep(body) {
                continue;
            }
            let mut outset = Outset {
                model,
                parameters,
                body,
                part,
                scheme: Scheme::euler(part.length),
                is_clear,
            };
            outset.scheme = self.scheme_of(
                body,
                pace,
                part.end,
                outset.total_force().length() / outset.mass(),
            );
            match (&mut self.stage.movers[body], &self.motion.bodies[body]) {
                (AnyMover::Solid(mover), BodyState::Solid(state)) => {
                    outset.begin_solid(mover, state, &mut pinned);
                    outset.twist(mover, state);
                }
                (AnyMover::Skeleton(mover), BodyState::Skeleton(state)) => {
                    outset
                        .begin_skeleton(mover, state, &mut pinned)
                        .map_err(|pin| Failure {
                            bodies: vec![body],
                            cause: StepFailure::Overconstrained { pin },
                        })?;
                }
                (AnyMover::Rigid(mover), BodyState::Rigid(state)) => match &parameters.bodies[body]
                    .placing
                {
                    Some(placing) => {
                        mover.drive(*state, outset.scheme, collider_target(placing, state, part));
                        if let Some(frames) = &model.bodies[body].frames {
                            for (own, time) in mover.vertices.iter_mut().zip([part.start, part.end])
                            {
                                refill(own, frames.at(time));
                            }
                        }
                    }
                    None => outset.begin_rigid(mover, state),
                },
                _ => unreachable!("a body's mover and state are of one kind"),
            }
        }
        (self.scratch.clear, self.scratch.pinned) = (clear, pinned);
        Ok(())
    }
}

impl Outset<'_> {
    fn mass(&self) -> f64 {
        self.model.mass(self.parameters, self.body, self.part.end)
    }

    /// A keyed force, as it acts through this part.
    fn force<T: Interpolate + Add<Output = T> + Mul<f64, Output = T>>(
        &self,
        track: &Track<T>,
    ) -> T {
        let is_static = self.parameters.integrator == Integrator::Static;
        track.through(
            if is_static {
                self.part.end
            } else {
                self.part.start
            },
            self.part.end,
        )
    }

    /// The force that is spread by mass.
    fn body_force(&self) -> DVec3 {
        let external = self.force(&self.parameters.bodies[self.body].external_force.course);
        self.parameters.gravity_on(self.body, self.part.end) * self.mass() + external
    }

    fn loads(&self) -> impl Iterator<Item = usize> {
        self.model.attached[self.body].loads.iter().copied()
    }

    fn total_force(&self) -> DVec3 {
        self.body_force()
            + self
                .loads()
                .map(|load| self.force(&self.parameters.attachments.loads[load]))
                .sum::<DVec3>()
    }

    fn begin_rigid(&self, mover: &mut RigidMover, state: &RigidState) {
        if let Kind::Rigid(properties) = &self.model.bodies[self.body].kind {
            mover.begin(
                *state,
                self.scheme,
                (self.mass(), properties.unit_inertia),
                self.total_force(),
            );
        }
        for load in self.loads() {
            mover.add_torque(self.force(&self.parameters.attachments.torques[load]));
        }
        if let Some(rail) = self.model.rail_of(self.body) {
            mover.guide(Some(self.model.joints[rail].definition.axis));
        }
        if self.is_clear {
            mover.guess_free_flight();
        }
    }

    /// Applies each torque on a solid as forces that grow with the distance from the middle of its
    /// load, as the shear in a shaft does.
    fn twist(&self, mover: &mut SolidMover, state: &SolidState) {
        for load in self.loads() {
            let torque = self.force(&self.parameters.attachments.torques[load]);
            if torque == DVec3::ZERO {
                continue;
            }
            let shares = self.model.loads[load].shares.iter();
            let points = shares.map(|&(node, share)| (node, share, state.positions[node as usize]));
            let middle: DVec3 = points.clone().map(|(_, share, point)| point * share).sum();
            let arms = points.map(|(node, share, point)| (node, share, point - middle));
            let moment = |(_, share, arm): (u32, f64, DVec3)| {
                (DMat3::IDENTITY * arm.length_squared() - outer(arm, arm)) * share
            };
            let rate = arms.clone().map(moment).sum::<DMat3>().inverse() * torque;
            mover.add_forces(arms.map(|(node, share, arm)| (node, rate.cross(arm) * share)));
        }
    }

    /// Lists the nodes of a solid or a skeleton that are held to the world.
    fn find_pinned(&self, positions: &[DVec3], pinned: &mut Vec<Pinned>) {
        let span = self.part.span();
        pinned.clear();
        let pins = self
            .model
            .pins_on(self.parameters, self.body, self.part.end);
        for (index, pin) in pins.filter(|own| own.1.holds_nodes()) {
            let offset = &self.parameters.attachments.pins[index].offset;
            pinned.extend(
                pin.definition
                    .vertices
                    .iter()
                    .enumerate()
                    .map(|(place, &node)| Pinned {
                        node,
                        axes: pin.axes(),
                        target: pin.target(place, offset, span, positions[node as usize]),
                    }),
            );
        }
    }
}

fn collider_target(placing: &Placing, now: &RigidState, part: Interval) -> Pose {
    let (from, to) = (placing.at(part.start), placing.at(part.end));
    let behind = Turn::new(turn_between(from.rotation, now.rotation) * part.lag());
    Pose {
        position: to.position + (now.center - from.position) * part.lag(),
        rotation: behind.matrix() * to.rotation,
    }
}
