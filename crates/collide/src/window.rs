//! How near a pair must come to count, and when on the path it still may.

use glam::Vec3A;

/// How near two features must come for a search to report them. Either condition is enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margins {
    /// At any time on their paths.
    pub way: f64,
    /// At the end of their paths.
    pub end: f64,
}

impl Margins {
    /// The same margin throughout.
    pub fn uniform(margin: f64) -> Self {
        Self {
            way: margin,
            end: margin,
        }
    }

    pub(crate) fn widest(self) -> f64 {
        self.way.max(self.end)
    }
}

/// What a search has not yet ruled out for a pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    /// Outside these times it is beyond the margin of the way.
    pub times: [f32; 2],
    /// Whether it may end within the margin of the end.
    pub end: bool,
}

impl Window {
    pub const WHOLE: Self = Self {
        times: [0.0, 1.0],
        end: true,
    };

    /// Only the end of the path.
    pub const END: Self = Self {
        times: [1.0, 0.0],
        end: true,
    };

    #[inline]
    pub fn has_times(&self) -> bool {
        self.times[0] <= self.times[1]
    }

    #[inline]
    pub fn is_shut(&self) -> bool {
        !(self.has_times() | self.end)
    }

    /// Rules out what three directions can. Along each, at both ends of the path, two sets have
    /// centres `offsets` apart and together reach `reaches` from them. A NaN rules nothing out.
    #[inline]
    pub fn narrow(&mut self, offsets: [Vec3A; 2], reaches: [Vec3A; 2], [way, end]: [f32; 2]) {
        self.end &= !offsets[1].abs().cmpgt(reaches[1] + end).any();
        let (mut first, mut last) = (Vec3A::splat(self.times[0]), Vec3A::splat(self.times[1]));
        for sign in [1.0, -1.0] {
            // The gap is at least the straight line from one of these to the other.
            let from = offsets[0] * sign - (reaches[0] + way);
            let to = offsets[1] * sign - (reaches[1] + way);
            let (opens, closes) = (to.cmpgt(Vec3A::ZERO), from.cmpgt(Vec3A::ZERO));
            let root = Vec3A::select(opens & closes, Vec3A::splat(2.0), from / (from - to));
            first = Vec3A::select(closes & root.cmpgt(first), root, first);
            last = Vec3A::select(opens & root.cmplt(last), root, last);
        }
        self.times = [first.max_element(), last.min_element()];
    }
}
