//! What never changes in a run: topology and rest shapes.

mod body;
mod pin;
mod rigid;
mod solid;

pub(crate) use body::{Body, Kind};
pub(crate) use pin::Pin;
pub(crate) use solid::*;

use crate::joints::{Joint, Mechanism};
use crate::{JointKind, LoadDefinition, Parameters};

#[derive(Debug)]
pub(crate) struct Model {
    pub bodies: Vec<Body>,
    pub pins: Vec<Pin>,
    pub loads: Vec<LoadDefinition>,
    pub joints: Vec<Joint>,
    pub mechanisms: Vec<Mechanism>,
}

impl Model {
    /// The pins that hold a body at a time, each after its index.
    pub fn pins_on(
        &self,
        parameters: &Parameters,
        body: usize,
        time: f64,
    ) -> impl Iterator<Item = (usize, &Pin)> {
        let pins = self.pins.iter().enumerate();
        pins.filter(move |(index, pin)| {
            pin.definition.body == body && parameters.attachments.pins[*index].enabled.at(time)
        })
    }

    /// The joints of a body, on either side, each after its index.
    pub fn joints_of(&self, body: usize) -> impl Iterator<Item = (usize, &Joint)> {
        let joints = self.joints.iter().enumerate();
        joints.filter(move |(_, joint)| joint.bodies().contains(&Some(body)))
    }

    /// A body's first slider to the world. It is met exactly, by taking unknowns away.
    pub fn rail_of(&self, body: usize) -> Option<usize> {
        let is_rail = |joint: &Joint| {
            joint.definition.kind == JointKind::Slider && joint.definition.to.is_none()
        };
        self.joints_of(body)
            .find(|own| is_rail(own.1))
            .map(|own| own.0)
    }

    /// Whether a mechanism is just one body on a rail, which coasts straight.
    pub fn is_on_rail(&self, mechanism: &Mechanism) -> bool {
        mechanism.joints.len() == 1
            && self.rail_of(mechanism.bodies[0]) == Some(mechanism.joints[0])
    }

    /// Whether a pin or a joint takes hold of a body.
    pub fn is_attached(&self, body: usize) -> bool {
        let mut pins = self.pins.iter().map(|pin| &pin.definition);
        self.joints_of(body).next().is_some()
            || pins.any(|pin| pin.body == body || pin.to == Some(body))
    }
}
