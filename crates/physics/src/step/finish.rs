//! Takes the answer of a part of a step into the state and the readings.

use glam::DVec3;

use super::interval::Interval;
use super::{Scratch, Stepper};
use crate::bodies::{AnyMover, BodyState};
use crate::joints::{EFFORT, Wrench};
use crate::reuse::fill;
use crate::solver::{Constraint, Group, Key, Tie};
use crate::{Integrator, PinReaction};

impl Stepper<'_> {
    pub(super) fn accept(&mut self, part: Interval, is_euler: bool) {
        let looks_back = self.parameters.integrator == Integrator::Bdf2;
        self.note_orbits(is_euler, part.end);
        self.stage.hand_over(&mut self.motion.contacts);
        let (
            Scratch {
                ties, spare_ties, ..
            },
            stage,
        ) = (&mut *self.scratch, &*self.stage);
        let is_awake = |old: &mut Group| !stage.has_sleeper(old.bodies);
        spare_ties.extend(self.motion.ties.extract_if(.., is_awake));
        self.motion.ties.append(ties);
        self.motion.ties.sort_unstable_by_key(|group| group.tie);
        self.motion.last_length = part.length;
        self.motion.restarts = if looks_back {
            self.motion.restarts.saturating_sub(1)
        } else {
            1
        };
        for (body, state) in self.motion.bodies.iter_mut().enumerate() {
            match (&mut self.stage.movers[body], state) {
                _ if self.stage.roles[body].is_asleep() => {}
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
        self.restore_orbits(part.end);
        let Scratch {
            blows,
            flights,
            readings,
            ..
        } = &mut *self.scratch;
        for (mechanism, flight) in self.model.mechanisms.iter().zip(flights) {
            if !self.stage.has_sleeper(&mechanism.bodies) {
                let world = (self.model, self.parameters, part.end);
                self.motion.restrain(world, mechanism, flight, blows);
            }
        }
        for (sum, &blow) in readings.joints.iter_mut().zip(&*blows) {
            *sum += blow * (part.share / part.length);
        }
    }

    /// Adds a `share` of the forces of the part that ended at `time` to the readings.
    pub(super) fn read_forces(&mut self, time: f64, share: f64) {
        let forces =
            (self.motion.contacts.iter()).map(|group| (group.bodies, group.force() * share));
        self.scratch.readings.contacts.extend(forces);
        self.read_ties(share);
        self.read_rails(share);
        self.read_pinned_vertices(time, share);
        self.read_sleepers(share);
    }

    /// Their pins and joints bear what they did.
    fn read_sleepers(&mut self, share: f64) {
        let (last, readings) = (self.last_readings, &mut self.scratch.readings);
        for (index, pin) in self.model.pins.iter().enumerate() {
            if self.stage.is_asleep(pin.definition.body) {
                readings.pins[index].force += last.pins[index].force * share;
                readings.pins[index].torque += last.pins[index].torque * share;
            }
        }
        for (index, joint) in self.model.joints.iter().enumerate() {
            if self.stage.is_asleep(joint.definition.body) {
                readings.efforts[index] += last.efforts[index] * share;
                readings.joints[index] += last.joints[index] * share;
            }
        }
    }

    fn read_ties(&mut self, share: f64) {
        for group in self
            .motion
            .ties
            .iter()
            .filter(|own| !self.stage.has_sleeper(own.bodies))
        {
            let [first, second] = group.bodies.map(|body| self.stage.movers[body].unknowns());
            match group.tie {
                Some(Tie::Pin(pin)) => {
                    let force = |own: &Constraint| {
                        (
                            own.sites[0].position(first),
                            own.in_world(own.force, second),
                        )
                    };
                    let forces = group.constraints.iter().map(force);
                    add_forces(&mut self.scratch.readings.pins[pin], forces, share);
                }
                Some(Tie::Joint(joint)) => {
                    let motor =
                        (group.constraints.iter()).find(|own| own.key == Key::numbered(EFFORT));
                    let force = motor.map_or(0.0, |motor| motor.force.z);
                    self.scratch.readings.efforts[joint] +=
                        share * force * self.model.joints[joint].unit();
                    for own in &group.constraints {
                        self.scratch.readings.joints[joint] +=
                            Wrench::of(own, own.force, second) * share;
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
                && !self.stage.is_asleep(body)
            {
                let [force, torque] = mover.reaction;
                let force = force.reject_from_normalized(joint.definition.axis);
                let arm =
                    joint.anchor(self.motion.seat(Some(body))) - self.motion.rigid(body).center;
                let torque = torque - arm.cross(force);
                self.scratch.readings.joints[index] += Wrench { force, torque } * share;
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
            if positions.is_empty() || self.stage.is_asleep(body) {
                continue;
            }
            let holds = mover.holds();
            let place = |vertex: u32| holds.partition_point(|hold| hold.0 < vertex);
            let pins = || {
                self.model
                    .pins_on(self.parameters, body, time)
                    .filter(|own| own.1.holds_nodes())
            };
            let counts = &mut self.scratch.counts;
            fill(counts, holds.len(), DVec3::ZERO);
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
                let forces = pin.definition.vertices.iter().map(force);
                add_forces(&mut self.scratch.readings.pins[index], forces, share);
            }
        }
    }
}

/// Adds a `share` of forces, each given after its point.
fn add_forces(
    reaction: &mut PinReaction,
    forces: impl ExactSizeIterator<Item = (DVec3, DVec3)> + Clone,
    share: f64,
) {
    let center = forces.clone().map(|each| each.0).sum::<DVec3>() / forces.len() as f64;
    for (point, force) in forces {
        reaction.force += force * share;
        reaction.torque += (point - center).cross(force) * share;
    }
}
