//! Whether two triangles meet, by exact signs, and how near they come.

use glam::DVec3;
use robust::{Coord3D, orient3d};

use super::editing::turns;
use super::simplex::{along_segment, closest_on_triangle};
use crate::vertices::{bounds, corners};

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
