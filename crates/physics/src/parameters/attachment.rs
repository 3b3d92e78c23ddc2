//! The changeable settings of pins, loads and joints.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::Track;

/// The lists run parallel to those of the definition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttachmentParameters {
    /// Each pin's settings.
    pub pins: Vec<PinParameters>,
    /// Each load's total force, N.
    pub loads: Vec<Track<DVec3>>,
    /// Each load's pressure, Pa. It pushes into its faces, and follows them.
    pub pressures: Vec<Track<f64>>,
    /// Each load's torque, N m.
    pub torques: Vec<Track<DVec3>>,
    /// The motor of each joint. Only a hinge or a slider has one.
    pub motors: Vec<Option<Motor>>,
}

impl AttachmentParameters {
    /// Every vector that loads or moves a body.
    pub fn vectors(&self) -> impl Iterator<Item = &Track<DVec3>> {
        self.loads
            .iter()
            .chain(&self.torques)
            .chain(self.pins.iter().map(|pin| &pin.offset))
    }

    /// Every number that loads or moves a body.
    pub fn numbers(&self) -> impl Iterator<Item = &Track<f64>> {
        self.pressures
            .iter()
            .chain(self.motors.iter().flatten().map(|motor| &motor.value))
    }

    /// Whether any of them changes with time.
    pub fn is_animated(&self) -> bool {
        self.vectors().any(Track::is_animated)
            || self.numbers().any(Track::is_animated)
            || self.motors.iter().flatten().any(|motor| {
                motor.command == Command::Speed
                    || motor.max_effort.as_ref().is_some_and(Track::is_animated)
            })
            || self.pins.iter().any(|pin| pin.enabled.is_animated())
    }
}

/// The changeable settings of a pin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PinParameters {
    /// How far the held points are moved from where they started, m.
    pub offset: Track<DVec3>,
    /// Whether it holds.
    pub enabled: Track<bool>,
}

/// What drives a hinge or a slider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motor {
    /// What `value` is.
    pub command: Command,
    /// In radians and newton metres for a hinge, and in metres and newtons for a slider.
    pub value: Track<f64>,
    /// The greatest effort; none for any.
    pub max_effort: Option<Track<f64>>,
}

/// What a motor is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// The speed to keep.
    Speed,
    /// The position to go to.
    Position,
    /// The torque or the force to apply.
    Effort,
}
