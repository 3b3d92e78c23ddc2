//! Conditions on the relative displacement of two sites.

use glam::DVec3;
use pliant_collide::Feature;
use serde::{Deserialize, Serialize};

use super::Gauge;
use crate::StepFailure;
use crate::bodies::{Site, Stencil};

/// One feature of each side.
pub(crate) type Features = [Feature; 2];

/// Names a constraint within its group, from one step to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Key {
    pub features: Features,
    /// 0 where the features rest on each other; otherwise it tells their impacts apart.
    pub impact: u32,
}

impl Key {
    /// The key of a pin's or a joint's constraint.
    pub fn numbered(number: u32) -> Self {
        [Feature::Vertex(number); 2].into()
    }
}

impl From<Features> for Key {
    fn from(features: Features) -> Self {
        Self {
            features,
            impact: 0,
        }
    }
}

/// What a constraint asks of `u`, the first site's displacement less the second's, unless a gauge measures it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Law {
    /// `clearance + normal . u >= 0`, with Coulomb friction on the rest of `u`.
    Contact {
        normal: DVec3,
        clearance: f64,
        friction: f64,
        cushion: Option<Cushion>,
    },
    /// `offset + u = 0` on the axes at which `axes` is 1, unless that takes a force out of `bounds`.
    Tie {
        axes: DVec3,
        offset: DVec3,
        bounds: [f64; 2],
    },
}

/// A soft layer: a spring that a contact may press in, as far as a hard stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cushion {
    /// m/N.
    pub compliance: f64,
    pub depth: f64,
    /// If it lies between two edges, how far along each.
    pub along: [f64; 2],
}

impl Law {
    /// A tie that bears any force.
    pub fn tie(axes: DVec3, offset: DVec3) -> Self {
        let bounds = [f64::NEG_INFINITY, f64::INFINITY];
        Self::Tie {
            axes,
            offset,
            bounds,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub key: Key,
    pub sites: [Site; 2],
    pub gauge: Option<Gauge>,
    pub law: Law,
    /// The length against which its error is judged: a contact's resting gap.
    pub length: f64,
    /// The force on the first site, which is also the multiplier from which a solve starts.
    pub force: DVec3,
}

impl Constraint {
    /// `u`, at each side's unknowns.
    #[inline]
    pub fn relative(&self, unknowns: [&[DVec3]; 2]) -> DVec3 {
        let moved = self.moved(unknowns);
        (self.gauge.as_ref()).map_or(moved, |gauge| gauge.read(unknowns, moved))
    }

    /// Overwrites a stencil with the derivative of `u`, for bodies whose blocks begin at `firsts`.
    #[inline]
    pub fn linearize(&self, unknowns: [&[DVec3]; 2], firsts: [u32; 2], stencil: &mut Stencil) {
        stencil.clear();
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            self.sites[side].linearize(unknowns[side], firsts[side], sign, stencil);
        }
        if let Some(gauge) = &self.gauge {
            gauge.linearize(unknowns, self.moved(unknowns), firsts, stencil);
        }
    }

    /// If `u` is an affine function of the unknowns, its value where they are zero.
    pub fn offset(&self) -> Option<DVec3> {
        (self.gauge.is_none()).then(|| Some(self.sites[0].offset()? - self.sites[1].offset()?))?
    }

    /// Whether it is a tie whose force along z is strictly within its bounds.
    pub fn is_taut(&self) -> bool {
        matches!(self.law, Law::Tie { bounds: [low, high], .. } if low < self.force.z && self.force.z < high)
    }

    /// How far a contact is outside its aim, at each side's unknowns.
    pub fn slack(&self, unknowns: [&[DVec3]; 2]) -> f64 {
        match self.law {
            Law::Contact {
                normal, clearance, ..
            } => clearance + normal.dot(self.moved(unknowns)),
            Law::Tie { .. } => 0.0,
        }
    }

    /// A force on `u` in the world's axes, given the second side's unknowns.
    pub fn in_world(&self, force: DVec3, unknowns: &[DVec3]) -> DVec3 {
        (self.gauge.as_ref()).map_or(force, |gauge| gauge.axes(unknowns) * force)
    }

    #[inline]
    fn moved(&self, unknowns: [&[DVec3]; 2]) -> DVec3 {
        self.sites[0].displacement(unknowns[0]) - self.sites[1].displacement(unknowns[1])
    }
}

/// What a group of constraints stands for, if not for contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tie {
    Pin(usize),
    Joint(usize),
    Grip,
}

impl Tie {
    /// What it means that it cannot be met.
    pub fn failure(self) -> StepFailure {
        match self {
            Self::Pin(pin) => StepFailure::Overconstrained { pin },
            Self::Joint(joint) => StepFailure::Jammed { joint },
            Self::Grip => StepFailure::Unbalanced { residual: 1.0 },
        }
    }
}

/// The constraints between two bodies, or of one pin or joint, which share a penalty.
#[derive(Debug)]
pub(crate) struct Group {
    /// Ascending for contact. The same body twice for self contact, and for a tie to the world.
    pub bodies: [usize; 2],
    pub tie: Option<Tie>,
    /// The stiffness of each constraint, N/m; 0 until the solver has chosen one.
    pub penalty: f64,
    /// Sorted by key.
    pub constraints: Vec<Constraint>,
}

impl Clone for Group {
    fn clone(&self) -> Self {
        let constraints = self.constraints.clone();
        Self {
            constraints,
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        (self.bodies, self.tie, self.penalty) = (source.bodies, source.tie, source.penalty);
        self.constraints.clone_from(&source.constraints);
    }
}

impl Group {
    pub fn new(bodies: [usize; 2], tie: Option<Tie>) -> Self {
        Self {
            bodies,
            tie,
            penalty: 0.0,
            constraints: Vec::new(),
        }
    }

    /// As if new, but for its memory.
    pub fn reset(&mut self, bodies: [usize; 2], tie: Option<Tie>) {
        (self.bodies, self.tie, self.penalty) = (bodies, tie, 0.0);
        self.constraints.clear();
    }

    /// How many of its constraints carry force.
    pub fn loaded(&self) -> usize {
        (self
            .constraints
            .iter()
            .filter(|own| own.force != DVec3::ZERO))
        .count()
    }

    /// Starts a tie from its forces and its penalty among the `old` ones, which are sorted.
    pub fn inherit(&mut self, old: &[Self]) {
        let Ok(place) = old.binary_search_by_key(&self.tie, |group| group.tie) else {
            return;
        };
        let old = &old[place];
        self.penalty = old.penalty;
        for new in &mut self.constraints {
            let place = old
                .constraints
                .binary_search_by_key(&new.key, |own| own.key);
            if let (Ok(place), Law::Tie { bounds, .. }) = (place, new.law) {
                new.force = bounded(old.constraints[place].force, bounds);
            }
        }
    }

    /// The sum of the sizes of the forces.
    pub fn load(&self) -> f64 {
        self.constraints
            .iter()
            .map(|each| each.force.length())
            .sum()
    }

    /// The total force on the first body.
    pub fn force(&self) -> DVec3 {
        self.constraints.iter().map(|each| each.force).sum()
    }
}

/// Each component of a force, brought within bounds.
#[inline]
pub(super) fn bounded(force: DVec3, [low, high]: [f64; 2]) -> DVec3 {
    force.max(DVec3::splat(low)).min(DVec3::splat(high))
}
