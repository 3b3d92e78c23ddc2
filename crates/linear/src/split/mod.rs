//! Conjugate gradients in single precision for `(M + L + U + R) x = b`.
//!
//! `M` is a block diagonal plus a web of springs on a few nodes, which may be very stiff. `L` and `U`
//! are the two triangles of the bodies that are swept, and `R` is the rest. The preconditioner is that of
//! symmetric Gauss-Seidel, `F M^-1 F^T`, where `F` is `M` plus the columns of `L` outside the web.
//!
//! By Eisenstat's trick an iteration costs one sweep of each triangle, and no product. It keeps
//! `s = M F^-1 r` in place of the residual `r`, `y = M^-1 s`, and a direction `d = y + beta d_old`, along
//! which the solution moves by `p = F^-T M d`. As `M d = s + beta M d_old`, `M` is never multiplied by,
//! and round-off never meets a spring. The web's own part of the answer is kept in double precision.

mod couplings;
mod inverses;
mod pairs;

use glam::DVec3;

pub use couplings::{Couplings, Half};
pub use inverses::{Inverses, Window};
pub use pairs::Single;

use crate::lanes::dispatch;
use crate::{End, Outcome};
use pairs::{Pair, Pairs};

/// The pairs whose products are added up in single precision.
const RUN: usize = 256;
/// No more is gained once `s . y` has fallen by this factor.
const EXHAUSTED: f64 = 1e-14;
/// The residual is measured when `s . y` says that it is within this factor of being small enough.
const HOPE: f64 = 1.1;

/// What a solve needs besides the diagonal.
pub trait Parts {
    /// Does what [`Couplings::sweep`] does; the `product` is zero for the bodies that are not swept.
    fn sweep(
        &mut self,
        half: Half,
        inverses: Option<&Inverses>,
        x: &mut [Single],
        product: &mut [Single],
    );
    /// Overwrites `product` with `R x`, for the bodies that are not swept.
    fn couple(&mut self, x: &[Single], product: &mut [Single]);
    /// Replaces the values at the web's nodes by `M^-1` times them.
    fn solve_web(&mut self, values: &mut [DVec3]);
    /// The size of a residual, over that which will do.
    fn excess(&mut self, residual: &[DVec3]) -> f64;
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
    /// `s`.
    residual: Vec<Single>,
    /// `d`.
    direction: Vec<Single>,
    /// `M d`.
    pushed: Vec<Single>,
    /// `p`.
    stride: Vec<Single>,
    /// Holds `y`, and then the change of `s` along `p`.
    image: Vec<Single>,
    /// The other operand of a sweep.
    swept: Vec<Single>,
    solution: Vec<Single>,
    /// `U p` on the web.
    upper: Vec<Single>,
    /// On the web: `y`, `d` and `x`.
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
        // With `y` from `r` itself, the sweep finds `L F^-1 r`.
        dispatch!(advance(self, 0.0, inverses));
        let (image, swept) = (&mut self.image[..size], &mut self.swept[..size]);
        parts.sweep(Half::Lower, Some(inverses), image, swept);
        dispatch!(add(&mut self.residual, -1.0, &self.swept));
        let mut energy = self.advance(0.0, (parts, inverses, web));
        let (first, mut measured, mut kept) = (energy, energy, 0.0);
        outcome.end = loop {
            outcome.iterations += 1;
            self.turn(kept);
            self.sweep(size, (parts, inverses, web));
            let curvature = dispatch!(complete(&mut self.image, &self.pushed, &self.direction));
            let step = energy / curvature;
            if !(curvature > 0.0 && step > 0.0 && step.is_finite()) {
                if outcome.iterations == 1 {
                    self.solution.clone_from(&self.stride);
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
                self.find_residual(size, parts, web);
                write(&self.swept, scale, solution);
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
            stride,
            image,
            swept,
            solution,
            web,
            ..
        } = self;
        for vector in [
            &mut *residual,
            direction,
            pushed,
            stride,
            image,
            swept,
            solution,
        ] {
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

    /// Finds `p`, and the change of `s` along it but for `M d`. That is `L (p - v)`, plus `U p` on the web,
    /// where `v` is `F^-1 A p` outside the web.
    fn sweep(&mut self, size: usize, (parts, inverses, web): (&mut impl Parts, &Inverses, &[u32])) {
        self.stride.copy_from_slice(&self.direction);
        let (stride, image) = (&mut self.stride[..size], &mut self.image[..size]);
        parts.sweep(Half::Upper, Some(inverses), stride, image);
        self.swept.copy_from_slice(&self.stride);
        dispatch!(add(&mut self.swept, -1.0, &self.direction));
        self.upper.clear();
        for node in web.iter().map(|&node| node as usize) {
            self.swept[node] = self.stride[node];
            self.upper.push(image[node]);
        }
        parts.sweep(Half::Lower, Some(inverses), &mut self.swept[..size], image);
        for (&node, upper) in web.iter().zip(&self.upper) {
            (image[node as usize].iter_mut().zip(upper)).for_each(|(own, upper)| *own += upper);
        }
        parts.couple(&self.stride[..size], image);
    }

    /// Leaves `r = F y` in `swept`.
    fn find_residual(&mut self, size: usize, parts: &mut impl Parts, web: &[u32]) {
        self.stride.copy_from_slice(&self.image);
        (web.iter()).for_each(|&node| self.stride[node as usize] = [0.0; 4]);
        let (outside, swept) = (&mut self.stride[..size], &mut self.swept[..size]);
        parts.sweep(Half::Lower, None, outside, swept);
        dispatch!(add(&mut self.swept, 1.0, &self.residual));
    }

    /// Takes a step along the direction, finds `y`, and returns `s . y`.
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

/// `own += share other`
#[inline(always)]
fn add(lanes: impl Pairs, own: &mut [Single], share: f32, other: &[Single]) {
    for (own, other) in pairs_mut(own).iter_mut().zip(pairs(other)) {
        *own =
            lanes.release(lanes.plus_times(lanes.hold(own), lanes.every(share), lanes.hold(other)));
    }
}

/// Adds `M d` to the image, and returns the product of that with `d`, which is `p . A p`.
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
    let stride = &pairs(&split.stride)[..count];
    let (along, across) = (
        &pairs(&inverses.parts[0])[..count],
        &pairs(&inverses.parts[1])[..count],
    );
    let (forward, back) = (lanes.every(step), lanes.every(-step));
    for first in (0..count).step_by(RUN) {
        let mut sum = lanes.every(0.0);
        for at in first..count.min(first + RUN) {
            let moved =
                lanes.plus_times(lanes.hold(&solution[at]), forward, lanes.hold(&stride[at]));
            let left = lanes.plus_times(lanes.hold(&residual[at]), back, lanes.hold(&image[at]));
            let inverse = [lanes.hold(&along[at]), lanes.hold(&across[at])];
            let solved = inverses::times(lanes, inverse, left);
            sum = lanes.plus(sum, lanes.times(solved, left));
            solution[at] = lanes.release(moved);
            (residual[at], image[at]) = (lanes.release(left), lanes.release(solved));
        }
        total += lanes.total(sum);
    }
    total
}
