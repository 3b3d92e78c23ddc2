//! Takes the answer of a part of a step into the state and the readings.

use glam::DVec3;

use super::interval::Interval;
use super::{Answer, Stepper};
use crate::bodies::AnyMover;
use crate::bodies::BodyState;
use crate::joints::{EFFORT, Wrench};
use crate::solver::{Constraint, Key, Tie};
use crate::{Integrator, PinReaction};

impl Stepper<'_> {
    pub(super) fn accept(&mut self, part: Interval, answer: Answer, is_euler: bool) {
        let looks_back = self.parameters.integrator == Integrator::Bdf2;

        let assemblies = if is_euler {
            self.assemblies(part.end)
        } else {
            Vec::new()
        };
        (self.motion.contacts, self.motion.ties) = (answer.contacts, answer.ties);
        self.motion.last_length = part.length;
        self.motion.restarts = if looks_back {
            self.motion.restarts.saturating_sub(1)
        } else {
            1
        };
        for (mover, state) in self.stage.movers.iter().zip(&mut self.motion.bodies) {
            match (mover, state) {
                (AnyMover::Solid(mover), BodyState::Solid(state)) => {
                    mover.finish(state, looks_back)
                }
                (AnyMover::Rigid(mover), BodyState::Rigid(state)) => *state = mover.finish(),
                (AnyMover::Skeleton(mover), BodyState::Skeleton(state)) => mover.finish(state),
                _ => unreachable!("a body's mover and state are of one kind"),
            }
        }
        for (reach, hull) in self.motion.reaches.iter_mut().zip(&self.stage.hulls) {
            reach.clone_from(&hull.reach);
        }
        if self.parameters.integrator != Integrator::Static {
            self.balance_ledgers(part.end);
        }
        self.restore_orbits(assemblies, part.end);
        let last = self.motion.restrain(self.model, self.parameters, part.end);
        for ((sum, first), last) in self.readings.joints.iter_mut().zip(answer.blows).zip(last) {
            *sum += first * (part.share / part.length);
            *sum += last * (part.share / part.length);
        }
    }

    /// Adds a `share` of the forces of the part that ended at `time` to the readings.
    pub(super) fn read_forces(&mut self, time: f64, share: f64) {
        let forces = self
            .motion
            .contacts
            .iter()
            .map(|group| (group.bodies, group.force() * share));
        self.readings.contacts.extend(forces);
        self.read_ties(share);
        self.read_rails(share);
        self.read_pinned_vertices(time, share);
    }

    fn read_ties(&mut self, share: f64) {
        for group in &self.motion.ties {
            let [first, second] = group.bodies.map(|body| self.stage.movers[body].unknowns());
            match group.tie {
                Some(Tie::Pin(pin)) => {
                    let force = |own: &Constraint| {
                        (
                            own.sites[0].position(first),
                            own.in_world(own.force, second),
                        )
                    };
                    let forces: Vec<_> = group.constraints.iter().map(force).collect();
                    add_forces(&mut self.readings.pins[pin], &forces, share);
                }
                Some(Tie::Joint(joint)) => {
                    let motor =
                        (group.constraints.iter()).find(|own| own.key == Key::numbered(EFFORT));
                    let force = motor.map_or(0.0, |motor| motor.force.z);
                    self.readings.efforts[joint] += share * force * self.model.joints[joint].unit();
                    for own in &group.constraints {
                        self.readings.joints[joint] += Wrench::of(own, own.force, second) * share;
                    }
                }
                Some(Tie::Grip) | None => {}
            }
        }
    }

    /// A rail has no constraints: it bears what is left over on its body.
    fn read_rails(&mut self, share: f64) {
        for (index, joint) in self.model.joints.iter().enumerate() {
            let body = joint.definition.body;
            if let AnyMover::Rigid(mover) = &self.stage.movers[body]
                && self.model.rail_of(body) == Some(index)
            {
                let [force, torque] = mover.reaction;
                let force = force.reject_from_normalized(joint.definition.axis);
                let arm =
                    joint.anchor(self.motion.seat(Some(body))) - self.motion.rigid(body).center;
                let torque = torque - arm.cross(force);
                self.readings.joints[index] += Wrench { force, torque } * share;
            }
        }
    }

    /// Pins that hold a vertex along the same axis share its reaction equally.
    fn read_pinned_vertices(&mut self, time: f64, share: f64) {
        for (body, mover) in self.stage.movers.iter().enumerate() {
            let reaction = |node: u32| match mover {
                AnyMover::Solid(solid) => solid.reaction(node),
                AnyMover::Skeleton(skeleton) => skeleton.reaction(node),
                AnyMover::Rigid(_) => DVec3::ZERO,
            };
            let positions = self.motion.bodies[body].positions();
            if positions.is_empty() {
                continue;
            }
            let holds = mover.holds();
            let place = |vertex: u32| holds.partition_point(|hold| hold.0 < vertex);
            let pins = || {
                self.model
                    .pins_on(self.parameters, body, time)
                    .filter(|own| own.1.holds_nodes())
            };
            let mut counts = vec![DVec3::ZERO; holds.len()];
            for (_, pin) in pins() {
                pin.definition
                    .vertices
                    .iter()
                    .for_each(|&vertex| counts[place(vertex)] += pin.axes());
            }
            for (index, pin) in pins() {
                let split = |vertex: u32| pin.axes() / counts[place(vertex)].max(DVec3::ONE);
                let force =
                    |&vertex: &u32| (positions[vertex as usize], reaction(vertex) * split(vertex));
                let forces: Vec<_> = pin.definition.vertices.iter().map(force).collect();
                add_forces(&mut self.readings.pins[index], &forces, share);
            }
        }
    }
}

/// Adds a `share` of forces, each given after its point.
fn add_forces(reaction: &mut PinReaction, forces: &[(DVec3, DVec3)], share: f64) {
    let center = forces.iter().map(|each| each.0).sum::<DVec3>() / forces.len() as f64;
    for &(point, force) in forces {
        reaction.force += force * share;
        reaction.torque += (point - center).cross(force) * share;
    }
}
