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

use std::ops::Range;

use glam::DVec3;

use super::{Constraint, Law};
use crate::bodies::Stencil;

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
}

impl Row {
    pub fn new(constraint: Constraint, blocks: [Range<usize>; 2]) -> Self {
        let (mut bound, mut dual) = (0.0, DVec3::ZERO);
        if let Law::Contact {
            normal, friction, ..
        } = constraint.law
        {
            bound = friction * normal.dot(constraint.force).max(0.0);
            if bound > 0.0 {
                dual =
                    (constraint.force.reject_from_normalized(normal) / bound).clamp_length_max(1.0);
            }
        }
        Self {
            constraint,
            blocks,
            penalty: 0.0,
            bound,
            dual,
            relative: DVec3::ZERO,
            force: DVec3::ZERO,
            stencil: Stencil::default(),
            springs: [DVec3::ZERO; 3],
        }
    }

    /// `u` at these unknowns of the island.
    #[inline]
    pub fn relative_at(&self, unknowns: &[DVec3]) -> DVec3 {
        let moved = |side: usize| {
            self.constraint.sites[side].displacement(&unknowns[self.blocks[side].clone()])
        };
        moved(0) - moved(1)
    }

    /// Moves to a new iterate.
    pub fn move_to(&mut self, unknowns: &[DVec3]) {
        self.relative = self.relative_at(unknowns);
        self.stencil.clear();
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            let blocks = self.blocks[side].clone();
            let first = blocks.start as u32;
            self.constraint.sites[side].linearize(
                &unknowns[blocks],
                first,
                sign,
                &mut self.stencil,
            );
        }
    }

    /// The energy and the force at a relative displacement.
    #[inline]
    pub fn respond(&self, relative: DVec3) -> (f64, DVec3) {
        let (multiplier, penalty) = (self.constraint.force, self.penalty);
        match self.constraint.law {
            Law::Tie { axes, offset } => {
                let force = axes * (multiplier - (offset + relative) * penalty);
                (0.5 * force.length_squared() / penalty, force)
            }
            Law::Contact { normal, .. } => {
                let push = self.push(relative);
                let (mut energy, mut force) = (0.5 * push * push / penalty, normal * push);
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

    /// `N`; nothing for a tie.
    #[inline]
    fn push(&self, relative: DVec3) -> f64 {
        match self.constraint.law {
            Law::Contact {
                normal, clearance, ..
            } => {
                let multiplier = normal.dot(self.constraint.force).max(0.0);
                (multiplier - self.penalty * (clearance + normal.dot(relative))).max(0.0)
            }
            Law::Tie { .. } => 0.0,
        }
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
            Law::Tie { axes, .. } => DVec3::AXES.map(|axis| axis * axes * root),
            Law::Contact { normal, .. } => {
                let pressed = self.push(self.relative) > 0.0;
                let [first, second] = self.friction_springs(normal);
                [
                    if pressed { normal * root } else { DVec3::ZERO },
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

    pub fn is_slack(&self) -> bool {
        self.springs == [DVec3::ZERO; 3]
    }

    /// How far it is from being met, m: a pressed contact's distance from its aim.
    pub fn error(&self) -> f64 {
        match self.constraint.law {
            Law::Tie { axes, offset } => (axes * (offset + self.relative)).length(),
            Law::Contact {
                normal, clearance, ..
            } => {
                let gap = clearance + normal.dot(self.relative);
                if self.push(self.relative) > 0.0 {
                    gap.abs()
                } else {
                    0.0
                }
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
            Law::Tie { .. } => self.error(),
            Law::Contact {
                normal, clearance, ..
            } => (-clearance - normal.dot(self.relative)).max(0.0),
        }
    }
}
