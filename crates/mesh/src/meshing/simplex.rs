//! Measures of one segment, triangle or tetrahedron.

use glam::DVec3;

use crate::topology::{TET_EDGES, TET_FACES};
use crate::vertices::signed_volume;

pub(super) fn center<const N: usize>(points: [DVec3; N]) -> DVec3 {
    points.iter().sum::<DVec3>() / N as f64
}

/// How far along the segment, from 0 to 1, its closest point lies.
pub(crate) fn along_segment([a, b]: [DVec3; 2], point: DVec3) -> f64 {
    let share = (point - a).dot(b - a) / a.distance_squared(b);
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

pub(super) fn closest_on_triangle([a, b, c]: [DVec3; 3], point: DVec3) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let mut best = (f64::INFINITY, a);
    for [from, to] in [[a, b], [b, c], [c, a]] {
        if (to - from).cross(point - from).dot(normal) <= 0.0 {
            let on_edge = from + along_segment([from, to], point) * (to - from);
            let distance = on_edge.distance_squared(point);
            if distance < best.0 {
                best = (distance, on_edge);
            }
        }
    }
    if best.0.is_finite() {
        return best.1;
    }
    let normal = normal.normalize_or_zero();
    point - (point - a).dot(normal) * normal
}

/// How far along the segment it passes through the triangle, edges included.
pub(super) fn piercing([a, b, c]: [DVec3; 3], [from, to]: [DVec3; 2]) -> Option<f64> {
    let normal = (b - a).cross(c - a);
    let [start, end] = [from, to].map(|point| (point - a).dot(normal));
    if (start > 0.0) == (end > 0.0) {
        return None;
    }
    let share = start / (start - end);
    let point = from + share * (to - from);
    let slack = -1e-9 * normal.length_squared();
    let within = |[p, q]: [DVec3; 2]| (q - p).cross(point - p).dot(normal) >= slack;
    [[a, b], [b, c], [c, a]]
        .into_iter()
        .all(within)
        .then_some(share)
}

pub(super) fn barycentric(tet: [DVec3; 4], point: DVec3) -> [f64; 4] {
    let volume = signed_volume(tet);
    let [b, c, d] = [1, 2, 3].map(|corner| {
        let mut part = tet;
        part[corner] = point;
        signed_volume(part) / volume
    });
    [1.0 - b - c - d, b, c, d]
}

pub(super) fn squared_distance_to_tet(tet: [DVec3; 4], point: DVec3) -> f64 {
    let facing = TET_FACES.iter().zip(barycentric(tet, point));
    facing
        .filter(|&(_, weight)| weight < 0.0)
        .map(|(face, _)| closest_on_triangle(face.map(|corner| tet[corner]), point))
        .map(|closest| closest.distance_squared(point))
        .reduce(f64::min)
        .unwrap_or(0.0)
}

/// The least sine of a dihedral angle, or 0 if the tetrahedron is flat or inside out.
///
/// An obtuse angle counts as 0.7 of its sine, as it harms gradients more. The volume-length ratio
/// caps the result, since a needle can have fine angles.
pub(super) fn grade(tet: [DVec3; 4]) -> f64 {
    let [a, b, c] = [tet[1] - tet[0], tet[2] - tet[0], tet[3] - tet[0]];
    let [bc, ca, ab] = [b.cross(c), c.cross(a), a.cross(b)];
    let determinant = a.dot(bc);
    if determinant.is_nan() || determinant <= 0.0 {
        return 0.0;
    }
    let normals = [-(bc + ca + ab), bc, ca, ab];
    let inverse = normals.map(|normal| normal.length_squared().recip());
    let squared = determinant * determinant;
    let (mut least, mut lengths) = (1.0_f64, 0.0);
    for (edge, [from, to]) in TET_EDGES.into_iter().enumerate() {
        let [left, right] = TET_EDGES[5 - edge];
        let length = tet[from].distance_squared(tet[to]);
        let is_obtuse = normals[left].dot(normals[right]) > 0.0;
        let sine = (squared * inverse[left]) * (length * inverse[right]);
        least = least.min(if is_obtuse { 0.49 * sine } else { sine });
        lengths += length / 6.0;
    }
    least.min(4.0 * squared / lengths.powi(3)).sqrt()
}
