//! Preconditioned conjugate gradients for `A x = b` (Hestenes and Stiefel, 1952).
//!
//! With the residual `r = b - A x` and `z = M^-1 r`, each iteration moves `x` along
//! `p = z + (r.z / r_old.z_old) p_old` by `r.z / p.Ap`. It stops where `p.Ap <= 0`, as in the
//! line-search Newton-CG method of Nocedal and Wright, "Numerical Optimization", chapter 7.

use glam::DVec3;

use crate::threads::{share_zipped, sum_ranges};

/// A symmetric matrix `A`, a positive definite preconditioner `M`, and a test for stopping.
pub trait System {
    /// Overwrites `product` with `A x`.
    fn multiply(&mut self, x: &[DVec3], product: &mut [DVec3]);
    /// Replaces `residual` by `M^-1 residual`.
    fn precondition(&mut self, residual: &mut [DVec3]);
    /// Whether `b - A x` is small enough. Asked after each iteration, never before the first.
    fn is_solved(&mut self, residual: &[DVec3]) -> bool;
}

/// Scratch memory for systems of any size.
#[derive(Debug, Default)]
pub struct Krylov {
    residual: Vec<DVec3>,
    direction: Vec<DVec3>,
    /// Holds `z`, and then `A p`.
    image: Vec<DVec3>,
}

/// Why the iteration stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The residual was accepted, or is zero.
    Solved,
    /// The allowed iterations are used up.
    Limit,
    /// `A` or `M` is not positive definite, or a value is not finite.
    Indefinite,
}

/// How a solve went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The iterations begun, which is the number of times the preconditioner was applied.
    pub iterations: usize,
    /// Why there were no more.
    pub end: End,
}

/// Solves `A solution = rhs` from zero, in at most `limit` iterations.
///
/// On [`End::Indefinite`], `solution` is the last iterate, or `M^-1 rhs` if there is none yet.
///
/// # Panics
/// If `rhs` and `solution` differ in length.
pub fn conjugate_gradients(
    system: &mut impl System,
    rhs: &[DVec3],
    solution: &mut [DVec3],
    limit: usize,
    krylov: &mut Krylov,
) -> Outcome {
    assert_eq!(rhs.len(), solution.len(), "one unknown per equation");
    let outcome = |iterations, end| Outcome { iterations, end };
    solution.fill(DVec3::ZERO);
    if is_zero(rhs) {
        return outcome(0, End::Solved);
    }
    let Krylov {
        residual,
        direction,
        image,
    } = krylov;
    rhs.clone_into(residual);
    image.resize(rhs.len(), DVec3::ZERO);
    let mut old_energy = 0.0;
    for iteration in 1..=limit {
        share_zipped(image, residual, |z, &r| *z = r);
        system.precondition(image);
        let energy = dot(residual, image);
        if iteration == 1 {
            direction.clone_from(image);
        } else {
            let kept = energy / old_energy;
            share_zipped(direction, image, |p, &z| *p = z + kept * *p);
        }
        system.multiply(direction, image);
        let curvature = dot(direction, image);
        let step = energy / curvature;
        if !(curvature > 0.0 && step > 0.0 && step.is_finite()) {
            if iteration == 1 {
                solution.copy_from_slice(direction);
            }
            return outcome(iteration, End::Indefinite);
        }
        add_scaled(solution, step, direction);
        add_scaled(residual, -step, image);
        if system.is_solved(residual) || is_zero(residual) {
            return outcome(iteration, End::Solved);
        }
        old_energy = energy;
    }
    outcome(limit, End::Limit)
}

fn is_zero(vector: &[DVec3]) -> bool {
    vector.iter().all(|&entry| entry == DVec3::ZERO)
}

/// The inner product of two block vectors.
pub fn dot(a: &[DVec3], b: &[DVec3]) -> f64 {
    let term = |range: std::ops::Range<usize>| short_dot(&a[range.clone()], &b[range]);
    sum_ranges(a.len().min(b.len()), term, |a, b| a + b)
}

fn short_dot(a: &[DVec3], b: &[DVec3]) -> f64 {
    // Four sums, so that an addition need not wait for the one before it.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [DVec3::ZERO; 4];
    for (a, b) in a.iter().zip(b) {
        (0..4).for_each(|at| sums[at] += a[at] * b[at]);
    }
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| a * b);
    (rest.sum::<DVec3>() + (sums[0] + sums[1]) + (sums[2] + sums[3])).element_sum()
}

fn add_scaled(sum: &mut [DVec3], scale: f64, vector: &[DVec3]) {
    share_zipped(sum, vector, |sum, &entry| *sum += scale * entry);
}
