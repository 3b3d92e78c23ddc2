//! What can be read from a simulation between steps.

use glam::DVec3;

use super::Simulation;
use crate::bodies::BodyState;
use crate::bodies::{Density, RigidFit, SolidMaterial, SolidState};
use crate::elasticity::Materials;
use crate::model::Solid;
use crate::{Energy, Pose};

impl Simulation {
    /// A body's mass; 0 for a collider.
    pub fn mass(&self, body: usize) -> f64 {
        self.model.mass(&self.state.parameters, body, self.time())
    }

    /// A body's centre of mass; a collider's origin.
    pub fn center_of_mass(&self, body: usize) -> DVec3 {
        self.rigid_motion(body).center
    }

    /// The velocity of the centre of mass.
    pub fn linear_velocity(&self, body: usize) -> DVec3 {
        self.rigid_motion(body).linear
    }

    /// Angular velocity; for a solid, that of the rigid motion with its angular momentum.
    pub fn angular_velocity(&self, body: usize) -> DVec3 {
        self.rigid_motion(body).angular
    }

    /// Angular momentum about the centre of mass.
    pub fn angular_momentum(&self, body: usize) -> DVec3 {
        let motion = self.rigid_motion(body);
        motion.inertia * motion.angular * self.mass(body)
    }

    /// A body's energy.
    pub fn energy(&self, body: usize) -> Energy {
        if let Some(energy) = self.skeleton_energy(body) {
            return energy;
        }
        let (motion, mass) = (self.rigid_motion(body), self.mass(body));
        let gravity = self.state.parameters.gravity_on(body, self.time());
        let mut potential = -mass * gravity.dot(motion.center);
        let Some(((solid, state), density)) = self.solid(body).zip(self.density(body)) else {
            let squares = motion.linear.length_squared()
                + motion.angular.dot(motion.inertia * motion.angular);
            return Energy {
                kinetic: 0.5 * mass * squares,
                elastic: 0.0,
                potential,
            };
        };
        let own_gravity = self.state.parameters.bodies[body].gravity.as_ref();
        if let Some(map) = own_gravity.and_then(|own| own.map.as_ref()) {
            let shares = density.mass.times(map).into_iter().zip(&state.positions);
            let moment: DVec3 = shares.map(|(share, &position)| share * position).sum();
            potential = -density.scale * gravity.dot(moment);
        }
        let squares = state
            .velocities
            .iter()
            .zip(density.mass.times(&state.velocities))
            .map(|(velocity, momentum)| velocity.dot(momentum));
        let elastic = self.materials(body).map_or(0.0, |materials| {
            solid.elements.strain_energy(&materials, &state.positions)
        });
        Energy {
            kinetic: 0.5 * density.scale * squares.sum::<f64>(),
            elastic,
            potential,
        }
    }

    /// A rigid body's pose; for a solid, where it was put, the shift before time 0 included.
    pub fn pose(&self, body: usize) -> Pose {
        self.state.motion.bodies[body].pose(&self.model.bodies[body])
    }

    /// A solid's vertices or a skeleton's nodes in the world; empty for other bodies.
    pub fn positions(&self, body: usize) -> &[DVec3] {
        self.state.motion.bodies[body].positions()
    }

    /// The velocities of those; empty for other bodies.
    pub fn velocities(&self, body: usize) -> &[DVec3] {
        if let Some(nodes) = self.nodes(body) {
            return &nodes.velocities;
        }
        self.solid(body).map_or(&[], |(_, state)| &state.velocities)
    }

    /// A solid's elastic Cauchy stress by element: xx, yy, zz, xy, xz, yz. Empty for other bodies.
    pub fn stress(&self, body: usize) -> Vec<[f64; 6]> {
        let solid = self.solid(body).zip(self.materials(body));
        solid.map_or(Vec::new(), |((solid, state), materials)| {
            solid.elements.stress(&materials, &state.positions)
        })
    }

    /// A solid's stress, recovered at every node. Empty for other bodies.
    pub fn nodal_stress(&self, body: usize) -> Vec<[f64; 6]> {
        let solid = self.solid(body).zip(self.materials(body));
        solid.map_or(Vec::new(), |((solid, state), materials)| {
            solid.elements.nodal_stress(&materials, &state.positions)
        })
    }

    /// The mass whose weight each of a solid's nodes bears, which is negative at the corners of
    /// quadratic elements; or those of a skeleton's nodes. Empty for other bodies.
    pub fn node_masses(&self, body: usize) -> Vec<f64> {
        if let Some(skeleton) = self.skeleton(body) {
            return skeleton.nodes.iter().map(|node| node.mass).collect();
        }
        self.density(body).map_or(Vec::new(), |density| {
            let shares = density.mass.shares.iter();
            shares.map(|share| share * density.scale).collect()
        })
    }

    /// The points of a solid's embedded surface in the world; empty if it has none.
    pub fn skin_points(&self, body: usize) -> Vec<DVec3> {
        let skinned = self
            .solid(body)
            .and_then(|(solid, state)| Some((solid.skin.as_ref()?, state)));
        skinned.map_or(Vec::new(), |(skin, state)| {
            skin.points(|node| state.positions[node]).collect()
        })
    }

    /// How many of a solid's elements are inside out.
    pub fn inverted_elements(&self, body: usize) -> usize {
        self.solid(body).map_or(0, |(solid, state)| {
            solid.elements.inverted(&state.positions)
        })
    }

    pub(super) fn rigid_motion(&self, body: usize) -> RigidFit {
        match self.solid(body).zip(self.density(body)) {
            Some(((_, state), density)) => state.rigid_motion(&density),
            None => self.state.motion.bodies[body].rigid_motion(&self.model.bodies[body]),
        }
    }

    /// A solid's density, as it is now set.
    fn density(&self, body: usize) -> Option<Density> {
        let (solid, state) = self.solid(body)?;
        let material = self.state.parameters.bodies[body].material.as_ref()?;
        Some(
            state
                .density
                .changed_to(solid, &material.density, self.time()),
        )
    }

    fn solid(&self, body: usize) -> Option<(&Solid, &SolidState)> {
        match &self.state.motion.bodies[body] {
            BodyState::Solid(state) => Some((self.model.bodies[body].solid()?, state)),
            _ => None,
        }
    }

    /// The material that the present strain was found with, whatever has been set since.
    fn materials(&self, body: usize) -> Option<Materials> {
        let (solid, state) = self.solid(body)?;
        let starting = || {
            Some(SolidMaterial::new(
                self.state.parameters.bodies[body].material.as_ref()?,
                self.time(),
            ))
        };
        Some(state.material.clone().or_else(starting)?.pack(solid))
    }
}
