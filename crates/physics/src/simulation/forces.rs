//! What contacts, pins and joints did in the last step.

use glam::DVec3;

use super::Simulation;
use crate::{PinReaction, SliderReading};

impl Simulation {
    /// The mean force of contact and friction over the last step, from one body or from all.
    pub fn contact_force(&self, on: usize, by: Option<usize>) -> DVec3 {
        let acts = |this: usize, other: usize| {
            f64::from(u8::from(this == on && by.is_none_or(|by| by == other)))
        };
        let forces = self.state.readings.contacts.iter();
        forces
            .map(|&([a, b], force)| force * (acts(a, b) - acts(b, a)))
            .sum()
    }

    /// What a pin applies to its body.
    pub fn pin_reaction(&self, pin: usize) -> PinReaction {
        self.state.readings.pins[pin]
    }

    /// The state of a slider.
    pub fn slider_reading(&self, slider: usize) -> SliderReading {
        let slider = &self.model.sliders[slider];
        let (motion, axis) = (
            self.rigid_motion(slider.definition.body),
            slider.definition.axis,
        );
        SliderReading {
            position: axis.dot(motion.center - slider.home),
            speed: axis.dot(motion.linear),
        }
    }
}
