//! The plain values that a world reports.

use glam::{DMat3, DQuat, DVec3};
use pliant_physics::{self as physics, Placing, Track};

use crate::{Error, Result};

/// The work and the outcome of some steps. The default is the report of no steps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StepReport {
    /// Linear systems solved, in all.
    pub linear_solves: usize,
    /// Conjugate gradient iterations, in all.
    pub linear_iterations: usize,
    /// Matrices factorised, in all.
    pub factorizations: usize,
    /// The parts in which the steps were taken, in all: one for each step that was not divided.
    pub substeps: usize,
    /// The largest imbalance of forces, relative to the forces on its body.
    pub residual: f64,
    /// The largest number of contacts that carried force at once.
    pub contacts: usize,
    /// The least distance between triangles, m. Infinite if none came within the envelope.
    pub min_gap: f64,
}

impl Default for StepReport {
    fn default() -> Self {
        Self {
            linear_solves: 0,
            linear_iterations: 0,
            factorizations: 0,
            substeps: 0,
            residual: 0.0,
            contacts: 0,
            min_gap: f64::INFINITY,
        }
    }
}

impl StepReport {
    /// The report of these steps and the `later` ones together.
    #[must_use]
    pub fn merge(self, later: Self) -> Self {
        Self {
            linear_solves: self.linear_solves + later.linear_solves,
            linear_iterations: self.linear_iterations + later.linear_iterations,
            factorizations: self.factorizations + later.factorizations,
            substeps: self.substeps + later.substeps,
            residual: self.residual.max(later.residual),
            contacts: self.contacts.max(later.contacts),
            min_gap: self.min_gap.min(later.min_gap),
        }
    }

    pub(super) fn of(report: physics::StepReport) -> Self {
        Self {
            linear_solves: report.linear_solves,
            linear_iterations: report.linear_iterations,
            factorizations: report.factorizations,
            substeps: report.substeps,
            residual: report.residual,
            contacts: report.contacts,
            min_gap: report.min_gap,
        }
    }
}

/// A body's energy, J.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Energy {
    /// Of its motion.
    pub kinetic: f64,
    /// Of its strain.
    pub elastic: f64,
    /// Of its height in its gravity, zero at the origin.
    pub potential: f64,
}

/// A rigid placement: `world = rotation * own + position`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Where the origin is, m.
    pub position: [f64; 3],
    /// The rotation matrix, row by row.
    pub rotation: [[f64; 3]; 3],
}

impl Pose {
    /// A pose from a rotation matrix, given row by row.
    pub fn new(position: [f64; 3], rotation: [[f64; 3]; 3]) -> Self {
        Self { position, rotation }
    }

    /// A pose from angles about the fixed x, then y, then z axes, as in a scene.
    pub fn from_angles(position: [f64; 3], angles: [f64; 3]) -> Self {
        let placing = Placing {
            position: Track::constant(position.into()),
            rotation: Track::constant(angles.into()),
        };
        Self::of(placing.at(0.0))
    }

    pub(crate) fn of(pose: physics::Pose) -> Self {
        let rows = pose.rotation.transpose().to_cols_array_2d();
        Self::new(pose.position.into(), rows)
    }

    /// The same pose with an exact rotation, unless it is far from having one.
    pub(crate) fn checked(self) -> Result<physics::Pose> {
        let position = DVec3::from(self.position);
        let matrix = DMat3::from_cols_array_2d(&self.rotation).transpose();
        if !position.is_finite() || !matrix.is_finite() {
            return Err(Error::scene("a pose must hold finite numbers"));
        }
        let orthonormal = (matrix.transpose() * matrix).abs_diff_eq(DMat3::IDENTITY, 1e-5);
        if !orthonormal || matrix.determinant() < 0.0 {
            return Err(Error::scene("the matrix is not a rotation").with_remedy(
                "its rows must be of unit length, at right angles and right-handed, to six digits",
            ));
        }
        let rotation = DMat3::from_quat(DQuat::from_mat3(&matrix).normalize());
        Ok(physics::Pose { position, rotation })
    }
}
