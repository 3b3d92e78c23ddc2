//! A body of any kind between steps.

use glam::{DAffine3, DVec3};
use pliant_collide::Placement;

use super::{RigidFit, RigidState, SkeletonState, SolidState};
use crate::Pose;
use crate::model::{Body, Kind};

#[derive(Clone, Debug)]
pub(crate) enum BodyState {
    Solid(SolidState),
    Rigid(RigidState),
    Skeleton(Box<SkeletonState>),
}

impl BodyState {
    /// A body at rest in a pose.
    pub fn new(body: &Body, pose: Pose) -> Self {
        match &body.kind {
            Kind::Solid(solid) => Self::Solid(SolidState::still(solid, pose)),
            Kind::Skeleton(own) => Self::Skeleton(Box::new(SkeletonState::still(own, pose))),
            _ => Self::Rigid(RigidState::still(pose, body.center())),
        }
    }

    /// Becomes a clone of another, in its own memory.
    pub fn copy(&mut self, source: &Self) {
        match (self, source) {
            (Self::Solid(own), Self::Solid(source)) => own.copy(source),
            (Self::Skeleton(own), Self::Skeleton(source)) => own.copy(source),
            (own, source) => *own = source.clone(),
        }
    }

    /// Leaves it no motion, and no memory of any.
    pub fn stop(&mut self) {
        self.move_rigidly(DVec3::ZERO, DVec3::ZERO, DVec3::ZERO);
        match self {
            Self::Solid(solid) => solid.trends.fill(Default::default()),
            Self::Rigid(rigid) => rigid.trends = Default::default(),
            Self::Skeleton(state) => {
                state.trends.fill(Default::default());
                state.nodes.accelerations.fill(DVec3::ZERO);
                state.nodes.angular_accelerations.fill(DVec3::ZERO);
            }
        }
    }

    pub fn skeleton(&self) -> Option<&SkeletonState> {
        match self {
            Self::Skeleton(state) => Some(state),
            _ => None,
        }
    }

    /// Where the nodes of a solid or a skeleton are; empty for other bodies.
    pub fn positions(&self) -> &[DVec3] {
        match self {
            Self::Solid(solid) => &solid.positions,
            Self::Skeleton(state) => &state.nodes.positions,
            Self::Rigid(_) => &[],
        }
    }

    pub fn has_fixed_nodes(&self) -> bool {
        self.skeleton().is_some_and(SkeletonState::has_fixed_nodes)
    }

    pub fn pose(&self, body: &Body) -> Pose {
        match self {
            Self::Solid(solid) => solid.frame,
            Self::Skeleton(state) => state.frame,
            Self::Rigid(rigid) => rigid.pose(body.center()),
        }
    }

    pub fn place(&self, body: &Body, placement: &mut Placement) {
        match (self, body.solid()) {
            (Self::Solid(state), Some(solid)) => placement.set_points(
                &body.shape,
                solid.surface_points(|node| state.positions[node]),
            ),
            (Self::Skeleton(_), _) => {
                placement.set_points(&body.shape, self.positions().iter().copied())
            }
            _ => {
                let Pose { position, rotation } = self.pose(body);
                placement.set_frame(DAffine3::from_mat3_translation(rotation, position));
            }
        }
    }

    /// The rigid part of its motion. Mass and inertia are for a kilogram.
    pub fn rigid_motion(&self, body: &Body) -> RigidFit {
        match (self, &body.kind) {
            (Self::Solid(state), _) => state.rigid_motion(&state.density),
            (Self::Skeleton(state), _) => state.rigid_motion(),
            (Self::Rigid(state), kind) => RigidFit {
                center: state.center,
                linear: state.velocity,
                angular: state.angular_velocity,
                inertia: match kind {
                    Kind::Rigid(mass) => state.turned(mass.unit_inertia),
                    _ => glam::DMat3::ZERO,
                },
                mass: 1.0,
            },
        }
    }

    /// Adds an angular velocity about its centre of mass, which is at `center`.
    pub fn add_spin(&mut self, center: DVec3, spin: DVec3) {
        match self {
            Self::Solid(solid) => {
                for (velocity, &position) in solid.velocities.iter_mut().zip(&solid.positions) {
                    *velocity += spin.cross(position - center);
                }
            }
            Self::Rigid(rigid) => rigid.angular_velocity += spin,
            Self::Skeleton(state) => state.add_motion(center, DVec3::ZERO, spin),
        }
    }

    /// Sets it moving rigidly about its centre of mass, which is at `center`.
    pub fn move_rigidly(&mut self, center: DVec3, linear: DVec3, angular: DVec3) {
        match self {
            Self::Solid(solid) => {
                for (velocity, &position) in solid.velocities.iter_mut().zip(&solid.positions) {
                    *velocity = linear + angular.cross(position - center);
                }
            }
            Self::Rigid(rigid) => (rigid.velocity, rigid.angular_velocity) = (linear, angular),
            Self::Skeleton(state) => {
                state.nodes.velocities.fill(DVec3::ZERO);
                state.nodes.angular_velocities.fill(DVec3::ZERO);
                state.add_motion(center, linear, angular);
            }
        }
    }
}
