//! One time step: divides it where it must, and leaves the state as it was if that fails too.

mod begin;
mod driving;
mod finish;
mod grip;
mod interval;
mod ledger;
mod orbit;
mod pace;
mod settle;
mod ties;
mod turning;

use crate::bodies::Scheme;
use crate::contact::{Hull, Rules};
use crate::joints::Wrench;
use crate::model::Model;
use crate::solver::{Accuracy, Failure, Group, Kept};
use crate::stage::{Stage, Task};
use crate::state::{Motion, Readings, State, dress_hulls, place_hulls};
use crate::{Integrator, Overlap, Parameters, StepError, StepFailure, StepReport};
pub use grip::Grip;
use interval::Interval;
use pace::Pace;

/// How often a part of a step that fails is halved. A small, fast body crosses its own size many times
/// in a usual step, and needs most of these when it hits.
const HALVINGS: u32 = 12;
/// The speed at which a sunken pair regains its gap, in gaps a second, and the most in one part.
const RECOVERY_SPEED: f64 = 5.0;
const MOST_RECOVERY: f64 = 0.05;
/// With this many halvings left or fewer, friction may settle for less than Coulomb's law allows.
const LAST_RESORT: u32 = HALVINGS - 4;

/// The parts that the two-step formula leaves to backward Euler after an impact: the rest of the
/// blow falls in the first, and the second leaves a trend that is free of it.
const AFTER_IMPACT: u32 = 2;
/// A static step is the answer itself, with no later ones to mend it, so its tolerance is tighter.
const STATIC_TOLERANCE: f64 = 0.1;

/// What an attempt found, besides where the movers are.
struct Answer {
    contacts: Vec<Group>,
    ties: Vec<Group>,
    /// Each joint's impulse in free flight.
    blows: Vec<Wrench>,
    report: StepReport,
}

struct Stepper<'a> {
    model: &'a Model,
    stage: &'a mut Stage,
    parameters: &'a Parameters,
    grip: Option<&'a Grip>,
    motion: &'a mut Motion,
    factors: &'a mut Vec<Kept>,
    /// The motion before the step, once it is known to take more than one part.
    backup: Option<Motion>,
    /// How many more times the present part may be halved.
    halvings: u32,
    readings: Readings,
    report: StepReport,
}

pub(crate) fn step(
    model: &Model,
    stage: &mut Stage,
    state: &mut State,
    grip: Option<&Grip>,
) -> Result<StepReport, StepError> {
    let State {
        clock,
        parameters,
        motion,
        factors,
        readings,
    } = state;
    let next = clock.after(parameters.time_step);
    let whole = Interval::whole(clock.time(), next.time(), parameters.time_step);
    let mut stepper = Stepper {
        model,
        stage,
        parameters,
        motion,
        factors,
        grip,
        backup: None,
        halvings: HALVINGS,
        readings: Readings::new(model),
        report: StepReport {
            min_gap: f64::INFINITY,
            ..StepReport::default()
        },
    };
    if let Err(error) = stepper.take(whole) {
        if let Some(backup) = stepper.backup {
            *stepper.motion = backup;
        }
        stepper.factors.clear();
        return Err(error);
    }
    (*clock, *readings) = (next, stepper.readings);
    Ok(stepper.report)
}

impl Stepper<'_> {
    /// Divides a step where a collider, a pin or a motor turns back within it, and then for turning
    /// and for waves.
    fn take(&mut self, whole: Interval) -> Result<(), StepError> {
        // The division reads their thicknesses, which a restored state must not find left over.
        dress_hulls(
            self.model,
            self.parameters,
            whole.start,
            &mut self.stage.hulls,
        );
        let mut pending = vec![whole];
        while let Some(interval) = pending.pop() {
            if let Some(time) = self.sharp_bend(interval) {
                self.backup.get_or_insert_with(|| self.motion.clone());
                pending.extend(interval.split_at(time).into_iter().rev());
            } else {
                let parts = self
                    .parts_for_turning(interval)?
                    .max(self.parts_for_waves(interval)?);
                self.take_parts(interval, parts, HALVINGS)?;
            }
        }
        Ok(())
    }

    fn take_parts(
        &mut self,
        interval: Interval,
        parts: usize,
        halvings: u32,
    ) -> Result<(), StepError> {
        if parts > 1 && self.backup.is_none() {
            self.backup = Some(self.motion.clone());
        }
        for part in interval.split(parts) {
            let spun = if parts > 1 {
                self.parts_for_spin(part)
            } else {
                1
            };
            if spun > 1 {
                self.take_parts(part, spun, halvings)?;
                continue;
            }
            self.halvings = halvings;
            let outcome = match self.parameters.integrator {
                Integrator::Static => self.settle(part),
                Integrator::Euler | Integrator::Bdf2 => self.advance(part),
            };
            match outcome {
                Ok(()) => {}
                Err(failure) if halvings > 0 && !failure.is_final() => {
                    self.take_parts(part, 2, halvings - 1)?
                }
                Err(Failure { bodies, cause }) => {
                    return Err(StepError {
                        time: part.start,
                        substep: part.length,
                        bodies,
                        failure: cause,
                    });
                }
            }
        }
        Ok(())
    }

    /// Takes one part of a dynamic step. The motion changes only if it succeeds.
    fn advance(&mut self, part: Interval) -> Result<(), Failure> {
        let mut scheme = self.scheme(part);
        let mut answer = self.attempt(part, Pace::Moving(scheme))?;
        let has_impact = self.parameters.integrator == Integrator::Bdf2
            && (self.has_impact(&answer.contacts)
                || self.has_release(&answer.contacts)
                || self.has_jolt(&answer.ties, part));
        if has_impact && scheme.carry > 0.0 {
            scheme = Scheme::euler(part.length);
            answer = self.attempt(part, Pace::Moving(scheme))?;
        }
        self.report.add_outcome(&answer.report);
        self.accept(part, answer, scheme.carry == 0.0);

        if has_impact {
            self.motion.restarts = AFTER_IMPACT;
        }
        self.read_forces(part.end, part.share);
        Ok(())
    }

    /// Leaves the movers at the end of a part, and the motion as it was.
    fn attempt(&mut self, part: Interval, pace: Pace) -> Result<Answer, Failure> {
        dress_hulls(self.model, self.parameters, part.end, &mut self.stage.hulls);
        place_hulls(
            self.model,
            &self.motion.bodies,
            part.start,
            &mut self.stage.hulls,
        );
        self.check_new_reaches()?;
        self.begin(part, pace)?;
        let mut blows = vec![Wrench::default(); self.model.joints.len()];
        let mut ties = self.ties(part, &mut blows);
        let mut report = StepReport {
            min_gap: f64::INFINITY,
            ..StepReport::default()
        };
        let (envelope, recovery) = (
            self.parameters.envelope,
            MOST_RECOVERY.min(RECOVERY_SPEED * part.length),
        );
        let contacts = self.stage.resolve(Task {
            rules: Rules {
                envelope,
                recovery,
                is_separating: false,
            },
            accuracy: Accuracy {
                tolerance: self.tolerance(),
                rough: false,
                last_resort: self.halvings <= LAST_RESORT,
            },
            contacts: &self.motion.contacts,
            ties: &mut ties,
            factors: self.factors,
            report: &mut report,
        });
        self.report.add_work(&report);
        let contacts = contacts?;
        self.check_turns(&contacts)?;
        Ok(Answer {
            contacts,
            ties,
            blows,
            report,
        })
    }

    fn tolerance(&self) -> f64 {
        let is_static = self.parameters.integrator == Integrator::Static;
        self.parameters.tolerance * if is_static { STATIC_TOLERANCE } else { 1.0 }
    }

    /// Surfaces that were not kept apart may have crossed by the time that they are to be.
    fn check_new_reaches(&self) -> Result<(), Failure> {
        let hulls = &self.stage.hulls;
        let is_new = |body: usize| hulls[body].reach != self.motion.reaches[body];
        if !(0..hulls.len()).any(is_new) {
            return Ok(());
        }
        for pair in Hull::pairs(hulls).filter(|&[a, b]| is_new(a) || is_new(b)) {
            if let Some(crossing) = Hull::crossing(hulls, pair) {
                let cause = StepFailure::Crossing(Box::new(Overlap::new(pair, crossing)));
                return Err(Failure {
                    bodies: pair.to_vec(),
                    cause,
                });
            }
        }
        Ok(())
    }
}
