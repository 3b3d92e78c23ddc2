//! The normal-cone filter.
//!
//! The cone of a vertex or an edge holds the directions `n` with `n . e <= 0` for every direction
//! `e` that leaves it along the surface. If a pair's normal is outside a cone, a neighbouring pair
//! is closer, and this one would only add a bump: the seams of a flat floor are such pairs.
//!
//! Well outside a cone, a pair is dropped. Slightly outside, it may be needed, as one of the
//! corners on which two nearly parallel faces meet; then its normal is moved onto the cone, which
//! turns it into the true condition that a point stays clear of the face under it. A vertex over
//! a face is that condition already, and keeps the face's normal.

use glam::DVec3;

use crate::{Feature, Moment, Proximity, Surface};

/// The sine of the angle outside a cone at which a pair is dropped. A tight cone breaks stacks.
const SLACK: f64 = 0.19;

/// Up to here a direction counts as on the cone, so that ties between neighbours keep a pair.
const TIE: f64 = 1e-7;

/// The normal with which a pair should push, or `None` if other pairs do its work.
pub fn filtered_normal(moments: [Moment; 2], near: &Proximity) -> Option<DVec3> {
    let has_field = near.features.iter().any(|feature| feature.is_field());
    if has_field || moments.iter().any(|moment| moment.shape().is_plane()) {
        return Some(near.normal);
    }
    let outward = [-near.normal, near.normal];
    let mut excess = [(0.0, DVec3::ZERO); 2];
    let mut flat = [false; 2];
    for side in 0..2 {
        // A ball or a rod does its own work, however its neighbours lie.
        if let Some(surface) = moments[side].shape().surface().filter(|own| !own.is_wire()) {
            flat[side] = surface.is_flat(near.features[side]);
            excess[side] = steepest(surface, moments[side], near.features[side], outward[side]);
            if excess[side].0 > SLACK {
                return None;
            }
        }
    }
    // A vertex keeps only the features to which its distance is a local minimum.
    let holds_vertex = |side: usize| {
        let is_vertex = matches!(near.features[side], Feature::Vertex(_));
        is_vertex && !flat[side] && excess[1 - side].0 <= TIE
    };
    let edges = matches!(near.features, [Feature::Edge(_), Feature::Edge(_)]);
    if !(holds_vertex(0) || holds_vertex(1) || (edges && flat == [false; 2])) {
        return None;
    }
    let side = usize::from(excess[1].0 > excess[0].0);
    let (rise, along) = excess[side];
    let Some(surface) = moments[side].shape().surface().filter(|_| rise > 0.0) else {
        return Some(near.normal);
    };
    let other = 1 - side;
    let on_cone = match near.features[side] {
        Feature::Vertex(_) if faces_along(moments[other], near.features[other], near.normal) => {
            return Some(near.normal);
        }
        Feature::Vertex(vertex) => face_under(surface, moments[side], vertex, outward[side]),
        _ => None,
    };
    let on_cone = on_cone.unwrap_or_else(|| (outward[side] - along * rise).normalize());
    Some(if side == 0 { -on_cone } else { on_cone })
}

/// Whether a face that holds the feature is square to `normal`.
fn faces_along(moment: Moment, feature: Feature, normal: DVec3) -> bool {
    let Some(surface) = moment.shape().surface() else {
        return false;
    };
    surface.faces_at(&feature).iter().any(|&face| {
        let [a, b, c] = surface.triangles[face as usize].map(|vertex| moment.point(vertex));
        let axis = (b - a).cross(c - a);
        axis.cross(normal).length() < 10.0 * TIE * axis.length()
    })
}

/// The two edges by which a face leaves a vertex.
fn sector(surface: &Surface, moment: Moment, vertex: u32, face: u32) -> [DVec3; 2] {
    let corners = surface.triangles[face as usize];
    let at = corners.iter().position(|&v| v == vertex).unwrap_or(0);
    let origin = moment.point(vertex);
    [1, 2].map(|step| moment.point(corners[(at + step) % 3]) - origin)
}

/// The greatest `outward . e` over the unit directions `e` that leave a feature, with that `e`.
fn steepest(surface: &Surface, moment: Moment, feature: Feature, outward: DVec3) -> (f64, DVec3) {
    let mut most = (0.0, DVec3::ZERO);
    let mut consider = |direction: DVec3| {
        if outward.dot(direction) > 0.0 {
            let unit = direction.normalize_or_zero();
            if outward.dot(unit) > most.0 {
                most = (outward.dot(unit), unit);
            }
        }
    };
    match feature {
        Feature::Vertex(vertex) => {
            for &face in surface.vertex_faces.of(vertex) {
                sector(surface, moment, vertex, face)
                    .into_iter()
                    .for_each(&mut consider);
            }
        }
        Feature::Edge(edge) => {
            for &face in surface.edge_faces.of(edge) {
                consider(surface.inward(edge, face, |vertex| moment.point(vertex)));
            }
        }
        Feature::Face(_) => {}
    }
    most
}

/// The normal of the face at a vertex over which `outward` leans, if it leans over one.
fn face_under(surface: &Surface, moment: Moment, vertex: u32, outward: DVec3) -> Option<DVec3> {
    surface.vertex_faces.of(vertex).iter().find_map(|&face| {
        let [first, second] = sector(surface, moment, vertex, face);
        let normal = first.cross(second).try_normalize()?;
        let over =
            first.cross(outward).dot(normal) >= 0.0 && outward.cross(second).dot(normal) >= 0.0;
        let height = normal.dot(outward);
        (over && height.abs() > 1.0 - SLACK * SLACK).then(|| normal * height.signum())
    })
}
