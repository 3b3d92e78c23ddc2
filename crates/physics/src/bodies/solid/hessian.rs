//! A solid's Hessian, and the forms in which a preconditioner takes it.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pliant_linear::multigrid::{Part, Transfer};
use pliant_linear::{BlockMatrix, Pattern, block_size};

use super::SolidMover;
use super::mover::motion;
use crate::bodies::Leveled;
use crate::elasticity::{Grid, GridTangent, Tangent};
use crate::model::Elements;

/// The most that a node's stiffness may exceed its inertia in a tangent of single precision.
const MOST_ROUNDED: f64 = 1e6;
/// The same for assembled matrices, whose round-off resists a translation too.
const MOST_ROUNDED_ASSEMBLED: f64 = 3e5;
/// The same for a solid on which the smoother alone is faster than a factor or a cycle.
const MOST_LIMP: f64 = 100.0;
/// Threads share the product of a mesh with this many nodes.
const SHARED_NODES: usize = 2000;
/// On coarse levels a pin is a spring, this many times as stiff as its node.
const PIN_STIFFNESS: f64 = 4.0;

/// The derivative of the elements' gradient.
#[derive(Debug)]
pub(super) enum Stiffness {
    Tetrahedra(Tangent),
    /// With its matrix, which is empty unless the grid is factored whole.
    Grid(GridTangent, BlockMatrix),
}

impl Stiffness {
    pub fn new(elements: &Elements) -> Self {
        match elements {
            Elements::Tetrahedra(tets, _) => Self::Tetrahedra(Tangent::new(tets)),
            Elements::Grid(_) => Self::Grid(
                GridTangent::default(),
                BlockMatrix::zeros(Arc::new(Pattern::new(0, []))),
            ),
        }
    }

    pub fn matrix(&self) -> &BlockMatrix {
        match self {
            Self::Tetrahedra(tangent) => tangent.compact(),
            Self::Grid(_, matrix) => matrix,
        }
    }

    pub fn multiply_add(&self, elements: &Elements, x: &[DVec3], sum: &mut [DVec3]) {
        match (self, elements) {
            (Self::Tetrahedra(tangent), _) if x.len() > SHARED_NODES => {
                tangent.multiply_add_shared(elements.ladder().neighbours(0), x, sum)
            }
            (Self::Tetrahedra(tangent), _) => tangent.multiply_add(x, sum),
            (Self::Grid(tangent, _), Elements::Grid(grid)) => grid.multiply_add(tangent, x, sum),
            _ => unreachable!("a grid's tangent belongs to a grid"),
        }
    }
}

impl SolidMover {
    /// Whether the nodes are so near to where the tangent was found that it still serves. Most of a step's
    /// iterations only settle its contacts. The stiffer the body, the less a tangent may be turned before
    /// its error outweighs inertia.
    fn keeps_tangent(&self, unknowns: &[DVec3]) -> bool {
        let moves = || {
            unknowns
                .iter()
                .zip(&self.stiffened_at)
                .map(|(&now, &then)| now - then)
        };
        let mean = moves().sum::<DVec3>() / unknowns.len() as f64;
        let limit = self.solid.spacing.powi(2) / (1.0 + self.stiffness_over_inertia());
        !self.stiffened_at.is_empty() && moves().all(|own| own.distance_squared(mean) < limit)
    }

    pub(super) fn stiffen(&mut self, unknowns: &[DVec3], projected: bool) {
        if projected == self.projected && self.keeps_tangent(unknowns) {
            return;
        }
        unknowns.clone_into(&mut self.stiffened_at);
        self.split.is_current = false;
        let ratio = self.stiffness_over_inertia();
        let is_cycled = self.plan.is_some() && !self.is_limp();
        let motion = motion(&self.start, unknowns, self.scheme);
        match (&mut self.stiffness, &self.solid.elements) {
            (Stiffness::Tetrahedra(tangent), Elements::Tetrahedra(tets, _)) => {
                tets.tangent(
                    &self.materials,
                    motion,
                    projected,
                    tangent,
                    &mut self.scratch,
                );
                tangent.round(is_cycled && ratio <= MOST_ROUNDED_ASSEMBLED);
            }
            (Stiffness::Grid(tangent, _), Elements::Grid(grid)) => {
                tangent.is_precise = ratio > MOST_ROUNDED;
                grid.tangent(&self.materials, motion, projected, tangent);
            }
            _ => unreachable!("a solid's tangent and elements are of one kind"),
        }
    }

    pub(super) fn write_matrix(&mut self, unknowns: &[DVec3], projected: bool) {
        let motion = motion(&self.start, unknowns, self.scheme);
        match (&mut self.stiffness, &self.solid.elements) {
            (Stiffness::Tetrahedra(tangent), Elements::Tetrahedra(tets, _)) => {
                tets.compact(
                    &self.materials,
                    motion,
                    projected,
                    tangent,
                    &mut self.scratch,
                );
            }
            _ if self.plan.is_none() => self.write_grid_matrix(),
            _ => return,
        }
        self.write_pulls();
    }

    pub(super) fn write_grid_matrix(&mut self) {
        if let (Stiffness::Grid(tangent, matrix), Elements::Grid(grid)) =
            (&mut self.stiffness, &self.solid.elements)
        {
            match matrix.pattern().size() == self.start.len() {
                true => matrix.blocks_mut().fill(DMat3::ZERO),
                false => *matrix = BlockMatrix::zeros(Arc::clone(grid.ladder().pattern(0))),
            }
            grid.add_matrix(tangent, 0, matrix);
        }
    }

    pub(super) fn write_pulls(&mut self) {
        let pattern = self.stiffness.matrix().pattern();
        self.pull_entries.clear();
        for (terms, stiffness) in self.pulls.springs(&self.solid) {
            self.pull_entries.resize(pattern.columns().len(), 0.0);
            for (slot, weight) in products(terms, pattern) {
                self.pull_entries[slot] += stiffness * weight;
            }
        }
    }

    /// Whether inertia holds it about as firmly as anything else does.
    pub fn is_limp(&self) -> bool {
        self.may_be_limp && self.stiffness_over_inertia() <= MOST_LIMP
    }

    /// Of the stiffest node.
    fn stiffness_over_inertia(&self) -> f64 {
        let stiffening = self.material.stiffening(self.scheme.viscous_step());
        let whole = stiffening * self.node_stiffness.greatest * self.start.len() as f64
            + self.pulls.stiffness;
        whole / (self.inertial_stiffness() * self.density.mass.volume)
    }

    fn grid(&self) -> (&Grid, &GridTangent) {
        match (&self.solid.elements, &self.stiffness) {
            (Elements::Grid(grid), Stiffness::Grid(tangent, _)) => (grid, tangent),
            _ => unreachable!("the elements are a grid"),
        }
    }
}

impl Leveled for SolidMover {
    fn add_diagonal(&self, diagonal: &mut [DMat3]) {
        match &self.stiffness {
            Stiffness::Tetrahedra(tangent) => tangent.add_diagonal(diagonal),
            Stiffness::Grid(tangent, _) => self.grid().0.add_diagonal(tangent, diagonal),
        }
        for (block, share) in diagonal.iter_mut().zip(&self.density.mass.shares) {
            *block += DMat3::IDENTITY * (self.inertial_stiffness() * share);
        }
        for (terms, stiffness) in self.pulls.springs(&self.solid) {
            for &(node, weight) in terms {
                diagonal[node as usize] += DMat3::IDENTITY * (stiffness * weight * weight);
            }
        }
    }

    fn coarsen(&self, depth: usize, diagonal: &[DMat3], whole: &dyn Fn() -> BlockMatrix) -> Part {
        let ladder = Arc::clone(self.solid.elements.ladder());
        let matrix = match self.stiffness {
            Stiffness::Tetrahedra(_) => ladder.coarsen(0, &whole()),
            Stiffness::Grid(..) => self.coarse_grid_matrix(diagonal),
        };
        match self.stiffness_over_inertia() > MOST_ROUNDED_ASSEMBLED {
            true => Part::leveled(ladder, matrix, depth),
            false => Part::rounded(ladder, matrix, depth),
        }
    }
}

impl SolidMover {
    fn coarse_grid_matrix(&self, diagonal: &[DMat3]) -> BlockMatrix {
        let (grid, tangent) = self.grid();
        let (ladder, mut matrix) = (grid.ladder(), grid.matrix(tangent, 1));
        let (transfer, pattern, blocks) =
            (ladder.transfer(0), ladder.pattern(1), matrix.blocks_mut());
        // Inertia stays lumped, which errs on the stiff side.
        for (node, share) in self.density.mass.shares.iter().enumerate() {
            for (above, weight) in transfer.above(node) {
                blocks[pattern.row(above as usize).start] +=
                    DMat3::IDENTITY * (self.inertial_stiffness() * share * weight);
            }
        }
        let mut add = |terms: &[(u32, f64)], stiffness: DMat3| {
            for (slot, weight) in products(&restricted(terms, transfer), pattern) {
                blocks[slot] += stiffness * weight;
            }
        };
        for (terms, stiffness) in self.pulls.springs(&self.solid) {
            add(terms, DMat3::IDENTITY * stiffness);
        }
        for &(node, free) in &self.holds {
            add(
                &[(node, 1.0)],
                (DMat3::IDENTITY - free) * (PIN_STIFFNESS * block_size(diagonal[node as usize])),
            );
        }
        matrix
    }
}

/// The slots of `w w^T` for the weights `w` of some nodes of one element, each with its entry.
fn products(terms: &[(u32, f64)], pattern: &Pattern) -> impl Iterator<Item = (usize, f64)> {
    terms.iter().flat_map(move |&(a, first)| {
        let later = terms.iter().filter(move |term| a <= term.0);
        later.filter_map(move |&(b, second)| Some((pattern.slot(a, b)?, first * second)))
    })
}

/// The weights of a point on the next coarser level.
fn restricted(terms: &[(u32, f64)], transfer: &Transfer) -> Vec<(u32, f64)> {
    let mut coarse: Vec<(u32, f64)> = Vec::with_capacity(8);
    for &(node, weight) in terms {
        for (above, share) in transfer.above(node as usize) {
            match coarse.iter_mut().find(|term| term.0 == above) {
                Some(term) => term.1 += weight * share,
                None => coarse.push((above, weight * share)),
            }
        }
    }
    coarse
}
