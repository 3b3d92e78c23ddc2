//! The changeable settings of a solid.

use serde::{Deserialize, Serialize};

use crate::{Interpolate, Mapped, Track};

/// An isotropic, viscous, hyperelastic material. Maps have an entry for each node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// The form of its energy.
    pub model: Track<MaterialModel>,
    /// Its stiffness.
    pub elasticity: Elasticity,
    /// Density, kg/m^3.
    pub density: Mapped<f64>,
    /// Viscosity over stiffness, s.
    pub damping_time: Track<f64>,
    /// The settings of its target and its bone.
    pub pulls: Vec<PullParameters>,
    /// How a grid's equations are solved.
    pub multigrid: Multigrid,
}

/// The forms of strain energy. They agree at small strain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Elasticity {
    /// The handbook's constants.
    Engineering {
        /// Young's modulus, Pa.
        young: Mapped<f64>,
        /// Poisson's ratio.
        poisson: Mapped<f64>,
    },
    /// Lame's constants.
    Lame {
        /// The first, Pa.
        lambda: Mapped<f64>,
        /// The shear modulus, Pa.
        mu: Mapped<f64>,
    },
}

impl Elasticity {
    /// Lame's constants `(lambda, mu)` at `time`, maps aside.
    pub fn lame(&self, time: f64) -> (f64, f64) {
        match self {
            Self::Engineering { young, poisson } => {
                lame(young.course.at(time), poisson.course.at(time))
            }
            Self::Lame { lambda, mu } => (lambda.course.at(time), mu.course.at(time)),
        }
    }
}

/// Lame's constants `(lambda, mu)`.
pub(crate) fn lame(young: f64, poisson: f64) -> (f64, f64) {
    let mu = young / (2.0 * (1.0 + poisson));
    (2.0 * mu * poisson / (1.0 - 2.0 * poisson), mu)
}

/// The changeable settings of a target or a bone. Maps have an entry for each of its points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PullParameters {
    /// How hard it pulls.
    pub strength: PullStrength,
    /// The damping of motion relative to the goal; 1 is critical.
    pub damping_ratio: Mapped<f64>,
}

/// The ways to say how hard springs pull.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PullStrength {
    /// The stiffness at each point, N/m.
    Stiffness(Mapped<f64>),
    /// The frequency at which the body would swing on the springs, Hz.
    Frequency(Mapped<f64>),
}

/// How a grid's equations are solved. What is not set is chosen by the solver, and no setting
/// changes the answer by more than the tolerance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Multigrid {
    /// The number of lattices, the grid's own included.
    pub levels: Option<usize>,
    /// The weight of a damped Jacobi smoother, in place of Chebyshev's.
    pub smoother_damping: Option<Track<f64>>,
    /// The sweeps of the smoother on the way down, and again on the way up.
    pub smoothing_iterations: Option<Track<f64>>,
    /// The sweeps on the coarsest lattice, in place of a direct solve.
    pub bottom_iterations: Option<Track<f64>>,
}
