//! Newton directions, by conjugate gradients on a kept factor.
//!
//! A factor is renewed when the work that it has wasted reaches the price of a new one, which is
//! within twice the best that foresight could do, and depends on no clock.

use std::sync::Arc;

use glam::DVec3;
use pliant_linear::{End, Krylov, Outcome, conjugate_gradients, dot};
use serde::{Deserialize, Serialize};

use super::Factor;
use super::balance::Balance;
use super::factor::Workspace;
use super::limp::Limp;
use super::system::System;
use crate::StepReport;

/// How often a cycle that proves not to be positive definite is softened.
const SOFTENINGS: usize = 4;

/// Shares of the diagonal that are tried in turn, if round-off spoils a factor.
const SHIFTS: [f64; 4] = [0.0, 1e-14, 1e-11, 1e-8];

/// An island's factor, as it is kept from one solve to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub(super) factor: Arc<Factor>,
    /// The iterations, or their worth in updates, that a fresh factor would have saved.
    waste: f64,
    /// The iterations after the first that it took, when fresh, for each digit of the residual.
    pace: f64,
}

#[derive(Debug, Default)]
pub(super) struct Direction {
    pub vector: Vec<DVec3>,
    krylov: Krylov,
    workspace: Workspace,
    limp: Limp,
}

/// What a direction must achieve.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub balance: &'a Balance,
    /// The relative residual that the linear model may leave.
    pub residual: f64,
    /// By how many digits that is below the present one.
    pub digits: f64,
    /// Whether to go straight to the positive definite Hessian.
    pub projected: bool,
}

impl Direction {
    /// To be called before each solve.
    pub fn restart(&mut self) {
        self.limp.restart();
    }

    /// Finds a direction of descent, and says whether it took the projected Hessian. `None` if even
    /// that has no factor.
    pub fn find(
        &mut self,
        system: &mut System,
        kept: &mut Option<Kept>,
        target: Target,
        work: &mut StepReport,
    ) -> Option<bool> {
        work.linear_solves += 1;
        self.vector.resize(system.size(), DVec3::ZERO);
        for projected in [false, true]
            .into_iter()
            .skip(usize::from(target.projected))
        {
            system.assemble(projected);
            let target = Target {
                projected,
                ..target
            };
            let mut end = match system.is_limp {
                true => self.limp.solve(system, target, &mut self.vector, work),
                false => self.try_kept(system, kept, target, work),
            };
            let is_spoilt = end == Some(End::Indefinite) || (system.is_limp && end.is_none());
            if !(end == Some(End::Solved) || (is_spoilt && !projected)) {
                end = self.try_fresh(system, kept, target, work);
            }
            if end.is_some_and(|end| projected || end != End::Indefinite) {
                return Some(projected);
            }
        }
        None
    }

    fn try_fresh(
        &mut self,
        system: &mut System,
        kept: &mut Option<Kept>,
        target: Target,
        work: &mut StepReport,
    ) -> Option<End> {
        system.prepare_matrices(target.projected, |_| true);
        let shifts = if target.projected {
            &SHIFTS[..]
        } else {
            &SHIFTS[..1]
        };
        let mut factor = shifts.iter().find_map(|&shift| {
            work.factorizations += 1;
            let old = kept.take().map(|kept| kept.factor);
            Factor::new(system, old, shift, &mut self.workspace).ok()
        })?;
        let mut outcome = self.iterate(system, &factor, target, factor.patience(), work);
        for _ in 0..SOFTENINGS {
            if target.projected
                && outcome.end == End::Indefinite
                && Arc::make_mut(&mut factor).soften()
            {
                outcome = self.iterate(system, &factor, target, factor.patience(), work);
            }
        }
        let pace = outcome.iterations.saturating_sub(1) as f64 / target.digits;
        *kept = Some(Kept {
            factor,
            waste: 0.0,
            pace,
        });
        Some(outcome.end)
    }

    fn try_kept(
        &mut self,
        system: &mut System,
        kept: &mut Option<Kept>,
        target: Target,
        work: &mut StepReport,
    ) -> Option<End> {
        let Kept {
            factor,
            waste,
            pace,
        } = kept.as_mut().filter(|kept| kept.factor.suits(system))?;
        let price = factor.price();
        if *waste > 2.0 * price {
            return None;
        }
        let updates = Arc::make_mut(factor).follow(
            system,
            target.projected,
            0.7 * price,
            &mut self.workspace,
        )?;
        let fresh = 1.0 + *pace * target.digits;
        let outcome = self.iterate(system, factor, target, (2.0 * fresh + price) as usize, work);
        // Updates are needed however fresh the factor is, but their round-off gathers.
        *waste += (outcome.iterations as f64 - fresh).max(0.0) + 0.1 * updates;
        let descends = dot(&self.vector, &system.residual) > 0.0;
        Some(if descends || outcome.end != End::Solved {
            outcome.end
        } else {
            End::Limit
        })
    }

    fn iterate(
        &mut self,
        system: &System,
        factor: &Factor,
        target: Target,
        limit: usize,
        work: &mut StepReport,
    ) -> Outcome {
        let mut equations = Equations {
            system,
            factor,
            target,
            workspace: &mut self.workspace,
        };
        let outcome = conjugate_gradients(
            &mut equations,
            &system.residual,
            &mut self.vector,
            limit,
            &mut self.krylov,
        );
        work.linear_iterations += outcome.iterations;
        outcome
    }
}

struct Equations<'a, 'b> {
    system: &'a System<'b>,
    factor: &'a Factor,
    target: Target<'a>,
    workspace: &'a mut Workspace,
}

impl pliant_linear::System for Equations<'_, '_> {
    fn multiply(&mut self, x: &[DVec3], product: &mut [DVec3]) {
        self.system.multiply(x, product);
    }

    fn precondition(&mut self, residual: &mut [DVec3]) {
        self.factor.solve(self.system, residual, self.workspace);
    }

    fn is_solved(&mut self, residual: &[DVec3]) -> bool {
        self.target.balance.measure(self.system, residual) <= self.target.residual
    }
}
