//! Starts the movers on a part of a step: their forces, their holds and their first guess.

use glam::DVec3;
use pliant_collide::Feature;

use super::Stepper;
use super::interval::Interval;
use crate::bodies::{AnyMover, RigidMover, RigidState, Site, SolidMaterial};
use crate::model::{Kind, Model, Pin};
use crate::rotation::{Turn, turn_between};
use crate::solver::{Constraint, Group, Law};
use crate::state::BodyState;
use crate::{Parameters, Placing, Pose};

/// The length against which a pin on a rigid body is judged, as a share of the body's size.
const TIE_LENGTH: f64 = 1e-4;

impl Stepper<'_> {
    /// Returns the constraints of the pins that hold rigid bodies.
    pub(super) fn begin(&mut self, part: Interval) -> Vec<Group> {
        let (model, parameters, time) = (self.model, self.parameters, part.end);
        let mut held = vec![false; model.bodies.len()];
        for group in self
            .motion
            .contacts
            .iter()
            .filter(|group| group.bodies[0] != group.bodies[1])
        {
            group.bodies.iter().for_each(|&body| held[body] = true);
        }
        let mut ties = Vec::new();
        for (body, mover) in self.stage.movers.iter_mut().enumerate() {
            let settings = &parameters.bodies[body];
            let (gravity, force) = (
                parameters.gravity_on(body, time),
                settings.external_force.at(time),
            );
            let mass = model.mass(parameters, body, time);
            let loads = model
                .loads
                .iter()
                .zip(&parameters.loads)
                .filter(|(load, _)| load.body == body);
            match (
                mover,
                &self.motion.bodies[body],
                &settings.material,
                &settings.placing,
            ) {
                (AnyMover::Solid(mover), BodyState::Solid(state), Some(material), _) => {
                    mover.begin(
                        state,
                        part.length,
                        SolidMaterial::new(material, time),
                        gravity + force / mass,
                    );
                    for (load, total) in loads {
                        let total = total.at(time);
                        load.shares.iter().for_each(|&(vertex, share)| {
                            mover.forces[vertex as usize] += total * share
                        });
                    }
                    let mut pinned = Vec::new();
                    for (index, pin) in model.pins_on(parameters, body, time) {
                        let targets = pin.definition.vertices.iter().zip(&pin.homes).map(
                            |(&vertex, &home)| {
                                let now = state.positions[vertex as usize];
                                (
                                    vertex,
                                    pin.axes(),
                                    pin_target(parameters, index, home, now, part),
                                )
                            },
                        );
                        pinned.extend(targets);
                    }
                    if let (true, Some(surface)) =
                        (state.tangled, model.bodies[body].shape.surface())
                    {
                        mover.untangle((!pinned.is_empty()).then_some(state.frame), surface.rest());
                    }
                    mover.guess(&mut pinned, !held[body]);
                }
                (AnyMover::Rigid(mover), BodyState::Rigid(state), _, Some(placing)) => {
                    mover.drive(*state, part.length, collider_target(placing, state, part));
                }
                (AnyMover::Rigid(mover), BodyState::Rigid(state), ..) => {
                    let total = gravity * mass
                        + force
                        + loads.map(|(_, total)| total.at(time)).sum::<DVec3>();
                    begin_rigid(model, body, mover, (*state, mass, total), part);
                    let first = ties.len();
                    for (index, pin) in model.pins_on(parameters, body, time) {
                        let old = self
                            .motion
                            .ties
                            .iter()
                            .find(|group| group.pin == Some(index));
                        ties.push(tie(model, parameters, (index, pin), mover, old, part));
                    }
                    if !held[body] && ties.len() == first {
                        mover.guess_free_flight();
                    }
                }
                _ => unreachable!("a body's mover, state and parameters are of one kind"),
            }
        }
        ties
    }
}

fn begin_rigid(
    model: &Model,
    body: usize,
    mover: &mut RigidMover,
    (state, mass, force): (RigidState, f64, DVec3),
    part: Interval,
) {
    if let Kind::Rigid(properties) = &model.bodies[body].kind {
        mover.begin(state, part.length, (mass, properties.unit_inertia), force);
    }
    if let Some(slider) = model.slider_of(body) {
        mover.guide(Some(model.sliders[slider].definition.axis));
    }
}

fn pin_target(
    parameters: &Parameters,
    pin: usize,
    home: DVec3,
    now: DVec3,
    part: Interval,
) -> DVec3 {
    let offset = &parameters.pins[pin].offset;
    home + offset.at(part.end) + (now - home - offset.at(part.start)) * part.lag()
}

fn collider_target(placing: &Placing, now: &RigidState, part: Interval) -> Pose {
    let (from, to) = (placing.at(part.start), placing.at(part.end));
    let behind = Turn::new(turn_between(from.rotation, now.rotation) * part.lag());
    Pose {
        position: to.position + (now.center - from.position) * part.lag(),
        rotation: behind.matrix() * to.rotation,
    }
}

fn tie(
    model: &Model,
    parameters: &Parameters,
    (index, pin): (usize, &Pin),
    mover: &RigidMover,
    old: Option<&Group>,
    part: Interval,
) -> Group {
    let body = pin.definition.body;
    let mut group = old
        .cloned()
        .unwrap_or_else(|| Group::new([body; 2], Some(index)));
    let points = pin.definition.points.iter().zip(&pin.homes).enumerate();
    let constraints = points.map(|(place, (&point, &home))| {
        let site = mover.site_at(point);
        let target = pin_target(parameters, index, home, site.start, part);
        Constraint {
            key: [Feature::Vertex(place as u32); 2].into(),
            sites: [site, Site::fixed(target)],
            law: Law::Tie {
                axes: pin.axes(),
                offset: site.start - target,
            },
            length: TIE_LENGTH * model.bodies[body].size(),
            force: old.map_or(DVec3::ZERO, |old| old.constraints[place].force),
        }
    });
    group.constraints = constraints.collect();
    group
}
