//! The constraints' rank-one terms, and the updates that keep a factor's copy of them current.

use glam::{DMat3, DVec3};
use pliant_linear::RankOne;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::reuse::Refilled;
use crate::solver::system::System;
use crate::solver::{Key, Tie};

/// A term this much softer than the bodies is no matter to a preconditioner.
const NEGLIGIBLE: f64 = 0.2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Spring {
    /// The group's bodies and pin, the constraint, and which of its springs this is.
    name: ([usize; 2], Option<Tie>, Option<Key>, usize),
    /// In the axes that the bodies had when they were factored.
    pub term: RankOne,
    /// The square of `term` over this is its stiffness relative to that of the bodies.
    softness: SmallVec<[f64; 5]>,
}

/// Lists the springs of a system whose bodies have turned since they were factored; sorted.
pub(super) fn gather(system: &System, turns: &[Option<DMat3>], springs: &mut Refilled<Spring>) {
    springs.clear();
    for span in &system.spans {
        let sides = span.members.map(|member| {
            member.map(|m| {
                (
                    &system.members[m],
                    turns[m],
                    system.members[m].mover.scales(),
                )
            })
        });
        for row in &system.rows[span.rows.clone()] {
            for (axis, &spring) in row
                .springs
                .iter()
                .enumerate()
                .filter(|(_, spring)| **spring != DVec3::ZERO)
            {
                let Spring {
                    name,
                    term,
                    softness,
                } = springs.reuse();
                *name = (span.bodies, span.tie, Some(row.constraint.key), axis);
                term.rows.clear();
                term.values.clear();
                softness.clear();
                for (block, mut value) in row.stencil.spread(spring) {
                    if let Ok(hold) = system.holds.binary_search_by_key(&block, |hold| hold.0) {
                        value = system.holds[hold].1 * value;
                    }
                    let owner = sides
                        .iter()
                        .flatten()
                        .find(|side| side.0.blocks.contains(&(block as usize)));
                    if let Some((member, turn, scales)) = owner {
                        value = turn.map_or(value, |turn| turn.transpose() * value);
                        let is_rotation = scales.elastic_compliance == 0.0
                            && block as usize > member.blocks.start;
                        let lever = if is_rotation {
                            scales.radius.powi(-2)
                        } else {
                            1.0
                        };
                        softness
                            .push((scales.inertial_compliance + scales.elastic_compliance) * lever);
                        term.rows.push(block);
                        term.values.push(value);
                    }
                }
            }
        }
    }
    springs.sort_unstable_by_key(|spring| spring.name);
}

/// How to go from the springs that a factor holds to those that are wanted.
#[derive(Debug, Default)]
pub(super) struct Plan {
    pub changes: Refilled<RankOne>,
    /// What the factor holds afterwards.
    pub held: Refilled<Spring>,
    /// Springs that matter, but lie outside the factor's structure.
    pub left_out: usize,
}

impl Plan {
    pub fn make(&mut self, held: &[Spring], wanted: &[Spring], covers: impl Fn(&[u32]) -> bool) {
        self.changes.clear();
        self.held.clear();
        self.left_out = 0;
        let mut held = held.iter().peekable();
        let mut change =
            |spring: &Spring, subtract| spring.write_term(subtract, self.changes.reuse());
        for spring in wanted {
            while let Some(gone) = held.next_if(|old| old.name < spring.name) {
                change(gone, true);
            }
            if let Some(old) = held.next_if(|old| old.name == spring.name) {
                if old.stands_for(spring) {
                    old.write(self.held.reuse());
                    continue;
                }
                change(old, true);
            }
            if spring.product(spring) < NEGLIGIBLE {
                continue;
            }
            if covers(&spring.term.rows) {
                change(spring, false);
                spring.write(self.held.reuse());
            } else {
                self.left_out += 1;
            }
        }
        held.for_each(|gone| change(gone, true));
    }
}

impl Spring {
    fn write(&self, other: &mut Self) {
        other.name = self.name;
        other.softness.clone_from(&self.softness);
        self.write_term(false, &mut other.term);
    }

    fn write_term(&self, subtract: bool, term: &mut RankOne) {
        term.rows.clone_from(&self.term.rows);
        term.values.clone_from(&self.term.values);
        term.subtract = subtract;
    }

    /// The inner product with a spring on the same rows, in units of the bodies' stiffness.
    fn product(&self, other: &Self) -> f64 {
        (0..self.term.rows.len())
            .map(|i| self.term.values[i].dot(other.term.values[i]) * self.softness[i])
            .sum()
    }

    /// Whether it is near enough to `new` in size and direction to precondition it.
    fn stands_for(&self, new: &Self) -> bool {
        if self.term.rows != new.term.rows {
            return false;
        }
        let (before, after) = (self.product(self), new.product(new));
        let scale = self.product(new) / before.max(f64::MIN_POSITIVE);
        let astray = |i: usize| {
            (new.term.values[i] - self.term.values[i] * scale).length_squared() * new.softness[i]
        };
        let alike = (0.6..1.6).contains(&((after + 1.0) / (before + 1.0)));
        alike && (0..self.term.rows.len()).map(astray).sum::<f64>() < NEGLIGIBLE
    }
}
