//! A field's body that has sunk into a face too wide for any sample to notice.

use super::Field;
use super::search::{SPACING, triangles_near};
use crate::proximity::reduced;
use crate::walker::Walker;
use crate::{Feature, Path, Proximity};

/// The vertices of a still body with a field that lie under the wide faces of a closed rigid mesh
/// without one, each with its way out and a negative distance.
pub fn sunk_vertices(paths: [Path; 2]) -> Vec<Proximity> {
    match paths.map(Field::new) {
        [Some(field), None] => sunk(&field, paths, 0),
        [None, Some(field)] => sunk(&field, paths, 1),
        _ => None,
    }
    .unwrap_or_default()
}

fn sunk(field: &Field, paths: [Path; 2], side: usize) -> Option<Vec<Proximity>> {
    let (body, other) = (Walker::new(paths[side])?, Walker::new(paths[1 - side])?);
    let surface = Some(other.surface).filter(|own| own.is_rigid() && own.is_closed())?;
    let wide = &surface
        .samplings
        .get(surface, SPACING * field.grid.cell)?
        .wide;
    let frame = paths[1 - side].ends[1].frame()?;
    let (map, bounds) = (
        frame.inverse() * paths[side].ends[1].frame()?,
        surface.rest_boxes[0],
    );
    let inside = |vertex: u32| {
        let point = map.transform_point3(field.surface.rest[vertex as usize]);
        let is_near = point == point.clamp(bounds.low, bounds.high);
        let near = is_near.then(|| surface.nearest(point, &[0], 0))?;
        let (distance, outward) = surface.signed(near);
        (distance <= 0.0).then_some((vertex, near, distance, outward))
    };
    let mut may_cross = false;
    for &face in wide {
        triangles_near(body, &other.triangle(face), 0.0, |_| may_cross = true);
    }
    if wide.is_empty() || !(may_cross || inside(0).is_some()) {
        return None;
    }
    let vertices = (0..field.surface.rest.len() as u32)
        .filter(|&vertex| !field.surface.is_flat(Feature::Vertex(vertex)));
    let under_wide =
        (vertices.filter_map(inside)).filter(|own| wide.binary_search(&own.1.face).is_ok());
    let found = under_wide.map(|(vertex, near, distance, outward)| {
        let (feature, on_other) = reduced(
            Some(surface),
            Feature::Face(near.face),
            near.closest.weights[1],
        );
        let (mut features, mut weights) = ([feature; 2], [on_other; 2]);
        (features[side], weights[side]) = (Feature::Vertex(vertex), [1.0, 0.0, 0.0]);
        let normal = frame.matrix3 * outward;
        Proximity {
            features,
            weights,
            normal: if side == 0 { normal } else { -normal },
            distance,
        }
    });
    Some(found.collect())
}
