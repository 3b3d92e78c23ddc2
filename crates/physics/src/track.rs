//! Values that follow keys or a wave in time.

use std::f64::consts::TAU;
use std::ops::{Add, Mul};

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// A value that can stand between two keys.
pub trait Interpolate: Copy {
    /// The value a `fraction` (from 0 to 1) of the way to `next`.
    fn interpolate(self, next: Self, fraction: f64) -> Self;
}

impl Interpolate for f64 {
    fn interpolate(self, next: Self, fraction: f64) -> Self {
        self + (next - self) * fraction
    }
}

impl Interpolate for DVec3 {
    fn interpolate(self, next: Self, fraction: f64) -> Self {
        self + (next - self) * fraction
    }
}

impl Interpolate for bool {
    fn interpolate(self, _next: Self, _fraction: f64) -> Self {
        self
    }
}

/// The least number of parts in which a wave's period is stepped.
const PARTS_PER_PERIOD: f64 = 16.0;

/// A value over time: a sine wave, or interpolated between keys and held at the ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track<T> {
    keys: Vec<(f64, T)>,
    wave: Option<Wave<T>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Wave<T> {
    /// The values at which the sine is -1 and 1.
    extremes: [T; 2],
    frequency: f64,
    phase: f64,
}

impl<T: Interpolate> Track<T> {
    /// A value that never changes.
    pub fn constant(value: T) -> Self {
        Self {
            keys: vec![(0.0, value)],
            wave: None,
        }
    }

    /// Keys of time and value; `None` unless there is one at least and the times rise.
    pub fn keyed(keys: Vec<(f64, T)>) -> Option<Self> {
        let rising = keys.windows(2).all(|pair| pair[0].0 < pair[1].0);
        (rising && !keys.is_empty()).then_some(Self { keys, wave: None })
    }

    /// Swings between two `extremes`, the second of which it has where
    /// `sin(2 pi frequency t + phase)` is 1. The frequency is above 0.
    pub fn wave(extremes: [T; 2], frequency: f64, phase: f64) -> Self {
        let first = |turns: f64| (turns - phase / TAU).rem_euclid(1.0) / frequency;
        let mut keys = vec![(first(0.75), extremes[0]), (first(0.25), extremes[1])];
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        let wave = Some(Wave {
            extremes,
            frequency,
            phase,
        });
        Self { keys, wave }
    }

    /// The same course, with every value put through an affine function.
    pub fn map(&self, change: impl Fn(T) -> T) -> Self {
        Self {
            keys: self.keys.iter().map(|key| (key.0, change(key.1))).collect(),
            wave: self.wave.map(|wave| Wave {
                extremes: wave.extremes.map(&change),
                ..wave
            }),
        }
    }

    /// Whether it can change.
    pub fn is_animated(&self) -> bool {
        self.keys.len() > 1
    }

    /// The longest part of a step that follows it: infinite unless it is a wave, s.
    pub(crate) fn longest_part(&self) -> f64 {
        (self.wave).map_or(f64::INFINITY, |wave| {
            (PARTS_PER_PERIOD * wave.frequency).recip()
        })
    }

    /// The keys, in order of time; of a wave, its first crest and trough.
    pub fn keys(&self) -> &[(f64, T)] {
        &self.keys
    }

    /// The keys that lie inside an interval, by more than round-off.
    pub(crate) fn keys_within(&self, start: f64, end: f64) -> &[(f64, T)] {
        if self.wave.is_some() {
            return &[];
        }
        let margin = 1e-6 * (end - start);
        let first = self.keys.partition_point(|key| key.0 <= start + margin);
        &self.keys[first
            ..self
                .keys
                .partition_point(|key| key.0 < end - margin)
                .max(first)]
    }

    /// The value at `time`.
    pub fn at(&self, time: f64) -> T {
        if let Some(Wave {
            extremes: [low, high],
            frequency,
            phase,
        }) = self.wave
        {
            let sine = (TAU * (frequency * time).fract() + phase).sin();
            return low.interpolate(high, 0.5 + 0.5 * sine);
        }
        let next = self.keys.partition_point(|key| key.0 <= time);
        match (next.checked_sub(1), self.keys.get(next)) {
            (Some(last), Some(&(end, to))) => {
                let (start, from) = self.keys[last];
                from.interpolate(to, (time - start) / (end - start))
            }
            (last, _) => self.keys[last.unwrap_or(0)].1,
        }
    }
}

impl<T: Interpolate + Add<Output = T> + Mul<f64, Output = T>> Track<T> {
    /// The force to apply through an interval: its value at the end, or its mean if keys lie inside,
    /// so that a pulse shorter than a step gives its impulse.
    pub(crate) fn through(&self, start: f64, end: f64) -> T {
        let (inside, last) = (self.keys_within(start, end), (end, self.at(end)));
        if inside.is_empty() {
            return last.1;
        }
        let (mut before, mut mean) = ((start, self.at(start)), last.1 * 0.0);
        for &key in inside.iter().chain([&last]) {
            mean = mean + (before.1 + key.1) * (0.5 * (key.0 - before.0) / (end - start));
            before = key;
        }
        mean
    }
}

impl<T: Interpolate> Track<T>
where
    DVec3: Mul<T, Output = DVec3>,
{
    /// The time of a key at which the path through an interval is far from straight.
    pub(crate) fn sharp_bend(&self, start: f64, end: f64) -> Option<f64> {
        let point = |value: T| DVec3::ONE * value;
        let (from, to) = (point(self.at(start)), point(self.at(end)));
        let aside = |&(time, value): &(f64, T)| {
            point(value).distance(from.lerp(to, (time - start) / (end - start)))
        };
        let furthest = self
            .keys_within(start, end)
            .iter()
            .max_by(|a, b| aside(a).total_cmp(&aside(b)))?;
        let round_off = 1e-9 * point(furthest.1).length();
        (aside(furthest) > from.distance(to) + round_off).then_some(furthest.0)
    }
}

impl<T: Interpolate + PartialEq> Track<T> {
    /// Whether it surely has one value from the start of a span of time to its end.
    pub(crate) fn is_steady(&self, [start, end]: [f64; 2]) -> bool {
        let is_even = |keys: &[(f64, T)]| keys.iter().all(|key| key.1 == keys[0].1);
        if self.wave.is_some() {
            return is_even(&self.keys);
        }
        let first = (self.keys.partition_point(|key| key.0 <= start)).saturating_sub(1);
        let last = (self.keys.partition_point(|key| key.0 < end)).min(self.keys.len() - 1);
        is_even(&self.keys[first.min(last)..=last])
    }
}
