//! How far to go along a Newton direction.
//!
//! Contacts that close, and slips that turn, are what usually cut a step short, and they are cheap
//! to follow. So a length is first chosen on a model, quadratic for the bodies and exact for the
//! constraints, and the true energy is asked only to confirm it.

use glam::DVec3;
use pliant_linear::dot;

use super::system::{Iterate, System, is_shared, release};
use crate::reuse::{fill, refill};

/// The share of the decrease that the slope promises which a step must deliver.
const SUFFICIENT: f64 = 1e-4;
const BACKTRACKS: usize = 30;

/// The lengths of a step, as shares of the direction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stride {
    /// What the model proposed.
    pub proposed: f64,
    /// What the true energy allowed; 0 if nothing.
    pub taken: f64,
}

#[derive(Debug, Default)]
pub(super) struct LineSearch {
    trial: Iterate,
    /// Each row's relative displacement there.
    relatives: Vec<DVec3>,
    /// The change of each row's relative displacement over the whole direction.
    changes: Vec<DVec3>,
}

impl LineSearch {
    /// Moves the system along `direction`.
    pub fn advance(&mut self, system: &mut System, direction: &[DVec3]) -> Stride {
        self.changes.clear();
        self.changes
            .extend(system.rows.iter().map(|row| row.stencil.apply(direction)));
        let slope = -dot(&system.residual, direction);
        let penalties = system.penalties;
        let start = system.current.energy() + penalties;
        let proposed = self.propose(system, slope);
        let mut length = proposed;
        for _ in 0..BACKTRACKS {
            let rise = self.energy_at(system, direction, length) - start;
            let wanted = SUFFICIENT * length * slope;
            if rise <= wanted || rise <= wanted + noise(system, penalties) {
                std::mem::swap(&mut system.current, &mut self.trial);
                let ends = self.changes.iter().zip(&self.relatives);
                for (row, (&change, &relative)) in system.rows.iter_mut().zip(ends) {
                    row.advance_dual(change * length);
                    row.move_to(&system.current.unknowns, relative);
                }
                return Stride {
                    proposed,
                    taken: length,
                };
            }
            // The minimum of the parabola with this slope and this rise.
            let share = -0.5 * slope * length / (rise - slope * length);
            length *= if share.is_finite() {
                share.clamp(0.2, 0.5)
            } else {
                0.2
            };
        }
        Stride {
            proposed,
            taken: 0.0,
        }
    }

    /// The whole step if the model finds it good, and otherwise the model's minimum.
    fn propose(&self, system: &System, slope: f64) -> f64 {
        if system.rows.is_empty() {
            return 1.0;
        }
        // An iterate of conjugate gradients has the least quadratic energy along itself.
        let springs = system
            .rows
            .iter()
            .zip(&self.changes)
            .filter(|own| !own.0.is_slack());
        let stiffness: f64 = springs
            .map(|(row, &change)| row.resist(change).dot(change))
            .sum();
        let curvature = (-slope - stiffness).max(0.0);
        let slope_at = |length: f64| {
            let rows = system.rows.iter().zip(&self.changes);
            let resisted = rows.map(|(row, &change)| {
                (row.force - row.respond(row.relative + change * length).1).dot(change)
            });
            slope + curvature * length + resisted.sum::<f64>()
        };
        // The slope is convex where contacts close, so this mean of its ends bounds the change.
        if slope >= 0.0 || slope_at(1.0) <= -0.8 * slope {
            return 1.0;
        }
        // End just past the minimum, so that the contacts which stop the step are pressed.
        let (mut low, mut high) = (0.0_f64, 1.0_f64);
        for _ in 0..60 {
            let middle = if low > 0.0 {
                0.5 * (low + high)
            } else {
                0.25 * high
            };
            let here = slope_at(middle);
            *(if here < 0.0 { &mut low } else { &mut high }) = middle;
            if here >= 0.0 && here <= -0.2 * slope {
                break;
            }
        }
        high
    }

    fn energy_at(&mut self, system: &mut System, direction: &[DVec3], length: f64) -> f64 {
        self.trial.unknowns.resize(direction.len(), DVec3::ZERO);
        system.for_members(
            is_shared(&system.members),
            [&mut self.trial.unknowns],
            |member, [to]| {
                let (blocks, from) = (member.blocks.clone(), &system.current.unknowns);
                member
                    .mover
                    .advance(&from[blocks.clone()], &direction[blocks], length, to);
            },
        );
        self.trial.evaluate(&mut system.members);
        refill(
            &mut self.relatives,
            system
                .rows
                .iter()
                .map(|row| row.relative_at(&self.trial.unknowns)),
        );
        let penalties =
            (system.rows.iter().zip(&self.relatives)).map(|(row, &own)| row.respond(own).0);
        self.trial.energy() + penalties.sum::<f64>()
    }

    /// The bodies' own energy where they began the step. Its gradient is less that at the present iterate.
    pub fn at_start(&mut self, system: &mut System) -> &Iterate {
        fill(&mut self.trial.unknowns, system.size(), DVec3::ZERO);
        self.trial.evaluate(&mut system.members);
        let gradients = self.trial.gradient.iter_mut().zip(&system.current.gradient);
        gradients.for_each(|(start, &now)| *start -= now);
        release(&system.holds, &mut self.trial.gradient);
        &self.trial
    }
}

/// The round-off of the energy: every force works through the round-off of a position.
fn noise(system: &System, penalties: f64) -> f64 {
    let mut work = penalties;
    for (member, evaluation) in system.members.iter().zip(&system.current.evaluations) {
        let blocks = member.blocks.clone();
        let forces: f64 = system.current.gradient[blocks.clone()]
            .iter()
            .map(|part| part.abs().element_sum())
            .sum();
        let reach = member.mover.scales().radius + system.current.unknowns[blocks.start].length();
        work +=
            evaluation.energy.abs() + (evaluation.forces() + evaluation.clamping + forces) * reach;
    }
    64.0 * f64::EPSILON * work
}
