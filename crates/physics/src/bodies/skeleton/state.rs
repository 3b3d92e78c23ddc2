//! A skeleton between steps.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};

use crate::bodies::{RigidFit, Trend};
use crate::rotation::outer;
use crate::skeleton::{Skeleton, Strain};
use crate::{Nodes, Pose};

#[derive(Clone, Debug)]
pub(crate) struct SkeletonState {
    pub skeleton: Arc<Skeleton>,
    pub nodes: Nodes,
    /// About how far each link is twisted, which tells whole turns apart.
    pub twists: Vec<f64>,
    /// Of each node's move and turn.
    pub trends: Vec<[Trend; 2]>,
    /// Where it was put.
    pub frame: Pose,
}

impl SkeletonState {
    /// At rest in a pose.
    pub fn still(skeleton: &Arc<Skeleton>, frame: Pose) -> Self {
        Self {
            skeleton: Arc::clone(skeleton),
            nodes: Nodes::still(&skeleton.definition.nodes, frame),
            twists: vec![0.0; skeleton.links.len()],
            trends: vec![Default::default(); skeleton.definition.nodes.len()],
            frame,
        }
    }

    /// Becomes a clone of another, in its own memory.
    pub fn copy(&mut self, source: &Self) {
        let Self {
            skeleton,
            nodes,
            twists,
            trends,
            frame,
        } = source;
        self.nodes.copy_motion(nodes);
        self.nodes.forces.clone_from(&nodes.forces);
        self.nodes.moments.clone_from(&nodes.moments);
        self.nodes.fixed.clone_from(&nodes.fixed);
        self.twists.clone_from(twists);
        self.trends.clone_from(trends);
        (self.skeleton, self.frame) = (Arc::clone(skeleton), *frame);
    }

    pub fn strains(&self) -> impl Iterator<Item = Strain> {
        let links = self.skeleton.links.iter().zip(&self.twists);
        links.map(|(link, &twist)| {
            let ([a, b], nodes) = (link.nodes, &self.nodes);
            let rotations = [nodes.rotations[a], nodes.rotations[b]];
            (link.strain(nodes.positions[b] - nodes.positions[a], rotations)).wound_near(twist)
        })
    }

    pub fn elastic_energy(&self) -> f64 {
        let links = self.skeleton.links.iter().zip(self.strains());
        links.map(|(link, strain)| link.energy(&strain)).sum()
    }

    pub fn kinetic_energy(&self) -> f64 {
        let spheres = self.skeleton.definition.nodes.iter().enumerate();
        let squares = spheres.map(|(node, sphere)| {
            sphere.mass * self.nodes.velocities[node].length_squared()
                + sphere.inertia() * self.nodes.angular_velocities[node].length_squared()
        });
        0.5 * squares.sum::<f64>()
    }

    /// The rigid part of its motion. Mass and inertia are for a kilogram.
    pub fn rigid_motion(&self) -> RigidFit {
        let nodes = &self.nodes;
        fit(&self.skeleton, |node| {
            let spin = nodes.angular_velocities[node];
            [nodes.positions[node], nodes.velocities[node], spin]
        })
    }

    /// How fast it turns as a whole, and the fastest of its spheres, rad/s. A sphere that no link
    /// takes hold of may spin as it likes.
    pub fn rates_of_turn(&self) -> [f64; 2] {
        let (nodes, is_bound) = (&self.nodes, &self.skeleton.is_bound);
        let spin = |node: usize| nodes.angular_velocities[node] * f64::from(is_bound[node]);
        let motion = |node: usize| [nodes.positions[node], nodes.velocities[node], spin(node)];
        let spins = (0..is_bound.len()).map(|node| spin(node).length());
        [
            fit(&self.skeleton, motion).angular.length(),
            spins.fold(0.0, f64::max),
        ]
    }

    pub fn has_fixed_nodes(&self) -> bool {
        self.nodes.fixed.contains(&true)
    }

    /// Adds a rigid motion about `center`, as far as each node is free to take it.
    pub fn add_motion(&mut self, center: DVec3, linear: DVec3, angular: DVec3) {
        let nodes = &mut self.nodes;
        for (node, &position) in nodes.positions.iter().enumerate() {
            nodes.velocities[node] += linear + angular.cross(position - center);
            nodes.angular_velocities[node] += angular;
        }
        self.restrain();
    }

    /// Takes out of the velocities what fixed nodes and the plane forbid.
    pub fn restrain(&mut self) {
        let ([moving, turning], nodes) = (self.skeleton.freedom(), &mut self.nodes);
        for (node, &is_fixed) in nodes.fixed.iter().enumerate() {
            let share = f64::from(!is_fixed);
            nodes.velocities[node] = moving * nodes.velocities[node] * share;
            nodes.angular_velocities[node] = turning * nodes.angular_velocities[node] * share;
        }
    }

    pub fn shift(&mut self, shift: DVec3) {
        self.frame.position += shift;
        (self.nodes.positions.iter_mut()).for_each(|position| *position += shift);
    }

    /// Moves its frame, and the nodes with it.
    pub fn set_frame(&mut self, pose: Pose) {
        let Pose { position, rotation } = std::mem::replace(&mut self.frame, pose);
        let turn = DQuat::from_mat3(&(pose.rotation * rotation.transpose()));
        let nodes = &mut self.nodes;
        for (point, own) in nodes.positions.iter_mut().zip(&mut nodes.rotations) {
            *point = pose.apply(rotation.transpose() * (*point - position));
            *own = (turn * *own).normalize();
        }
    }
}

/// The rigid motion with the momenta of spheres, each of which has a position, a velocity and a
/// spin. Mass and inertia are for a kilogram.
pub(super) fn fit(skeleton: &Skeleton, motion: impl Fn(usize) -> [DVec3; 3]) -> RigidFit {
    let spheres = || skeleton.definition.nodes.iter().enumerate();
    let (mut center, mut linear) = (DVec3::ZERO, DVec3::ZERO);
    for (node, sphere) in spheres() {
        let ([position, velocity, _], share) = (motion(node), sphere.mass / skeleton.mass);
        center += position * share;
        linear += velocity * share;
    }
    let (mut inertia, mut momentum) = (DMat3::ZERO, DVec3::ZERO);
    for (node, sphere) in spheres() {
        let [position, velocity, spin] = motion(node);
        let (share, own) = (
            sphere.mass / skeleton.mass,
            sphere.inertia() / skeleton.mass,
        );
        inertia += point_inertia(position - center) * share + DMat3::IDENTITY * own;
        momentum += (position - center).cross(velocity - linear) * share + spin * own;
    }
    RigidFit {
        center,
        linear,
        angular: inertia.inverse() * momentum,
        inertia,
        mass: 1.0,
    }
}

/// The inertia of a kilogram at the end of an arm.
pub(super) fn point_inertia(arm: DVec3) -> DMat3 {
    DMat3::IDENTITY * arm.length_squared() - outer(arm, arm)
}
