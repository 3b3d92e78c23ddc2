//! What contacts, pins and joints did in the last step.

use glam::DVec3;

use super::Simulation;
use crate::{JointReading, PinReaction};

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

    /// The state of a joint.
    pub fn joint_reading(&self, index: usize) -> JointReading {
        let (joint, motion) = (&self.model.joints[index], &self.state.motion);
        JointReading {
            position: motion.joints[index],
            speed: joint.speed(
                motion.rigid(joint.definition.body),
                joint.definition.to.map(|to| motion.rigid(to)),
            ),
            effort: self.state.readings.efforts[index],
            force: self.state.readings.joints[index].force,
            torque: self.state.readings.joints[index].torque,
        }
    }
}
