//! One time step: divides it where it must, and leaves the state as it was if that fails too.

mod begin;
mod finish;
mod interval;

use glam::DVec3;
use pliant_collide::Shape;

use crate::contact::{Hull, Rules};
use crate::model::Model;
use crate::rotation::turn_between;
use crate::solver::{Failure, Kept};
use crate::stage::{Stage, Task};
use crate::state::{BodyState, Motion, Readings, State, dress_hulls, place_hulls};
use crate::{Overlap, Parameters, PinReaction, StepError, StepFailure, StepReport};
use interval::Interval;

/// How often a part of a step that fails is halved.
const HALVINGS: u32 = 7;
/// The most that a rigid body should turn in one part, rad. Its points are swept along chords.
const RIGID_TURN: f64 = 0.5;
/// The same for a solid, whose velocities are chords too: its spin is off by about a third of the
/// square of this.
const SOLID_TURN: f64 = 0.2;
/// The most parts that turning may ask for.
const MOST_PARTS: f64 = 10_000.0;
/// The share of its gap that a sunken pair may regain in a whole step.
const RECOVERY: f64 = 0.05;

struct Stepper<'a> {
    model: &'a Model,
    stage: &'a mut Stage,
    parameters: &'a Parameters,
    motion: &'a mut Motion,
    factors: &'a mut Vec<Kept>,
    /// The motion before the step, once it is known to take more than one part.
    backup: Option<Motion>,
    readings: Readings,
    report: StepReport,
}

pub(crate) fn step(
    model: &Model,
    stage: &mut Stage,
    state: &mut State,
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
        backup: None,
        readings: Readings {
            contacts: Vec::new(),
            pins: vec![PinReaction::default(); model.pins.len()],
        },
        report: StepReport {
            min_gap: f64::INFINITY,
            ..StepReport::default()
        },
    };
    if let Err(error) = stepper.take_whole(whole) {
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
    fn take_whole(&mut self, whole: Interval) -> Result<(), StepError> {
        let mut parts = 1.0_f64;
        for body in 0..self.model.bodies.len() {
            let turn = self.expected_turn(body, whole);
            parts = parts.max((turn / self.turn_limit(body)).ceil());
            if !turn.is_finite() || parts > MOST_PARTS {
                let failure = if turn.is_finite() {
                    StepFailure::TooFast { turn }
                } else {
                    StepFailure::NotFinite
                };
                return Err(StepError {
                    time: whole.start,
                    substep: whole.length,
                    bodies: vec![body],
                    failure,
                });
            }
        }
        self.take_parts(whole, parts as usize, HALVINGS)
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
            match self.attempt(part) {
                Ok(()) => {}
                Err(Failure { bodies, cause })
                    if halvings == 0 || matches!(cause, StepFailure::Crossing(_)) =>
                {
                    return Err(StepError {
                        time: part.start,
                        substep: part.length,
                        bodies,
                        failure: cause,
                    });
                }
                Err(_failure) => {
                    if std::env::var_os("PLIANT_FAILURES").is_some() {
                        eprintln!("FAILED {part:?} {_failure:?}");
                    } // TRACE
                    self.take_parts(part, 2, halvings - 1)?
                }
            }
        }
        Ok(())
    }

    /// Takes one part of the step. The motion changes only if it succeeds.
    fn attempt(&mut self, part: Interval) -> Result<(), Failure> {
        if std::env::var_os("PLIANT_TRACE").is_some() {
            eprintln!("STEP {:.5} {:.2e}", part.start, part.length);
        } // TRACE
        dress_hulls(self.model, self.parameters, part.end, &mut self.stage.hulls);
        place_hulls(self.model, &self.motion.bodies, &mut self.stage.hulls);
        self.check_new_reaches()?;
        let mut ties = self.begin(part);
        let recovery = RECOVERY * part.share;
        let mut report = StepReport {
            min_gap: f64::INFINITY,
            ..StepReport::default()
        };
        let contacts = self.stage.resolve(Task {
            rules: Rules {
                envelope: self.parameters.envelope,
                recovery,
                sunken_spheres: false,
            },
            tolerance: self.parameters.tolerance,
            contacts: &self.motion.contacts,
            ties: &mut ties,
            factors: self.factors,
            report: &mut report,
        });
        self.report.add_work(&report);
        let contacts = contacts?;
        self.check_turns()?;
        (self.motion.contacts, self.motion.ties) = (contacts, ties);
        self.report.add_outcome(&report);
        self.finish(part);
        Ok(())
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

    /// A blow can set a body turning much further than was expected.
    fn check_turns(&self) -> Result<(), Failure> {
        for (body, mover) in self.stage.movers.iter().enumerate() {
            let turn = mover.turn();
            if turn > 2.0 * self.turn_limit(body) {
                return Err(Failure {
                    bodies: vec![body],
                    cause: StepFailure::TooFast { turn },
                });
            }
        }
        Ok(())
    }

    fn turn_limit(&self, index: usize) -> f64 {
        let body = &self.model.bodies[index];
        let is_pinned = || {
            self.model
                .pins
                .iter()
                .any(|pin| pin.definition.body == index)
        };
        match *body.shape {
            // A free ball looks the same however it turns.
            Shape::Sphere { .. } if !(body.is_collider() || is_pinned()) => f64::INFINITY,
            _ if body.solid().is_some() => SOLID_TURN,
            _ => RIGID_TURN,
        }
    }

    fn expected_turn(&self, body: usize, whole: Interval) -> f64 {
        let state = &self.motion.bodies[body];
        match (&self.parameters.bodies[body].placing, state) {
            (Some(placing), BodyState::Rigid(rigid)) => {
                let keyed: DVec3 =
                    placing.rotation.at(whole.end) - placing.rotation.at(whole.start);
                keyed.abs().element_sum()
                    + turn_between(placing.at(whole.start).rotation, rigid.rotation).length()
            }
            _ => {
                state
                    .rigid_motion(&self.model.bodies[body])
                    .angular
                    .length()
                    * whole.length
            }
        }
    }
}
