//! The integrators, as one formula.
//!
//! Over a step `h`, a coordinate with velocity `v` and, at the end, acceleration `a` moves by
//!
//! ```text
//! u = h v + g (lag + H kick) + H^2 a        and gains the velocity        g kick + H a
//! ```
//!
//! where `kick` is what its velocity gained in the last step, and `lag` is its move there less that
//! step times its final velocity. Backward Euler has `g = 0` and `H = h`. The two-step backward
//! difference formula, after a step `h / r`, has `g = r^2 / (1 + 2r)` and `H = h (1 + r) / (1 + 2r)`.
//! Settling toward equilibrium is backward Euler from rest, undamped, with any `H`.

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// The formula is unstable where a step is over `1 + sqrt 2` times the last.
const MOST_GROWTH: f64 = 2.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scheme {
    /// `h`; 0 while settling.
    pub length: f64,
    /// `H`.
    pub inertial_step: f64,
    /// `g`.
    pub carry: f64,
}

/// What a coordinate did in the last step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trend {
    pub lag: DVec3,
    pub kick: DVec3,
}

impl Scheme {
    pub fn euler(length: f64) -> Self {
        Self {
            length,
            inertial_step: length,
            carry: 0.0,
        }
    }

    /// The two-step formula after a step of length `last`, or backward Euler if that was too short.
    pub fn bdf2(length: f64, last: f64) -> Self {
        let growth = length / last;
        if growth > MOST_GROWTH {
            return Self::euler(length);
        }
        let divisor = 1.0 + 2.0 * growth;
        Self {
            length,
            inertial_step: length * (1.0 + growth) / divisor,
            carry: growth * growth / divisor,
        }
    }

    pub fn settling(inertial_step: f64) -> Self {
        Self {
            length: 0.0,
            inertial_step,
            carry: 0.0,
        }
    }

    pub fn is_settling(&self) -> bool {
        self.length == 0.0
    }

    /// The time over which a change of strain counts as a rate.
    pub fn viscous_step(&self) -> f64 {
        if self.is_settling() {
            f64::INFINITY
        } else {
            self.length
        }
    }

    /// The move that the last step leaves to this one.
    pub fn carried(&self, trend: Trend) -> DVec3 {
        (trend.lag + trend.kick * self.inertial_step) * self.carry
    }

    /// The velocity after a move `H^2 a` beyond coasting.
    pub fn velocity(&self, velocity: DVec3, trend: Trend, beyond: DVec3) -> DVec3 {
        if self.is_settling() {
            return DVec3::ZERO;
        }
        velocity + trend.kick * self.carry + beyond / self.inertial_step
    }

    pub fn trend(&self, movement: DVec3, before: DVec3, after: DVec3) -> Trend {
        Trend {
            lag: movement - after * self.length,
            kick: after - before,
        }
    }
}
