//! Takes the answer of a part of a step into the state and the readings.

use glam::DVec3;

use super::Stepper;
use super::interval::Interval;
use crate::PinReaction;
use crate::bodies::AnyMover;
use crate::state::BodyState;

impl Stepper<'_> {
    pub(super) fn finish(&mut self, part: Interval) {
        for (mover, state) in self.stage.movers.iter().zip(&mut self.motion.bodies) {
            match (mover, state) {
                (AnyMover::Solid(mover), BodyState::Solid(state)) => mover.finish(state),
                (AnyMover::Rigid(mover), BodyState::Rigid(state)) => *state = mover.finish(),
                _ => unreachable!("a body's mover and state are of one kind"),
            }
        }
        for (reach, hull) in self.motion.reaches.iter_mut().zip(&self.stage.hulls) {
            *reach = hull.reach;
        }
        let forces = self
            .motion
            .contacts
            .iter()
            .map(|group| (group.bodies, group.force() * part.share));
        self.readings.contacts.extend(forces);
        self.read_ties(part);
        self.read_pinned_vertices(part);
    }

    fn read_ties(&mut self, part: Interval) {
        for (group, pin) in self
            .motion
            .ties
            .iter()
            .filter_map(|group| Some((group, group.pin?)))
        {
            let unknowns = self.stage.movers[group.bodies[0]].unknowns();
            let forces: Vec<_> = group
                .constraints
                .iter()
                .map(|each| (each.sites[0].position(unknowns), each.force))
                .collect();
            add_forces(&mut self.readings.pins[pin], &forces, part.share);
        }
    }

    /// Pins that hold a vertex along the same axis share its reaction equally.
    fn read_pinned_vertices(&mut self, part: Interval) {
        for (body, mover) in self.stage.movers.iter().enumerate() {
            let (AnyMover::Solid(solid), BodyState::Solid(state)) =
                (mover, &self.motion.bodies[body])
            else {
                continue;
            };
            let holds = mover.holds();
            let place = |vertex: u32| holds.partition_point(|hold| hold.0 < vertex);
            let pins = || self.model.pins_on(self.parameters, body, part.end);
            let mut counts = vec![DVec3::ZERO; holds.len()];
            for (_, pin) in pins() {
                pin.definition
                    .vertices
                    .iter()
                    .for_each(|&vertex| counts[place(vertex)] += pin.axes());
            }
            for (index, pin) in pins() {
                let share = |vertex: u32| pin.axes() / counts[place(vertex)].max(DVec3::ONE);
                let force = |&vertex: &u32| {
                    (
                        state.positions[vertex as usize],
                        solid.reaction(vertex) * share(vertex),
                    )
                };
                let forces: Vec<_> = pin.definition.vertices.iter().map(force).collect();
                add_forces(&mut self.readings.pins[index], &forces, part.share);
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
