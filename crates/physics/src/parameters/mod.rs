//! Everything that can be keyed, or set between steps.

mod attachment;
mod solid;
mod steady;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

pub use attachment::*;
pub use solid::*;

use crate::{Mapped, Pose, Track};

/// The changeable settings of a world. The lists run parallel to those of its definition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// The settings of pins, loads and joints.
    pub attachments: AttachmentParameters,
    /// How a step is taken.
    pub integrator: Integrator,
}

/// The ways to take a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
            .map_or(&self.gravity, |own| &own.course)
            .at(time)
    }
}

/// The changeable settings of a body.
///
/// Maps of forces have an entry for each node of a solid, and those of contact for each point that
/// collides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BodyParameters {
    /// Gravity in place of the world's, m/s^2.
    pub gravity: Option<Mapped<DVec3>>,
    /// A total force spread by mass, N.
    pub external_force: Mapped<DVec3>,
    /// Coulomb's coefficient; a pair uses the geometric mean.
    pub friction: Mapped<f64>,
    /// The radius of the layer around the surface, m, above 0.
    pub thickness: Mapped<f64>,
    /// The pressure on the layer for each metre that it is pressed in, Pa/m; none if it is hard.
    pub contact_stiffness: Option<Mapped<f64>>,
    /// Whether it meets solids and rigid bodies.
    pub collide_with_bodies: Mapped<bool>,
    /// Whether it meets colliders.
    pub collide_with_colliders: Mapped<bool>,
    /// Whether a solid meets itself.
    pub self_contact: Track<bool>,
    /// A solid's material.
    pub material: Option<Material>,
    /// A rigid body's mass, kg.
    pub mass: Option<Track<f64>>,
    /// A collider's motion.
    pub placing: Option<Placing>,
}

/// Where a collider is. A value set between steps is reached, in a sweep, by the end of the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
