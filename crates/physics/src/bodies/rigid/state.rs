//! A rigid body or a collider between steps.

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::Pose;
use crate::bodies::Trend;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct RigidState {
    /// The centre of mass; a collider's origin.
    pub center: DVec3,
    pub rotation: DMat3,
    pub velocity: DVec3,
    pub angular_velocity: DVec3,
    /// Of its centre, and of its turn, whose kick is an angular momentum for each kilogram.
    pub trends: [Trend; 2],
}

impl RigidState {
    /// At rest in a pose, for a body whose centre is at `center` in its own coordinates.
    pub fn still(pose: Pose, center: DVec3) -> Self {
        Self {
            center: pose.apply(center),
            rotation: pose.rotation,
            velocity: DVec3::ZERO,
            angular_velocity: DVec3::ZERO,
            trends: Default::default(),
        }
    }

    pub fn pose(&self, center: DVec3) -> Pose {
        Pose {
            position: self.center - self.rotation * center,
            rotation: self.rotation,
        }
    }

    /// A tensor of the body, in world axes.
    pub fn turned(&self, tensor: DMat3) -> DMat3 {
        self.rotation * tensor * self.rotation.transpose()
    }
}
