//! Corotated linear elasticity, as in McAdams et al. 2011, "Efficient elasticity for character
//! skinning with contact and collisions":
//!
//! `psi = mu |F - R|^2 + lambda/2 tr^2(R^T F - I) = mu |e|^2 + lambda/2 (e_0 + e_1 + e_2)^2`,
//!
//! where `R` is the rotation nearest to `F`, and `e = sigma - 1` for its signed singular values.

use pulp::Simd;

use super::decomposition::SignedSvd;
use super::lane::Lane;
use super::material::{LEAST_MEASURE, Lame};
use super::stiffness::Modes;
use super::tensor::{Matrix, OTHER_AXES, Vector, three};

/// The principal strains and stresses at one deformation.
pub struct Corotated<S: Simd> {
    pub svd: SignedSvd<S>,
    lame: Lame<S>,
    strains: Vector<S>,
    /// `d psi / d sigma`.
    stresses: Vector<S>,
}

impl<S: Simd> Corotated<S> {
    #[inline(always)]
    pub fn new(deformation: Matrix<S>, lame: Lame<S>) -> Self {
        let svd = SignedSvd::new(deformation);
        let strains = Vector(three!(i => svd.stretches[i] - 1.0));
        let pressure = lame.lambda * (strains[0] + strains[1] + strains[2]);
        Self {
            svd,
            lame,
            strains,
            stresses: Vector([pressure; 3]).add_scaled(strains, lame.mu * 2.0),
        }
    }

    /// With a pressure from the nodes added to the stress. The energy that goes with it is theirs.
    #[inline(always)]
    pub fn pressed(mut self, pressure: Option<Lane<S>>) -> Self {
        if let Some(pressure) = pressure {
            self.stresses = self.stresses + Vector([pressure; 3]);
        }
        self
    }

    /// The measure of the change of volume, `tr(R^T F - I)`.
    #[inline(always)]
    pub fn dilation(&self) -> Lane<S> {
        self.strains[0] + self.strains[1] + self.strains[2]
    }

    /// `R`, which is also the derivative of the dilation.
    #[inline(always)]
    pub fn rotation(&self) -> Matrix<S> {
        self.svd.left * self.svd.right.transpose()
    }

    /// To be taken before the model is [`pressed`](Self::pressed).
    #[inline(always)]
    pub fn energy(&self) -> Lane<S> {
        self.strains.dot(self.stresses) * 0.5
    }

    /// The first Piola-Kirchhoff stress.
    #[inline(always)]
    pub fn piola(&self) -> Matrix<S> {
        self.svd.left.scale_columns(self.stresses) * self.svd.right.transpose()
    }

    #[inline(always)]
    pub fn cauchy(&self) -> Matrix<S> {
        let (left, stretches) = (self.svd.left, self.svd.stretches);
        let principal = three!(k => {
            let [i, j] = OTHER_AXES[k];
            self.stresses[k] / (stretches[i] * stretches[j]).away_from_zero(LEAST_MEASURE)
        });
        left.scale_columns(Vector(principal)) * left.transpose()
    }

    #[inline(always)]
    pub fn modes(&self) -> Modes<S> {
        let Lame { lambda, mu } = self.lame;
        let twists = three!(k => {
            let [i, j] = OTHER_AXES[k];
            // Where two stretches cancel, `R` jumps and the true curvature is unbounded.
            let span = (self.svd.stretches[i] + self.svd.stretches[j]).at_least(LEAST_MEASURE);
            (self.stresses[i] + self.stresses[j]) / span
        });
        Modes {
            scaling: Matrix::symmetric([lambda + mu * 2.0; 3], [lambda; 3]),
            twists: Vector(twists),
            flips: Vector([mu * 2.0; 3]),
        }
    }
}
