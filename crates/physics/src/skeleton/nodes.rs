//! The motion of a skeleton's spheres.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::{NodeDefinition, Pose};

/// A skeleton's spheres at one time. Each list has an entry for each node, in world axes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Nodes {
    /// Of the centres, m.
    pub positions: Vec<DVec3>,
    /// From the body's own axes to the world's.
    pub rotations: Vec<DQuat>,
    /// In m/s.
    pub velocities: Vec<DVec3>,
    /// In rad/s.
    pub angular_velocities: Vec<DVec3>,
    /// The mean over the last step, or over its last part if it was divided, m/s^2.
    pub accelerations: Vec<DVec3>,
    /// Likewise, rad/s^2.
    pub angular_accelerations: Vec<DVec3>,
    /// Applied until they are set again, N.
    pub forces: Vec<DVec3>,
    /// Likewise, N m.
    pub moments: Vec<DVec3>,
    /// Whether each is kept from moving and from turning.
    pub fixed: Vec<bool>,
}

impl Nodes {
    /// At rest in a pose.
    pub fn still(nodes: &[NodeDefinition], pose: Pose) -> Self {
        let zeros = vec![DVec3::ZERO; nodes.len()];
        Self {
            positions: nodes.iter().map(|node| pose.apply(node.position)).collect(),
            rotations: vec![DQuat::from_mat3(&pose.rotation).normalize(); nodes.len()],
            velocities: zeros.clone(),
            angular_velocities: zeros.clone(),
            accelerations: zeros.clone(),
            angular_accelerations: zeros.clone(),
            forces: zeros.clone(),
            moments: zeros,
            fixed: nodes.iter().map(|node| node.fixed).collect(),
        }
    }

    /// Takes the motion of as many others, and keeps its own loads. It does not allocate.
    pub fn copy_motion(&mut self, from: &Self) {
        self.positions.copy_from_slice(&from.positions);
        self.rotations.copy_from_slice(&from.rotations);
        self.velocities.copy_from_slice(&from.velocities);
        (self.angular_velocities).copy_from_slice(&from.angular_velocities);
        self.accelerations.copy_from_slice(&from.accelerations);
        (self.angular_accelerations).copy_from_slice(&from.angular_accelerations);
    }
}
