//! Reads and sets the nodes of skeletons. Each slice has an entry for each node.

use glam::{DQuat, DVec3};

use super::Simulation;
use crate::bodies::{BodyState, SkeletonState};
use crate::{Energy, Nodes, SkeletonDefinition};

impl Simulation {
    /// What a skeleton is made of; none for other bodies.
    pub fn skeleton(&self, body: usize) -> Option<&SkeletonDefinition> {
        Some(&self.model.bodies[body].skeleton()?.definition)
    }

    /// A skeleton's nodes; none for other bodies.
    pub fn nodes(&self, body: usize) -> Option<&Nodes> {
        Some(&self.state.motion.bodies[body].skeleton()?.nodes)
    }

    /// Turns a skeleton's nodes. Each link is then twisted by less than half a turn.
    pub fn set_rotations(&mut self, body: usize, rotations: &[DQuat]) {
        self.change_skeleton(body, |state| {
            state.nodes.rotations.copy_from_slice(rotations);
            (state.nodes.rotations.iter_mut()).for_each(|own| *own = own.normalize());
            state.twists.fill(0.0);
        });
    }

    /// Sets a skeleton's nodes spinning, as far as they are free to.
    pub fn set_angular_velocities(&mut self, body: usize, spins: &[DVec3]) {
        self.change_skeleton(body, |state| {
            state.nodes.angular_velocities.copy_from_slice(spins);
        });
    }

    /// Sets a moment on each of a skeleton's nodes, which acts until it is set again.
    pub fn set_moments(&mut self, body: usize, moments: &[DVec3]) {
        if let BodyState::Skeleton(state) = &mut self.state.motion.bodies[body] {
            state.nodes.moments.copy_from_slice(moments);
            self.state.rest.stir(body);
        }
    }

    /// Stops some of a skeleton's nodes where they are, and frees the others.
    pub fn set_fixed(&mut self, body: usize, fixed: &[bool]) {
        self.change_skeleton(body, |state| state.nodes.fixed.copy_from_slice(fixed));
    }

    pub(super) fn change_skeleton(&mut self, body: usize, change: impl FnOnce(&mut SkeletonState)) {
        if let BodyState::Skeleton(state) = &mut self.state.motion.bodies[body] {
            change(state);
            state.restrain();
            self.note_motion(body);
        }
    }

    pub(super) fn skeleton_energy(&self, body: usize) -> Option<Energy> {
        let (state, parameters) = (
            self.state.motion.bodies[body].skeleton()?,
            self.parameters(),
        );
        let map = (parameters.bodies[body].gravity.as_ref()).and_then(|own| own.map.as_ref());
        let spheres = state.skeleton.definition.nodes.iter().enumerate();
        let moments = spheres.map(|(node, sphere)| {
            state.nodes.positions[node] * sphere.mass * map.map_or(DVec3::ONE, |map| map[node])
        });
        Some(Energy {
            kinetic: state.kinetic_energy(),
            elastic: state.elastic_energy(),
            potential: -parameters.gravity_on(body, self.time()).dot(moments.sum()),
        })
    }
}
