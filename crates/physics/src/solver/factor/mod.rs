//! The preconditioner of an island's Hessian, kept for later ones: a Cholesky factor, or a multigrid
//! cycle if the island holds a solid that is too large for one.

mod assembly;
mod cycle;
mod direct;
mod springs;

use std::sync::Arc;

use glam::DVec3;
use pliant_linear::NotPositiveDefinite;
use pliant_linear::multigrid::Cycles;
use serde::{Deserialize, Serialize};

use super::system::System;
use crate::bodies::{Hold, Plan, Scales};
use crate::reuse::refill;
use cycle::Cycle;
use direct::Direct;

/// Scratch memory. What it held before never affects a result.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    factors: pliant_linear::Workspace,
    direct: direct::Room,
    cycles: Cycles,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Factor {
    pub(super) bodies: Vec<usize>,
    holds: Vec<Hold>,
    scales: Vec<Scales>,
    plans: Vec<Option<Plan>>,
    method: Method,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Method {
    /// While it is being made.
    #[default]
    None,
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
    ) -> Result<Arc<Self>, NotPositiveDefinite> {
        let is_cycled = plans(system).any(|plan| plan.is_some());
        let mut shared = old.filter(|_| !is_cycled).unwrap_or_default();
        let factor = Arc::make_mut(&mut shared);
        factor.method = if is_cycled {
            Method::Cycle(Cycle::new(system, shift, &mut workspace.cycles)?)
        } else {
            let old = match std::mem::take(&mut factor.method) {
                Method::Direct(direct) => Some(direct),
                _ => None,
            };
            let room = (&mut workspace.direct, &mut workspace.factors);
            Method::Direct(Direct::new(system, old, shift, room)?)
        };
        let members = system.members.iter();
        refill(
            &mut factor.bodies,
            members.clone().map(|member| member.body),
        );
        refill(
            &mut factor.scales,
            members.map(|member| member.mover.scales()),
        );
        refill(&mut factor.plans, plans(system));
        factor.holds.clone_from(&system.holds);
        Ok(shared)
    }

    /// The cost of a new one, in iterations of conjugate gradients.
    pub(super) fn price(&self) -> f64 {
        match &self.method {
            Method::Direct(direct) => direct.price(),
            _ => cycle::PRICE,
        }
    }

    /// The most iterations that are worth taking on a fresh one.
    pub(super) fn patience(&self) -> usize {
        match self.method {
            Method::Direct(_) => direct::PATIENCE,
            _ => cycle::PATIENCE,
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
            Method::None => false,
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
            Method::Direct(direct) => direct.follow(
                system,
                budget,
                (&mut workspace.direct, &mut workspace.factors),
            ),
            Method::None => None,
            Method::Cycle(cycle) => {
                system.prepare_matrices(projected, |mover| mover.levels().is_none());
                cycle
                    .follow(system, &mut workspace.cycles)
                    .ok()
                    .map(|()| 0.0)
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
            Method::Cycle(cycle) => cycle.solve(system, x, &mut workspace.cycles),
            Method::None => {}
        }
    }
}

/// For each member, how a cycle takes it, unless by its matrix.
fn plans(system: &System) -> impl Iterator<Item = Option<Plan>> {
    (system.members.iter()).map(|member| Some(member.mover.levels()?.0))
}
