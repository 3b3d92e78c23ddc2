//! Fixes pins and joints to their bodies, where those start once they have been moved clear.

use glam::DVec3;

use super::Simulation;
use crate::bodies::{BodyState, RigidState};
use crate::contact::Hull;
use crate::joints::{Flight, Joint, Mechanism, Wrench};
use crate::model::{Body, Model, Pin, blend};
use crate::state::{Motion, State};
use crate::{JointDefinition, JointKind, Notice, PinDefinition};

/// The share of a starting motion that joints may take away without a word.
const SLIGHT: f64 = 0.02;
/// The share of its body's size by which a joint may be moved without a word.
const DISPLACED: f64 = 1e-5;

/// Keeps jointed bodies, and pinned vertices and what holds them, from colliding.
pub(super) fn spare(
    bodies: &[Body],
    pins: &[PinDefinition],
    joints: &[JointDefinition],
    hulls: &mut [Hull],
) {
    for joint in joints.iter().filter(|joint| !joint.collide) {
        if let Some(to) = joint.to {
            Hull::ignore(hulls, [joint.body, to]);
        }
    }
    for (pin, to) in pins.iter().filter_map(|pin| Some((pin, pin.to?))) {
        match free_points(&bodies[pin.body], pin) {
            Some(free) => hulls[pin.body].spare(to, free),
            None => Hull::ignore(hulls, [pin.body, to]),
        }
    }
}

/// For each point that collides, whether it is free of a pin; none for a sphere.
fn free_points(body: &Body, pin: &PinDefinition) -> Option<Vec<bool>> {
    if let Some(solid) = body.solid() {
        let mut held = vec![DVec3::ZERO; solid.rest.len()];
        pin.vertices
            .iter()
            .for_each(|&node| held[node as usize] = DVec3::X);
        return Some(
            solid
                .surface_points(|node| held[node])
                .map(|share| share.x < 0.5)
                .collect(),
        );
    }
    if let Some(skeleton) = body.skeleton() {
        let mut free = vec![true; skeleton.definition.nodes.len()];
        (pin.vertices.iter()).for_each(|&node| free[node as usize] = false);
        return Some(free);
    }
    // A shrunk surface has left its drawn vertices, so each takes the nearest point with it.
    let points = body.shape.surface()?.rest();
    let mut free = vec![true; points.len()];
    for held in &pin.points {
        let distance = |at: &usize| points[*at].distance_squared(*held);
        free[(0..points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))?] = false;
    }
    Some(free)
}

/// `shifts` are how far the bodies were moved clear.
pub(super) fn attach(
    model: &mut Model,
    motion: &Motion,
    shifts: &[DVec3],
    pins: Vec<PinDefinition>,
    joints: Vec<JointDefinition>,
) -> Vec<Notice> {
    let mut notices = Vec::new();
    for pin in pins {
        let state = &motion.bodies[pin.body];
        let pose = state.pose(&model.bodies[pin.body]);
        let points: Vec<DVec3> = match state {
            BodyState::Solid(_) | BodyState::Skeleton(_) => Vec::from_iter(
                pin.blends()
                    .map(|terms| blend(&terms, |node| state.positions()[node])),
            ),
            BodyState::Rigid(_) => pin.points.iter().map(|&point| pose.apply(point)).collect(),
        };
        let seat = motion.seat(pin.to);
        model.pins.push(Pin::new(pin, points.into_iter(), seat));
    }
    for joint in joints {
        let seats = [Some(joint.body), joint.to].map(|body| motion.seat(body));
        let anchor = (joint.anchor).map_or(seats[0].center, |anchor| anchor + shifts[joint.body]);
        let other = (joint.to.map(|to| &model.bodies[to])).filter(|other| !other.is_collider());
        let size = model.bodies[joint.body]
            .size()
            .min(other.map_or(f64::INFINITY, Body::size));
        let mut moved = shifts[joint.body] - joint.to.map_or(DVec3::ZERO, |to| shifts[to]);
        if joint.kind == JointKind::Slider {
            moved = moved.reject_from_normalized(joint.axis);
        }
        if moved.length() > DISPLACED * size {
            notices.push(Notice::Displaced {
                joint: model.joints.len(),
                distance: moved.length(),
            });
        }
        model.joints.push(Joint::new(joint, seats, anchor, size));
    }
    let moves = Vec::from_iter(model.bodies.iter().map(|body| !body.is_collider()));
    model.mechanisms = Mechanism::gather(&model.joints, &moves);
    model.index();
    notices
}

impl Simulation {
    /// Gives each body its starting velocity and spin, as far as its joints allow.
    pub(super) fn launch(&mut self, velocities: &[(DVec3, DVec3)]) -> Vec<Notice> {
        for (body, &(mut linear, angular)) in velocities.iter().enumerate() {
            // A spin alone is about the pivot, if the body has one.
            let is_pivot = |joint: &&Joint| {
                let JointDefinition { kind, to, .. } = joint.definition;
                matches!(kind, JointKind::Hinge | JointKind::Ball)
                    && to.is_none_or(|to| self.model.bodies[to].is_collider())
            };
            let pivot = self.model.joints_of(body).map(|own| own.1).find(is_pivot);
            if let Some(joint) = pivot.filter(|_| linear == DVec3::ZERO) {
                let seat = self.state.motion.seat(Some(body));
                linear = angular.cross(seat.center - joint.anchor(seat));
            }
            self.set_rigid_velocity(body, linear, angular);
        }
        let given = self.state.motion.bodies.clone();
        let State {
            motion, parameters, ..
        } = &mut self.state;
        let mut blows = vec![Wrench::default(); self.model.joints.len()];
        for mechanism in &self.model.mechanisms {
            let flight = &mut Flight::new(mechanism);
            motion.restrain(
                (&self.model, parameters, 0.0),
                mechanism,
                flight,
                &mut blows,
            );
        }
        let mut notices = Vec::new();
        for (body, states) in given.iter().zip(&self.state.motion.bodies).enumerate() {
            if let (BodyState::Rigid(given), BodyState::Rigid(kept)) = states {
                let size = self.model.bodies[body].size();
                let speed = |from: &RigidState, share: f64| {
                    (given.velocity - from.velocity * share).length()
                        + (given.angular_velocity - from.angular_velocity * share).length()
                            * 0.3
                            * size
                };
                if speed(given, 0.0) > 0.0 && speed(kept, 1.0) > SLIGHT * speed(given, 0.0) {
                    notices.push(Notice::Restrained { body });
                }
            }
        }
        notices
    }
}
