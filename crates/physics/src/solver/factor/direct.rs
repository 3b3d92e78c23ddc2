//! A Cholesky factor of an island's Hessian, kept as the preconditioner of later ones.
//!
//! Two things would soon spoil an old factor, and both are followed cheaply. A body that has turned
//! by `Q` is served by `Q (L L^T)^-1 Q^T`. A constraint's spring that has come, gone or changed is
//! put right by a rank-one update, as it may be far stiffer than the bodies.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pliant_linear::{Cholesky, NotPositiveDefinite, SpareMatrix, Workspace};
use serde::{Deserialize, Serialize};

use super::assembly;
use super::springs::{self, Plan, Spring};
use crate::reuse::{Refilled, fill, refill};
use crate::solver::system::{System, release};

/// How much faster the operations of a factorisation run than those of a solve.
const FACTOR_SPEED: f64 = 2.0;
/// The most iterations on a fresh factor. One will do, unless a solid is nearly incompressible.
pub(super) const PATIENCE: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Direct {
    cholesky: Cholesky,
    /// Each body's, when it was factored.
    orientations: Vec<Option<DMat3>>,
    /// How each body has turned since.
    turns: Vec<Option<DMat3>>,
    /// The springs that it holds, sorted.
    springs: Refilled<Spring>,
}

/// Scratch memory. What it held before never affects a result.
#[derive(Debug, Default)]
pub(super) struct Room {
    matrix: SpareMatrix,
    wanted: Refilled<Spring>,
    plan: Plan,
}

impl Direct {
    /// Factors the assembled Hessian, its diagonal raised by the share `shift`.
    pub(super) fn new(
        system: &System,
        old: Option<Self>,
        shift: f64,
        (room, workspace): (&mut Room, &mut Workspace),
    ) -> Result<Self, NotPositiveDefinite> {
        let old = old.filter(|old| assembly::fits(system, old.cholesky.analysis().pattern()));
        let mut factor = old.unwrap_or_else(|| Self {
            cholesky: Cholesky::new(Arc::new(assembly::analyse(system))),
            orientations: Vec::new(),
            turns: Vec::new(),
            springs: Refilled::default(),
        });
        fill(&mut factor.turns, system.members.len(), None);
        springs::gather(system, &factor.turns, &mut factor.springs);
        let matrix = room.matrix.zeros(factor.cholesky.analysis().pattern());
        assembly::write(system, &factor.springs, shift, matrix);
        factor.cholesky.factor(matrix, workspace)?;
        if factor.is_worth_keeping() {
            refill(&mut factor.orientations, orientations(system));
        }
        Ok(factor)
    }

    /// The cost of a new factor, in iterations of conjugate gradients.
    pub(super) fn price(&self) -> f64 {
        let analysis = self.cholesky.analysis();
        let assembly = 100.0 * analysis.pattern().columns().len() as f64;
        (analysis.factor_flops() / FACTOR_SPEED + assembly) / self.iteration_flops()
    }

    fn iteration_flops(&self) -> f64 {
        let analysis = self.cholesky.analysis();
        analysis.solve_flops() + 50.0 * analysis.pattern().columns().len() as f64
    }

    pub(super) fn is_worth_keeping(&self) -> bool {
        self.price() > 3.0
    }

    /// Follows the bodies' turns and the constraints' springs, and returns the cost in iterations.
    /// `None` if that would cost more than `budget`, or fails; only a new factor will then do.
    pub(super) fn follow(
        &mut self,
        system: &System,
        budget: f64,
        (Room { wanted, plan, .. }, workspace): (&mut Room, &mut Workspace),
    ) -> Option<f64> {
        let turns = orientations(system).zip(&self.orientations);
        refill(
            &mut self.turns,
            turns.map(|(now, then)| Some(now? * (*then)?.transpose())),
        );
        springs::gather(system, &self.turns, wanted);
        plan.make(&self.springs, wanted, |rows| self.cholesky.covers(rows));
        let flops = plan
            .changes
            .iter()
            .map(|change| self.cholesky.update_flops(&change.rows));
        let cost = flops.sum::<f64>() / self.iteration_flops();
        // Each spring that is left out costs about one iteration.
        if cost + plan.left_out as f64 > budget {
            return None;
        }
        self.cholesky.update(&plan.changes, workspace).ok()?;
        std::mem::swap(&mut self.springs, &mut plan.held);
        Some(cost)
    }

    /// Replaces `x` by about the Hessian's inverse times `x`.
    pub(super) fn solve(&self, system: &System, x: &mut [DVec3], workspace: &mut Workspace) {
        let turn = |x: &mut [DVec3], back: bool| {
            for (member, turn) in system.members.iter().zip(&self.turns) {
                if let Some(turn) = turn.map(|turn| if back { turn.transpose() } else { turn }) {
                    x[member.blocks.clone()]
                        .iter_mut()
                        .for_each(|part| *part = turn * *part);
                }
            }
        };
        turn(x, true);
        self.cholesky.solve(x, workspace);
        turn(x, false);
        release(&system.holds, x);
    }
}

fn orientations(system: &System) -> impl Iterator<Item = Option<DMat3>> {
    let members = system.members.iter();
    members.map(|member| {
        member
            .mover
            .orientation(&system.current.unknowns[member.blocks.clone()])
    })
}
