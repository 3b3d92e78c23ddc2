//! Conditions on the relative displacement of two sites.

use glam::DVec3;
use pliant_collide::Feature;

use crate::bodies::Site;

/// One feature of each side.
pub(crate) type Features = [Feature; 2];

/// Names a constraint within its group, from one step to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    pub features: Features,
    /// 0 where the features rest on each other; otherwise it tells their impacts apart.
    pub impact: u32,
}

impl From<Features> for Key {
    fn from(features: Features) -> Self {
        Self {
            features,
            impact: 0,
        }
    }
}

/// What a constraint asks of `u`, the first site's displacement less the second's.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Law {
    /// `clearance + normal . u >= 0`, with Coulomb friction on the rest of `u`.
    Contact {
        normal: DVec3,
        clearance: f64,
        friction: f64,
    },
    /// `offset + u = 0` on the axes at which `axes` is 1.
    Tie { axes: DVec3, offset: DVec3 },
}

#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub key: Key,
    pub sites: [Site; 2],
    pub law: Law,
    /// The length against which its error is judged: a contact's resting gap.
    pub length: f64,
    /// The force on the first site, which is also the multiplier from which a solve starts.
    pub force: DVec3,
}

/// What a group of constraints stands for, if not for contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tie {
    Pin(usize),
}

/// The constraints between two bodies, or of one pin, which share a penalty.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    /// Ascending; the same body twice for self contact and for a pin.
    pub bodies: [usize; 2],
    pub tie: Option<Tie>,
    /// The stiffness of each constraint, N/m; 0 until the solver has chosen one.
    pub penalty: f64,
    /// Sorted by key.
    pub constraints: Vec<Constraint>,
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
