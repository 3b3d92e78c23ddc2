//! What a joint applies to its body.

use std::ops::{AddAssign, Mul};

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::solver::{Constraint, Measure};

/// A force at a joint's anchor and a torque, in world axes; or their impulses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wrench {
    pub force: DVec3,
    pub torque: DVec3,
}

impl Wrench {
    /// That of a `force` in one of a joint's constraints, given the second side's unknowns.
    pub fn of(constraint: &Constraint, force: DVec3, second: &[DVec3]) -> Self {
        let force = constraint.in_world(force, second);
        match constraint.gauge.as_ref().map(|gauge| &gauge.measure) {
            Some(&Measure::Turn { lever, .. }) => Self {
                force: DVec3::ZERO,
                torque: force * lever,
            },
            _ => Self {
                force,
                torque: DVec3::ZERO,
            },
        }
    }
}

impl AddAssign for Wrench {
    fn add_assign(&mut self, other: Self) {
        self.force += other.force;
        self.torque += other.torque;
    }
}

impl Mul<f64> for Wrench {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self {
            force: self.force * factor,
            torque: self.torque * factor,
        }
    }
}
