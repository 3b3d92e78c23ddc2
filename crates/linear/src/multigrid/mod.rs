//! A multigrid cycle, as a preconditioner of conjugate gradients for `K + S`.
//!
//! `K` has a [`Part`] for each body, and `S` is a sum of [`Springs`]. The finest level is known only
//! by its products and its diagonal. Bodies with a [`Ladder`] are coarsened by Galerkin's rule, the springs with
//! them, and other parts pass unchanged to the bottom, which is factored. The cycle is symmetric,
//! and positive definite as long as the smoother converges, however old the coarse matrices are.
//!
//! Coarse cells are too stiff to bend a limb, which a V-cycle pays for on every level. So below the
//! finest, where it costs little, the cycle is a W.

mod bottom;
mod ladder;
mod part;
mod room;
mod selection;
mod smoother;
mod springs;
mod transfer;

use std::ops::Range;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use ladder::Ladder;
pub use part::Part;
pub use room::Cycles;
pub use springs::Springs;
pub use transfer::Transfer;

use crate::threads::share_zipped;
use crate::{BlockMatrix, Cholesky, NotPositiveDefinite};
use room::{Room, Vectors};
use smoother::Smoother;
use springs::Web;

/// The fewest nodes for which it pays to wake a thread.
const SHARE: usize = 1024;
/// Lanczos's estimates are from below.
const MARGIN: f64 = 1.1;

/// How much a cycle smooths.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Smoothing {
    /// The sweeps on the way down, and again on the way up; one at least.
    pub sweeps: usize,
    /// The weight of Jacobi's method, in place of Chebyshev's. It is kept to where it converges.
    pub damping: Option<f64>,
    /// The sweeps on the coarsest level, in place of its factor.
    pub bottom_sweeps: Option<usize>,
}

/// The finest level.
pub trait Finest {
    /// Overwrites `product` with `(K + S) x`, [released](Self::release).
    fn multiply(&self, x: &[DVec3], product: &mut [DVec3]);
    /// Removes the parts of a vector that lie along held directions.
    fn release(&self, vector: &mut [DVec3]);
}

/// The levels of a cycle.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Multigrid {
    /// None if the finest level is the only one, which is then only smoothed.
    parts: Vec<Part>,
    smoothing: Smoothing,
    smoothers: Vec<Smoother>,
    /// On the spectrum of each level that is smoothed.
    bounds: Vec<f64>,
    bottom: Option<Cholesky>,
    bottom_web: Web,
    /// Whether the bottom's factor is of the present parts, and of no springs.
    is_bottom_bare: bool,
}

impl Multigrid {
    /// It is of no use until [`prepare`](Self::prepare) has succeeded.
    pub fn new(parts: Vec<Part>, smoothing: Smoothing) -> Self {
        Self {
            parts,
            smoothing,
            smoothers: Vec::new(),
            bounds: Vec::new(),
            bottom: None,
            bottom_web: Web::default(),
            is_bottom_bare: false,
        }
    }

    /// The matrix of a part, to be changed, if that is [flat](Part::flat).
    pub fn flat_matrix(&mut self, part: usize) -> Option<&mut BlockMatrix> {
        let matrix = self.parts[part].flat_matrix()?;
        self.is_bottom_bare = false;
        Some(matrix)
    }

    /// Makes the smoothers gentler, after they have been seen to diverge.
    pub fn soften(&mut self) {
        self.bounds.iter_mut().for_each(|bound| *bound *= 1.5);
    }

    /// Takes the finest level's block diagonal of `K`, and the springs, as they were written after
    /// [`Cycles::begin`]. Neither may couple a held direction to another. The bottom's diagonal is raised by
    /// the share `shift`.
    pub fn prepare(
        &mut self,
        finest: &impl Finest,
        shift: f64,
        cycles: &mut Cycles,
    ) -> Result<(), NotPositiveDefinite> {
        let Cycles {
            levels,
            springs,
            room,
        } = cycles;
        let depth = self.depth();
        levels.resize_with(levels.len().max(depth + 1), Vectors::default);
        let [mut springs, mut coarser] = springs.each_mut();
        for (level, vectors) in levels[..=depth].iter_mut().enumerate() {
            if level > 0 {
                self.restrict_springs(level - 1, springs, coarser);
                std::mem::swap(&mut springs, &mut coarser);
            }
            if level == depth && depth > 0 && self.smoothing.bottom_sweeps.is_none() {
                self.bottom_web.weave(springs);
                let is_bare = self.bottom_web.nodes.is_empty();
                if !(std::mem::take(&mut self.is_bottom_bare) && is_bare) {
                    let (old, room) =
                        (self.bottom.take(), (&mut vectors.matrix, &mut room.factors));
                    let factor = bottom::factor(&self.parts, &self.bottom_web, shift, old, room)?;
                    self.bottom = Some(factor);
                }
                self.is_bottom_bare = is_bare;
                break;
            }
            if level > 0 {
                vectors.hold(self.parts.iter().flat_map(|part| part.diagonal(level)));
            }
            if self.smoothers.len() == level {
                self.smoothers.push(Smoother::default());
            }
            self.smoothers[level].web.weave(springs);
            self.smoothers[level].renew(vectors, room)?;
            if !self.is_one_sweep() && self.bounds.len() == level {
                let bound = MARGIN * self.top_eigenvalue(finest, level, vectors, room);
                self.bounds.push(bound);
            }
        }
        Ok(())
    }

    /// Of a level whose diagonal the `vectors` hold.
    fn top_eigenvalue(
        &self,
        finest: &impl Finest,
        level: usize,
        vectors: &mut Vectors,
        room: &mut Room,
    ) -> f64 {
        let mut forces = Vec::from_iter((0..).zip(vectors.diagonal().0).map(random_force));
        if level == 0 {
            finest.release(&mut forces);
        }
        vectors.begin(&mut forces);
        drop(forces);
        let multiply = |x: &[DVec3], product: &mut [DVec3], room: &mut Room| {
            self.multiply(finest, level, x, product, room)
        };
        self.smoothers[level].top_eigenvalue(multiply, vectors, room)
    }

    /// Replaces `x` by about `(K + S)^-1 x`.
    pub fn apply(&self, finest: &impl Finest, x: &mut [DVec3], cycles: &mut Cycles) {
        match self.is_one_sweep() {
            true => self.smoothers[0].solve(x, &mut cycles.room),
            false => self.descend(finest, 0, x, &mut cycles.levels, &mut cycles.room),
        }
    }

    /// A single sweep only scales by its weight, which conjugate gradients do not feel.
    fn is_one_sweep(&self) -> bool {
        self.depth() == 0 && self.smoothing.bottom_sweeps == Some(1)
    }

    fn descend(
        &self,
        finest: &impl Finest,
        level: usize,
        x: &mut [DVec3],
        levels: &mut [Vectors],
        room: &mut Room,
    ) {
        let (Some(smoother), [vectors, deeper @ ..]) = (self.smoothers.get(level), levels) else {
            return self
                .bottom
                .iter()
                .for_each(|factor| factor.solve(x, &mut room.factors));
        };
        let Smoothing {
            sweeps,
            damping,
            bottom_sweeps,
        } = self.smoothing;
        let smooth = |sweeps: usize, vectors: &mut Vectors, x: &mut [DVec3], room: &mut Room| {
            for (sweep, weights) in
                smoother::weights(sweeps, self.bounds[level], damping).enumerate()
            {
                if sweep > 0 {
                    let [_, change, product] = vectors.parts();
                    self.multiply(finest, level, change, product, room);
                }
                smoother.sweep(weights, vectors, x, room);
            }
        };
        vectors.begin(x);
        if level == self.depth() {
            return smooth(bottom_sweeps.unwrap_or(sweeps), vectors, x, room);
        }
        smooth(sweeps, vectors, x, room);
        let visits = if level > 0 && level + 1 < self.depth() {
            2
        } else {
            1
        };
        for _ in 0..visits {
            self.correct(finest, level, x, (vectors, deeper), room);
            smooth(sweeps, vectors, x, room);
        }
    }

    /// Adds to `x` the next level's answer to the residual.
    fn correct(
        &self,
        finest: &impl Finest,
        level: usize,
        x: &mut [DVec3],
        (vectors, deeper): (&mut Vectors, &mut [Vectors]),
        room: &mut Room,
    ) {
        let mut coarse = std::mem::take(&mut vectors.coarse);
        let [residual, change, product] = vectors.parts();
        self.multiply(finest, level, change, product, room);
        share_zipped(residual, product, |residual, &product| *residual -= product);
        coarse.clear();
        coarse.resize(
            self.parts.iter().map(|part| part.size(level + 1)).sum(),
            DVec3::ZERO,
        );
        for (part, [own, next]) in self.ranges(level) {
            match part.transfer(level) {
                Some(transfer) => transfer.restrict(&residual[own], &mut coarse[next]),
                None => coarse[next].copy_from_slice(&residual[own]),
            }
        }
        self.descend(finest, level + 1, &mut coarse, deeper, room);
        for (part, [own, next]) in self.ranges(level) {
            match part.transfer(level) {
                Some(transfer) => transfer.prolong(&coarse[next], &mut change[own]),
                None => change[own].copy_from_slice(&coarse[next]),
            }
        }
        if level == 0 {
            finest.release(change);
        }
        share_zipped(x, change, |x, &change| *x += change);
        self.multiply(finest, level, change, product, room);
        vectors.coarse = coarse;
    }

    fn depth(&self) -> usize {
        self.parts.iter().map(Part::depth).max().unwrap_or(0)
    }

    /// Each part, with its unknowns on a level and on the next.
    fn ranges(&self, level: usize) -> impl Iterator<Item = (&Part, [Range<usize>; 2])> {
        self.parts.iter().scan([0; 2], move |ends, part| {
            let ranges = [0, 1].map(|next| ends[next]..ends[next] + part.size(level + next));
            *ends = [ranges[0].end, ranges[1].end];
            Some((part, ranges))
        })
    }

    fn multiply(
        &self,
        finest: &impl Finest,
        level: usize,
        x: &[DVec3],
        product: &mut [DVec3],
        room: &mut Room,
    ) {
        if level == 0 {
            return finest.multiply(x, product);
        }
        for (part, [own, _]) in self.ranges(level) {
            part.multiply(level, &x[own.clone()], &mut product[own]);
        }
        self.smoothers[level]
            .web
            .multiply_add(x, product, &mut room.part);
    }

    fn restrict_springs(&self, level: usize, springs: &Springs, coarser: &mut Springs) {
        let ranges: SmallVec<[_; 16]> = self.ranges(level).collect();
        let restricted = |(row, block): (u32, DMat3)| {
            let (part, [own, next]) =
                &ranges[ranges.partition_point(|each| each.1[0].end <= row as usize)];
            let (local, first) = (row - own.start as u32, next.start as u32);
            let above = part.transfer(level).map(|own| own.above(local as usize));
            let itself = above.is_none().then_some((local, 1.0));
            let terms = above.into_iter().flatten().chain(itself);
            terms.map(move |(node, weight)| (first + node, block * weight))
        };
        coarser.clear();
        (springs.iter()).for_each(|entries| coarser.push(entries.flat_map(restricted)));
    }
}

/// A force on a node that stirs it as much as any other, whatever its stiffness. Always the same.
fn random_force((node, diagonal): (u64, &DMat3)) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| {
        let bits = (3 * node + axis as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bits = (bits ^ bits >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        f64::from((bits >> 32) as i32) * diagonal.col(axis)[axis].sqrt()
    }))
}
