//! What a joint's motor and its limits ask of it in one part of a step.
//!
//! A motor is a constraint whose force is bounded, so it has no gains to tune: it does exactly as it
//! is told, unless that would take more than its greatest effort.

use super::{Joint, Seat};
use crate::solver::Constraint;
use crate::{Command, Motor};

/// The key of a motor's constraint. Those of the limits follow it.
pub(crate) const EFFORT: u32 = 2;
/// The key of the constraint that takes back the effort which the free flight has applied.
pub(crate) const COASTED: u32 = EFFORT + 3;
/// The share of its greatest effort on which a servo counts to stop at its goal. The rest is for
/// weight, and for loads that are not jointed to it.
const BRAKING: f64 = 0.5;

/// A joint at the start of a part of a step.
#[derive(Clone, Copy)]
pub(crate) struct Demand<'a> {
    pub joint: &'a Joint,
    pub motor: Option<&'a Motor>,
    pub position: f64,
    /// The times at which the part starts and ends.
    pub span: [f64; 2],
    /// The share of a distance to its goal that should be left at the end.
    pub lag: f64,
    /// Where in the part a speed is read, from 0 to 1.
    pub moment: f64,
}

impl Demand<'_> {
    /// The change of position that a motor is sure to make: none if its effort is bounded.
    pub fn certain_change(&self) -> Option<f64> {
        let motor = self.motor.filter(|motor| motor.max_effort.is_none())?;
        let change = self.change(motor, || f64::INFINITY)?;
        Some(self.joint.definition.limits.map_or(change, |[low, high]| {
            change.clamp(low - self.position, high - self.position)
        }))
    }

    /// Adds its constraints. `mobility` gives the joint's acceleration for a unit of effort.
    pub fn constrain(
        &self,
        seats: [Seat; 2],
        mobility: impl FnOnce() -> f64,
        constraints: &mut Vec<Constraint>,
    ) {
        let drive =
            |key: u32, change: f64, bounds: [f64; 2]| self.joint.drive(key, seats, change, bounds);
        if let Some(change) = self.certain_change() {
            return constraints.push(drive(EFFORT, change, [f64::NEG_INFINITY, f64::INFINITY]));
        }
        if let Some(motor) = self.motor {
            let [start, end] = self.span;
            let most = (motor.max_effort.as_ref()).map_or(f64::INFINITY, |most| most.at(end));
            constraints.push(match self.change(motor, || BRAKING * most * mobility()) {
                Some(change) => drive(EFFORT, change, [-most, most]),
                None => drive(
                    EFFORT,
                    0.0,
                    [motor.value.through(start, end).clamp(-most, most); 2],
                ),
            });
        }
        if let Some([low, high]) = self.joint.definition.limits {
            constraints.push(drive(EFFORT + 1, low - self.position, [0.0, f64::INFINITY]));
            constraints.push(drive(
                EFFORT + 2,
                high - self.position,
                [f64::NEG_INFINITY, 0.0],
            ));
        }
    }

    /// The change of position that it asks for, if it can brake with this `deceleration`.
    fn change(&self, motor: &Motor, deceleration: impl FnOnce() -> f64) -> Option<f64> {
        let ([start, end], value) = (self.span, &motor.value);
        let length = end - start;
        match motor.command {
            Command::Effort => None,
            Command::Speed if value.keys_within(start, end).is_empty() => {
                Some(value.at(start + self.moment * length) * length)
            }
            Command::Speed => Some(value.through(start, end) * length),
            Command::Position => {
                let behind = value.at(start) - self.position;
                // The furthest move after which it can still stop in whole steps.
                let braking = deceleration() * length * length;
                let safe = (braking * (0.25 * braking + 2.0 * behind.abs())).sqrt() - 0.5 * braking;
                let catching_up = (behind.abs() * (1.0 - self.lag)).min(safe);
                Some(value.at(end) - value.at(start) + catching_up.copysign(behind))
            }
        }
    }
}
