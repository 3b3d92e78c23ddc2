//! All that changes in a run.

use glam::DVec3;
use pliant_collide::Placement;
use serde::{Deserialize, Serialize};

use crate::bodies::{BodyState, RigidState};
use crate::contact::{Hull, Reach};
use crate::joints::{Flight, Link, Mechanism, Seat, Wrench};
use crate::model::{Body, Kind, Model};
use crate::rest::Rest;
use crate::reuse::fill;
use crate::solver::{Group, Kept};
use crate::{Integrator, Parameters, PinReaction};

/// All that changes in a run. Restoring a clone of it repeats the run bit for bit.
#[derive(Clone, Debug)]
pub struct State {
    pub(crate) clock: Clock,
    pub(crate) parameters: Parameters,
    pub(crate) motion: Motion,
    /// Shared between clones until one of them changes its own.
    pub(crate) factors: Vec<Kept>,
    pub(crate) readings: Readings,
    pub(crate) rest: Rest,
}

/// Counts steps rather than adding them up, so that round-off does not gather.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Default)]
pub(crate) struct Motion {
    pub bodies: Vec<BodyState>,
    /// The pairs inside the envelope, with their forces, in the order of their bodies.
    pub contacts: Vec<Group>,
    /// The constraints of pins and joints, sorted.
    pub ties: Vec<Group>,
    /// The position of each joint.
    pub joints: Vec<f64>,
    /// What each body has been kept clear of.
    pub reaches: Vec<Reach>,
    /// The work that contact may still do on each body's spin, J.
    pub credits: Vec<f64>,
    /// The length of the last part, and how many more must be taken without looking back at it.
    pub last_length: f64,
    pub restarts: u32,
}

/// Mean forces over the last step.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Readings {
    /// On the first body from the second, for each part of the step.
    pub contacts: Vec<([usize; 2], DVec3)>,
    pub pins: Vec<PinReaction>,
    /// Of each joint's motor.
    pub efforts: Vec<f64>,
    /// What each joint applies to its body.
    pub joints: Vec<Wrench>,
}

impl Motion {
    /// Becomes a clone of another, in its own memory.
    pub fn copy(&mut self, source: &Self) {
        let Self {
            bodies,
            contacts,
            ties,
            joints,
            reaches,
            credits,
            last_length,
            restarts,
        } = source;
        match self.bodies.len() == bodies.len() {
            true => (self.bodies.iter_mut().zip(bodies)).for_each(|(own, body)| own.copy(body)),
            false => self.bodies.clone_from(bodies),
        }
        self.contacts.clone_from(contacts);
        self.ties.clone_from(ties);
        self.joints.clone_from(joints);
        self.reaches.clone_from(reaches);
        self.credits.clone_from(credits);
        (self.last_length, self.restarts) = (*last_length, *restarts);
    }

    /// A rigid body's or a collider's state.
    pub fn rigid(&self, body: usize) -> &RigidState {
        match &self.bodies[body] {
            BodyState::Rigid(state) => state,
            _ => unreachable!("nothing is joined to a body that deforms"),
        }
    }

    /// Where a rigid body, a collider or the world is.
    pub fn seat(&self, body: Option<usize>) -> Seat {
        body.map_or(Seat::WORLD, |body| Seat::new(self.rigid(body)))
    }

    /// The bodies of a mechanism, with their masses at a time.
    pub fn links(
        &self,
        (model, parameters, time): (&Model, &Parameters, f64),
        mechanism: &Mechanism,
    ) -> impl Iterator<Item = Link> {
        mechanism.bodies.iter().map(move |&body| Link {
            state: *self.rigid(body),
            mass: match &model.bodies[body].kind {
                Kind::Rigid(own) => Some((model.mass(parameters, body, time), own.unit_inertia)),
                _ => None,
            },
        })
    }

    /// Brings the positions of a mechanism's joints up to date, and takes out of the velocities what
    /// they forbid. Adds the impulse that this took of each to `blows`.
    pub fn restrain(
        &mut self,
        world @ (model, parameters, _): (&Model, &Parameters, f64),
        mechanism: &Mechanism,
        flight: &mut Flight,
        blows: &mut [Wrench],
    ) {
        for &index in &mechanism.joints {
            let joint = &model.joints[index];
            let seats = joint.bodies().map(|body| self.seat(body));
            self.joints[index] = joint.position(seats, self.joints[index]);
        }
        if model.is_on_rail(mechanism) {
            return;
        }
        if let Some(mut flight) =
            flight.start(mechanism, &model.joints, self.links(world, mechanism))
        {
            flight.restrain();
            flight.add_blows(blows);
            if parameters.integrator == Integrator::Bdf2 {
                flight.restrain_trends();
            }
            for (link, &body) in flight.links().iter().zip(&mechanism.bodies) {
                self.bodies[body] = BodyState::Rigid(link.state);
            }
        }
    }
}

impl Readings {
    pub fn new(model: &Model) -> Self {
        let mut readings = Self::default();
        readings.reset(model);
        readings
    }

    /// Whether its lists are as long as a model's.
    pub fn suits(&self, model: &Model) -> bool {
        self.pins.len() == model.pins.len()
            && [self.efforts.len(), self.joints.len()] == [model.joints.len(); 2]
    }

    /// Leaves no force in them.
    pub fn reset(&mut self, model: &Model) {
        self.contacts.clear();
        fill(&mut self.pins, model.pins.len(), PinReaction::default());
        fill(&mut self.efforts, model.joints.len(), 0.0);
        fill(&mut self.joints, model.joints.len(), Wrench::default());
    }
}

/// Gives the hulls the contact settings of a time.
pub(crate) fn dress_hulls(model: &Model, parameters: &Parameters, time: f64, hulls: &mut [Hull]) {
    for ((hull, body), settings) in hulls.iter_mut().zip(&model.bodies).zip(&parameters.bodies) {
        hull.coat.dress(settings, &body.layer, time);
        hull.reach = Reach::new(settings, time);
    }
}

/// Starts the hulls where the bodies are at a time.
pub(crate) fn place_hulls(model: &Model, bodies: &[BodyState], time: f64, hulls: &mut [Hull]) {
    for ((hull, body), state) in hulls.iter_mut().zip(&model.bodies).zip(bodies) {
        place(body, state, time, &mut hull.start);
    }
}

/// Places a body's surface. The time matters to a collider that deforms.
pub(crate) fn place(body: &Body, state: &BodyState, time: f64, placement: &mut Placement) {
    match &body.frames {
        Some(frames) => {
            let pose = state.pose(body);
            placement.set_points(&body.shape, frames.at(time).map(|point| pose.apply(point)));
        }
        None => state.place(body, placement),
    }
}
