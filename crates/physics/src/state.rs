//! All that changes in a run.

use glam::{DAffine3, DVec3};
use pliant_collide::Placement;

use crate::bodies::{RigidFit, RigidState, SolidState};
use crate::contact::{Coat, Hull, Reach};
use crate::model::{Body, Kind, Model};
use crate::solver::{Group, Kept};
use crate::{Parameters, PinReaction, Pose};

/// All that changes in a run. Restoring a clone of it repeats the run bit for bit.
#[derive(Clone, Debug)]
pub struct State {
    pub(crate) clock: Clock,
    pub(crate) parameters: Parameters,
    pub(crate) motion: Motion,
    /// Shared between clones until one of them changes its own.
    pub(crate) factors: Vec<Kept>,
    pub(crate) readings: Readings,
}

/// Counts steps rather than adding them up, so that round-off does not gather.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    /// When the step last changed its length.
    origin: f64,
    time_step: f64,
    steps: u64,
}

impl Clock {
    pub fn time(&self) -> f64 {
        self.origin + self.steps as f64 * self.time_step
    }

    pub fn after(&self, time_step: f64) -> Self {
        if time_step == self.time_step {
            Self {
                steps: self.steps + 1,
                ..*self
            }
        } else {
            Self {
                origin: self.time(),
                time_step,
                steps: 1,
            }
        }
    }
}

/// What each part of a step changes.
#[derive(Clone, Debug)]
pub(crate) struct Motion {
    pub bodies: Vec<BodyState>,
    /// The pairs inside the envelope, with their forces, in the order of their bodies.
    pub contacts: Vec<Group>,
    /// The constraints of the pins that hold rigid bodies.
    pub ties: Vec<Group>,
    /// What each body has been kept clear of.
    pub reaches: Vec<Reach>,
    /// The work that contact may still do on each body's spin, J.
    pub credits: Vec<f64>,
    /// The length of the last part, and how many more must be taken without looking back at it.
    pub last_length: f64,
    pub restarts: u32,
}

#[derive(Clone, Debug)]
pub(crate) enum BodyState {
    Solid(SolidState),
    Rigid(RigidState),
}

/// Mean forces over the last step.
#[derive(Clone, Debug, Default)]
pub(crate) struct Readings {
    /// On the first body from the second, for each part of the step.
    pub contacts: Vec<([usize; 2], DVec3)>,
    pub pins: Vec<PinReaction>,
}

impl Readings {
    pub fn clear(&mut self) {
        self.contacts.clear();
        self.pins.fill(PinReaction::default());
    }
}

impl BodyState {
    /// A body at rest in a pose.
    pub fn new(body: &Body, pose: Pose) -> Self {
        match body.solid() {
            Some(solid) => Self::Solid(SolidState::still(solid, pose)),
            None => Self::Rigid(RigidState::still(pose, body.center())),
        }
    }

    pub fn pose(&self, body: &Body) -> Pose {
        match self {
            Self::Solid(solid) => solid.frame,
            Self::Rigid(rigid) => rigid.pose(body.center()),
        }
    }

    pub fn place(&self, body: &Body, placement: &mut Placement) {
        match (self, body.solid()) {
            (Self::Solid(state), Some(solid)) => placement.set_points(
                &body.shape,
                solid.surface_points(|node| state.positions[node]),
            ),
            _ => {
                let Pose { position, rotation } = self.pose(body);
                placement.set_frame(DAffine3::from_mat3_translation(rotation, position));
            }
        }
    }

    /// The rigid part of its motion. Mass and inertia are for a kilogram.
    pub fn rigid_motion(&self, body: &Body) -> RigidFit {
        match (self, &body.kind) {
            (Self::Solid(state), Kind::Solid(solid)) => {
                let fit = RigidFit::exact(&solid.mass, &state.positions, &state.velocities);
                RigidFit {
                    inertia: fit.inertia * fit.mass.recip(),
                    mass: 1.0,
                    ..fit
                }
            }
            (Self::Rigid(state), kind) => RigidFit {
                center: state.center,
                linear: state.velocity,
                angular: state.angular_velocity,
                inertia: match kind {
                    Kind::Rigid(mass) => state.turned(mass.unit_inertia),
                    _ => glam::DMat3::ZERO,
                },
                mass: 1.0,
            },
            (Self::Solid(_), _) => unreachable!("a solid's state belongs to a solid"),
        }
    }

    /// Adds an angular velocity about its centre of mass, which is at `center`.
    pub fn add_spin(&mut self, center: DVec3, spin: DVec3) {
        match self {
            Self::Solid(solid) => {
                for (velocity, &position) in solid.velocities.iter_mut().zip(&solid.positions) {
                    *velocity += spin.cross(position - center);
                }
            }
            Self::Rigid(rigid) => rigid.angular_velocity += spin,
        }
    }

    /// Sets it moving rigidly about its centre of mass.
    pub fn set_rigid_velocity(&mut self, body: &Body, linear: DVec3, angular: DVec3) {
        let center = self.rigid_motion(body).center;
        match self {
            Self::Solid(solid) => {
                for (velocity, &position) in solid.velocities.iter_mut().zip(&solid.positions) {
                    *velocity = linear + angular.cross(position - center);
                }
            }
            Self::Rigid(rigid) => (rigid.velocity, rigid.angular_velocity) = (linear, angular),
        }
    }
}

/// Gives the hulls the contact settings of a time.
pub(crate) fn dress_hulls(model: &Model, parameters: &Parameters, time: f64, hulls: &mut [Hull]) {
    for ((hull, body), settings) in hulls.iter_mut().zip(&model.bodies).zip(&parameters.bodies) {
        hull.set_coat(Coat {
            thickness: settings.thickness.at(time),
            friction: settings.friction.at(time),
        });
        hull.reach = Reach {
            bodies: settings.collide_with_bodies.at(time),
            colliders: settings.collide_with_colliders.at(time),
            itself: body.solid().is_some() && settings.self_contact.at(time),
        };
    }
}

/// Starts the hulls where the bodies are.
pub(crate) fn place_hulls(model: &Model, bodies: &[BodyState], hulls: &mut [Hull]) {
    for ((hull, body), state) in hulls.iter_mut().zip(&model.bodies).zip(bodies) {
        state.place(body, &mut hull.start);
    }
}
