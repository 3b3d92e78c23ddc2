//! Kelvin-Voigt damping in the rate of the Green strain, which no rigid motion changes.
//!
//! With `dE` the change of that strain over a step `h`, and `tau` the damping time, the potential
//! per rest volume is `tau/h (mu |dE|^2 + lambda/2 tr^2 dE)`. Its derivative by `dE` is the viscous
//! stress `S`. With `D` the change of `F`, `dE = sym((F - D/2)^T D)`, which keeps its digits
//! however small the step is.

use pulp::Simd;

use super::lane::Lane;
use super::material::Lame;
use super::stiffness::{EDGES, EdgeBlocks, corners};
use super::tensor::Matrix;

/// The viscous stress over one step.
pub struct Damping<S: Simd> {
    deformation: Matrix<S>,
    viscosity: Lame<S>,
    strain_change: Matrix<S>,
    stress: Matrix<S>,
}

impl<S: Simd> Damping<S> {
    /// `viscosity` holds the Lame constants times `tau/h`.
    #[inline(always)]
    pub fn new(deformation: Matrix<S>, change: Matrix<S>, viscosity: Lame<S>) -> Self {
        let Lame { lambda, mu } = viscosity;
        let midway = deformation.add_scaled(change, mu.constant(-0.5));
        let strain_change = (midway.transpose() * change).symmetric_part();
        Self {
            deformation,
            viscosity,
            strain_change,
            stress: (strain_change * (mu * 2.0)).add_diagonal(lambda * strain_change.trace()),
        }
    }

    #[inline(always)]
    pub fn potential(&self) -> Lane<S> {
        self.stress.contract(self.strain_change) * 0.5
    }

    /// The first Piola-Kirchhoff stress.
    #[inline(always)]
    pub fn piola(&self) -> Matrix<S> {
        self.deformation * self.stress
    }

    /// Adds the Hessian. With `f = F g`, `H_ab = tau/h (lambda f_a f_b^T + mu f_b f_a^T +
    /// mu (g_a . g_b) F F^T) + (g_a . S g_b) I`. Only the last term can be indefinite, so
    /// `projected` leaves it out.
    #[inline(always)]
    pub fn add(&self, shape: Matrix<S>, projected: bool, blocks: &mut EdgeBlocks<S>) {
        let Lame { lambda, mu } = self.viscosity;
        let g = corners(shape);
        let f = corners(self.deformation * shape);
        let kept = mu.constant(if projected { 0.0 } else { 1.0 });
        let tractions = corners(self.stress * kept * shape);
        let spread = self.deformation.transpose().gram() * mu;
        for (block, [a, b]) in blocks.iter_mut().zip(EDGES) {
            *block = block
                .add_outer(f[a] * lambda, f[b])
                .add_outer(f[b], f[a] * mu)
                .add_scaled(spread, g[a].dot(g[b]))
                .add_diagonal(g[a].dot(tractions[b]));
        }
    }
}
