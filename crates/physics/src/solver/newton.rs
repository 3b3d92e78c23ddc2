//! The solve of one island.
//!
//! Newton steps alternate with reviews. A review, held once the forces have roughly settled, renews
//! the friction bounds and the pressures, and the multipliers if a constraint is not met. The solve ends at a review
//! that finds the forces in balance under the renewed bounds and the constraints met: never because
//! a step was short.

use super::Group;
use super::balance::Balance;
use super::direction::{Direction, Kept, Target};
use super::line_search::LineSearch;
use super::penalty::{Fit, Penalty};
use super::relaxation::Relaxation;
use super::row::Row;
use super::system::{Member, Span, System};
use crate::bodies::AnyMover;
use crate::reuse::refill;
use crate::{StepFailure, StepReport};

const NEWTON_STEPS: usize = 300;
/// The relative residual at which forces count as roughly settled.
const ROUGH: f64 = 0.1;
/// The share of the residual that a linear solve may leave.
const FORCING: f64 = 0.03;
/// A guess this far inside the tolerance is taken as it is. Any other gets one step at least, or
/// errors inside the tolerance would gather from one time step to the next.
const AT_REST: f64 = 1e-3;
/// The relative residual at which the bodies have all but arrived.
const ARRIVED: f64 = 0.02;
/// After this many steps without a review, penalties are taken to be too stiff.
const STRUGGLE: usize = 15;
/// After this many updates of the multipliers from then on, constraints need only be within their limits.
const PATIENCE: usize = 20;

/// A calm body moves less than this share of its radius in a step, and it would take less than this
/// share of the tolerance of its forces to stop it.
const CALM_MOVE: f64 = 1e-7;
const CALM_FORCE: f64 = 0.01;
/// That share and [`AT_REST`] are this much finer with a rigid body. A bearing or a floor can bear all but
/// a trace of its forces, and leave that trace to move it.
const FINER_IF_RIGID: f64 = 1e-4;

/// A finished solve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Solved {
    /// Relative.
    pub residual: f64,
    /// Whether the island has next to no speed, and would pass the test of balance where it began.
    pub is_calm: bool,
}

/// What is asked of a solve.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Accuracy {
    /// The relative residual that counts as balance.
    pub tolerance: f64,
    /// Whether a rough answer will do, as more contacts are expected.
    pub rough: bool,
    /// Coulomb's law can leave stiff bodies with no answer, however short the step (Painleve's
    /// paradox). If so, this lets the friction bounds fall but no longer rise, which always ends.
    pub last_resort: bool,
}

/// Why a solve failed, and for which bodies, the worst first.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub bodies: Vec<usize>,
    pub cause: StepFailure,
}

impl Failure {
    /// Whether no shorter step could help.
    pub fn is_final(&self) -> bool {
        matches!(
            self.cause,
            StepFailure::Crossing(_) | StepFailure::NoEquilibrium
        )
    }
}

/// Buffers that outlive a solve. What they hold never affects a result.
#[derive(Debug, Default)]
pub(super) struct Buffers {
    balance: Balance,
    direction: Direction,
    line_search: LineSearch,
    penalties: Vec<Penalty>,
    relaxation: Relaxation,
    /// The friction bounds before a review.
    bounds: Vec<f64>,
}

pub(super) struct Newton<'a, 'b> {
    system: &'a mut System<'b>,
    buffers: &'a mut Buffers,
    accuracy: Accuracy,
    /// The relative residual at the current iterate.
    residual: f64,
    /// Newton steps since the last review, or since penalties were last softened.
    unreviewed: usize,
    /// Of the multipliers.
    updates: usize,
    /// Those updates that came once the bodies had arrived.
    hardenings: usize,
    /// How many more steps are to take the projected Hessian without trying the exact one.
    cautious: usize,
}

impl<'a, 'b> Newton<'a, 'b> {
    pub fn new(
        system: &'a mut System<'b>,
        groups: &[&mut Group],
        accuracy: Accuracy,
        buffers: &'a mut Buffers,
    ) -> Self {
        let penalties = groups
            .iter()
            .enumerate()
            .map(|(span, group)| Penalty::start(system, span, group));
        refill(&mut buffers.penalties, penalties);
        buffers.relaxation.restart();
        buffers.direction.restart();
        Self {
            system,
            buffers,
            accuracy,
            residual: f64::INFINITY,
            unreviewed: 0,
            hardenings: 0,
            updates: 0,
            cautious: 0,
        }
    }

    /// `None` for a rough solve.
    pub fn solve(
        &mut self,
        kept: &mut Option<Kept>,
        work: &mut StepReport,
    ) -> Result<Option<Solved>, Failure> {
        let tolerance = self.accuracy.tolerance;
        let mut settled = AT_REST * self.fineness() * tolerance;
        self.weigh()?;
        for step in 0..NEWTON_STEPS {
            if self.residual <= settled {
                match self.review()? {
                    Fit::Tight => {
                        let (residual, is_calm) = (self.residual, self.is_calm());
                        return Ok(Some(Solved { residual, is_calm }));
                    }
                    Fit::Rough => return Ok(None),
                    _ => settled = (0.3 * self.residual).min(0.5 * ROUGH).max(tolerance),
                }
            } else if step == 0 {
                settled = ROUGH.max(tolerance);
            }
            self.step(kept, work)?;
        }
        Err(self.failure())
    }

    fn fineness(&self) -> f64 {
        match self.system.members.iter().any(|own| own.mover.is_rigid()) {
            true => FINER_IF_RIGID,
            false => 1.0,
        }
    }

    fn is_calm(&mut self) -> bool {
        let share = CALM_FORCE * self.fineness();
        let (system, tolerance) = (&mut *self.system, self.accuracy.tolerance);
        let has_stayed = |member: &Member| {
            let (moves, radius) = (
                &system.current.unknowns[member.blocks.clone()],
                member.mover.scales().radius,
            );
            match member.mover {
                AnyMover::Rigid(_) => moves[0].length() / radius + moves[1].length() <= CALM_MOVE,
                _ => moves.iter().all(|own| own.length() <= CALM_MOVE * radius),
            }
        };
        if !system.members.iter().all(has_stayed) {
            return false;
        }
        let (start, balance) = (
            self.buffers.line_search.at_start(system),
            &self.buffers.balance,
        );
        let is_slow = |member: usize| {
            let inertial =
                start.evaluations[member].inertial + system.current.evaluations[member].inertial;
            inertial <= share * tolerance * balance.forces(member)
        };
        (0..system.members.len()).all(is_slow)
            && self.residual + balance.measure(system, &start.gradient) <= tolerance
    }

    fn weigh(&mut self) -> Result<(), Failure> {
        self.system.respond();
        self.residual = self.buffers.balance.weigh(self.system);
        if self.residual.is_nan() {
            Err(self.blame(StepFailure::NotFinite))
        } else {
            Ok(())
        }
    }

    /// Says `Tight` if the solve is finished, `Rough` if it may pause, and otherwise sets it going.
    fn review(&mut self) -> Result<Fit, Failure> {
        self.unreviewed = 0;
        refill(
            &mut self.buffers.bounds,
            self.system.rows.iter().map(|row| row.bound),
        );
        self.system
            .rows
            .iter_mut()
            .for_each(|row| row.refresh_bound());
        if self.accuracy.last_resort && self.buffers.relaxation.is_exhausted() {
            self.system
                .rows
                .iter_mut()
                .zip(&self.buffers.bounds)
                .for_each(|(row, &before)| row.bound = row.bound.min(before));
        }
        let mut bounds = self.system.rows.iter().zip(&self.buffers.bounds);
        if bounds.any(|(row, &before)| row.bound != before) | self.system.renew() {
            self.weigh()?;
        }
        let spans = self.buffers.penalties.iter_mut().zip(&self.system.spans);
        let fits = spans.map(|(penalty, span)| penalty.judge(&self.system.rows[span.rows.clone()]));
        let fit = fits.max().unwrap_or(Fit::Tight);
        let met = fit == Fit::Tight || (fit == Fit::Acceptable && self.hardenings >= PATIENCE);
        if met && self.residual <= self.accuracy.tolerance {
            return Ok(Fit::Tight);
        }
        if self.accuracy.rough && fit <= Fit::Rough && self.residual <= 3.0 * ROUGH {
            return Ok(Fit::Rough);
        }
        self.buffers
            .relaxation
            .apply(&mut self.system.rows, &self.buffers.bounds);
        if !met {
            let mut spans = self.buffers.penalties.iter().zip(&self.system.spans);
            if spans
                .any(|(penalty, span)| penalty.is_hopeless(&self.system.rows[span.rows.clone()]))
            {
                return Err(self.failure());
            }
            let arrived = self.residual <= ARRIVED.max(self.accuracy.tolerance);
            self.updates += 1;
            self.hardenings += usize::from(arrived || self.updates > PATIENCE);
            for (penalty, span) in self.buffers.penalties.iter_mut().zip(&self.system.spans) {
                penalty.update(&mut self.system.rows[span.rows.clone()], arrived);
            }
        }
        self.weigh()?;
        Ok(Fit::Unmet)
    }

    fn step(&mut self, kept: &mut Option<Kept>, work: &mut StepReport) -> Result<(), Failure> {
        let Buffers {
            balance,
            direction,
            line_search,
            ..
        } = self.buffers;
        let enough = 0.3 * self.residual.min(self.accuracy.tolerance);
        let residual = (FORCING * self.residual.min(10.0)).max(enough);
        let target = Target {
            balance,
            residual,
            digits: (self.residual / residual).log10().max(0.5),
            projected: self.cautious > 0,
        };
        let Some(projected) = direction.find(self.system, kept, target, work) else {
            return Err(self.blame(StepFailure::NotFinite));
        };
        let stride = line_search.advance(self.system, &direction.vector);
        self.cautious = match self.cautious {
            0 if projected || stride.taken == 0.0 => 1,
            left => left.saturating_sub(1),
        };
        // A stiff penalty holds a turning body to tiny steps, as its path curves out of the linear
        // constraint. It can be stiffened again once the body has arrived.
        let mut relaxed = false;
        self.unreviewed += 1;
        if stride.taken < 0.3 * stride.proposed && (self.updates == 0 || self.unreviewed > STRUGGLE)
        {
            self.unreviewed = 0;
            for (penalty, span) in self.buffers.penalties.iter().zip(&self.system.spans) {
                relaxed |= penalty.relax(&mut self.system.rows[span.rows.clone()]);
            }
        }
        if stride.taken == 0.0 && projected && !relaxed {
            return Err(self.failure());
        }
        self.weigh()
    }

    /// Blames the constraint that is furthest from being met, or failing that the forces.
    fn failure(&self) -> Failure {
        let spans = self.buffers.penalties.iter().zip(&self.system.spans);
        let is_squeezed = |(penalty, span): &(&Penalty, &Span)| {
            penalty.fit > Fit::Acceptable
                || penalty.is_hopeless(&self.system.rows[span.rows.clone()])
        };
        let squeezed = self.updates > 2 && spans.clone().any(|own| is_squeezed(&own));
        let unmet = spans.filter(|_| squeezed);
        let rows = unmet.flat_map(|(_, span)| {
            self.system.rows[span.rows.clone()]
                .iter()
                .map(move |row| (span, row))
        });
        let error = |row: &Row| row.error() / row.constraint.length;
        // A pin that drives a body into something is not itself at fault.
        let rank =
            |(span, row): &(&Span, &Row)| span.tie.is_none() && row.force != glam::DVec3::ZERO;
        let Some((span, row)) = rows.max_by(|a, b| {
            rank(a)
                .cmp(&rank(b))
                .then(error(a.1).total_cmp(&error(b.1)))
        }) else {
            return self.blame(StepFailure::Unbalanced {
                residual: self.residual,
            });
        };
        let near = row.constraint.sites[0].start;
        let cause = span
            .tie
            .map_or(StepFailure::Crushed { near }, super::Tie::failure);
        let mut bodies = span.bodies.to_vec();
        let squeezing = self
            .buffers
            .penalties
            .iter()
            .zip(&self.system.spans)
            .filter(is_squeezed);
        bodies.extend(squeezing.flat_map(|(_, span)| span.bodies));
        Failure {
            bodies: distinct(bodies),
            cause,
        }
    }

    /// Names the body that is furthest from balance, and then those that press on it.
    fn blame(&self, cause: StepFailure) -> Failure {
        let system = &*self.system;
        let imbalance = |member: usize| {
            self.buffers
                .balance
                .of_member(system, member, &system.residual)
                .abs()
        };
        let worst =
            (0..system.members.len()).max_by(|&a, &b| imbalance(a).total_cmp(&imbalance(b)));
        let mut bodies = vec![system.members[worst.unwrap_or(0)].body];
        let touching = system
            .spans
            .iter()
            .filter(|span| span.members.contains(&worst));
        bodies.extend(touching.flat_map(|span| span.bodies));
        Failure {
            bodies: distinct(bodies),
            cause,
        }
    }
}

fn distinct(bodies: Vec<usize>) -> Vec<usize> {
    let firsts = bodies
        .iter()
        .enumerate()
        .filter(|&(place, body)| !bodies[..place].contains(body));
    firsts.map(|(_, &body)| body).collect()
}
