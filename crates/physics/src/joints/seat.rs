//! A rigid body, or the world, as the thing that a joint or a pin is fixed to.

use glam::{DMat3, DVec3};

use crate::bodies::{Carrier, RigidState, Site};
use crate::rotation::Turn;

/// At the start of a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seat {
    pub center: DVec3,
    pub rotation: DMat3,
    /// Its movement and its turn in the step, if no force moves it.
    pub driven: Option<[DVec3; 2]>,
}

impl Seat {
    pub const WORLD: Self = Self {
        center: DVec3::ZERO,
        rotation: DMat3::IDENTITY,
        driven: Some([DVec3::ZERO; 2]),
    };

    pub fn new(state: &RigidState) -> Self {
        Self {
            center: state.center,
            rotation: state.rotation,
            driven: None,
        }
    }

    /// A point of the world, from its centre and in its own axes.
    pub fn arm_to(&self, point: DVec3) -> DVec3 {
        self.rotation.transpose() * (point - self.center)
    }

    /// The site at the end of an arm that is given in its own axes.
    pub fn site(&self, arm: DVec3) -> Site {
        let arm = self.rotation * arm;
        Site {
            start: self.center + arm,
            carrier: self.driven.map_or(Carrier::Frame(arm), |[movement, turn]| {
                Carrier::Driven(movement + Turn::new(turn).movement(arm))
            }),
        }
    }

    pub fn driven_turn(&self) -> Option<DVec3> {
        self.driven.map(|driven| driven[1])
    }
}
