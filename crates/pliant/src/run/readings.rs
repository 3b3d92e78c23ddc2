//! What the summary tells of the last recorded state. The world itself may have been restored to an
//! earlier one since, or left half made by a fault.

use crate::{Body, JointReading, PinReaction, Result, World};

#[derive(Debug)]
pub(super) struct Readings {
    pub time: f64,
    pub bodies: Vec<BodyReading>,
    pub pins: Vec<PinReaction>,
    pub joints: Vec<JointReading>,
}

#[derive(Debug)]
pub(super) struct BodyReading {
    pub mass: f64,
    pub center_of_mass: [f64; 3],
    pub linear_velocity: [f64; 3],
    pub contact_force: [f64; 3],
}

impl Readings {
    pub fn of(world: &World) -> Result<Self> {
        let body = |body: Body| BodyReading {
            mass: body.mass(),
            center_of_mass: body.center_of_mass(),
            linear_velocity: body.linear_velocity(),
            contact_force: body.contact_force(),
        };
        Ok(Self {
            time: world.time(),
            bodies: world.bodies().map(body).collect(),
            pins: Result::from_iter(world.pin_names().map(|name| world.pin(name)))?,
            joints: Result::from_iter(world.joint_names().map(|name| world.joint(name)))?,
        })
    }
}
