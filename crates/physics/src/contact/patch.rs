//! The areas on which soft layers bear.
//!
//! Where two triangles face each other, they overlap in a polygon. Each of its corners is a vertex over
//! a face or two edges that cross, and so is a pair of features. Sharing the polygon's area among
//! those pairs gives the force and the moment of an even pressure exactly, whatever the two meshes.

use glam::DVec3;
use pliant_collide::{Feature, Proximity};
use smallvec::SmallVec;

use super::Pairing;
use crate::solver::Features;

/// Triangles face each other if the cosine between their normals is beyond this.
const FACING: f64 = 0.7;

/// A polygon's corner, with the side and the number of the triangle's edge that leaves it.
type Corner = (DVec3, (usize, usize));
type Polygon = SmallVec<[Corner; 9]>;

/// Room for the search.
#[derive(Debug, Default)]
pub(super) struct Patch {
    faces: Vec<[u32; 2]>,
    /// Each with its area, and the turn in which it was found.
    bearing: Vec<(Proximity, f64, usize)>,
}

/// The pairs that bear the overlaps of the faces at these `ends`, each with its area; sorted.
pub(super) fn bearing_pairs<'a>(
    pairing: &Pairing,
    ends: &[Proximity],
    patch: &'a mut Patch,
) -> impl Iterator<Item = (Proximity, f64)> + use<'a> {
    patch.bearing.clear();
    find(pairing, ends, patch);
    (patch.bearing).sort_unstable_by_key(|own| (own.0.features, own.2));
    let alike = patch.bearing.chunk_by(|a, b| a.0.features == b.0.features);
    alike.map(|own| (own[0].0, own.iter().map(|part| part.1).sum()))
}

fn find(pairing: &Pairing, ends: &[Proximity], patch: &mut Patch) {
    let [Some(first), Some(second)] = pairing.hulls.map(|hull| hull.shape.surface()) else {
        return;
    };
    let (surfaces, exposures) = ([first, second], pairing.exposures());
    let (pairs, bearing) = (&mut patch.faces, &mut patch.bearing);
    pairs.clear();
    let is_meshed = |near: &&Proximity| !near.features.iter().any(|own| own.is_field());
    for near in ends.iter().filter(is_meshed) {
        for &a in first.faces_at(&near.features[0]) {
            let others = second.faces_at(&near.features[1]).iter();
            pairs.extend(others.map(|&b| {
                if pairing.is_self() {
                    [a.min(b), a.max(b)]
                } else {
                    [a, b]
                }
            }));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    for &faces in &*pairs {
        let vertices = [0, 1].map(|side| surfaces[side].triangles()[faces[side] as usize]);
        let touch = pairing.is_self() && vertices[0].iter().any(|own| vertices[1].contains(own));
        if touch || !(0..2).all(|side| exposures[side].has(Feature::Face(faces[side]))) {
            continue;
        }
        let corners = [0, 1]
            .map(|side| vertices[side].map(|vertex| pairing.paths()[side].at(1.0).point(vertex)));
        let (polygon, normal) = overlap(corners, first.is_closed() && second.is_closed());
        for (place, area) in shares(&polygon, normal)
            .into_iter()
            .enumerate()
            .filter(|own| own.1 > 0.0)
        {
            let (before, after) = (
                polygon[(place + polygon.len() - 1) % polygon.len()].1,
                polygon[place].1,
            );
            let mut features = faces.map(Feature::Face);
            if before.0 == after.0 {
                let corner = if (before.1 + 1) % 3 == after.1 {
                    after.1
                } else {
                    before.1
                };
                features[after.0] = Feature::Vertex(vertices[after.0][corner]);
            } else {
                for (side, edge) in [before, after] {
                    features[side] = Feature::Edge(surfaces[side].edges_of(faces[side])[edge]);
                }
            }
            let near = match features {
                [Feature::Edge(_), _] => crossing_at(pairing, features, polygon[place].0, normal),
                _ => pairing.near(features, 1.0),
            };
            bearing.push((near, area, bearing.len()));
        }
    }
}

/// Two edges where they cross at a `point`, seen along an `axis`. If they are nearly parallel, their
/// closest points may be anywhere.
fn crossing_at(pairing: &Pairing, mut features: Features, point: DVec3, axis: DVec3) -> Proximity {
    if pairing.is_self() {
        features.sort_unstable();
    }
    let edges = [0, 1].map(|side| pairing.paths()[side].at(1.0).simplex(features[side]));
    let weights = edges.each_ref().map(|edge| {
        let (start, end) = (edge.corners()[0], edge.corners()[1]);
        let along = (end - start).reject_from_normalized(axis);
        let share = (along.dot(point - start) / along.length_squared()).clamp(0.0, 1.0);
        [1.0 - share, share, 0.0]
    });
    let height = axis.dot(edges[0].point(weights[0]) - edges[1].point(weights[1]));
    Proximity {
        features,
        weights,
        normal: axis * height.signum(),
        distance: height.abs(),
    }
}

/// The part of the first triangle that lies over the second, and the direction in which that is seen.
fn overlap(corners: [[DVec3; 3]; 2], are_closed: bool) -> (Polygon, DVec3) {
    let [own, other] = corners.map(|[a, b, c]| (b - a).cross(c - a).normalize_or_zero());
    let cosine = own.dot(other);
    if cosine > -FACING && (are_closed || cosine < FACING) {
        return (Polygon::new(), own);
    }
    let normal = (own + other * cosine.signum()).normalize();
    let mut polygon: Polygon = (0..3).map(|edge| (corners[0][edge], (0, edge))).collect();
    for edge in 0..3 {
        let origin = corners[1][edge];
        let inward = (normal * cosine.signum()).cross(corners[1][(edge + 1) % 3] - origin);
        let mut clipped = Polygon::new();
        for (place, &(from, label)) in polygon.iter().enumerate() {
            let to = polygon[(place + 1) % polygon.len()].0;
            let (a, b) = (inward.dot(from - origin), inward.dot(to - origin));
            if a >= 0.0 {
                clipped.push((from, label));
            }
            if (a >= 0.0) != (b >= 0.0) {
                clipped.push((
                    from.lerp(to, a / (a - b)),
                    if a >= 0.0 { (1, edge) } else { label },
                ));
            }
        }
        polygon = clipped;
    }
    (polygon, normal)
}

/// Each corner's share of a convex polygon's area: by a fan about the mean of the corners, which hands
/// its own share on to them evenly. A sliver that round-off has made gets none.
fn shares(polygon: &Polygon, normal: DVec3) -> SmallVec<[f64; 9]> {
    let count = polygon.len();
    let mean = polygon.iter().map(|corner| corner.0).sum::<DVec3>() / count as f64;
    let arm = |place: usize| polygon[place % count].0 - mean;
    let slice = |place: usize| 0.5 * normal.dot(arm(place).cross(arm(place + 1)));
    let whole: f64 = (0..count).map(slice).sum();
    if whole
        <= 1e-9
            * (0..count)
                .map(|place| arm(place).length_squared())
                .sum::<f64>()
    {
        return SmallVec::new();
    }
    (0..count)
        .map(|place| (slice(place) + slice(place + count - 1) + whole / count as f64) / 3.0)
        .collect()
}
