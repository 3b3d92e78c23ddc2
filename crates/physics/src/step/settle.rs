//! A static step, by the proximal point method: long steps from rest, until inertia holds nothing
//! back.
//!
//! A plain Newton solve would be singular for a body that is free to drift, or that is held only by
//! contacts which it has yet to make. This way it falls until it is caught.

use super::Stepper;
use super::interval::Interval;
use super::pace::Pace;
use crate::StepFailure;
use crate::solver::Failure;

const ROUNDS: usize = 400;
const SETBACKS: usize = 12;
/// A body that moves by less than this share of its size is at rest, whatever acts on it.
const STILL: f64 = 1e-10;

impl Stepper<'_> {
    /// Takes one part of a static step. The motion changes only if it succeeds.
    pub(super) fn settle(&mut self, part: Interval) -> Result<(), Failure> {
        let before = self.motion.clone();
        let outcome = self.creep(part);
        if outcome.is_err() {
            *self.motion = before;
        }
        outcome
    }

    fn creep(&mut self, mut part: Interval) -> Result<(), Failure> {
        let (mut boldness, mut setbacks, mut restless) = (1.0_f64, 0, 0);
        for _ in 0..ROUNDS {
            let report = match self.attempt(part, Pace::Settling(boldness)) {
                Ok(report) => report,
                Err(failure) if setbacks == SETBACKS || failure.is_final() => return Err(failure),
                Err(_) => {
                    (boldness, setbacks) = (boldness / 8.0, setbacks + 1);
                    continue;
                }
            };
            self.accept(part, false);
            let Some(body) = (0..self.model.bodies.len()).find(|&body| self.is_restless(body))
            else {
                // Equilibrium has no duration: the forces are those of the last part alone.
                self.scratch.readings.reset(self.model);
                self.read_forces(part.end, 1.0);
                self.report.add_outcome(&report);
                return Ok(());
            };
            (part, boldness, restless) = (part.at_end(), (1.5 * boldness).min(1.0), body);
        }
        Err(Failure {
            bodies: vec![restless],
            cause: StepFailure::NoEquilibrium,
        })
    }

    /// Whether inertia bore more than the tolerance of the forces on a body in the last round.
    fn is_restless(&mut self, body: usize) -> bool {
        let (tolerance, mover) = (self.tolerance(), &mut self.stage.movers[body]);
        let unknowns = mover.unknowns().to_vec();
        let size = self.model.bodies[body].size();
        if unknowns
            .iter()
            .all(|moved| moved.length() <= STILL * size.min(1.0))
        {
            return false;
        }
        let mut gradient = unknowns.clone();
        let forces = mover.evaluate(&unknowns, &mut gradient);
        // In balance, what the body's own energy leaves over is what pins and contacts bear.
        let blocks = if self.model.bodies[body].has_nodes() {
            gradient.len()
        } else {
            1
        };
        let borne: f64 = gradient[..blocks].iter().map(|part| part.length()).sum();
        let pressed: f64 = self
            .motion
            .contacts
            .iter()
            .filter(|group| group.bodies.contains(&body))
            .map(|group| group.load())
            .sum();
        forces.inertial
            > tolerance * (forces.applied + 0.05 * (forces.clamping + borne.max(pressed)))
    }
}
