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
mod sleep;
mod ties;
mod turning;

use crate::bodies::{Pinned, Scheme};
use crate::contact::{Hull, Rules};
use crate::joints::{Flight, Wrench};
use crate::model::Model;
use crate::rest::Rest;
use crate::reuse::fill;
use crate::solver::{Accuracy, Failure, Group, Kept};
use crate::stage::{Stage, Task};
use crate::state::{Motion, Readings, State, dress_hulls, place, place_hulls};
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

/// Memory for a step. What it held before never affects a result.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pending: Vec<Interval>,
    /// The motion before the step, once that is known to take more than one part.
    backup: Motion,
    readings: Readings,
    /// Those of the present attempt.
    ties: Vec<Group>,
    spare_ties: ties::SpareTies,
    /// Each joint's impulse in free flight.
    blows: Vec<Wrench>,
    /// By mechanism.
    flights: Vec<Flight>,
    /// By body.
    clear: Vec<bool>,
    limits: Vec<f64>,
    ledgers: Vec<ledger::Entry>,
    pinned: Vec<Pinned>,
    counts: Vec<glam::DVec3>,
    orbits: orbit::Orbits,
    sleep: sleep::Watch,
}

impl Scratch {
    pub fn new(model: &Model) -> Self {
        Self {
            flights: model.mechanisms.iter().map(Flight::new).collect(),
            ..Self::default()
        }
    }
}

struct Stepper<'a> {
    model: &'a Model,
    stage: &'a mut Stage,
    scratch: &'a mut Scratch,
    parameters: &'a Parameters,
    grip: Option<&'a Grip>,
    motion: &'a mut Motion,
    factors: &'a mut Vec<Kept>,
    /// As the last step left them.
    rest: &'a Rest,
    last_readings: &'a Readings,
    has_backup: bool,
    /// How many more times the present part may be halved.
    halvings: u32,
    report: StepReport,
}

pub(crate) fn step(
    model: &Model,
    (stage, scratch): (&mut Stage, &mut Scratch),
    state: &mut State,
    grip: Option<&Grip>,
) -> Result<StepReport, StepError> {
    let State {
        clock,
        parameters,
        motion,
        factors,
        readings,
        rest,
    } = state;
    let next = clock.after(parameters.time_step);
    let whole = Interval::whole(clock.time(), next.time(), parameters.time_step);
    scratch.readings.reset(model);
    let mut stepper = Stepper {
        model,
        stage,
        scratch,
        parameters,
        motion,
        factors,
        grip,
        rest,
        last_readings: readings,
        has_backup: false,
        halvings: HALVINGS,
        report: StepReport::EMPTY,
    };
    stepper.cast_roles(whole);
    if let Err(error) = stepper.take(whole) {
        if stepper.has_backup {
            std::mem::swap(stepper.motion, &mut stepper.scratch.backup);
        }
        stepper.factors.clear();
        return Err(error);
    }
    stepper.fall_asleep();
    let report = stepper.report;
    scratch.sleep.hand_over(rest);
    std::mem::swap(readings, &mut scratch.readings);
    *clock = next;
    Ok(report)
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
        fill(&mut self.scratch.pending, 1, whole);
        while let Some(interval) = self.scratch.pending.pop() {
            if let Some(time) = self.sharp_bend(interval) {
                self.back_up();
                self.scratch
                    .pending
                    .extend(interval.split_at(time).into_iter().rev());
            } else {
                let parts = self
                    .parts_for_turning(interval)?
                    .max(self.parts_for_waves(interval)?);
                self.take_parts(interval, parts, HALVINGS)?;
            }
        }
        Ok(())
    }

    fn back_up(&mut self) {
        if !std::mem::replace(&mut self.has_backup, true) {
            self.scratch.backup.copy(self.motion);
        }
    }

    fn take_parts(
        &mut self,
        interval: Interval,
        parts: usize,
        halvings: u32,
    ) -> Result<(), StepError> {
        if parts > 1 {
            self.back_up();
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
        let mut report = self.attempt(part, Pace::Moving(scheme))?;
        let has_impact = self.parameters.integrator == Integrator::Bdf2
            && (self.has_impact(&self.stage.contacts)
                || self.has_release(&self.stage.contacts)
                || self.has_jolt(&self.scratch.ties, part));
        if has_impact && scheme.carry > 0.0 {
            scheme = Scheme::euler(part.length);
            report = self.attempt(part, Pace::Moving(scheme))?;
        }
        self.watch(&mut report);
        self.report.add_outcome(&report);
        self.accept(part, scheme.carry == 0.0);
        if has_impact {
            self.motion.restarts = AFTER_IMPACT;
        }
        self.read_forces(part.end, part.share);
        Ok(())
    }

    /// Leaves the movers, the contacts and the ties at the end of a part, and the motion as it was.
    fn attempt(&mut self, part: Interval, pace: Pace) -> Result<StepReport, Failure> {
        dress_hulls(self.model, self.parameters, part.end, &mut self.stage.hulls);
        self.check_new_reaches(part.start)?;
        loop {
            self.place_hulls(part.start);
            self.begin(part, pace)?;
            self.tie(part);
            let mut report = StepReport::EMPTY;
            let tolerance = self.tolerance();
            let outcome = self.stage.resolve(Task {
                rules: Rules {
                    envelope: self.parameters.envelope,
                    recovery: MOST_RECOVERY.min(RECOVERY_SPEED * part.length),
                    is_separating: false,
                },
                accuracy: Accuracy {
                    tolerance,
                    rough: false,
                    last_resort: self.halvings <= LAST_RESORT,
                },
                contacts: &self.motion.contacts,
                ties: &mut self.scratch.ties,
                factors: self.factors,
                report: &mut report,
            });
            self.report.add_work(&report);
            outcome?;
            if !self.wake_disturbed() {
                return self.check_turns(&self.stage.contacts).map(|()| report);
            }
        }
    }

    /// The bodies that are not asleep.
    fn awake(&self) -> impl Iterator<Item = usize> {
        (0..self.model.bodies.len()).filter(|&body| !self.stage.is_asleep(body))
    }

    fn place_hulls(&mut self, time: f64) {
        let Stage { hulls, roles, .. } = &mut *self.stage;
        let count = hulls.len();
        for (body, hull) in hulls.iter_mut().enumerate() {
            if !roles[body].is_asleep() && hull.collides(count) {
                place(
                    &self.model.bodies[body],
                    &self.motion.bodies[body],
                    time,
                    &mut hull.start,
                );
            }
        }
    }

    fn tolerance(&self) -> f64 {
        let is_static = self.parameters.integrator == Integrator::Static;
        self.parameters.tolerance * if is_static { STATIC_TOLERANCE } else { 1.0 }
    }

    /// Surfaces that were not kept apart may have crossed by the time that they are to be.
    fn check_new_reaches(&mut self, time: f64) -> Result<(), Failure> {
        let (hulls, reaches) = (&mut self.stage.hulls, &self.motion.reaches);
        if hulls.iter().map(|hull| &hull.reach).eq(reaches) {
            return Ok(());
        }
        place_hulls(self.model, &self.motion.bodies, time, hulls);
        let is_new = |body: usize| hulls[body].reach != reaches[body];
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
