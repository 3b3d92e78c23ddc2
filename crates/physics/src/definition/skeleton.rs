//! The description of a skeleton.

use std::f64::consts::PI;

use glam::DVec3;

/// Spheres joined by elastic links.
#[derive(Clone, Debug, Default)]
pub struct SkeletonDefinition {
    /// At least one.
    pub nodes: Vec<NodeDefinition>,
    /// Each is unstrained where its nodes start.
    pub links: Vec<LinkDefinition>,
    /// The links' viscosity over their stiffness, s.
    pub damping_time: f64,
    /// A unit normal in the world. Nodes then move only across it, and turn only about it.
    pub plane: Option<DVec3>,
}

/// A sphere that moves and turns.
#[derive(Clone, Copy, Debug)]
pub struct NodeDefinition {
    /// Its centre, in the body's own coordinates.
    pub position: DVec3,
    /// Its radius, m, above 0.
    pub radius: f64,
    /// Its mass, kg, above 0.
    pub mass: f64,
    /// Whether it starts held still.
    pub fixed: bool,
}

impl NodeDefinition {
    /// Its inertia about any axis through its centre, kg m^2.
    pub fn inertia(&self) -> f64 {
        0.4 * self.mass * self.radius * self.radius
    }
}

/// A beam between the centres of two spheres. No constant is negative.
#[derive(Clone, Copy, Debug)]
pub struct LinkDefinition {
    /// Two nodes in different places.
    pub nodes: [u32; 2],
    /// Against a change of length, N/m.
    pub elongation: f64,
    /// Against the angle between the link and each of its spheres, N m/rad.
    pub flexion: f64,
    /// Against the twist between its spheres, N m/rad.
    pub torsion: f64,
}

impl LinkDefinition {
    /// A round rod of a material: `EA / L`, `2EI / L` and `GJ / L`.
    pub fn beam(nodes: [u32; 2], length: f64, radius: f64, young: f64, shear_modulus: f64) -> Self {
        let area = PI * radius * radius;
        let polar_moment = 0.5 * area * radius * radius;
        Self {
            nodes,
            elongation: young * area / length,
            flexion: young * polar_moment / length,
            torsion: shear_modulus * polar_moment / length,
        }
    }
}
