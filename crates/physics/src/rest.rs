//! Which bodies are asleep, and what wakes them.
//!
//! A step skips a sleeper, and keeps its forces as they were. Bodies that touch, are tied or lie near
//! each other fall asleep together and wake together.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::model::Model;
use crate::{AttachmentParameters, Parameters, Track};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rest {
    pub bodies: Vec<Repose>,
    /// The settings of the last step, if they may have been changed since and that matters.
    pub before: Option<Parameters>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Repose {
    /// It has been changed since the last step. If it was asleep, this is the first of its island.
    Stirred(Option<usize>),
    /// It has been in balance where it stood for this many steps.
    Calm(u32),
    Asleep(Sleeper),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Sleeper {
    /// The first of the bodies that wake with it.
    pub island: usize,
    /// The least and the greatest corner of its box.
    pub corners: [DVec3; 2],
    /// What its last step reported of it: its share of the contacts, and their least distance.
    pub contacts: usize,
    pub gap: Option<f64>,
    pub residual: f64,
}

impl Repose {
    /// The first of the island in which it fell asleep.
    pub fn island(&self) -> Option<usize> {
        match *self {
            Self::Stirred(island) => island,
            Self::Calm(_) => None,
            Self::Asleep(sleeper) => Some(sleeper.island),
        }
    }
}

impl Rest {
    pub fn new(count: usize) -> Self {
        Self {
            bodies: vec![Repose::Stirred(None); count],
            before: None,
        }
    }

    pub fn stir(&mut self, body: usize) {
        self.bodies[body] = Repose::Stirred(self.bodies[body].island());
    }

    /// To be called before the settings are changed.
    pub fn remember(&mut self, parameters: &Parameters) {
        let is_calm = |own: &Repose| !matches!(own, Repose::Stirred(_) | Repose::Calm(0));
        if self.before.is_none() && self.bodies.iter().any(is_calm) {
            self.before = Some(parameters.clone());
        }
    }

    /// Names each body whose own settings, or those of a pin, a load or a joint on it, are not the same
    /// through a `span` of time as in the last step.
    pub fn find_changes(
        &self,
        model: &Model,
        parameters: &Parameters,
        span: [f64; 2],
        mut changed: impl FnMut(usize),
    ) {
        let Parameters {
            time_step,
            tolerance,
            envelope,
            gravity,
            bodies,
            attachments,
            integrator,
        } = parameters;
        let old = self.before.as_ref();
        let is_same = |old: &Parameters| {
            (time_step, tolerance, envelope) == (&old.time_step, &old.tolerance, &old.envelope)
                && (gravity, integrator) == (&old.gravity, &old.integrator)
        };
        let is_world_steady = gravity.is_steady(span) && old.is_none_or(is_same);
        for (index, (body, settings)) in model.bodies.iter().zip(bodies).enumerate() {
            let goals = body.solid().into_iter().flat_map(|solid| &solid.pulls);
            let mut frames = goals.map(|pull| &pull.goal).chain(&body.frames);
            // A goal's speed is taken from the two steps before.
            let is_steady = is_world_steady
                && !matches!(self.bodies[index], Repose::Stirred(_))
                && settings.is_steady(span)
                && frames.all(|own| own.is_steady([span[0] - time_step, span[1]]))
                && old.is_none_or(|old| old.bodies[index] == *settings);
            if !is_steady {
                changed(index);
            }
        }
        let old = old.map(|old| &old.attachments);
        for (index, (pin, settings)) in model.pins.iter().zip(&attachments.pins).enumerate() {
            if !(settings.is_steady(span) && old.is_none_or(|old| old.pins[index] == *settings)) {
                changed(pin.definition.body);
                pin.definition.to.into_iter().for_each(&mut changed);
            }
        }
        for (index, load) in model.loads.iter().enumerate() {
            let now = load_tracks(attachments, index);
            let (force, torque, pressure) = now;
            let is_steady =
                force.is_steady(span) && torque.is_steady(span) && pressure.is_steady(span);
            if !(is_steady && old.is_none_or(|old| load_tracks(old, index) == now)) {
                changed(load.body);
            }
        }
        for (index, (joint, motor)) in model.joints.iter().zip(&attachments.motors).enumerate() {
            let is_steady = motor.iter().all(|motor| motor.is_steady(span));
            if !(is_steady && old.is_none_or(|old| old.motors[index] == *motor)) {
                changed(joint.definition.body);
            }
        }
    }
}

/// A load's force, torque and pressure.
fn load_tracks(
    all: &AttachmentParameters,
    load: usize,
) -> (&Track<DVec3>, &Track<DVec3>, &Track<f64>) {
    (&all.loads[load], &all.torques[load], &all.pressures[load])
}
