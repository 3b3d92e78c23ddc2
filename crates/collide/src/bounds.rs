//! Boxes along the axes.

use glam::{DAffine3, DVec3};

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub low: DVec3,
    /// The greatest corner.
    pub high: DVec3,
}

impl Bounds {
    /// The box that holds nothing.
    pub const EMPTY: Self = Self {
        low: DVec3::INFINITY,
        high: DVec3::NEG_INFINITY,
    };

    /// The least box around some points.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| {
            bounds.union(Self {
                low: point,
                high: point,
            })
        })
    }

    /// The least box around two.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    /// The length of each side.
    #[inline]
    pub fn extents(&self) -> DVec3 {
        self.high - self.low
    }

    /// The middle.
    #[inline]
    pub fn center(&self) -> DVec3 {
        (self.low + self.high) * 0.5
    }

    /// Whether the point is inside or on the box.
    pub fn contains(&self, point: DVec3) -> bool {
        (point.cmpge(self.low) & point.cmple(self.high)).all()
    }

    /// A box around this one's image.
    #[inline]
    pub(crate) fn transformed(&self, frame: &DAffine3) -> Self {
        let center = frame.transform_point3(self.center());
        let half = frame.matrix3.abs() * (self.extents() * 0.5);
        Self {
            low: center - half,
            high: center + half,
        }
    }

    /// The least and the greatest of `direction . p` over the box.
    #[inline]
    pub(crate) fn span(&self, direction: DVec3) -> [f64; 2] {
        let middle = direction.dot(self.center());
        let half = direction.abs().dot(self.extents()) * 0.5;
        [middle - half, middle + half]
    }
}

/// Whether two sets of points on straight paths, boxed at both ends, stay over `margin` apart.
///
/// The gap along an axis between any two points is linear in time, so a gap that is open on the
/// same side at both ends is open throughout. Motion that the sets share does not enlarge anything.
#[inline]
pub(crate) fn stay_apart(a: &[Bounds; 2], b: &[Bounds; 2], margin: f64) -> bool {
    let above = (a[0].low - b[0].high).min(a[1].low - b[1].high);
    let below = (b[0].low - a[0].high).min(b[1].low - a[1].high);
    above.max(below).cmpgt(DVec3::splat(margin)).any()
}
