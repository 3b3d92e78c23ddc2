//! The factor of an island's diagonal plus its springs, on the nodes that those join.
//!
//! Its structure only grows during a solve, as pairs that were pressed once are soon pressed again.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pliant_linear::{Analysis, BlockMatrix, Cholesky, Pattern, Workspace, minimum_degree};

use crate::bodies::{Hold, cut_loose};
use crate::reuse::{fill, refill};
use crate::solver::row::Row;
use crate::solver::system::System;

const OUTSIDE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct Web {
    /// For each row of the system, whether the structure has room for it. Empty before a solve.
    covered: Vec<bool>,
    /// Ascending.
    nodes: Vec<u32>,
    /// Of each block of the system among those.
    places: Vec<u32>,
    /// The pairs of places that the factor was made for, and those that are wanted; sorted.
    couplings: [Vec<u64>; 2],
    holds: Vec<Hold>,
    factor: Option<(BlockMatrix, Cholesky)>,
    workspace: Workspace,
}

impl Web {
    pub fn restart(&mut self) {
        self.covered.clear();
        self.places.clear();
    }

    /// Its nodes, and the solve on them.
    pub fn parts(&mut self) -> (&[u32], impl FnMut(&mut [DVec3])) {
        let solve = |values: &mut [DVec3]| {
            if let Some((_, factor)) = &self.factor {
                factor.solve(values, &mut self.workspace);
            }
        };
        (&self.nodes, solve)
    }

    /// With the springs of the `woven` rows. None if it is not positive definite.
    pub fn factor(
        &mut self,
        system: &System,
        woven: &[u32],
        diagonal: impl Fn(u32) -> DMat3,
    ) -> Option<()> {
        self.covered.resize(system.rows.len(), false);
        let rows = woven
            .iter()
            .map(|&row| (row as usize, &system.rows[row as usize]));
        let taut = rows.clone().filter(|own| !own.1.is_slack());
        if self.places.is_empty() || taut.clone().any(|own| !self.covered[own.0]) {
            let is_wanted = |row: &Row| !row.is_slack() || row.constraint.force != DVec3::ZERO;
            (rows.filter(|own| is_wanted(own.1))).for_each(|own| self.covered[own.0] = true);
            self.lay_out(system);
        }
        let Some((matrix, factor)) = &mut self.factor else {
            return Some(());
        };
        let (pattern, blocks) = (factor.analysis().pattern(), matrix.blocks_mut());
        blocks.fill(DMat3::ZERO);
        for (place, &node) in self.nodes.iter().enumerate() {
            blocks[pattern.row(place).start] = diagonal(node);
        }
        let slot = |a: u32, b: u32| {
            let [a, b] = [a, b].map(|node| self.places[node as usize]);
            (a <= b).then(|| pattern.slot(a, b)).flatten()
        };
        for (_, row) in taut {
            let (stiffness, weights) = (row.stiffness(), row.stencil.weights());
            if row.stencil.levers().is_empty() {
                for &(a, first) in weights {
                    for &(b, second) in weights {
                        slot(a, b).inspect(|&slot| blocks[slot] += stiffness * (first * second));
                    }
                }
                continue;
            }
            for (a, first) in row.stencil.blocks() {
                let pushed = first.transpose() * stiffness;
                for (b, second) in row.stencil.blocks() {
                    slot(a, b).inspect(|&slot| blocks[slot] += pushed * second);
                }
            }
        }
        cut_loose(&self.holds, pattern, blocks);
        factor.factor(matrix, &mut self.workspace).ok()
    }

    fn lay_out(&mut self, system: &System) {
        let rows = system.rows.iter().zip(&self.covered).filter(|own| *own.1);
        let cliques = rows.map(|(row, _)| row.stencil.nodes());
        let rigid = (system.members.iter()).filter(|own| own.mover.is_rigid());
        let places = &mut self.places;
        fill(places, system.size(), OUTSIDE);
        cliques
            .clone()
            .flatten()
            .for_each(|node| places[node as usize] = 0);
        rigid.for_each(|member| places[member.blocks.clone()].fill(0));
        self.nodes.clear();
        for (place, node) in places.iter_mut().zip(0..).filter(|own| *own.0 != OUTSIDE) {
            *place = self.nodes.len() as u32;
            self.nodes.push(node);
        }
        let holds = (system.holds.iter()).map(|&(node, free)| (places[node as usize], free));
        refill(&mut self.holds, holds.filter(|hold| hold.0 != OUTSIDE));
        let [known, wanted] = &mut self.couplings;
        wanted.clear();
        for clique in cliques {
            let clique = clique.map(|node| u64::from(places[node as usize]));
            for a in clique.clone() {
                wanted.extend(clique.clone().filter(|&b| a < b).map(|b| a << 32 | b));
            }
        }
        wanted.sort_unstable();
        wanted.dedup();
        let size = self.factor.as_ref().map_or(0, |own| own.0.pattern().size());
        if size == self.nodes.len() && wanted == known {
            return;
        }
        known.clone_from(wanted);
        self.factor = (!self.nodes.is_empty()).then(|| {
            let pairs = known.iter().map(|&pair| [(pair >> 32) as u32, pair as u32]);
            let pattern = Arc::new(Pattern::new(self.nodes.len(), pairs));
            let analysis = Analysis::new(Arc::clone(&pattern), &minimum_degree(&pattern));
            (
                BlockMatrix::zeros(pattern),
                Cholesky::new(Arc::new(analysis)),
            )
        });
    }
}
