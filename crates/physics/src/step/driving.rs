//! Divides a step so that it follows what drives the bodies: keys, waves and animations.

use super::Stepper;
use super::interval::Interval;
use super::turning::MOST_PARTS;
use crate::{Command, Integrator, StepError, StepFailure, Track};

use glam::DVec3;

impl Stepper<'_> {
    /// A time at which a collider, a pin or a motor turns back within an interval.
    pub(super) fn sharp_bend(&self, Interval { start, end, .. }: Interval) -> Option<f64> {
        let attachments = &self.parameters.attachments;
        let mut paths = self
            .placings()
            .chain(attachments.pins.iter().map(|pin| &pin.offset));
        let mut servos = (attachments.motors.iter().flatten())
            .filter(|motor| motor.command == Command::Position);
        (paths.find_map(|path| path.sharp_bend(start, end)))
            .or_else(|| servos.find_map(|motor| motor.value.sharp_bend(start, end)))
    }

    /// The parts that an interval needs for no wave, and no frame of a collider, to be missed.
    pub(super) fn parts_for_waves(&self, interval: Interval) -> Result<usize, StepError> {
        let parameters = self.parameters;
        if parameters.integrator == Integrator::Static {
            return Ok(1);
        }
        let forces = (parameters.bodies.iter())
            .flat_map(|body| body.gravity.iter().chain([&body.external_force]));
        let vectors = (self.placings().chain(parameters.attachments.vectors()))
            .chain(forces.map(|force| &force.course))
            .chain([&parameters.gravity]);
        let frames = self
            .model
            .bodies
            .iter()
            .filter_map(|body| body.frames.as_ref());
        let longest = (vectors.map(Track::longest_part))
            .chain(parameters.attachments.numbers().map(Track::longest_part))
            .chain(
                frames
                    .filter(|own| own.positions.len() > 1)
                    .map(|own| own.rate.recip()),
            )
            .fold(f64::INFINITY, f64::min);
        let parts = (interval.length / longest - 1e-6).ceil().max(1.0);
        if parts <= MOST_PARTS {
            return Ok(parts as usize);
        }
        Err(StepError {
            time: interval.start,
            substep: interval.length,
            bodies: Vec::new(),
            failure: StepFailure::TooQuick,
        })
    }

    fn placings(&self) -> impl Iterator<Item = &Track<DVec3>> {
        let placings = self
            .parameters
            .bodies
            .iter()
            .filter_map(|body| body.placing.as_ref());
        placings.flat_map(|placing| [&placing.position, &placing.rotation])
    }
}
