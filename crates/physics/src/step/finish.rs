//! Takes the answer of a part of a step into the state and the readings.

use glam::DVec3;

use super::interval::Interval;
use super::{Answer, Stepper};
use crate::bodies::AnyMover;
use crate::bodies::BodyState;
use crate::{Integrator, PinReaction};

impl Stepper<'_> {
    pub(super) fn accept(&mut self, part: Interval, answer: Answer) {
        let looks_back = self.parameters.integrator == Integrator::Bdf2;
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
                _ => unreachable!("a body's mover and state are of one kind"),
            }
        }
        for (reach, hull) in self.motion.reaches.iter_mut().zip(&self.stage.hulls) {
            *reach = hull.reach;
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
        self.read_pinned_vertices(time, share);
    }

    fn read_ties(&mut self, share: f64) {
        for (group, crate::solver::Tie::Pin(pin)) in self
            .motion
            .ties
            .iter()
            .filter_map(|group| Some((group, group.tie?)))
        {
            let unknowns = self.stage.movers[group.bodies[0]].unknowns();
            let forces: Vec<_> = group
                .constraints
                .iter()
                .map(|each| (each.sites[0].position(unknowns), each.force))
                .collect();
            add_forces(&mut self.readings.pins[pin], &forces, share);
        }
    }

    /// Pins that hold a vertex along the same axis share its reaction equally.
    fn read_pinned_vertices(&mut self, time: f64, share: f64) {
        for (body, mover) in self.stage.movers.iter().enumerate() {
            let (AnyMover::Solid(solid), BodyState::Solid(state)) =
                (mover, &self.motion.bodies[body])
            else {
                continue;
            };
            let holds = mover.holds();
            let place = |vertex: u32| holds.partition_point(|hold| hold.0 < vertex);
            let pins = || self.model.pins_on(self.parameters, body, time);
            let mut counts = vec![DVec3::ZERO; holds.len()];
            for (_, pin) in pins() {
                pin.definition
                    .vertices
                    .iter()
                    .for_each(|&vertex| counts[place(vertex)] += pin.axes());
            }
            for (index, pin) in pins() {
                let split = |vertex: u32| pin.axes() / counts[place(vertex)].max(DVec3::ONE);
                let force = |&vertex: &u32| {
                    (
                        state.positions[vertex as usize],
                        solid.reaction(vertex) * split(vertex),
                    )
                };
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
