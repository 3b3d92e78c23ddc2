//! Smoothing by a polynomial in `M^-1 A`, where `A = K + S` and `M = D + S`.
//!
//! `D` is the block diagonal of the bodies' stiffness `K`, and `S` the sum of the springs. With `S`
//! whole in `M`, which takes a factor on the few nodes that it touches, the spectrum of `M^-1 A`
//! does not depend on how stiff the springs are. Its top is estimated by Lanczos's method.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::SHARE;
use super::springs::Web;
use crate::threads::{share, share_runs};
use crate::{Analysis, Cholesky, NotPositiveDefinite, Workspace, dot, minimum_degree};

const LANCZOS_STEPS: usize = 10;
/// A damped Jacobi sweep diverges if its weight times the top eigenvalue reaches 2.
const MOST_DAMPED: f64 = 1.8;
/// With less, what a sweep adds to the coarse levels' answer would drown in its round-off.
const LEAST_DAMPED: f64 = 1e-3;

/// A lower triangle `C`, by rows, that stands for `C^T C`. Unlike the entries of that product, it
/// can be rounded and stay positive definite.
type Inverse = [f32; 6];

/// `M^-1`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Smoother {
    /// Each block of `D^-1`; zero in the web.
    inverses: Vec<Inverse>,
    pub web: Web,
    /// Of `M` in the web.
    factor: Option<Cholesky>,
}

/// One level's share of a cycle, in one piece of memory, which the diagonal can take over.
#[derive(Debug, Default)]
pub(super) struct Vectors(Vec<DVec3>);

impl Vectors {
    /// Starts from a solution of zero.
    pub fn begin(&mut self, residual: impl ExactSizeIterator<Item = DVec3>) {
        let size = 3 * residual.len();
        self.0.clear();
        self.0.reserve_exact(size);
        self.0.extend(residual);
        self.0.resize(size, DVec3::ZERO);
    }

    /// The residual plus the product; the last change of the solution; and the product `A change`.
    pub fn parts(&mut self) -> [&mut [DVec3]; 3] {
        let size = self.0.len() / 3;
        let (residual, rest) = self.0.split_at_mut(size);
        let (change, product) = rest.split_at_mut(size);
        [residual, change, product]
    }
}

impl Smoother {
    /// An `old` one lends its analysis if that fits.
    pub fn new(
        diagonal: &[DMat3],
        web: Web,
        old: Option<Self>,
        workspace: &mut Workspace,
    ) -> Result<Self, NotPositiveDefinite> {
        let (mut inverses, analysis) = old.map_or_else(Default::default, |old| {
            (
                old.inverses,
                old.factor.map(|factor| Arc::clone(factor.analysis())),
            )
        });
        inverses.resize(diagonal.len(), [0.0; 6]);
        share_runs(&mut inverses, SHARE / 4, |first, inverses| {
            (inverses.iter_mut().zip(&diagonal[first..]))
                .for_each(|(own, block)| *own = inverse(block));
        });
        if inverses.iter().any(|inverse| inverse[0].is_nan()) {
            return Err(NotPositiveDefinite);
        }
        let mut factor = None;
        if !web.nodes.is_empty() {
            let (mut matrix, pattern) = (web.matrix.clone(), web.matrix.pattern());
            for (row, &node) in web.nodes.iter().enumerate() {
                matrix.blocks_mut()[pattern.row(row).start] += diagonal[node as usize];
                inverses[node as usize] = [0.0; 6];
            }
            let analyse = || Arc::new(Analysis::new(Arc::clone(pattern), &minimum_degree(pattern)));
            let analysis = analysis
                .filter(|old| old.pattern() == pattern)
                .unwrap_or_else(analyse);
            factor
                .insert(Cholesky::new(analysis))
                .factor(&matrix, workspace)?;
        }
        Ok(Self {
            inverses,
            web,
            factor,
        })
    }

    /// Takes the product from the residual, makes `kept change + gain M^-1 residual` the next change,
    /// and adds that to the solution.
    pub fn sweep(
        &self,
        [kept, gain]: [f64; 2],
        vectors: &mut Vectors,
        solution: &mut [DVec3],
        workspace: &mut Workspace,
    ) {
        let [residual, change, product] = vectors.parts();
        let written = (residual.chunks_mut(SHARE).zip(change.chunks_mut(SHARE)))
            .zip(solution.chunks_mut(SHARE));
        let read = product.chunks(SHARE).zip(self.inverses.chunks(SHARE));
        share(
            written.zip(read),
            |(((residual, change), solution), (product, inverses))| {
                let nodes = residual.iter_mut().zip(change).zip(solution);
                for (((residual, change), solution), (product, inverse)) in
                    nodes.zip(product.iter().zip(inverses))
                {
                    *residual -= *product;
                    *change = *change * kept + times(inverse, *residual) * gain;
                    *solution += *change;
                }
            },
        );
        if let Some(part) = self.solve_web(residual, workspace) {
            self.web.scatter(&part, gain, change);
            self.web.scatter(&part, gain, solution);
        }
    }

    /// Replaces `x` by `M^-1 x`.
    pub fn solve(&self, x: &mut [DVec3], part: &mut Vec<DVec3>, workspace: &mut Workspace) {
        part.clear();
        part.extend(self.web.nodes.iter().map(|&node| x[node as usize]));
        (x.iter_mut().zip(&self.inverses)).for_each(|(x, inverse)| *x = times(inverse, *x));
        if let Some(factor) = &self.factor {
            factor.solve(part, workspace);
            self.web.scatter(part, 1.0, x);
        }
    }

    fn solve_web(&self, residual: &[DVec3], workspace: &mut Workspace) -> Option<Vec<DVec3>> {
        let (factor, mut part) = (self.factor.as_ref()?, self.web.gather(residual));
        factor.solve(&mut part, workspace);
        Some(part)
    }

    /// An estimate from below of the top eigenvalue of `M^-1 A`, from forces in the residual.
    pub fn top_eigenvalue(
        &self,
        multiply: impl Fn(&[DVec3], &mut [DVec3]),
        vectors: &mut Vectors,
        workspace: &mut Workspace,
    ) -> f64 {
        let [residual, change, product] = vectors.parts();
        let (mut last, mut entries) = (vec![DVec3::ZERO; residual.len()], Vec::new());
        for _ in 0..LANCZOS_STEPS {
            for ((change, inverse), &residual) in
                change.iter_mut().zip(&self.inverses).zip(&*residual)
            {
                *change = times(inverse, residual);
            }
            if let Some(part) = self.solve_web(residual, workspace) {
                self.web.scatter(&part, 1.0, change);
            }
            let length = dot(residual, change).sqrt();
            if !(length > 1e-8 || (entries.is_empty() && length > 0.0)) {
                break;
            }
            multiply(change, product);
            let (scale, quotient) = (length.recip(), dot(change, product) / (length * length));
            for ((residual, last), &product) in residual.iter_mut().zip(&mut last).zip(&*product) {
                let own = *residual * scale;
                (*residual, *last) = (product * scale - own * quotient - *last * length, own);
            }
            entries.push([quotient, if entries.is_empty() { 0.0 } else { length }]);
        }
        top_of_tridiagonal(&entries)
    }
}

/// The weights of each of some sweeps, for [`Smoother::sweep`], given a `bound` on the spectrum.
/// They are Chebyshev's (Saad, "Iterative methods for sparse linear systems", 12.3), for an interval
/// that more sweeps widen, or else those of Jacobi's method with a `damping`.
pub(super) fn weights(
    sweeps: usize,
    bound: f64,
    damping: Option<f64>,
) -> impl Iterator<Item = [f64; 2]> {
    let least = bound / (2.0 + 3.0 * (sweeps as f64).powi(2));
    let (middle, radius) = (0.5 * (bound + least), 0.5 * (bound - least));
    let mut ratio = radius / middle;
    (0..sweeps).map(move |sweep| match damping {
        Some(damping) => [0.0, damping.max(LEAST_DAMPED).min(MOST_DAMPED / bound)],
        None if sweep == 0 => [0.0, middle.recip()],
        None => {
            let last = ratio;
            ratio = (2.0 * middle / radius - last).recip();
            [ratio * last, 2.0 * ratio / radius]
        }
    })
}

/// By bisection, given each row's diagonal entry and the one before it. It is 1 at least.
fn top_of_tridiagonal(entries: &[[f64; 2]]) -> f64 {
    let exceeds_all = |value: f64| {
        let mut pivot = 1.0;
        entries.iter().all(|[own, coupling]| {
            pivot = value - own - coupling * coupling / pivot;
            pivot > 0.0
        })
    };
    let (mut low, mut high) = (1.0, 1e6_f64);
    for _ in 0..16 {
        let middle = (low * high).sqrt();
        *(if exceeds_all(middle) {
            &mut high
        } else {
            &mut low
        }) = middle;
    }
    high
}

/// By elimination, as cofactors would lose a small eigenvalue. NaN unless positive definite.
fn inverse(block: &DMat3) -> Inverse {
    let [a, b, c] = [block.x_axis, block.y_axis, block.z_axis];
    let (yx, zx) = (a.y / a.x, a.z / a.x);
    let second = b.y - yx * a.y;
    let zy = (b.z - yx * a.z) / second;
    let third = c.z - zx * a.z - zy * zy * second;
    if !(a.x > 0.0 && second > 0.0 && third > 0.0) {
        return [f32::NAN; 6];
    }
    let [p, q, r] = [a.x, second, third].map(|pivot| pivot.sqrt().recip().clamp(1e-30, 1e30));
    [p, -yx * q, q, (yx * zy - zx) * r, -zy * r, r].map(|entry| entry as f32)
}

#[inline]
fn times(inverse: &Inverse, v: DVec3) -> DVec3 {
    let [xx, yx, yy, zx, zy, zz] = inverse.map(f64::from);
    let (x, y, z) = (
        xx * v.x,
        yx * v.x + yy * v.y,
        zx * v.x + zy * v.y + zz * v.z,
    );
    DVec3::new(xx * x + yx * y + zx * z, yy * y + zy * z, zz * z)
}
