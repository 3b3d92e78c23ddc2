//! Which steps a run takes, and which of them are frames.

use glam::DVec3;
use pliant_physics::{BodyParameters, Integrator, Interpolate, Parameters, Track};

use crate::wording::number;
use crate::{Error, Result, World, WorldSettings};

const MOST_STEPS: f64 = 1e10;

#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    /// The fewest whole steps that reach the duration.
    pub steps: u64,
}

impl Schedule {
    pub fn of(settings: &WorldSettings, world: &World) -> Result<Self> {
        let is_static = world.parameters().integrator == Integrator::Static;
        if is_static && settings.duration.is_none() && world.model().has_frames() {
            let error = Error::scene("a static scene with frames needs a `duration`");
            return Err(error.with_remedy("give it the time of the last frame, under [world]"));
        }
        Self::new(settings, world.parameters())
    }

    pub fn new(settings: &WorldSettings, parameters: &Parameters) -> Result<Self> {
        let time_step = parameters.time_step;
        if parameters.integrator != Integrator::Static {
            Self::lasting(settings, time_step)
        } else if settings.duration.is_some() {
            let schedule = Self::lasting(settings, time_step)?;
            schedule.check_peaks(parameters).map(|()| schedule)
        } else if has_keys(parameters) {
            // One step would end just after the first keys, at a fraction of the loads.
            let error = Error::scene("a static scene with keys or waves needs a `duration`");
            Err(error.with_remedy("give it the time of the last key, under [world]"))
        } else {
            Self::lasting(&settings.clone().duration(time_step), time_step)
        }
    }

    fn lasting(settings: &WorldSettings, time_step: f64) -> Result<Self> {
        let Some(duration) = settings.duration else {
            let error = Error::scene("a run needs a `duration`");
            return Err(error.with_remedy("add one under [world], such as duration = \"2 s\""));
        };
        // 0.07 / 0.01 is a little over 7.
        let steps = (duration / time_step * (1.0 - 1e-12)).ceil().max(1.0);
        if steps > MOST_STEPS {
            let error = Error::scene(format!("would take {} steps", number(steps)));
            let remedy = "check the units of `duration` and `time_step`";
            return Err(error.with_remedy(remedy).under("duration"));
        }
        Ok(Self {
            steps: steps as u64,
        })
    }

    /// A static run solves only at the ends of its steps. A load that peaked between them would be
    /// reported as harmless.
    fn check_peaks(&self, parameters: &Parameters) -> Result<()> {
        let forces = parameters
            .bodies
            .iter()
            .flat_map(|body| body.gravity.iter().chain([&body.external_force]))
            .map(|own| &own.course);
        let vectors = parameters
            .attachments
            .vectors()
            .chain(forces)
            .chain([&parameters.gravity]);
        let step = parameters.time_step;
        let missed = (vectors.map(|track| self.missed_peak(track, step, DVec3::length))).chain(
            parameters
                .attachments
                .numbers()
                .map(|track| self.missed_peak(track, step, f64::abs)),
        );
        missed.flatten().next().map_or(Ok(()), |time| {
            let error = Error::scene(format!(
                "a keyed load or offset peaks at {} s, where no static step ends",
                number(time)
            ));
            Err(error.with_remedy(
                "move that key to a multiple of `time_step` after 0, or change `time_step`",
            ))
        })
    }

    fn missed_peak<T: Interpolate>(
        &self,
        track: &Track<T>,
        step: f64,
        size: fn(T) -> f64,
    ) -> Option<f64> {
        let last = self.steps as f64;
        let beside = |key: &(f64, T)| [(key.0 / step).floor(), (key.0 / step).ceil()];
        let ends = track
            .keys()
            .iter()
            .flat_map(beside)
            .map(|steps| steps.clamp(1.0, last) * step);
        let solved = ends.map(|time| size(track.at(time))).fold(0.0, f64::max);
        let mut keys = track
            .keys()
            .iter()
            .filter(|key| (0.0..=last * step).contains(&key.0));
        keys.find(|key| size(key.1) > 1.02 * solved)
            .map(|key| key.0)
    }
}

/// Whether a frame's time is nearer to a record at `now` than to the one `before`, or to the end of
/// the next `step`.
pub(super) fn frame_falls(rate: f64, before: f64, now: f64, step: f64) -> bool {
    // A frame halfway between two steps goes to the first, whatever the rounding.
    let frames_by = |time: f64| ((time + 0.5 * step) * rate * (1.0 + 1e-12)).floor();
    rate * (now - before) >= 1.0 || frames_by(now) > frames_by(before)
}

/// Whether any setting that bears on the answer changes with time.
fn has_keys(parameters: &Parameters) -> bool {
    parameters.gravity.is_animated()
        || parameters.attachments.is_animated()
        || parameters.bodies.iter().any(BodyParameters::is_animated)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(settings: WorldSettings, time_step: f64) -> Vec<u64> {
        let schedule = Schedule::lasting(&settings, time_step).unwrap();
        let falls = |&step: &u64| {
            let [before, now] = [step as f64 - 1.0, step as f64].map(|steps| steps * time_step);
            (settings.frame_rate).is_none_or(|rate| frame_falls(rate, before, now, time_step))
        };
        Vec::from_iter((0..=schedule.steps).filter(falls))
    }

    #[test]
    fn rounding_adds_no_step() {
        let lasting = |duration: f64| WorldSettings::new().duration(duration);
        assert_eq!(frames(lasting(0.07), 0.01), Vec::from_iter(0..=7));
        assert_eq!(frames(lasting(0.071), 0.01).len(), 9);
        assert_eq!(frames(lasting(2.0), 1.0 / 60.0).len(), 121);
        assert_eq!(frames(lasting(1e-9), 0.01), [0, 1]);
    }

    #[test]
    fn frames_fall_on_the_nearest_steps() {
        let at = |rate: f64| WorldSettings::new().duration(0.2).frame_rate(rate);
        assert_eq!(frames(at(30.0), 0.01), [0, 3, 7, 10, 13, 17, 20]);
        assert_eq!(frames(at(40.0), 0.01), [0, 2, 5, 7, 10, 12, 15, 17, 20]);
        assert_eq!(frames(at(10.0), 0.01), [0, 10, 20]);
        assert_eq!(frames(at(1e300), 0.01).len(), 21);
    }
}
