//! What can be read from a simulation between steps.

use glam::DVec3;

use super::Simulation;
use crate::bodies::BodyState;
use crate::bodies::{RigidFit, SolidMaterial, SolidState};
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
        let (motion, mass) = (self.rigid_motion(body), self.mass(body));
        let potential = -mass
            * self
                .state
                .parameters
                .gravity_on(body, self.time())
                .dot(motion.center);
        let Some((solid, state)) = self.solid(body) else {
            let squares = motion.linear.length_squared()
                + motion.angular.dot(motion.inertia * motion.angular);
            return Energy {
                kinetic: 0.5 * mass * squares,
                elastic: 0.0,
                potential,
            };
        };
        let squares = state
            .velocities
            .iter()
            .zip(solid.mass.times(&state.velocities))
            .map(|(velocity, momentum)| velocity.dot(momentum));
        let elastic = self.materials(body).map_or(0.0, |materials| {
            solid.elements.strain_energy(&materials, &state.positions)
        });
        Energy {
            kinetic: 0.5 * mass / solid.mass.volume * squares.sum::<f64>(),
            elastic,
            potential,
        }
    }

    /// A rigid body's pose; for a solid, where it was put, the shift before time 0 included.
    pub fn pose(&self, body: usize) -> Pose {
        self.state.motion.bodies[body].pose(&self.model.bodies[body])
    }

    /// A solid's vertices in the world; empty for other bodies.
    pub fn positions(&self, body: usize) -> &[DVec3] {
        self.solid(body).map_or(&[], |(_, state)| &state.positions)
    }

    /// The velocities of a solid's vertices; empty for other bodies.
    pub fn velocities(&self, body: usize) -> &[DVec3] {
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
    /// quadratic elements. Empty for other bodies.
    pub fn node_masses(&self, body: usize) -> Vec<f64> {
        self.solid(body).map_or(Vec::new(), |(solid, _)| {
            let density = self.mass(body) / solid.mass.volume;
            solid
                .mass
                .shares
                .iter()
                .map(|share| share * density)
                .collect()
        })
    }

    /// The points of a solid's embedded surface in the world; empty if it has none.
    pub fn skin_points(&self, body: usize) -> Vec<DVec3> {
        let skinned = self.solid(body).filter(|(solid, _)| solid.skin.is_some());
        skinned.map_or(Vec::new(), |(solid, state)| {
            solid.surface_points(|node| state.positions[node]).collect()
        })
    }

    /// How many of a solid's elements are inside out.
    pub fn inverted_elements(&self, body: usize) -> usize {
        self.solid(body).map_or(0, |(solid, state)| {
            solid.elements.inverted(&state.positions)
        })
    }

    pub(super) fn rigid_motion(&self, body: usize) -> RigidFit {
        self.state.motion.bodies[body].rigid_motion(&self.model.bodies[body])
    }

    fn solid(&self, body: usize) -> Option<(&Solid, &SolidState)> {
        match &self.state.motion.bodies[body] {
            BodyState::Solid(state) => Some((self.model.bodies[body].solid()?, state)),
            BodyState::Rigid(_) => None,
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
        Some(state.material.or_else(starting)?.pack(solid))
    }
}
