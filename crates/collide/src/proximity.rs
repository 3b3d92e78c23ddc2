//! Closest points and first contact of two features of placed shapes.

use glam::DVec3;

use crate::field::{field_contact, field_proximity};
use crate::sweep::approach_from;
use crate::wire::FIRM;
use crate::{Feature, Moment, Path, Surface, closest};

/// Where two features are nearest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Proximity {
    /// The least features that hold the closest points: a face gives way to its edge or corner.
    pub features: [Feature; 2],
    /// The closest points' weights on those features' vertices.
    pub weights: [[f64; 3]; 2],
    /// The unit direction from the second to the first.
    pub normal: DVec3,
    /// The distance between the hard shapes; negative inside a plane or a sphere.
    pub distance: f64,
}

/// The closest points of two features.
pub fn proximity(moments: [Moment; 2], features: [Feature; 2]) -> Proximity {
    if let Some(near) = field_proximity(moments, features) {
        return near;
    }
    let core = moments[0].shape().core() + moments[1].shape().core();
    let simplices = [
        moments[0].simplex(features[0]),
        moments[1].simplex(features[1]),
    ];
    for (side, sign) in [(1, 1.0), (0, -1.0)] {
        if let Some((origin, normal)) = moments[side].plane() {
            return Proximity {
                features,
                weights: [[1.0, 0.0, 0.0]; 2],
                normal: normal * sign,
                distance: normal.dot(simplices[1 - side].corners()[0] - origin) - core,
            };
        }
    }
    let nearest = closest(&simplices[0], &simplices[1]);
    let least = |i: usize| {
        reduced(
            moments[i].shape().surface(),
            features[i],
            nearest.weights[i],
        )
    };
    let (a, b) = (least(0), least(1));
    Proximity {
        features: [a.0, b.0],
        weights: [a.1, b.1],
        normal: nearest.normal,
        distance: nearest.distance - core,
    }
}

/// The least part of a feature that holds the point with these weights, and its weights on that.
#[inline]
pub(crate) fn reduced(
    surface: Option<&Surface>,
    feature: Feature,
    weights: [f64; 3],
) -> (Feature, [f64; 3]) {
    let (surface, vertices): (_, &[u32]) = match (surface, feature) {
        (Some(surface), Feature::Edge(edge)) => (surface, &surface.edges[edge as usize]),
        (Some(surface), Feature::Face(face)) => (surface, &surface.triangles[face as usize]),
        _ => return (feature, weights),
    };
    let used = weights.iter().filter(|&&weight| weight != 0.0).count();
    match (used, feature) {
        (1, _) => {
            let corner = weights.iter().position(|&weight| weight != 0.0);
            (
                Feature::Vertex(vertices[corner.unwrap_or(0)]),
                [1.0, 0.0, 0.0],
            )
        }
        (2, Feature::Face(face)) => {
            let unused = weights.iter().position(|&weight| weight == 0.0);
            let first = (unused.unwrap_or(0) + 1) % 3;
            let edge = surface.triangle_edges[face as usize][first];
            let mut ends = [weights[first], weights[(first + 1) % 3], 0.0];
            if surface.edges[edge as usize][0] != vertices[first] {
                ends.swap(0, 1);
            }
            (Feature::Edge(edge), ends)
        }
        _ => (feature, weights),
    }
}

/// The time at which two features have closed to about a tenth of `gap`, or of their starting
/// distance if that is less. Until then they do not touch; with `None`, not on the whole path.
/// Most of the radii of balls and rods count as part of their shapes here.
/// A field promises neither, and reports only a point that is about to sink deep into it.
pub fn first_contact(paths: [Path; 2], features: [Feature; 2], gap: f64) -> Option<f64> {
    if features[0].is_field() || features[1].is_field() {
        return field_contact(paths, features);
    }
    if paths.iter().any(|path| path.shape.is_plane()) {
        let distance = |time: f64| proximity(paths.map(|path| path.at(time)), features).distance;
        let start = distance(0.0);
        // On the way, a turning plane may pass a point that is clear of it at both ends.
        let keep = 0.1 * if start > 0.0 { start.min(gap) } else { gap };
        let end = distance(1.0);
        return (end <= keep).then(|| ((start - keep).max(0.0) / (start - end).abs()).max(0.0));
    }
    let mut core = paths[0].shape.core() + paths[1].shape.core();
    let (a, b) = (paths[0].segment(features[0]), paths[1].segment(features[1]));
    let start = closest(&a[0], &b[0]);
    let shapes = paths.map(|path| path.shape);
    let radius = |side: usize| shapes[side].radius(shapes[side].vertices(&features[side]));
    let radii = radius(0) + radius(1);
    // The balls of one wire may rest well inside each other.
    if radii > 0.0 && !std::ptr::eq(shapes[0], shapes[1]) {
        core += FIRM * radii.min(start.distance - core).max(0.0);
    }
    approach_from(
        start,
        [&a, &b],
        core,
        0.1 * (start.distance - core).min(gap),
    )
}
