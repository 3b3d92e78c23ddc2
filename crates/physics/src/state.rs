//! All that changes in a run.

use glam::DVec3;

use crate::bodies::BodyState;
use crate::contact::{Coat, Hull, Reach};
use crate::model::Model;
use crate::solver::{Group, Kept};
use crate::{Parameters, PinReaction};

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

/// Gives the hulls the contact settings of a time.
pub(crate) fn dress_hulls(model: &Model, parameters: &Parameters, time: f64, hulls: &mut [Hull]) {
    for ((hull, body), settings) in hulls.iter_mut().zip(&model.bodies).zip(&parameters.bodies) {
        hull.set_coat(Coat {
            thickness: settings.thickness.course.at(time),
            friction: settings.friction.course.at(time),
        });
        hull.reach = Reach {
            bodies: settings.collide_with_bodies.course.at(time),
            colliders: settings.collide_with_colliders.course.at(time),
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
