//! One constraint's penalty, with its force and stiffness.
//!
//! With `u` the relative displacement of the sites, `k` the penalty, and the multiplier split into
//! `lambda` along the normal `n` and `t` across it:
//!
//! ```text
//! N = max(0, lambda - k (clearance + n . u))         the normal force
//! z = t - k_t (u - n (n . u))                        the force that sticking would need
//! T = z min(1, b / |z|)                              the friction force
//! ```
//!
//! The bound `b` is `mu N` from an earlier iterate, so that these forces have a convex potential.
//! The stiffness of sliding is the primal-dual one of Chan, Golub and Mulet (1999): it keeps its
//! own estimate of `T / b`, and so does not overshoot where the slip turns or stops.
//!
//! A cushion of compliance `c` puts a spring in series: `N` rises `1 / (1 + k c)` as fast, until the
//! cushion is pressed flat. A tie's force is `lambda - k (offset + u)`, cut off at its bounds.

use std::ops::Range;

use glam::{BVec3, DMat3, DVec3};

use super::constraint::bounded;
use super::{Constraint, Cushion, Law};
use crate::bodies::Stencil;
use crate::rotation::outer;

/// `k_t / k`.
const TANGENTIAL_SHARE: f64 = 0.25;

#[derive(Clone, Debug)]
pub(super) struct Row {
    /// Its `force` is the multiplier.
    pub constraint: Constraint,
    /// The island's blocks for each site's body; empty for a collider.
    pub blocks: [Range<usize>; 2],
    pub penalty: f64,
    /// `b`.
    pub bound: f64,
    /// The estimate of `T / b`.
    dual: DVec3,
    /// `u` at the current iterate.
    pub relative: DVec3,
    /// The force at the current iterate.
    pub force: DVec3,
    pub stencil: Stencil,
    /// The stiffness is the sum of `s s^T` over these.
    pub springs: [DVec3; 3],
    /// If `u` is an affine function of the unknowns, its value where they are zero.
    offset: Option<DVec3>,
}

impl Row {
    /// It means nothing until it has [begun](Self::begin).
    pub fn new(constraint: Constraint) -> Self {
        Self {
            constraint,
            blocks: [0..0, 0..0],
            penalty: 0.0,
            bound: 0.0,
            dual: DVec3::ZERO,
            relative: DVec3::ZERO,
            force: DVec3::ZERO,
            stencil: Stencil::default(),
            springs: [DVec3::ZERO; 3],
            offset: None,
        }
    }

    /// Takes on a constraint, at the island's first iterate.
    pub fn begin(
        &mut self,
        constraint: &Constraint,
        blocks: [Range<usize>; 2],
        unknowns: &[DVec3],
    ) {
        self.constraint.clone_from(constraint);
        (self.blocks, self.bound, self.dual, self.offset) = (blocks, 0.0, DVec3::ZERO, None);
        if let Law::Contact {
            normal, friction, ..
        } = constraint.law
        {
            self.bound = friction * normal.dot(constraint.force).max(0.0);
            if self.bound > 0.0 {
                let rubbing = constraint.force.reject_from_normalized(normal);
                self.dual = (rubbing / self.bound).clamp_length_max(1.0);
            }
        }
        self.linearize(unknowns);
        self.offset = constraint.offset();
        self.relative = self.relative_at(unknowns);
    }

    /// `u` at these unknowns of the island.
    #[inline]
    pub fn relative_at(&self, unknowns: &[DVec3]) -> DVec3 {
        match self.offset {
            Some(offset) => offset + self.stencil.apply(unknowns),
            None => self.constraint.relative(self.sides(unknowns)),
        }
    }

    /// Moves to a new iterate, where `u` is `relative`.
    pub fn move_to(&mut self, unknowns: &[DVec3], relative: DVec3) {
        self.relative = relative;
        if self.offset.is_none() {
            self.linearize(unknowns);
        }
    }

    fn linearize(&mut self, unknowns: &[DVec3]) {
        let firsts = [0, 1].map(|side| self.blocks[side].start as u32);
        (self.constraint).linearize(self.sides(unknowns), firsts, &mut self.stencil);
    }

    /// Each side's part of the island's unknowns.
    #[inline]
    pub fn sides<'a>(&self, unknowns: &'a [DVec3]) -> [&'a [DVec3]; 2] {
        [
            &unknowns[self.blocks[0].clone()],
            &unknowns[self.blocks[1].clone()],
        ]
    }

    /// The length whose round-off is in `u`.
    pub fn reach(&self, unknowns: &[DVec3]) -> f64 {
        let moves = self.stencil.weights().iter();
        let moves = moves.map(|&(block, _)| unknowns[block as usize].abs().element_sum());
        let own = self
            .constraint
            .gauge
            .as_ref()
            .map_or(0.0, |gauge| gauge.reach());
        moves.fold(self.relative.length(), f64::max) + own
    }

    /// The energy and the force at a relative displacement.
    #[inline]
    pub fn respond(&self, relative: DVec3) -> (f64, DVec3) {
        let penalty = self.penalty;
        match self.constraint.law {
            Law::Tie {
                axes,
                offset,
                bounds,
            } => {
                let pull = self.pull(offset + relative);
                let force = axes * bounded(pull, bounds);
                (force.dot(pull - 0.5 * force) / penalty, force)
            }
            Law::Contact { normal, .. } => {
                let [push, work, _] = self.press(relative);
                let (mut energy, mut force) = (work / penalty, normal * push);
                if self.bound > 0.0 {
                    let sticking = self.sticking(normal, relative);
                    let size = sticking.length();
                    let held = size.min(self.bound);
                    energy += held * (size - 0.5 * held) / (TANGENTIAL_SHARE * penalty);
                    force += sticking * (self.bound / size.max(self.bound));
                }
                (energy, force)
            }
        }
    }

    /// A tie's force at an error, were it unbounded.
    #[inline]
    fn pull(&self, error: DVec3) -> DVec3 {
        self.constraint.force - error * self.penalty
    }

    /// 1 on each axis on which a tie is within its bounds.
    fn taut_axes(&self, axes: DVec3, offset: DVec3, [low, high]: [f64; 2]) -> DVec3 {
        let pull = self.pull(offset + self.relative);
        let within: BVec3 = pull.cmpgt(DVec3::splat(low)) & pull.cmplt(DVec3::splat(high));
        DVec3::select(within, axes, DVec3::ZERO)
    }

    /// `N`; nothing for a tie.
    #[inline]
    fn push(&self, relative: DVec3) -> f64 {
        self.press(relative)[0]
    }

    /// `N`, its energy times `k`, and its stiffness over `k`.
    #[inline]
    fn press(&self, relative: DVec3) -> [f64; 3] {
        let Law::Contact {
            normal,
            clearance,
            cushion,
            ..
        } = self.constraint.law
        else {
            return [0.0; 3];
        };
        let multiplier = normal.dot(self.constraint.force).max(0.0);
        let hard = (multiplier - self.penalty * (clearance + normal.dot(relative))).max(0.0);
        let Some(Cushion {
            compliance, depth, ..
        }) = cushion.filter(|own| own.compliance > 0.0)
        else {
            return [hard, 0.5 * hard * hard, 1.0];
        };
        let share = (1.0 + self.penalty * compliance).recip();
        let beyond = (hard - depth / (compliance * share)).max(0.0);
        [
            share * hard + (1.0 - share) * beyond,
            0.5 * (share * hard * hard + (1.0 - share) * beyond * beyond),
            if beyond > 0.0 { 1.0 } else { share },
        ]
    }

    /// `z`.
    #[inline]
    fn sticking(&self, normal: DVec3, relative: DVec3) -> DVec3 {
        (self.constraint.force - relative * (TANGENTIAL_SHARE * self.penalty))
            .reject_from_normalized(normal)
    }

    /// Sets the friction bound to `mu N`.
    pub fn refresh_bound(&mut self) {
        if let Law::Contact { friction, .. } = self.constraint.law {
            self.bound = friction * self.push(self.relative);
        }
    }

    /// Follows a Newton step that changes `u` by `change`.
    pub fn advance_dual(&mut self, change: DVec3) {
        let Law::Contact { normal, .. } = self.constraint.law else {
            return;
        };
        let (from, to) = (
            self.sticking(normal, self.relative),
            self.sticking(normal, self.relative + change),
        );
        let size = from.length();
        self.dual = if self.bound <= 0.0 {
            DVec3::ZERO
        } else if size <= self.bound {
            (to / self.bound).clamp_length_max(1.0)
        } else {
            ((to - self.dual * (to - from).dot(from / size)) / size).clamp_length_max(1.0)
        };
    }

    /// Brings the springs up to date.
    pub fn stiffen(&mut self) {
        let root = self.penalty.sqrt();
        self.springs = match self.constraint.law {
            Law::Tie {
                axes,
                offset,
                bounds,
            } => {
                let taut = self.taut_axes(axes, offset, bounds);
                DVec3::AXES.map(|axis| axis * taut * root)
            }
            Law::Contact { normal, .. } => {
                let [push, _, share] = self.press(self.relative);
                let [first, second] = self.friction_springs(normal);
                [
                    if push > 0.0 {
                        normal * (root * share.sqrt())
                    } else {
                        DVec3::ZERO
                    },
                    first,
                    second,
                ]
            }
        };
    }

    fn friction_springs(&self, normal: DVec3) -> [DVec3; 2] {
        if self.bound <= 0.0 {
            return [DVec3::ZERO; 2];
        }
        let stiffness = TANGENTIAL_SHARE * self.penalty;
        let sticking = self.sticking(normal, self.relative);
        let size = sticking.length();
        if size <= self.bound {
            let (first, second) = normal.any_orthonormal_pair();
            return [first, second].map(|axis| axis * stiffness.sqrt());
        }
        // The eigenvectors of `1 - sym(dual slip^T)` bisect the two directions.
        let (slip, reach) = (sticking / size, self.dual.length());
        let across = normal.cross(slip);
        let bisector = slip + self.dual.normalize_or(slip);
        let along =
            (slip * bisector.dot(slip) + across * bisector.dot(across)).normalize_or(across);
        [(along, reach), (normal.cross(along), -reach)].map(|(axis, reach)| {
            let share = (1.0 - 0.5 * (self.dual.dot(slip) + reach)).max(0.0);
            axis * (share * stiffness * self.bound / size).sqrt()
        })
    }

    /// The stiffness times a change of `u`.
    #[inline]
    pub fn resist(&self, change: DVec3) -> DVec3 {
        self.springs
            .iter()
            .map(|&spring| spring * spring.dot(change))
            .sum()
    }

    /// The same as a matrix.
    #[inline]
    pub fn stiffness(&self) -> DMat3 {
        self.springs.iter().map(|&own| outer(own, own)).sum()
    }

    pub fn is_slack(&self) -> bool {
        self.springs == [DVec3::ZERO; 3]
    }

    /// How far it is from being met, m: a pressed contact's distance from its aim.
    pub fn error(&self) -> f64 {
        match self.constraint.law {
            Law::Tie {
                axes,
                offset,
                bounds,
            } => (self.taut_axes(axes, offset, bounds) * (offset + self.relative)).length(),
            Law::Contact {
                normal,
                clearance,
                cushion,
                ..
            } => {
                let (gap, push) = (
                    clearance + normal.dot(self.relative),
                    self.push(self.relative),
                );
                let sunk = cushion.map_or(0.0, |own| own.depth.min(push * own.compliance));
                if push > 0.0 { (gap + sunk).abs() } else { 0.0 }
            }
        }
    }

    /// How far a sticking contact has slipped, m.
    pub fn creep(&self) -> f64 {
        match self.constraint.law {
            Law::Contact { normal, .. }
                if self.sticking(normal, self.relative).length() < self.bound =>
            {
                self.relative.reject_from_normalized(normal).length()
            }
            _ => 0.0,
        }
    }

    /// How far it is on the wrong side of its condition, m.
    pub fn violation(&self) -> f64 {
        match self.constraint.law {
            Law::Tie {
                axes,
                offset,
                bounds,
            } => {
                let error = offset + self.relative;
                let resisted = bounded(
                    -error,
                    bounds.map(|own| if own.is_finite() { 0.0 } else { own }),
                );
                (axes * resisted).length()
            }
            Law::Contact {
                normal,
                clearance,
                cushion,
                ..
            } => (-clearance - cushion.map_or(0.0, |own| own.depth) - normal.dot(self.relative))
                .max(0.0),
        }
    }
}
