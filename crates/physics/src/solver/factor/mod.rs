//! The preconditioner of an island's Hessian, kept for later ones: a Cholesky factor, or a multigrid
//! cycle if the island holds a large grid, or its smoother alone if the island is soft for its inertia.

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
use crate::bodies::{Hold, Leveled, Plan, Scales};
use cycle::Cycle;
use direct::Direct;

/// Scratch memory. What it held before never affects a result.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    factors: pliant_linear::Workspace,
    cycles: Cycles,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Factor {
    pub(super) bodies: Vec<usize>,
    holds: Vec<Hold>,
    scales: Vec<Scales>,
    plans: Vec<Option<Plan>>,
    method: Method,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Method {
    Direct(Direct),
    Cycle(Cycle),
}

impl Factor {
    /// Brings up to date the bodies' matrices that a new one needs, after `assemble`.
    pub(super) fn prepare(system: &mut System, projected: bool) {
        if !is_limp(system) {
            system.prepare_matrices(projected);
        }
    }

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

    /// Whether it is a smoother with no levels below it, whose iterations are cheap and many.
    pub(super) fn is_smoother(&self) -> bool {
        matches!(&self.method, Method::Cycle(cycle) if !cycle.is_worth_keeping())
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

/// Whether an island has limp solids, and nothing else but rigid bodies.
fn is_limp(system: &System) -> bool {
    let solids = system
        .members
        .iter()
        .filter(|member| member.mover.scales().elastic_compliance > 0.0);
    let mut limp = solids.map(|member| member.mover.limp().is_some());
    limp.next() == Some(true) && limp.all(|is_limp| is_limp)
}

/// For each member, how a cycle takes it, unless by its matrix.
fn levels<'a>(system: &'a System) -> impl Iterator<Item = Option<(Plan, &'a dyn Leveled)>> {
    let is_limp = is_limp(system);
    system.members.iter().map(move |member| match is_limp {
        true => Some((Plan::JACOBI, member.mover.limp()?)),
        false => member.mover.levels(),
    })
}

fn plans(system: &System) -> impl Iterator<Item = Option<Plan>> {
    levels(system).map(|levels| Some(levels?.0))
}
