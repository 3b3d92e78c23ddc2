//! Points that follow an animation.

use std::sync::Arc;

use glam::DVec3;

/// Positions of the same points at even times, linear between them and held at the ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Frames {
    /// One frame at least, all of one length.
    pub positions: Arc<[Vec<DVec3>]>,
    /// Frames a second.
    pub rate: f64,
    /// The time of the first frame, s.
    pub start: f64,
    /// Whether the first frame follows the last.
    pub looped: bool,
}

impl Frames {
    /// Points that stay where they are.
    pub fn still(points: Vec<DVec3>) -> Self {
        Self {
            positions: Arc::new([points]),
            rate: 1.0,
            start: 0.0,
            looped: false,
        }
    }

    /// Whether they surely stand still from the start of a span of time to its end.
    pub(crate) fn is_steady(&self, [start, end]: [f64; 2]) -> bool {
        let last = (self.positions.len() - 1) as f64;
        let is_over = !self.looped && (start - self.start) * self.rate >= last;
        last == 0.0 || end <= self.start || is_over
    }

    /// The points at a time.
    pub fn at(&self, time: f64) -> impl ExactSizeIterator<Item = DVec3> + '_ {
        let count = self.positions.len();
        let played = ((time - self.start) * self.rate).max(0.0);
        let place = if self.looped {
            played % count as f64
        } else {
            played.min((count - 1) as f64)
        };
        let (first, fraction) = (place as usize % count, place.fract());
        let pairs = self.positions[first]
            .iter()
            .zip(&self.positions[(first + 1) % count]);
        pairs.map(move |(&from, &to)| from + (to - from) * fraction)
    }
}
