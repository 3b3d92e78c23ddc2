//! What a simulation says of itself.

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

/// A rigid placement: `world = rotation * own + position`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Where the origin is.
    pub position: DVec3,
    /// How the axes are turned.
    pub rotation: DMat3,
}

impl Pose {
    /// A point of the body, in the world.
    pub fn apply(&self, point: DVec3) -> DVec3 {
        self.rotation * point + self.position
    }
}

/// The work and the outcome of one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StepReport {
    /// Newton directions computed, over all islands, failed attempts included.
    pub linear_solves: usize,
    /// Conjugate gradient iterations in them.
    pub linear_iterations: usize,
    /// Cholesky factorisations.
    pub factorizations: usize,
    /// The parts in which the step was taken: 1 unless it was divided.
    pub substeps: usize,
    /// The largest relative momentum residual of a body.
    pub residual: f64,
    /// Pairs that carry force.
    pub contacts: usize,
    /// The least distance between triangles inside the envelope, m; infinite if there are none.
    pub min_gap: f64,
}

impl StepReport {
    /// Of no work, and no contact.
    pub(crate) const EMPTY: Self = Self {
        linear_solves: 0,
        linear_iterations: 0,
        factorizations: 0,
        substeps: 0,
        residual: 0.0,
        contacts: 0,
        min_gap: f64::INFINITY,
    };

    pub(crate) fn add_work(&mut self, other: &Self) {
        self.linear_solves += other.linear_solves;
        self.linear_iterations += other.linear_iterations;
        self.factorizations += other.factorizations;
    }

    /// Counts one more part of the step.
    pub(crate) fn add_outcome(&mut self, part: &Self) {
        self.substeps += 1;
        self.residual = self.residual.max(part.residual);
        self.contacts = self.contacts.max(part.contacts);
        self.min_gap = self.min_gap.min(part.min_gap);
    }
}

/// A body's energy, J.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Energy {
    /// Of its motion.
    pub kinetic: f64,
    /// Of its strain.
    pub elastic: f64,
    /// Of its height in its gravity, zero at the origin.
    pub potential: f64,
}

/// What a pin applies to its body, as a mean over the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PinReaction {
    /// The total force, N.
    pub force: DVec3,
    /// The torque about the mean of the held points, N m.
    pub torque: DVec3,
}

/// The state of a joint, in radians or in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JointReading {
    /// The turn or the travel since the start.
    pub position: f64,
    /// Its rate.
    pub speed: f64,
    /// What its motor applies, as a mean over the last step.
    pub effort: f64,
    /// All that it applies to its body, likewise: a force at the anchor...
    pub force: DVec3,
    /// ...and a torque.
    pub torque: DVec3,
}

/// Two bodies that press on each other at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactReading {
    /// Ascending; the same body twice for self contact.
    pub bodies: [usize; 2],
    /// Where their contact layers meet.
    pub point: DVec3,
    /// The unit direction from the second to the first.
    pub normal: DVec3,
    /// On the first, friction included, N.
    pub force: DVec3,
    /// The distance between the triangles, m.
    pub gap: f64,
}

/// Something done to the scene before time 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// A body was moved so that it rests at the contact gap from what it touched. Harmless.
    Shifted {
        /// The body.
        body: usize,
        /// The movement of its centre of mass, m.
        shift: DVec3,
    },
    /// Two bodies overlapped slightly, and were moved clear. Worth a warning.
    Overlapped {
        /// The bodies.
        bodies: [usize; 2],
        /// About how deep, m.
        depth: f64,
    },
    /// A solid had no room to move clear, and starts compressed. Worth a warning.
    Squeezed {
        /// The body.
        body: usize,
        /// The largest movement of a vertex, rigid motion aside, m.
        depth: f64,
    },
    /// A joint's two sides were shifted apart to open a contact gap. Worth a warning.
    Displaced {
        /// The joint.
        joint: usize,
        /// How far, m.
        distance: f64,
    },
    /// A body's joints did not allow its starting velocity. Worth a warning.
    Restrained {
        /// The body.
        body: usize,
    },
    /// A solid's surface crosses itself at rest. Worth a warning.
    SelfCrossing {
        /// The body.
        body: usize,
        /// The triangles, which are left out of self contact.
        faces: Vec<u32>,
        /// A point near the first of them.
        near: DVec3,
    },
}
