//! Why a simulation refuses or fails. The caller, who knows the names, words the message.

use glam::DVec3;
use pliant_collide::Crossing;

/// Two bodies, or two parts of one, in the same place.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlap {
    /// The bodies.
    pub bodies: [usize; 2],
    /// Each one's triangles that cross the other. Empty for a plane or a true sphere, and where
    /// one body lies wholly inside the other.
    pub faces: [Vec<u32>; 2],
    /// A point in the overlap.
    pub near: DVec3,
}

impl Overlap {
    pub(crate) fn new(bodies: [usize; 2], Crossing { faces, near }: Crossing) -> Self {
        Self {
            bodies,
            faces,
            near,
        }
    }
}

/// Why a world cannot start.
#[derive(Clone, Debug, PartialEq)]
pub enum StartError {
    /// An overlap too deep to be taken for a slip of placement.
    DeepOverlap(Overlap),
    /// Bodies that touch, with no room to open the contact gap between them.
    NoRoom {
        /// The bodies.
        bodies: Vec<usize>,
    },
}

/// Why a setter was refused. Nothing has changed.
#[derive(Clone, Debug, PartialEq)]
pub enum SetError {
    /// Surfaces would touch or cross.
    WouldCross(Overlap),
    /// The new pose would open a joint, or take it past its limits.
    OffJoint {
        /// The joint.
        joint: usize,
    },
}

/// A step that failed even in its smallest parts. The state is that before the step.
#[derive(Clone, Debug, PartialEq)]
pub struct StepError {
    /// The time at which the failing part began, s.
    pub time: f64,
    /// The length of that part, s.
    pub substep: f64,
    /// The bodies concerned, the worst first.
    pub bodies: Vec<usize>,
    /// What went wrong.
    pub failure: StepFailure,
}

/// The ways in which a step fails.
#[derive(Clone, Debug, PartialEq)]
pub enum StepFailure {
    /// Forces did not come into balance.
    Unbalanced {
        /// The relative residual that was left.
        residual: f64,
    },
    /// Surfaces cannot be kept apart: something is crushed, or driven into something fixed.
    Crushed {
        /// Where.
        near: DVec3,
    },
    /// Contact was switched on between surfaces that cross.
    Crossing(Box<Overlap>),
    /// A pin cannot be met.
    Overconstrained {
        /// The pin.
        pin: usize,
    },
    /// A joint cannot be kept closed, or its motor cannot do as it is told.
    Jammed {
        /// The joint.
        joint: usize,
    },
    /// A wave or an animation changes too quickly for any division of the step to follow.
    TooQuick,
    /// A body turns too far for any division of the step to follow.
    TooFast {
        /// Its turn in the part that was tried, rad.
        turn: f64,
    },
    /// A static step found no rest: nothing holds a body against its loads.
    NoEquilibrium,
    /// A number overflowed.
    NotFinite,
}
