//! Chooses each group's penalty, and judges whether its constraints are met.
//!
//! No one penalty serves every scene. A low one leaves Newton's method an easy problem, but
//! multipliers converge only if it exceeds the stiffness of all that the contact carries. So it
//! starts at a multiple of the two bodies' own stiffness, and grows while an error lingers.

use super::Group;
use super::row::Row;
use super::system::{Span, System};

/// The least penalty, in units of the bodies' stiffness in series.
const LEAST: f64 = 15.0;
/// The same for a pin, shared among its points.
const LEAST_FOR_PIN: f64 = 1e3;
const GROWTH: f64 = 10.0;
/// An error that a multiplier update leaves above this share of the last is lingering.
const STALL: f64 = 0.25;
/// The most that a gap may be off, as a share of the resting gap.
const GAP_LIMIT: f64 = 0.02;
/// The most that it may be off in a rough solve, which must still clear the sweep.
const ROUGH_GAP: f64 = 0.3;
/// The aim between rigid bodies, likewise.
const RIGID_GAP: f64 = 1e-3;
/// The aim for a solid, as a share of the elastic give of its most loaded vertex. Were contact
/// softer than the solid, it would set the spread of pressure, and stresses would be wrong.
const GIVE_SHARE: f64 = 0.1;
/// The most that a sticking contact may slip in a step, as a share of the resting gap.
const CREEP_LIMIT: f64 = 0.1;

/// How well constraints are met, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// As closely as is aimed for.
    Tight,
    /// Within the limits that are promised.
    Acceptable,
    /// Well enough to look for further contacts.
    Rough,
    Unmet,
}

/// The range and the history of one group's penalty.
#[derive(Debug)]
pub(super) struct Penalty {
    least: f64,
    most: f64,
    elastic_compliance: f64,
    /// The error in units of its limit, when last judged and at the update before that.
    coarse: [f64; 2],
    /// The same in units of its aim.
    fine: [f64; 2],
    pub fit: Fit,
}

impl Penalty {
    /// Gives a group's rows their starting penalty.
    pub fn start(system: &mut System, span: usize, group: &Group) -> Self {
        let Span {
            rows, members, tie, ..
        } = &system.spans[span];
        let scales = members
            .iter()
            .flatten()
            .map(|&member| system.members[member].mover.scales());
        let elastic_compliance: f64 = scales.clone().map(|each| each.elastic_compliance).sum();
        let compliance =
            elastic_compliance + scales.map(|each| each.inertial_compliance).sum::<f64>();
        let least = tie.map_or(LEAST, |_| LEAST_FOR_PIN / rows.len() as f64) / compliance;
        let most = if elastic_compliance > 0.0 {
            (100.0 / elastic_compliance).max(1e4 * least)
        } else {
            1e7 * least
        };
        let rows = &mut system.rows[rows.clone()];
        // A guess that is far out would meet forces that have nothing to do with the answer.
        let load = largest(rows, |row| row.constraint.force.length());
        let gentle = 30.0 * load / largest(rows, Row::violation).max(f64::MIN_POSITIVE);
        let penalty = group.penalty.min(gentle).min(most).max(least);
        rows.iter_mut().for_each(|row| row.penalty = penalty);
        Self {
            least,
            most,
            elastic_compliance,
            coarse: [f64::INFINITY; 2],
            fine: [f64::INFINITY; 2],
            fit: Fit::Unmet,
        }
    }

    pub fn judge(&mut self, rows: &[Row]) -> Fit {
        let give = GIVE_SHARE * self.elastic_compliance * largest(rows, |row| row.force.length());
        let aim = |row: &Row| {
            let length = row.constraint.length;
            let aim = if self.elastic_compliance > 0.0 {
                give.min(GAP_LIMIT * length)
            } else {
                RIGID_GAP * length
            };
            let reach = row.constraint.sites[0].start.abs().element_sum()
                + row.relative.abs().element_sum();
            aim.max(16.0 * f64::EPSILON * (reach + length))
        };
        let creep = largest(rows, |row| row.creep() / row.constraint.length);
        let share = largest(rows, |row| row.error() / row.constraint.length);
        self.coarse[0] = (share / GAP_LIMIT).max(creep / CREEP_LIMIT);
        self.fine[0] = largest(rows, |row| row.error() / aim(row));
        self.fit = match (self.coarse[0] <= 1.0, self.fine[0] <= 1.0) {
            (true, true) => Fit::Tight,
            (true, false) => Fit::Acceptable,
            _ if share <= ROUGH_GAP => Fit::Rough,
            _ => Fit::Unmet,
        };
        self.fit
    }

    /// Takes the forces as the next multipliers, and stiffens the penalty if it is too slow. It is
    /// stiffened for the aim only once the bodies have `arrived`, as it would hinder their way.
    pub fn update(&mut self, rows: &mut [Row], arrived: bool) {
        let lingers =
            |[error, before]: [f64; 2]| error > 1.0 && (error > STALL * before || error > 30.0);
        let slow = lingers(self.coarse) || (arrived && lingers(self.fine));
        (self.coarse[1], self.fine[1]) = (self.coarse[0], self.fine[0]);
        for row in rows {
            row.constraint.force = row.force;
            if slow {
                row.penalty = (row.penalty * GROWTH).min(self.most);
            }
        }
    }

    /// Softens the penalty; false if it is already the least.
    pub fn relax(&self, rows: &mut [Row]) -> bool {
        let stiff = rows.iter().any(|row| row.penalty > self.least);
        for row in rows {
            row.penalty = (row.penalty / (GROWTH * GROWTH)).max(self.least);
        }
        stiff
    }

    /// Whether an error lingers under the greatest penalty.
    pub fn is_hopeless(&self, rows: &[Row]) -> bool {
        let stiffest = rows.iter().all(|row| row.penalty >= self.most);
        // Rigid bodies have no give to explain a lesser one, and their forces would grow without end.
        let jams = self.elastic_compliance == 0.0
            && self.fit > Fit::Tight
            && self.fine[0] > 0.99 * self.fine[1]
            && self.fine[0] > 1.0;
        stiffest && (jams || (self.fit > Fit::Acceptable && self.coarse[0] > 0.9 * self.coarse[1]))
    }
}

fn largest(rows: &[Row], value: impl Fn(&Row) -> f64) -> f64 {
    rows.iter().map(value).fold(0.0, f64::max)
}
