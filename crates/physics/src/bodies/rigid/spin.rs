//! How a rigid body's turn departs from its free flight.
//!
//! With `theta_f` the free turn, `J` its Jacobian and `I_f` the inertia at its end, a torque `tau` at
//! the end of the step adds the small turn `phi = J (theta - theta_f)`, where `I_f phi = h^2 tau`, and
//! the angular momentum `h tau`.
//!
//! That keeps the balance of angular momentum in the world's axes. In the body's own it is out by
//! `phi x L`, which is harmless unless it falls on the axis of a slender body, whose small inertia
//! makes a great spin of it. So the share `W = 1 - (I / I_max)^2` of the momentum is turned with the body.
//!
//! A body that is stopped dead should be left with no spin, whatever its free flight would have been.
//! What that flight differs by from a steady turn therefore fades as the departure nears its size.

use glam::{DMat3, DVec3};

use crate::bodies::{Scheme, Trend};
use crate::rotation::{Turn, greatest_eigenvalue};

/// For each kilogram.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spin {
    /// `theta_f`, and the angular momentum after it.
    free: DVec3,
    arrival: DVec3,
    /// `J`, `I_f` and `W`.
    jacobian: DMat3,
    inertia: DMat3,
    slenderness: DMat3,
    /// The last step's, turned with the body.
    trend: Trend,
    /// Whether joints shape its flight, so that a steady turn says nothing of it.
    is_jointed: bool,
    /// The turn with what the last step carries over.
    pub coasting: DVec3,
    /// `J^T I_f J`.
    pub metric: DMat3,
}

impl Spin {
    /// For a body with this `inertia` at the start, and this turn and momentum in free flight.
    pub fn new(
        inertia: DMat3,
        [free, arrival]: [DVec3; 2],
        trend: Trend,
        scheme: Scheme,
        is_jointed: bool,
    ) -> Self {
        let turn = Turn::new(free);
        let inertia = turn.matrix() * inertia * turn.matrix().transpose();
        let ratio = inertia * greatest_eigenvalue(inertia).recip();
        let slenderness = DMat3::IDENTITY - ratio * ratio;
        // A ball may turn without limit, and its sites roll in proportion to the turn.
        let jacobian = if slenderness.abs_diff_eq(DMat3::ZERO, 1e-7) {
            DMat3::IDENTITY
        } else {
            turn.jacobian()
        };
        let [lag, kick] = [trend.lag, trend.kick].map(|own| own + slenderness * turn.movement(own));
        let carried = scheme.carried(Trend {
            lag,
            kick: inertia.inverse() * kick,
        });
        Self {
            free,
            arrival,
            jacobian,
            inertia,
            slenderness,
            trend: Trend { lag, kick },
            is_jointed,
            coasting: free + jacobian.inverse() * carried,
            metric: jacobian.transpose() * inertia * jacobian,
        }
    }

    /// The force on the turn that a torque in the world's axes makes.
    pub fn generalized(&self, torque: DVec3) -> DVec3 {
        self.jacobian.transpose() * torque
    }

    /// The angular momentum after a `turn`, and the trend for the next step.
    pub fn finish(&self, turn: DVec3, scheme: Scheme) -> (DVec3, Trend) {
        let beyond = self.inertia * (self.jacobian * (turn - self.coasting));
        let momentum = scheme.velocity(self.arrival, self.trend, beyond);
        let (departure, kick) = (self.jacobian * (turn - self.free), momentum - self.arrival);
        let trend = Trend {
            lag: departure - self.inertia.inverse() * kick * scheme.length,
            kick,
        };
        let size = |turn: DVec3| turn.dot(self.inertia * turn);
        let stopped = if self.is_jointed {
            0.0
        } else {
            (size(departure) / size(self.free).max(f64::MIN_POSITIVE)).min(1.0)
        };
        let steady = self.inertia * self.free / scheme.length;
        let momentum = momentum - (self.arrival - steady) * stopped;
        let rest = Turn::new(departure).matrix();
        let slenderness = rest * self.slenderness * rest.transpose();
        (momentum + slenderness * (rest * momentum - momentum), trend)
    }
}
