//! The preconditioner of an island's Hessian, kept for later ones: a Cholesky factor, or a multigrid
//! cycle if the island holds a large grid.

mod assembly;
mod cycle;
mod direct;
mod springs;

use std::sync::Arc;

use glam::DVec3;
use pliant_linear::NotPositiveDefinite;
use pliant_linear::multigrid::Cycles;

use super::system::System;
use crate::bodies::{Hold, Plan, Scales};
use cycle::Cycle;
use direct::Direct;

/// Scratch memory. What it held before never affects a result.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    factors: pliant_linear::Workspace,
    cycles: Cycles,
}

#[derive(Clone, Debug)]
pub(crate) struct Factor {
    pub(super) bodies: Vec<usize>,
    holds: Vec<Hold>,
    scales: Vec<Scales>,
    plans: Vec<Option<Plan>>,
    method: Method,
}

#[derive(Clone, Debug)]
enum Method {
    Direct(Direct),
    Cycle(Cycle),
}

impl Factor {
    /// For the assembled Hessian, with the diagonal of what is factored raised by the share `shift`.
    pub(super) fn new(
        system: &System,
        old: Option<Arc<Self>>,
        shift: f64,
        workspace: &mut Workspace,
    ) -> Result<Self, NotPositiveDefinite> {
        let plans: Vec<_> = plans(system).collect();
        let method = if plans.iter().any(Option::is_some) {
            drop(old);
            Method::Cycle(Cycle::new(system, shift, workspace)?)
        } else {
            let old = old.and_then(|old| match Arc::unwrap_or_clone(old).method {
                Method::Direct(direct) => Some(direct),
                Method::Cycle(_) => None,
            });
            Method::Direct(Direct::new(system, old, shift, &mut workspace.factors)?)
        };
        let members = system.members.iter();
        Ok(Self {
            bodies: members.clone().map(|member| member.body).collect(),
            holds: system.holds.clone(),
            scales: members.map(|member| member.mover.scales()).collect(),
            plans,
            method,
        })
    }

    /// The cost of a new one, in iterations of conjugate gradients.
    pub(super) fn price(&self) -> f64 {
        match &self.method {
            Method::Direct(direct) => direct.price(),
            Method::Cycle(_) => cycle::PRICE,
        }
    }

    /// The most iterations that are worth taking on a fresh one.
    pub(super) fn patience(&self) -> usize {
        match self.method {
            Method::Direct(_) => direct::PATIENCE,
            Method::Cycle(_) => cycle::PATIENCE,
        }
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
        let is_worth_keeping = match &self.method {
            Method::Direct(direct) => direct.is_worth_keeping(),
            Method::Cycle(cycle) => cycle.is_worth_keeping(),
        };
        same && is_worth_keeping
            && self.holds == system.holds
            && plans(system).eq(self.plans.iter().copied())
    }

    /// Follows what has changed in the Hessian, as far as that is cheap, and returns the cost in
    /// iterations. `None` if that would cost more than `budget`, or fails; only a new one will then do.
    pub(super) fn follow(
        &mut self,
        system: &mut System,
        projected: bool,
        budget: f64,
        workspace: &mut Workspace,
    ) -> Option<f64> {
        match &mut self.method {
            Method::Direct(direct) => direct.follow(system, budget, &mut workspace.factors),
            Method::Cycle(cycle) => {
                system.prepare_matrices(projected);
                cycle.follow(system, workspace).ok().map(|()| 0.0)
            }
        }
    }

    /// Makes it more surely positive definite. False if it is sure to be.
    pub(super) fn soften(&mut self) -> bool {
        let Method::Cycle(cycle) = &mut self.method else {
            return false;
        };
        cycle.soften();
        true
    }

    /// Replaces `x` by about the Hessian's inverse times `x`.
    pub(super) fn solve(&self, system: &System, x: &mut [DVec3], workspace: &mut Workspace) {
        match &self.method {
            Method::Direct(direct) => direct.solve(system, x, &mut workspace.factors),
            Method::Cycle(cycle) => cycle.solve(system, x, workspace),
        }
    }
}

fn plans(system: &System) -> impl Iterator<Item = Option<Plan>> {
    system
        .members
        .iter()
        .map(|member| Some(member.mover.levels()?.0))
}
