//! Everything that can be keyed, or set between steps.

use glam::{DMat3, DVec3};

use crate::{Interpolate, Pose, Track};

/// The changeable settings of a world. The lists run parallel to those of its definition.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameters {
    /// The length of a step, s.
    pub time_step: f64,
    /// The momentum residual at which a step is accepted, relative to the forces on each body.
    /// 1e-3 is a good default.
    pub tolerance: f64,
    /// How far out pairs are watched, as a multiple (above 1) of the resting gap. 1.25 is a good
    /// default.
    pub envelope: f64,
    /// Gravity, m/s^2.
    pub gravity: Track<DVec3>,
    /// Each body's settings.
    pub bodies: Vec<BodyParameters>,
    /// Each pin's settings.
    pub pins: Vec<PinParameters>,
    /// Each load's total force, N.
    pub loads: Vec<Track<DVec3>>,
    /// Each load's pressure, Pa. It pushes into its faces, and follows them.
    pub pressures: Vec<Track<f64>>,
    /// How a step is taken.
    pub integrator: Integrator,
}

/// The ways to take a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Integrator {
    /// Backward Euler: of first order, with inelastic impacts. It damps what the step cannot follow.
    #[default]
    Euler,
    /// The two-step backward difference formula: of second order, and with far less damping.
    Bdf2,
    /// Each step ends at rest, in equilibrium under the loads of its time.
    Static,
}

impl Parameters {
    /// The gravity that a body feels at a time.
    pub(crate) fn gravity_on(&self, body: usize, time: f64) -> DVec3 {
        self.bodies[body]
            .gravity
            .as_ref()
            .unwrap_or(&self.gravity)
            .at(time)
    }
}

/// The changeable settings of a body.
#[derive(Clone, Debug, PartialEq)]
pub struct BodyParameters {
    /// Gravity in place of the world's, m/s^2.
    pub gravity: Option<Track<DVec3>>,
    /// A total force spread by mass, N.
    pub external_force: Track<DVec3>,
    /// Coulomb's coefficient; a pair uses the geometric mean.
    pub friction: Track<f64>,
    /// The radius of the layer around the surface, m, above 0.
    pub thickness: Track<f64>,
    /// Whether it meets solids and rigid bodies.
    pub collide_with_bodies: Track<bool>,
    /// Whether it meets colliders.
    pub collide_with_colliders: Track<bool>,
    /// Whether a solid meets itself.
    pub self_contact: Track<bool>,
    /// A solid's material.
    pub material: Option<Material>,
    /// A rigid body's mass, kg.
    pub mass: Option<Track<f64>>,
    /// A collider's motion.
    pub placing: Option<Placing>,
}

/// An isotropic, viscous, hyperelastic material.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// The form of its energy.
    pub model: Track<MaterialModel>,
    /// Its stiffness.
    pub elasticity: Elasticity,
    /// Density, kg/m^3.
    pub density: Track<f64>,
    /// Viscosity over stiffness, s.
    pub damping_time: Track<f64>,
}

/// The forms of strain energy. They agree at small strain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaterialModel {
    /// Stable Neo-Hookean.
    NeoHookean,
    /// Corotated linear.
    Corotated,
}

impl Interpolate for MaterialModel {
    fn interpolate(self, _next: Self, _fraction: f64) -> Self {
        self
    }
}

/// Two elastic constants, interpolated in the form in which they were given.
#[derive(Clone, Debug, PartialEq)]
pub enum Elasticity {
    /// The handbook's constants.
    Engineering {
        /// Young's modulus, Pa.
        young: Track<f64>,
        /// Poisson's ratio.
        poisson: Track<f64>,
    },
    /// Lame's constants.
    Lame {
        /// The first, Pa.
        lambda: Track<f64>,
        /// The shear modulus, Pa.
        mu: Track<f64>,
    },
}

impl Elasticity {
    /// Lame's constants `(lambda, mu)` at `time`.
    pub fn lame(&self, time: f64) -> (f64, f64) {
        match self {
            Self::Engineering { young, poisson } => {
                let poisson = poisson.at(time);
                let mu = young.at(time) / (2.0 * (1.0 + poisson));
                (2.0 * mu * poisson / (1.0 - 2.0 * poisson), mu)
            }
            Self::Lame { lambda, mu } => (lambda.at(time), mu.at(time)),
        }
    }
}

/// Where a collider is. A value set between steps is reached, in a sweep, by the end of the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Placing {
    /// The position of its origin, m.
    pub position: Track<DVec3>,
    /// Its angles about the fixed x, then y, then z axes, rad.
    pub rotation: Track<DVec3>,
}

impl Placing {
    /// The pose at `time`.
    pub fn at(&self, time: f64) -> Pose {
        let angles = self.rotation.at(time);
        Pose {
            position: self.position.at(time),
            rotation: DMat3::from_rotation_z(angles.z)
                * DMat3::from_rotation_y(angles.y)
                * DMat3::from_rotation_x(angles.x),
        }
    }
}

/// The changeable settings of a pin.
#[derive(Clone, Debug, PartialEq)]
pub struct PinParameters {
    /// How far the held points are moved from where they started, m.
    pub offset: Track<DVec3>,
    /// Whether it holds.
    pub enabled: Track<bool>,
}
