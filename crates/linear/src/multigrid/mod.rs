//! A multigrid cycle, as a preconditioner of conjugate gradients for `K + S`.
//!
//! `K` has a [`Part`] for each body, and `S` is a sum of [`Spring`]s. The finest level is known only
//! by its products and its diagonal. Bodies with a [`Ladder`] are coarsened by Galerkin's rule, the springs with
//! them, and other parts pass unchanged to the bottom, which is factored. The cycle is symmetric,
//! and positive definite as long as the smoother converges, however old the coarse matrices are.
//!
//! Coarse cells are too stiff to bend a limb, which a V-cycle pays for on every level. So below the
//! finest, where it costs little, the cycle is a W.

mod bottom;
mod ladder;
mod part;
mod rounded;
mod selection;
mod smoother;
mod springs;
mod transfer;

use std::ops::Range;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

pub use ladder::Ladder;
pub use part::Part;
pub use springs::Spring;
pub use transfer::Transfer;

use crate::{Cholesky, NotPositiveDefinite, Workspace};
use smoother::{Smoother, Vectors};
use springs::Web;

/// The fewest nodes for which it pays to wake a thread.
const SHARE: usize = 4096;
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

/// Scratch memory for cycles of any size. What it held before never affects a result.
#[derive(Debug, Default)]
pub struct Cycles {
    levels: Vec<Vectors>,
    /// A vector on the nodes of springs.
    web: Vec<DVec3>,
}

impl Cycles {
    /// Gives its memory back, which is as much as the finest level's diagonal takes.
    pub fn clear(&mut self) {
        self.levels.clear();
    }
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
            is_bottom_bare: false,
        }
    }

    /// Replaces a part by one with the same patterns.
    pub fn replace(&mut self, index: usize, part: Part) {
        (self.parts[index], self.is_bottom_bare) = (part, false);
    }

    /// Makes the smoothers gentler, after they have been seen to diverge.
    pub fn soften(&mut self) {
        self.bounds.iter_mut().for_each(|bound| *bound *= 1.5);
    }

    /// Takes the finest level's block `diagonal` of `K`, and the springs, neither of which couples a
    /// held direction to another. The bottom's diagonal is raised by the share `shift`.
    pub fn prepare(
        &mut self,
        finest: &impl Finest,
        (mut diagonal, mut springs): (Vec<DMat3>, Vec<Spring>),
        shift: f64,
        (cycles, workspace): (&mut Cycles, &mut Workspace),
    ) -> Result<(), NotPositiveDefinite> {
        let (depth, mut old) = (
            self.depth(),
            std::mem::take(&mut self.smoothers).into_iter(),
        );
        cycles
            .levels
            .resize_with(cycles.levels.len().max(depth + 1), Vectors::default);
        for level in 0..=depth {
            let web = Web::new(&mut springs);
            if level == depth && depth > 0 && self.smoothing.bottom_sweeps.is_none() {
                if !(self.is_bottom_bare && springs.is_empty()) {
                    self.is_bottom_bare = false;
                    self.bottom = Some(bottom::factor(
                        &self.parts,
                        &web,
                        shift,
                        self.bottom.take(),
                        workspace,
                    )?);
                    self.is_bottom_bare = springs.is_empty();
                }
                break;
            }
            if level > 0 {
                diagonal = self
                    .parts
                    .iter()
                    .flat_map(|part| part.diagonal(level))
                    .collect();
            }
            self.smoothers
                .push(Smoother::new(&diagonal, web, old.next(), workspace)?);
            if !self.is_one_sweep() && self.bounds.len() == level {
                let vectors = &mut cycles.levels[level];
                let mut forces = Vec::from_iter((0..).zip(&diagonal).map(random_force));
                drop(std::mem::take(&mut diagonal));
                if level == 0 {
                    finest.release(&mut forces);
                }
                vectors.begin(forces.into_iter());
                let multiply =
                    |x: &[DVec3], product: &mut [DVec3]| self.multiply(finest, level, x, product);
                let top = self.smoothers[level].top_eigenvalue(multiply, vectors, workspace);
                self.bounds.push(MARGIN * top);
            }
            diagonal = Vec::new();
            if level < depth {
                self.restrict_springs(level, &mut springs);
            }
        }
        Ok(())
    }

    /// Replaces `x` by about `(K + S)^-1 x`.
    pub fn apply(
        &self,
        finest: &impl Finest,
        x: &mut [DVec3],
        (cycles, workspace): (&mut Cycles, &mut Workspace),
    ) {
        match self.is_one_sweep() {
            true => self.smoothers[0].solve(x, &mut cycles.web, workspace),
            false => self.descend(finest, 0, x, &mut cycles.levels, workspace),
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
        workspace: &mut Workspace,
    ) {
        let (Some(smoother), [vectors, deeper @ ..]) = (self.smoothers.get(level), levels) else {
            return self
                .bottom
                .iter()
                .for_each(|factor| factor.solve(x, workspace));
        };
        let Smoothing {
            sweeps,
            damping,
            bottom_sweeps,
        } = self.smoothing;
        let smooth =
            |sweeps: usize, vectors: &mut Vectors, x: &mut [DVec3], workspace: &mut Workspace| {
                for (sweep, weights) in
                    smoother::weights(sweeps, self.bounds[level], damping).enumerate()
                {
                    if sweep > 0 {
                        let [_, change, product] = vectors.parts();
                        self.multiply(finest, level, change, product);
                    }
                    smoother.sweep(weights, vectors, x, workspace);
                }
            };
        vectors.begin(x.iter_mut().map(std::mem::take));
        if level == self.depth() {
            return smooth(bottom_sweeps.unwrap_or(sweeps), vectors, x, workspace);
        }
        smooth(sweeps, vectors, x, workspace);
        let visits = if level > 0 && level + 1 < self.depth() {
            2
        } else {
            1
        };
        for _ in 0..visits {
            self.correct(finest, level, x, (vectors, deeper), workspace);
            smooth(sweeps, vectors, x, workspace);
        }
    }

    /// Adds to `x` the next level's answer to the residual.
    fn correct(
        &self,
        finest: &impl Finest,
        level: usize,
        x: &mut [DVec3],
        (vectors, deeper): (&mut Vectors, &mut [Vectors]),
        workspace: &mut Workspace,
    ) {
        let [residual, change, product] = vectors.parts();
        self.multiply(finest, level, change, product);
        (residual.iter_mut().zip(&*product)).for_each(|(residual, &product)| *residual -= product);
        let mut coarse =
            vec![DVec3::ZERO; self.parts.iter().map(|part| part.size(level + 1)).sum()];
        for (part, [own, next]) in self.ranges(level) {
            match part.transfer(level) {
                Some(transfer) => transfer.restrict(&residual[own], &mut coarse[next]),
                None => coarse[next].copy_from_slice(&residual[own]),
            }
        }
        self.descend(finest, level + 1, &mut coarse, deeper, workspace);
        for (part, [own, next]) in self.ranges(level) {
            match part.transfer(level) {
                Some(transfer) => transfer.prolong(&coarse[next], &mut change[own]),
                None => change[own].copy_from_slice(&coarse[next]),
            }
        }
        if level == 0 {
            finest.release(change);
        }
        x.iter_mut()
            .zip(&*change)
            .for_each(|(x, &change)| *x += change);
        self.multiply(finest, level, change, product);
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

    fn multiply(&self, finest: &impl Finest, level: usize, x: &[DVec3], product: &mut [DVec3]) {
        if level == 0 {
            return finest.multiply(x, product);
        }
        for (part, [own, _]) in self.ranges(level) {
            part.multiply(level, &x[own.clone()], &mut product[own]);
        }
        self.smoothers[level].web.multiply_add(x, product);
    }

    fn restrict_springs(&self, level: usize, springs: &mut [Spring]) {
        let ranges: Vec<_> = self.ranges(level).collect();
        let restricted = |(row, block): (u32, DMat3)| {
            let (part, [own, next]) =
                &ranges[ranges.partition_point(|each| each.1[0].end <= row as usize)];
            let (local, first) = (row - own.start as u32, next.start as u32);
            let above = part.transfer(level).map(|own| own.above(local as usize));
            let itself = above.is_none().then_some((local, 1.0));
            let terms = above.into_iter().flatten().chain(itself);
            terms.map(move |(node, weight)| (first + node, block * weight))
        };
        for spring in springs {
            *spring = spring.entries().flat_map(restricted).collect();
        }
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
