//! Which triangles are near each other, and whether they meet, by exact signs.

use glam::DVec3;
use robust::{Coord3D, orient3d};

use super::editing::turns;
use super::simplex::{along_segment, closest_on_triangle};
use super::tree::Tree;
use crate::vertices::{area_vector, bounds, corners};

/// Visits the items of a tree that may be within `reach` of a triangle.
pub(super) fn neighbours(
    tree: &Tree,
    triangle: [DVec3; 3],
    reach: f64,
    mut visit: impl FnMut(u32),
) {
    let slabs = Slabs::new(triangle);
    tree.any(
        |bounds| slabs.gap(bounds) <= reach,
        |item| {
            visit(item);
            false
        },
    );
}

/// A triangle's box and, as that of a slanted sliver is mostly empty, two slabs around it.
pub(super) struct Slabs {
    bounds: [DVec3; 2],
    /// A unit normal, and the least and the most that the triangle has of it.
    slabs: [(DVec3, [f64; 2]); 2],
}

impl Slabs {
    pub fn new(triangle: [DVec3; 3]) -> Self {
        let bounds = bounds(triangle.into_iter());
        let longer = |p: DVec3, q: DVec3| if q.length() > p.length() { q } else { p };
        let long = turns(triangle)
            .map(|[a, b, _]| b - a)
            .into_iter()
            .fold(DVec3::ZERO, longer);
        let normal = area_vector(triangle);
        let rounding = 1e-13 * bounds[0].abs().max(bounds[1].abs()).max_element();
        let slabs = [normal, normal.cross(long)].map(|axis| {
            let axis = axis.normalize_or_zero();
            let reach = DVec3::from(triangle.map(|point| point.dot(axis)));
            (
                axis,
                [
                    reach.min_element() - rounding,
                    reach.max_element() + rounding,
                ],
            )
        });
        Self { bounds, slabs }
    }

    /// No more than the distance to a box.
    pub fn gap(&self, [low, high]: [DVec3; 2]) -> f64 {
        let apart = (low - self.bounds[1]).max(self.bounds[0] - high);
        let (middle, half) = (low.midpoint(high), (high - low) / 2.0);
        let widen = |gap: f64, &(axis, [least, most]): &(DVec3, [f64; 2])| {
            let (at, radius) = (middle.dot(axis), half.dot(axis.abs()));
            gap.max(least - at - radius).max(at - radius - most)
        };
        self.slabs
            .iter()
            .fold(apart.max(DVec3::ZERO).length(), widen)
    }
}

/// Whether two triangles of a mesh meet, other than at the corners that they share.
pub(super) fn cross(points: &[DVec3], a: [u32; 3], b: [u32; 3]) -> bool {
    let [[low, high], [from, to]] = [a, b].map(|own| bounds(corners(points, own).into_iter()));
    let enters = |own: [u32; 3], other: [u32; 3]| {
        let edges = turns(own).into_iter().map(|[a, b, _]| [a, b]);
        let mut free = edges.filter(|ends| !ends.iter().any(|end| other.contains(end)));
        free.any(|ends| pierces(corners(points, ends), corners(points, other)))
    };
    low.cmple(to).all() && from.cmple(high).all() && (enters(a, b) || enters(b, a))
}

/// Whether a segment meets a triangle, edges and ends included, without lying in its plane.
fn pierces([p, q]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> bool {
    let side = |corners: [DVec3; 4]| {
        let [a, b, c, d] = corners.map(|DVec3 { x, y, z }| Coord3D { x, y, z });
        orient3d(a, b, c, d)
            .partial_cmp(&0.0)
            .map_or(0, |order| order as i8)
    };
    if side([a, b, c, p]) == side([a, b, c, q]) {
        return false;
    }
    let turns = [[a, b], [b, c], [c, a]].map(|[u, v]| side([p, q, u, v]));
    !(turns.contains(&1) && turns.contains(&-1))
}

/// The distance between two triangles, less the `radius` of a layer on the first. That is taken
/// where their features are nearest, which is exact if it is constant.
pub(super) fn approach(a: [DVec3; 3], b: [DVec3; 3], radius: impl Fn(DVec3) -> f64) -> f64 {
    let mut least = f64::INFINITY;
    let mut offer = |own: DVec3, other: DVec3| least = least.min(own.distance(other) - radius(own));
    for ([p, q, _], [r, s, _]) in turns(a).into_iter().zip(turns(b)) {
        if pierces([p, q], b) || pierces([r, s], a) {
            return -radius(p);
        }
        offer(p, closest_on_triangle(b, p));
        offer(closest_on_triangle(a, r), r);
        for [r, s, _] in turns(b) {
            // Where the first edge is nearest to the line of the second.
            let wall = (q - p).cross(s - r).cross(s - r);
            let share = (r - p).dot(wall) / (q - p).dot(wall);
            if share > 0.0 && share < 1.0 {
                let point = p.lerp(q, share);
                offer(point, r.lerp(s, along_segment([r, s], point)));
            }
        }
    }
    least
}
