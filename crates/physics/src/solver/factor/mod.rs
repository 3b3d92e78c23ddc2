//! A Cholesky factor of an island's Hessian, kept as the preconditioner of later ones.
//!
//! Two things would soon spoil an old factor, and both are followed cheaply. A body that has turned
//! by `Q` is served by `Q (L L^T)^-1 Q^T`. A constraint's spring that has come, gone or changed is
//! put right by a rank-one update, as it may be far stiffer than the bodies.

mod assembly;
mod springs;

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pliant_linear::{Cholesky, NotPositiveDefinite, Workspace};

use super::system::{System, release};
use crate::bodies::{Hold, Scales};
use springs::Spring;

/// How much faster the operations of a factorisation run than those of a solve.
const FACTOR_SPEED: f64 = 2.0;

#[derive(Clone, Debug)]
pub(crate) struct Factor {
    pub(super) bodies: Vec<usize>,
    cholesky: Cholesky,
    holds: Vec<Hold>,
    scales: Vec<Scales>,
    /// Each body's, when it was factored.
    orientations: Vec<Option<DMat3>>,
    /// How each body has turned since.
    turns: Vec<Option<DMat3>>,
    /// The springs that it holds, sorted.
    springs: Vec<Spring>,
}

impl Factor {
    /// Factors the assembled Hessian, its diagonal raised by the share `shift`.
    pub(super) fn new(
        system: &System,
        old: Option<Arc<Self>>,
        shift: f64,
        workspace: &mut Workspace,
    ) -> Result<Self, NotPositiveDefinite> {
        let old = old.filter(|old| assembly::fits(system, old.cholesky.analysis().pattern()));
        let mut cholesky = match old.map(Arc::try_unwrap) {
            Some(Ok(old)) => old.cholesky,
            Some(Err(shared)) => Cholesky::new(shared.cholesky.analysis().clone()),
            None => Cholesky::new(Arc::new(assembly::analyse(system))),
        };
        let turns = vec![None; system.members.len()];
        let springs = springs::gather(system, &turns);
        let matrix = assembly::matrix(
            system,
            &springs,
            cholesky.analysis().pattern().clone(),
            shift,
        );
        cholesky.factor(&matrix, workspace)?;
        let mut factor = Self {
            bodies: system.members.iter().map(|member| member.body).collect(),
            cholesky,
            holds: system.holds.clone(),
            scales: system
                .members
                .iter()
                .map(|member| member.mover.scales())
                .collect(),
            orientations: Vec::new(),
            turns,
            springs,
        };
        if factor.is_worth_keeping() {
            factor.orientations = orientations(system).collect();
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

    fn is_worth_keeping(&self) -> bool {
        self.price() > 3.0
    }

    /// Whether it was made for these holds, and about this step and these materials.
    pub(super) fn suits(&self, system: &System) -> bool {
        let near = |a: f64, b: f64| a <= 1.5 * b && b <= 1.5 * a;
        let same = system
            .members
            .iter()
            .zip(&self.scales)
            .all(|(member, then)| {
                let now = member.mover.scales();
                near(now.inertial_compliance, then.inertial_compliance)
                    && near(now.elastic_compliance, then.elastic_compliance)
            });
        same && self.is_worth_keeping() && self.holds == system.holds
    }

    /// Follows the bodies' turns and the constraints' springs, and returns the cost in iterations.
    /// `None` if that would cost more than `budget`, or fails; only a new factor will then do.
    pub(super) fn follow(
        &mut self,
        system: &System,
        budget: f64,
        workspace: &mut Workspace,
    ) -> Option<f64> {
        let turns = orientations(system).zip(&self.orientations);
        self.turns = turns
            .map(|(now, then)| Some(now? * (*then)?.transpose()))
            .collect();
        let wanted = springs::gather(system, &self.turns);
        let plan = springs::plan(&self.springs, wanted, |rows| self.cholesky.covers(rows));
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
        self.springs = plan.held;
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
