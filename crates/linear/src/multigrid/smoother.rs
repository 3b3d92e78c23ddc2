//! Smoothing by a polynomial in `M^-1 A`, where `A = K + S` and `M = D + S`.
//!
//! `D` is the block diagonal of the bodies' stiffness `K`, and `S` the sum of the springs. With `S`
//! whole in `M`, which takes a factor on the few nodes that it touches, the spectrum of `M^-1 A`
//! does not depend on how stiff the springs are. Its top is estimated by Lanczos's method.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::SHARE;
use super::room::{Room, Vectors};
use super::springs::Web;
use crate::threads::{share, share_runs};
use crate::{Analysis, Cholesky, NotPositiveDefinite, dot, minimum_degree};

const LANCZOS_STEPS: usize = 10;
/// A damped Jacobi sweep diverges if its weight times the top eigenvalue reaches 2.
const MOST_DAMPED: f64 = 1.8;
/// With less, what a sweep adds to the coarse levels' answer would drown in its round-off.
const LEAST_DAMPED: f64 = 1e-3;

/// A lower triangle `C`, by rows, that stands for `C^T C`. Unlike the entries of that product, it
/// can be rounded and stay positive definite.
type Inverse = [f32; 6];

/// `M^-1`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Smoother {
    /// Each block of `D^-1`; zero in the web.
    inverses: Vec<Inverse>,
    pub web: Web,
    /// Of `M` in the web.
    factor: Option<Cholesky>,
}

impl Smoother {
    /// Takes the diagonal that the `vectors` hold, and its web as it is now.
    pub fn renew(
        &mut self,
        vectors: &mut Vectors,
        room: &mut Room,
    ) -> Result<(), NotPositiveDefinite> {
        let (inverses, web) = (&mut self.inverses, &self.web);
        let (diagonal, spare) = vectors.diagonal();
        inverses.resize(diagonal.len(), [0.0; 6]);
        share_runs(inverses, SHARE / 4, |first, inverses| {
            (inverses.iter_mut().zip(&diagonal[first..]))
                .for_each(|(own, block)| *own = inverse(block));
        });
        if inverses.iter().any(|inverse| inverse[0].is_nan()) {
            return Err(NotPositiveDefinite);
        }
        let pattern = web.matrix.pattern();
        (self.factor).take_if(|old| old.analysis().pattern() != pattern);
        if web.nodes.is_empty() {
            return Ok(());
        }
        let matrix = spare.zeros(pattern);
        matrix.blocks_mut().copy_from_slice(web.matrix.blocks());
        for (row, &node) in web.nodes.iter().enumerate() {
            matrix.blocks_mut()[pattern.row(row).start] += diagonal[node as usize];
            inverses[node as usize] = [0.0; 6];
        }
        let analyse = || Arc::new(Analysis::new(Arc::clone(pattern), &minimum_degree(pattern)));
        let factor = self.factor.get_or_insert_with(|| Cholesky::new(analyse()));
        factor.factor(matrix, &mut room.factors)
    }

    /// Takes the product from the residual, makes `kept change + gain M^-1 residual` the next change,
    /// and adds that to the solution.
    pub fn sweep(
        &self,
        [kept, gain]: [f64; 2],
        vectors: &mut Vectors,
        solution: &mut [DVec3],
        room: &mut Room,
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
        let part = self.solve_web(residual, room);
        self.web.scatter(part, gain, change);
        self.web.scatter(part, gain, solution);
    }

    /// Replaces `x` by `M^-1 x`.
    pub fn solve(&self, x: &mut [DVec3], room: &mut Room) {
        let part = self.solve_web(x, room);
        (x.iter_mut().zip(&self.inverses)).for_each(|(x, inverse)| *x = times(inverse, *x));
        self.web.scatter(part, 1.0, x);
    }

    fn solve_web<'a>(&self, residual: &[DVec3], room: &'a mut Room) -> &'a [DVec3] {
        self.web.gather(residual, &mut room.part);
        if let Some(factor) = &self.factor {
            factor.solve(&mut room.part, &mut room.factors);
        }
        &room.part
    }

    /// An estimate from below of the top eigenvalue of `M^-1 A`, from forces in the residual.
    pub fn top_eigenvalue(
        &self,
        multiply: impl Fn(&[DVec3], &mut [DVec3], &mut Room),
        vectors: &mut Vectors,
        room: &mut Room,
    ) -> f64 {
        let [residual, change, product] = vectors.parts();
        let (mut last, mut entries) = (vec![DVec3::ZERO; residual.len()], Vec::new());
        for _ in 0..LANCZOS_STEPS {
            for ((change, inverse), &residual) in
                change.iter_mut().zip(&self.inverses).zip(&*residual)
            {
                *change = times(inverse, residual);
            }
            self.web
                .scatter(self.solve_web(residual, room), 1.0, change);
            let length = dot(residual, change).sqrt();
            if !(length > 1e-8 || (entries.is_empty() && length > 0.0)) {
                break;
            }
            multiply(change, product, room);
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
