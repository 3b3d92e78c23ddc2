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
    /// By body.
    pub attached: Vec<Attached>,
}

/// The indices of what takes hold of a body, on either side; ascending.
#[derive(Clone, Debug, Default)]
pub(crate) struct Attached {
    pub pins: Vec<usize>,
    pub loads: Vec<usize>,
    pub joints: Vec<usize>,
}

impl Model {
    /// Lists what is attached to each body.
    pub fn index(&mut self) {
        self.attached = vec![Attached::default(); self.bodies.len()];
        for (index, pin) in self.pins.iter().enumerate() {
            let sides = pin.definition.to.into_iter().chain([pin.definition.body]);
            sides.for_each(|body| self.attached[body].pins.push(index));
        }
        for (index, load) in self.loads.iter().enumerate() {
            self.attached[load.body].loads.push(index);
        }
        for (index, joint) in self.joints.iter().enumerate() {
            let sides = joint.bodies().into_iter().flatten();
            sides.for_each(|body| self.attached[body].joints.push(index));
        }
    }

    /// The pins that hold a body at a time, each after its index.
    pub fn pins_on(
        &self,
        parameters: &Parameters,
        body: usize,
        time: f64,
    ) -> impl Iterator<Item = (usize, &Pin)> {
        let pins = (self.attached[body].pins.iter()).map(|&index| (index, &self.pins[index]));
        pins.filter(move |(index, pin)| {
            pin.definition.body == body && parameters.attachments.pins[*index].enabled.at(time)
        })
    }

    /// The joints of a body, on either side, each after its index.
    pub fn joints_of(&self, body: usize) -> impl Iterator<Item = (usize, &Joint)> {
        (self.attached[body].joints.iter()).map(|&index| (index, &self.joints[index]))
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
        let Attached { pins, joints, .. } = &self.attached[body];
        !(pins.is_empty() && joints.is_empty())
    }
}
