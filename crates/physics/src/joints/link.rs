//! One of a mechanism's bodies, as it flies.

use glam::{DMat3, DQuat, DVec3};

use crate::bodies::RigidState;
use crate::rotation::{Turn, midpoint_turn};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub state: RigidState,
    /// The mass, and the inertia for each kilogram in its own axes; none for a collider.
    pub mass: Option<(f64, DMat3)>,
}

impl Link {
    /// Its angular momentum for each kilogram.
    pub fn momentum(&self) -> DVec3 {
        let inertia = self
            .mass
            .map_or(DMat3::ZERO, |mass| self.state.turned(mass.1));
        inertia * self.state.angular_velocity
    }

    pub(super) fn mobilities(&self) -> [DMat3; 2] {
        self.mass.map_or([DMat3::ZERO; 2], |(mass, inertia)| {
            [DMat3::IDENTITY, self.state.turned(inertia.inverse())].map(|own| own * mass.recip())
        })
    }

    pub(super) fn moves(&self, length: f64) -> [DVec3; 2] {
        let turn = match self.mass {
            Some((_, inertia)) => {
                midpoint_turn(self.state.turned(inertia), self.momentum() * length)
            }
            None => self.state.angular_velocity * length,
        };
        [self.state.velocity * length, turn]
    }

    pub(super) fn advance(&mut self, movement: DVec3, turn: DVec3) {
        let (momentum, state) = (self.momentum(), &mut self.state);
        state.center += movement;
        let turned = Turn::new(turn).matrix() * state.rotation;
        state.rotation = DMat3::from_quat(DQuat::from_mat3(&turned).normalize());
        if let Some((_, inertia)) = self.mass {
            state.angular_velocity = state.turned(inertia.inverse()) * momentum;
        }
    }
}
