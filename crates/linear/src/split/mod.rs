//! Conjugate gradients in single precision for `(M + N) x = b`, preconditioned by `M`.
//!
//! `M` is a block diagonal plus a web of springs on a few nodes, which may be very stiff. It is never
//! multiplied by: as `M z = r`, the direction `p = z + beta p_old` has `M p = r + beta M p_old`. So an
//! iteration costs one product with `N`, and round-off never meets a spring. The web's own part of the
//! answer is kept in double precision.

mod couplings;
mod pairs;

use std::ops::Range;

use glam::{DMat3, DVec3};

pub use couplings::Couplings;
pub use pairs::Single;

use crate::lanes::dispatch;
use crate::{End, Outcome};
use pairs::{Pair, Pairs};

/// The pairs whose products are added up in single precision.
const RUN: usize = 256;
/// No more is gained once `r . z` has fallen by this factor.
const EXHAUSTED: f64 = 1e-14;
/// The residual is measured when `r . z` says that it is within this factor of being small enough.
const HOPE: f64 = 1.1;

/// What a solve needs besides the diagonal.
pub trait Parts {
    /// Overwrites `product` with `N x`.
    fn couple(&mut self, x: &[Single], product: &mut [Single]);
    /// Replaces the values at the web's nodes by `M^-1` times them.
    fn solve_web(&mut self, values: &mut [DVec3]);
    /// The size of a residual, over that which will do.
    fn excess(&mut self, residual: &[DVec3]) -> f64;
}

/// The inverses of the blocks of a diagonal; zero in the web.
#[derive(Clone, Debug, Default)]
pub struct Inverses {
    /// `xx, yy, zz`, and `xy, yz, zx`.
    parts: [Vec<Single>; 2],
}

impl Inverses {
    /// Makes room for so many, each of which must then be written.
    pub fn resize(&mut self, size: usize) {
        for part in &mut self.parts {
            part.truncate(size);
            part.resize(size.next_multiple_of(2), [0.0; 4]);
        }
    }

    /// Takes all of some others, for these of its nodes.
    pub fn copy(&mut self, nodes: Range<usize>, source: &Self) {
        for (own, source) in self.parts.iter_mut().zip(&source.parts) {
            own[nodes.clone()].copy_from_slice(&source[..nodes.len()]);
        }
    }

    /// Inverts a symmetric block, which must not be nearly singular. False unless it is positive definite.
    #[inline]
    pub fn set(&mut self, node: usize, block: &DMat3) -> bool {
        let [a, b, c] = [block.x_axis, block.y_axis, block.z_axis];
        let (first, last) = (b.cross(c), a.x * b.y - a.y * a.y);
        let scale = a.dot(first).recip();
        self.parts[0][node] = narrow(DVec3::new(first.x, a.x * c.z - a.z * a.z, last) * scale);
        self.parts[1][node] = narrow(DVec3::new(first.y, a.y * a.z - a.x * b.z, first.z) * scale);
        a.x > 0.0 && last > 0.0 && scale > 0.0 && scale.is_finite()
    }

    /// Leaves a node to the web.
    pub fn clear(&mut self, node: usize) {
        self.parts.iter_mut().for_each(|part| part[node] = [0.0; 4]);
    }
}

/// A vector in single precision.
#[inline]
pub fn narrow(vector: DVec3) -> Single {
    [vector.x as f32, vector.y as f32, vector.z as f32, 0.0]
}

/// And back.
#[inline]
pub fn widen([x, y, z, _]: Single) -> DVec3 {
    DVec3::new(x.into(), y.into(), z.into())
}

/// Scratch memory for systems of any size. Its vectors are filled up to an even length.
#[derive(Debug, Default)]
pub struct Split {
    residual: Vec<Single>,
    direction: Vec<Single>,
    /// `M p`.
    pushed: Vec<Single>,
    /// Holds `z`, and then `A p`.
    image: Vec<Single>,
    solution: Vec<Single>,
    /// On the web: `z`, `p` and `x`.
    web: [Vec<DVec3>; 3],
}

impl Split {
    /// Solves from zero, in at most `limit` iterations, as [`conjugate_gradients`](crate::conjugate_gradients)
    /// does. `excess` is that of `rhs`.
    pub fn solve(
        &mut self,
        (parts, inverses, web): (&mut impl Parts, &Inverses, &[u32]),
        (rhs, mut excess): (&[DVec3], f64),
        solution: &mut [DVec3],
        limit: usize,
    ) -> Outcome {
        let size = rhs.len();
        let scale = rhs
            .iter()
            .fold(DVec3::ZERO, |most, own| most.max(own.abs()))
            .max_element();
        let mut outcome = Outcome {
            iterations: 0,
            end: End::Solved,
        };
        if scale == 0.0 {
            solution.fill(DVec3::ZERO);
            return outcome;
        }
        self.begin(rhs, scale, web.len());
        let mut energy = self.advance(0.0, (parts, inverses, web));
        let (first, mut measured, mut kept) = (energy, energy, 0.0);
        outcome.end = loop {
            outcome.iterations += 1;
            self.turn(kept);
            parts.couple(&self.direction[..size], &mut self.image[..size]);
            let curvature = dispatch!(complete(&mut self.image, &self.pushed, &self.direction));
            let step = energy / curvature;
            if !(curvature > 0.0 && step > 0.0 && step.is_finite()) {
                if outcome.iterations == 1 {
                    self.solution.clone_from(&self.direction);
                    self.web.swap(1, 2);
                }
                break End::Indefinite;
            }
            let next = self.advance(step, (parts, inverses, web));
            (kept, energy) = (next / energy, next);
            if energy <= EXHAUSTED * first {
                break End::Solved;
            }
            if excess * (energy / measured).sqrt() <= HOPE {
                write(&self.residual, scale, solution);
                (excess, measured) = (parts.excess(solution), energy);
                if excess <= 1.0 {
                    break End::Solved;
                }
            }
            if outcome.iterations >= limit {
                break End::Limit;
            }
        };
        write(&self.solution, scale, solution);
        (web.iter().zip(&self.web[2]))
            .for_each(|(&node, &own)| solution[node as usize] = own * scale);
        outcome
    }

    fn begin(&mut self, rhs: &[DVec3], scale: f64, web_size: usize) {
        let Self {
            residual,
            direction,
            pushed,
            image,
            solution,
            web,
        } = self;
        for vector in [&mut *residual, direction, pushed, image, solution] {
            zero(vector, rhs.len());
        }
        let shrinking = scale.recip();
        (residual.iter_mut().zip(rhs)).for_each(|(own, &force)| *own = narrow(force * shrinking));
        for vector in web {
            vector.clear();
            vector.resize(web_size, DVec3::ZERO);
        }
    }

    /// Makes the next direction, which keeps a share of the last.
    fn turn(&mut self, kept: f64) {
        dispatch!(blend(&mut self.direction, kept as f32, &self.image));
        dispatch!(blend(&mut self.pushed, kept as f32, &self.residual));
        let [image, direction, _] = &mut self.web;
        (direction.iter_mut().zip(image)).for_each(|(own, image)| *own = *image + *own * kept);
    }

    /// Takes a step along the direction, finds `z`, and returns `r . z`.
    fn advance(
        &mut self,
        step: f64,
        (parts, inverses, web): (&mut impl Parts, &Inverses, &[u32]),
    ) -> f64 {
        let mut energy = dispatch!(advance(self, step as f32, inverses));
        let [image, direction, solution] = &mut self.web;
        for (place, &node) in web.iter().enumerate() {
            solution[place] += direction[place] * step;
            image[place] = widen(self.residual[node as usize]);
        }
        parts.solve_web(image);
        for (&node, &value) in web.iter().zip(&*image) {
            energy += value.dot(widen(self.residual[node as usize]));
            self.image[node as usize] = narrow(value);
        }
        energy
    }
}

fn zero(vector: &mut Vec<Single>, size: usize) {
    vector.clear();
    vector.resize(size.next_multiple_of(2), [0.0; 4]);
}

fn write(vector: &[Single], scale: f64, wide: &mut [DVec3]) {
    (wide.iter_mut().zip(vector)).for_each(|(wide, &own)| *wide = widen(own) * scale);
}

#[inline(always)]
fn pairs(vector: &[Single]) -> &[Pair] {
    vector.as_chunks().0
}

#[inline(always)]
fn pairs_mut(vector: &mut [Single]) -> &mut [Pair] {
    vector.as_chunks_mut().0
}

/// `own = other + kept own`
#[inline(always)]
fn blend(lanes: impl Pairs, own: &mut [Single], kept: f32, other: &[Single]) {
    for (own, other) in pairs_mut(own).iter_mut().zip(pairs(other)) {
        *own =
            lanes.release(lanes.plus_times(lanes.hold(other), lanes.every(kept), lanes.hold(own)));
    }
}

/// Adds `M p` to `N p`, and returns the product of that with `p`.
#[inline(always)]
fn complete(
    lanes: impl Pairs,
    image: &mut [Single],
    pushed: &[Single],
    direction: &[Single],
) -> f64 {
    let (image, mut total) = (pairs_mut(image), 0.0);
    let (pushed, direction) = (
        &pairs(pushed)[..image.len()],
        &pairs(direction)[..image.len()],
    );
    for first in (0..image.len()).step_by(RUN) {
        let mut sum = lanes.every(0.0);
        for at in first..image.len().min(first + RUN) {
            let whole = lanes.plus(lanes.hold(&image[at]), lanes.hold(&pushed[at]));
            sum = lanes.plus(sum, lanes.times(whole, lanes.hold(&direction[at])));
            image[at] = lanes.release(whole);
        }
        total += lanes.total(sum);
    }
    total
}

#[inline(always)]
fn advance(lanes: impl Pairs, split: &mut Split, step: f32, inverses: &Inverses) -> f64 {
    let (residual, mut total) = (pairs_mut(&mut split.residual), 0.0);
    let count = residual.len();
    let image = &mut pairs_mut(&mut split.image)[..count];
    let solution = &mut pairs_mut(&mut split.solution)[..count];
    let direction = &pairs(&split.direction)[..count];
    let (along, across) = (
        &pairs(&inverses.parts[0])[..count],
        &pairs(&inverses.parts[1])[..count],
    );
    let (forward, back) = (lanes.every(step), lanes.every(-step));
    for first in (0..count).step_by(RUN) {
        let mut sum = lanes.every(0.0);
        for at in first..count.min(first + RUN) {
            let moved = lanes.plus_times(
                lanes.hold(&solution[at]),
                forward,
                lanes.hold(&direction[at]),
            );
            let left = lanes.plus_times(lanes.hold(&residual[at]), back, lanes.hold(&image[at]));
            let across = lanes.hold(&across[at]);
            let solved = lanes.previous(lanes.times(across, left));
            let solved = lanes.plus_times(solved, across, lanes.next(left));
            let solved = lanes.plus_times(solved, lanes.hold(&along[at]), left);
            sum = lanes.plus(sum, lanes.times(solved, left));
            solution[at] = lanes.release(moved);
            (residual[at], image[at]) = (lanes.release(left), lanes.release(solved));
        }
        total += lanes.total(sum);
    }
    total
}
