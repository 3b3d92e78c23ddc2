//! Starts the movers on a part of a step: their forces, their holds and their first guess.

mod solid;

use std::ops::{Add, Mul};

use glam::DVec3;
use pliant_collide::Feature;

use super::Stepper;
use super::interval::Interval;
use super::pace::Pace;
use crate::bodies::BodyState;
use crate::bodies::{AnyMover, Pinned, RigidMover, RigidState, Scheme, Site, SolidState};
use crate::model::{Kind, Model, Pin};
use crate::rotation::{Turn, turn_between};
use crate::solver::{Constraint, Group, Law, Tie};
use crate::{Integrator, Interpolate, Parameters, Placing, Pose, Track};

/// The length against which a pin on a rigid body is judged, as a share of the body's size.
const TIE_LENGTH: f64 = 1e-4;

/// One body, about to begin.
#[derive(Clone, Copy)]
struct Outset<'a> {
    model: &'a Model,
    parameters: &'a Parameters,
    body: usize,
    part: Interval,
    scheme: Scheme,
    /// Whether it touched no other at the end of the last step.
    is_clear: bool,
}

impl Stepper<'_> {
    /// Returns the constraints of the pins that hold rigid bodies.
    pub(super) fn begin(&mut self, part: Interval, pace: Pace) -> Vec<Group> {
        let (model, parameters) = (self.model, self.parameters);
        let mut clear = vec![true; model.bodies.len()];
        for &Group { bodies: [a, b], .. } in &self.motion.contacts {
            if a != b {
                (clear[a], clear[b]) = (false, false);
            }
        }
        let mut ties = Vec::new();
        for (body, is_clear) in clear.into_iter().enumerate() {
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
                    outset.begin_solid(mover, state)
                }
                (AnyMover::Rigid(mover), BodyState::Rigid(state)) => match &parameters.bodies[body]
                    .placing
                {
                    Some(placing) => {
                        mover.drive(*state, outset.scheme, collider_target(placing, state, part))
                    }
                    None => ties.extend(outset.begin_rigid(mover, state, &self.motion.ties)),
                },
                _ => unreachable!("a body's mover and state are of one kind"),
            }
        }
        ties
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
        (0..self.model.loads.len()).filter(|&load| self.model.loads[load].body == self.body)
    }

    fn total_force(&self) -> DVec3 {
        self.body_force()
            + self
                .loads()
                .map(|load| self.force(&self.parameters.attachments.loads[load]))
                .sum::<DVec3>()
    }

    /// Returns the body's ties, which take their forces from the `old` ones.
    fn begin_rigid(&self, mover: &mut RigidMover, state: &RigidState, old: &[Group]) -> Vec<Group> {
        if let Kind::Rigid(properties) = &self.model.bodies[self.body].kind {
            mover.begin(
                *state,
                self.scheme,
                (self.mass(), properties.unit_inertia),
                self.total_force(),
            );
        }
        if let Some(slider) = self.model.slider_of(self.body) {
            mover.guide(Some(self.model.sliders[slider].definition.axis));
        }
        let pins = self
            .model
            .pins_on(self.parameters, self.body, self.part.end);
        let ties: Vec<Group> = pins
            .map(|(index, pin)| self.tie(index, pin, mover, old))
            .collect();
        if self.is_clear && ties.is_empty() {
            mover.guess_free_flight();
        }
        ties
    }

    /// The nodes of a solid that are held to the world.
    fn pinned(&self, state: &SolidState) -> Vec<Pinned> {
        let mut pinned = Vec::new();
        for (index, pin) in self
            .model
            .pins_on(self.parameters, self.body, self.part.end)
        {
            pinned.extend(
                pin.definition
                    .vertices
                    .iter()
                    .zip(&pin.homes)
                    .map(|(&node, &home)| Pinned {
                        node,
                        axes: pin.axes(),
                        target: self.pin_target(index, home, state.positions[node as usize]),
                    }),
            );
        }
        pinned
    }

    fn pin_target(&self, pin: usize, home: DVec3, now: DVec3) -> DVec3 {
        let (offset, part) = (&self.parameters.attachments.pins[pin].offset, self.part);
        home + offset.at(part.end) + (now - home - offset.at(part.start)) * part.lag()
    }

    fn tie(&self, index: usize, pin: &Pin, mover: &RigidMover, old: &[Group]) -> Group {
        let old = old.iter().find(|group| group.tie == Some(Tie::Pin(index)));
        let points = pin.definition.points.iter().zip(&pin.homes).enumerate();
        let constraints = points.map(|(place, (&point, &home))| {
            let site = mover.site_at(point);
            let target = self.pin_target(index, home, site.start);
            Constraint {
                key: [Feature::Vertex(place as u32); 2].into(),
                law: Law::Tie {
                    axes: pin.axes(),
                    offset: site.start - target,
                },
                sites: [site, Site::fixed(target)],
                length: TIE_LENGTH * self.model.bodies[self.body].size(),
                force: old.map_or(DVec3::ZERO, |old| old.constraints[place].force),
            }
        });
        Group {
            penalty: old.map_or(0.0, |old| old.penalty),
            constraints: constraints.collect(),
            ..Group::new([self.body; 2], Some(Tie::Pin(index)))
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
