//! The plain description from which a simulation is built.
//!
//! Everything is in SI units and already checked by the caller: numbers are finite, indices are in
//! range. Bodies, pins, loads and joints are known by their place in these lists.

mod skeleton;
mod solid;

use glam::{DMat3, DVec3};
use smallvec::{SmallVec, smallvec};

pub use skeleton::*;
pub use solid::*;

use crate::{Frames, Parameters, Pose};

/// A whole world.
#[derive(Clone, Debug)]
pub struct Definition {
    /// The bodies.
    pub bodies: Vec<BodyDefinition>,
    /// Vertices held to the world or to other bodies.
    pub pins: Vec<PinDefinition>,
    /// Applied forces.
    pub loads: Vec<LoadDefinition>,
    /// Joints between rigid bodies.
    pub joints: Vec<JointDefinition>,
    /// Pairs of bodies that never collide.
    pub ignored: Vec<[usize; 2]>,
    /// The starting value of everything that can change.
    pub parameters: Parameters,
}

/// One body, as it starts.
#[derive(Clone, Debug)]
pub struct BodyDefinition {
    /// What it is.
    pub kind: BodyKind,
    /// Takes its own coordinates (already scaled) to the world's. A collider follows its
    /// [`Placing`](crate::Placing) instead.
    pub pose: Pose,
    /// Velocity of the centre of mass, m/s.
    pub velocity: DVec3,
    /// Angular velocity about the centre of mass, rad/s, world axes.
    pub angular_velocity: DVec3,
    /// The share of its thickness that each point of its surface has; empty if all have the whole.
    pub layer: Vec<f64>,
    /// The cell size of a distance field by which a rigid mesh collides instead, m.
    pub distance_field: Option<f64>,
    /// The animation of a collider's vertices, in its own coordinates.
    pub frames: Option<Frames>,
}

/// The kinds of body.
#[derive(Clone, Debug)]
pub enum BodyKind {
    /// A deformable solid. Its parameters hold a material.
    Solid(SolidMesh),
    /// Spheres joined by elastic links. Pins, loads and maps take its nodes for vertices.
    Skeleton(SkeletonDefinition),
    /// A rigid body that forces move. Never a plane.
    Rigid(RigidShape, MassProperties),
    /// A rigid body that follows the placing in its parameters.
    Collider(RigidShape),
}

/// What a rigid body collides by.
#[derive(Clone, Debug)]
pub enum RigidShape {
    /// Welded triangles.
    Mesh {
        /// Positions. Every vertex belongs to a triangle.
        vertices: Vec<DVec3>,
        /// Three distinct vertices each; counter-clockwise seen from outside if `closed`.
        triangles: Vec<[u32; 3]>,
        /// Whether the triangles enclose a volume.
        closed: bool,
    },
    /// A true sphere about the origin, which rolls without facets.
    Sphere {
        /// Its radius, m.
        radius: f64,
    },
    /// The half space behind a plane through the origin.
    Plane {
        /// The outward unit normal.
        normal: DVec3,
    },
}

/// How a rigid body's mass is spread, in its own coordinates.
#[derive(Clone, Copy, Debug)]
pub struct MassProperties {
    /// The centre of mass.
    pub center: DVec3,
    /// The inertia tensor about the centre, for each kilogram: m^2, positive definite.
    pub unit_inertia: DMat3,
}

/// Part of a body held to the world or to another body.
#[derive(Clone, Debug)]
pub struct PinDefinition {
    /// A solid or a rigid body, not a collider.
    pub body: usize,
    /// A rigid body or a collider; none for the world.
    pub to: Option<usize>,
    /// The held vertices of a solid. Empty for a rigid body.
    pub vertices: Vec<u32>,
    /// Points between those vertices that are held in their place, each as nodes with weights.
    pub embedded: Vec<Vec<(u32, f64)>>,
    /// The held points of a rigid body, in its own coordinates. Empty for a solid.
    pub points: Vec<DVec3>,
    /// The axes along which they are held: the world's at the start, which then turn with `to`.
    pub axes: [bool; 3],
}

impl PinDefinition {
    /// The held points of a solid, each as nodes with weights.
    pub(crate) fn blends(&self) -> impl Iterator<Item = SmallVec<[(u32, f64); 4]>> {
        let nodes = self.vertices.iter().filter(|_| self.embedded.is_empty());
        let embedded = self.embedded.iter().map(|terms| terms[..].into());
        nodes.map(|&node| smallvec![(node, 1.0)]).chain(embedded)
    }
}

/// Where a force or a pressure acts. Their sizes are parameters.
#[derive(Clone, Debug, Default)]
pub struct LoadDefinition {
    /// A solid or a rigid body, not a collider.
    pub body: usize,
    /// Vertices of a solid with their shares, which sum to 1. Empty for a rigid body, which is
    /// pushed through its centre of mass.
    pub shares: Vec<(u32, f64)>,
    /// The corners of the elements' faces under the pressure, counter-clockwise seen from outside.
    /// On a grid they are points of its skin.
    pub faces: Vec<[u32; 3]>,
    /// For each of those on a quadratic element, the nodes on its edges 01, 12 and 20.
    pub face_mid_nodes: Vec<[u32; 3]>,
}

/// The motions that a joint may allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    /// None.
    Fixed,
    /// Turning about the axis.
    Hinge,
    /// Travel along the axis.
    Slider,
    /// Any turning about the anchor.
    Ball,
}

/// A rigid body joined to another, or to the world.
#[derive(Clone, Copy, Debug)]
pub struct JointDefinition {
    /// The motion that it allows.
    pub kind: JointKind,
    /// A rigid body, not a collider.
    pub body: usize,
    /// Another rigid body or a collider; none for the world.
    pub to: Option<usize>,
    /// In the world at the start; none for the body's centre of mass.
    pub anchor: Option<DVec3>,
    /// A unit direction, in the world at the start.
    pub axis: DVec3,
    /// The least and the greatest position of a hinge or a slider, on either side of 0.
    pub limits: Option<[f64; 2]>,
    /// Whether the two bodies collide.
    pub collide: bool,
}
