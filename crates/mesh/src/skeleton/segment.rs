//! Where a segment meets triangles.
//!
//! The corners are projected along the segment, and the signs of the three areas around it are
//! exact. A corner projects alike for each of its triangles, so nothing slips between two of them.

use glam::DVec3;
use robust::{Coord, orient2d};

use crate::vertices::{area_vector, corners};

/// No hit is farther from its segment than this share of its corners' distance from the start.
pub(super) const ROUNDING: f64 = 1e-9;

/// A point of a triangle on a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The triangle.
    pub triangle: u32,
    /// How far along the segment it is, from 0 to 1.
    pub fraction: f64,
    /// Its weights on the triangle's corners.
    pub weights: [f64; 3],
    /// Its position.
    pub point: DVec3,
    /// The triangle's unit normal, whichever side is hit.
    pub normal: DVec3,
}

impl Hit {
    /// The earlier of two hits. In a tie, the lower triangle's.
    pub(super) fn first(self, other: Self) -> Self {
        match (other.fraction, other.triangle) < (self.fraction, self.triangle) {
            true => other,
            false => self,
        }
    }
}

/// Where the segment meets one triangle, edges included. One in the triangle's plane does not.
pub fn hit_triangle(triangle: u32, corners: [DVec3; 3], start: DVec3, end: DVec3) -> Option<Hit> {
    let span = end - start;
    let z = span.abs().max_position();
    let (x, y) = ((z + 1) % 3, (z + 2) % 3);
    let [a, b, c] = corners.map(|corner| {
        let offset = corner - start;
        let depth = offset[z] / span[z];
        DVec3::new(
            offset[x] - depth * span[x],
            offset[y] - depth * span[y],
            depth,
        )
    });
    let flat = |point: DVec3| Coord {
        x: point.x,
        y: point.y,
    };
    let areas =
        [[b, c], [c, a], [a, b]].map(|[p, q]| orient2d(flat(p), flat(q), flat(DVec3::ZERO)));
    let weights = areas.map(|area| area / (areas[0] + areas[1] + areas[2]));
    if !weights.iter().all(|weight| (0.0..=1.0).contains(weight)) {
        return None;
    }
    let blend = |[a, b, c]: [DVec3; 3]| a + weights[1] * (b - a) + weights[2] * (c - a);
    let (seen, reach) = (blend([a, b, c]), corners.map(|own| own.distance(start)));
    let is_on_line = seen.truncate().length() <= ROUNDING * reach[0].max(reach[1]).max(reach[2]);
    (is_on_line && (0.0..=1.0).contains(&seen.z)).then(|| Hit {
        triangle,
        fraction: seen.z,
        weights,
        point: blend(corners),
        normal: area_vector(corners).normalize_or_zero(),
    })
}

/// The first hit from `start`, by testing every triangle.
pub fn first_hit(
    vertices: &[DVec3],
    triangles: &[[u32; 3]],
    start: DVec3,
    end: DVec3,
) -> Option<Hit> {
    (triangles.iter().zip(0..))
        .filter_map(|(&own, index)| hit_triangle(index, corners(vertices, own), start, end))
        .reduce(Hit::first)
}
