//! A diagonal block of the factor: a lower triangular `D`.
//!
//! The three entries above its diagonal hold the reciprocals of the diagonal, so that a solve
//! never divides.

use glam::DVec3;

use super::NotPositiveDefinite;
use crate::lanes::{Block, Lanes, Quad};

/// Where the reciprocal of each diagonal entry is kept.
const RECIPROCALS: [usize; 3] = [3, 6, 7];

/// Sets a diagonal entry, and returns its reciprocal.
#[inline(always)]
pub(super) fn set_diagonal(
    pivot: &mut Block,
    axis: usize,
    value: f64,
) -> Result<f64, NotPositiveDefinite> {
    // Written so that NaN fails.
    if !(value > 0.0 && value < f64::INFINITY) {
        return Err(NotPositiveDefinite);
    }
    pivot[4 * axis] = value;
    pivot[RECIPROCALS[axis]] = value.recip();
    Ok(pivot[RECIPROCALS[axis]])
}

#[inline(always)]
pub(super) fn reciprocal(pivot: &Block, axis: usize) -> f64 {
    pivot[RECIPROCALS[axis]]
}

/// The `D` for which `D D^T` has the lower triangle of these columns.
#[inline(always)]
pub(super) fn factor([Quad(x), Quad(y), Quad(z)]: [Quad; 3]) -> Result<Block, NotPositiveDefinite> {
    let mut d = [0.0; 9];
    let scale = set_diagonal(&mut d, 0, x[0].sqrt())?;
    (d[1], d[2]) = (x[1] * scale, x[2] * scale);
    let square = y[1] - d[1] * d[1];
    let scale = set_diagonal(&mut d, 1, square.sqrt())?;
    d[5] = (y[2] - d[2] * d[1]) * scale;
    let square = z[2] - d[2] * d[2] - d[5] * d[5];
    set_diagonal(&mut d, 2, square.sqrt())?;
    Ok(d)
}

/// `D^-1 b`
#[inline(always)]
pub(super) fn solve(d: &Block, b: DVec3) -> DVec3 {
    let x = b.x * reciprocal(d, 0);
    let y = (b.y - d[1] * x) * reciprocal(d, 1);
    let z = (b.z - d[2] * x - d[5] * y) * reciprocal(d, 2);
    DVec3::new(x, y, z)
}

/// `D^-T b`
#[inline(always)]
pub(super) fn solve_transposed(d: &Block, b: DVec3) -> DVec3 {
    let z = b.z * reciprocal(d, 2);
    let y = (b.y - d[5] * z) * reciprocal(d, 1);
    let x = (b.x - d[2] * z - d[1] * y) * reciprocal(d, 0);
    DVec3::new(x, y, z)
}

/// `B D^-T`, by columns.
#[inline(always)]
pub(super) fn divide(lanes: impl Lanes, b: [Quad; 3], d: &Block) -> [Quad; 3] {
    let x = lanes.multiply(b[0], Quad::splat(reciprocal(d, 0)));
    let y = lanes.subtract_product(b[1], x, Quad::splat(d[1]));
    let y = lanes.multiply(y, Quad::splat(reciprocal(d, 1)));
    let z = lanes.subtract_product(b[2], x, Quad::splat(d[2]));
    let z = lanes.subtract_product(z, y, Quad::splat(d[5]));
    [x, y, lanes.multiply(z, Quad::splat(reciprocal(d, 2)))]
}
