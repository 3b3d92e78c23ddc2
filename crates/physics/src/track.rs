//! Values that follow keys in time.

use glam::DVec3;

/// A value that can stand between two keys.
pub trait Interpolate: Copy {
    /// The value a `fraction` (from 0, up to but excluding 1) of the way to `next`.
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

/// A value over time: interpolated between keys and held at the ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Track<T> {
    keys: Vec<(f64, T)>,
}

impl<T: Interpolate> Track<T> {
    /// A value that never changes.
    pub fn constant(value: T) -> Self {
        Self {
            keys: vec![(0.0, value)],
        }
    }

    /// Keys of time and value; `None` unless there is one at least and the times rise.
    pub fn keyed(keys: Vec<(f64, T)>) -> Option<Self> {
        let rising = keys.windows(2).all(|pair| pair[0].0 < pair[1].0);
        (rising && !keys.is_empty()).then_some(Self { keys })
    }

    /// The keys, in order of time.
    pub fn keys(&self) -> &[(f64, T)] {
        &self.keys
    }

    /// The value at `time`.
    pub fn at(&self, time: f64) -> T {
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
