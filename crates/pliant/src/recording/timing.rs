//! The times that an export shows.

use crate::wording::{number, tidy};
use crate::{Error, Result};

const MOST_SAMPLES: f64 = 1e7;
/// Keeps the times within single precision.
const LEAST_RATE: f64 = 1e-30;

/// A moment, `share` of the way from a frame to the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub time: f64,
    pub frame: usize,
    pub share: f64,
}

/// Frames in a second. Frames fall on whole steps, and the last on the last step, so the rate that
/// the scene `stated` is the better figure if they keep to it.
pub(super) fn rate(times: &[f64], stated: Option<f64>, step: Option<f64>) -> f64 {
    let regular = match times {
        [regular @ .., _] if regular.len() > 1 => regular,
        _ => times,
    };
    let step = step.unwrap_or(1.0);
    match (stated, regular) {
        (Some(rate), _) if rate * step <= 1.0 && lag(regular, rate) * rate < 1.0 => rate,
        (_, [first, .., last]) if (last - first).is_normal() => {
            // Times have twelve digits, of which the difference may have lost some.
            let rate = (regular.len() - 1) as f64 / (last - first);
            format!("{rate:.8e}").parse().unwrap_or(rate)
        }
        _ => tidy(1.0 / step),
    }
}

/// How far a frame is from its time, at most, if they are played evenly.
pub(super) fn lag(times: &[f64], rate: f64) -> f64 {
    let each = times.iter().enumerate();
    let lags = each.map(|(frame, time)| (time - times[0] - frame as f64 / rate).abs());
    lags.fold(0.0, f64::max)
}

/// Every frame or, given a `rate`, even times from the first frame until the last is reached.
pub(super) fn samples(times: &[f64], rate: Option<f64>) -> Result<Vec<Sample>> {
    let sample = |(frame, &time)| Sample {
        time,
        frame,
        share: 0.0,
    };
    let (Some(rate), Some(first), Some(last)) = (rate, times.first(), times.last()) else {
        return Ok(times.iter().enumerate().map(sample).collect());
    };
    let refused = |cause| Err(Error::scene(cause).with_remedy("give frames a second, such as 24"));
    if !(rate >= LEAST_RATE && rate.is_finite()) {
        return refused(format!("the rate cannot be {}", number(rate)));
    }
    let intervals = ((last - first) * rate * (1.0 - 1e-8)).ceil();
    if intervals > MOST_SAMPLES {
        let (rate, frames) = (number(rate), number(intervals));
        return refused(format!("a rate of {rate} would make {frames} frames"));
    }
    Ok(Vec::from_iter((0..=intervals as usize).map(|at| {
        let time = first + at as f64 / rate;
        let frame = times.partition_point(|&own| own <= tidy(time)).max(1) - 1;
        let share = match times.get(frame + 1) {
            Some(next) => ((tidy(time) - times[frame]) / (next - times[frame])).max(0.0),
            None => 0.0,
        };
        Sample { time, frame, share }
    })))
}
