//! What never changes in a run: topology and rest shapes.

mod body;
mod rigid;
mod solid;

use glam::{DMat3, DVec3};

pub(crate) use body::{Body, Kind};
pub(crate) use solid::*;

use crate::{LoadDefinition, Parameters, PinDefinition, SliderDefinition};

#[derive(Debug)]
pub(crate) struct Model {
    pub bodies: Vec<Body>,
    pub pins: Vec<Pin>,
    pub loads: Vec<LoadDefinition>,
    pub sliders: Vec<Slider>,
}

#[derive(Debug)]
pub(crate) struct Pin {
    pub definition: PinDefinition,
    /// Where the held vertices or points start, in the world.
    pub homes: Vec<DVec3>,
}

#[derive(Debug)]
pub(crate) struct Slider {
    pub definition: SliderDefinition,
    /// Where the centre of mass starts.
    pub home: DVec3,
    pub rotation: DMat3,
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

    pub fn slider_of(&self, body: usize) -> Option<usize> {
        self.sliders
            .iter()
            .position(|slider| slider.definition.body == body)
    }
}

impl Pin {
    /// 1 on each held axis, and 0 on the others.
    pub fn axes(&self) -> DVec3 {
        DVec3::from_array(self.definition.axes.map(f64::from))
    }
}
