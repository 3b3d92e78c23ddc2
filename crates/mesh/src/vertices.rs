//! Checks and measures on a vertex list, the same for both kinds of mesh.

use glam::DVec3;

use crate::MeshError;

/// The largest coordinate. Moments of inertia hold its fifth power, which must not overflow.
pub const MAX_COORDINATE: f64 = 1e50;

pub(crate) fn check<const N: usize>(
    vertices: &[DVec3],
    elements: &[[u32; N]],
    [kind, plural]: [&'static str; 2],
) -> Result<(), MeshError> {
    if elements.is_empty() {
        return Err(MeshError::Empty { elements: plural });
    }
    if u32::try_from(vertices.len().max(elements.len())).is_err() {
        return Err(MeshError::TooLarge);
    }
    for (vertex, &position) in vertices.iter().enumerate() {
        if !position.is_finite() || position.abs().max_element() > MAX_COORDINATE {
            return Err(MeshError::BadVertex { vertex, position });
        }
    }
    let vertex_count = vertices.len();
    for (element, indices) in elements.iter().enumerate() {
        if let Some(&vertex) = indices
            .iter()
            .find(|&&index| index as usize >= vertex_count)
        {
            return Err(MeshError::IndexOutOfRange {
                kind,
                element,
                vertex,
                vertex_count,
            });
        }
    }
    Ok(())
}

pub(crate) fn corners<const N: usize>(vertices: &[DVec3], element: [u32; N]) -> [DVec3; N] {
    element.map(|index| vertices[index as usize])
}

/// The lowest and highest corner of the box around the points.
pub(crate) fn bounds(points: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    points.fold(
        [DVec3::INFINITY, DVec3::NEG_INFINITY],
        |[low, high], point| [low.min(point), high.max(point)],
    )
}

/// Scales about the origin. A mirroring scale also swaps each element's second and third index.
pub(crate) fn scale<const N: usize>(
    vertices: &[DVec3],
    elements: &[[u32; N]],
    scale: DVec3,
) -> Result<(Vec<DVec3>, Vec<[u32; N]>), MeshError> {
    if !scale.is_finite() || scale.abs().min_element() == 0.0 {
        return Err(MeshError::parameter(
            "scale",
            scale.to_array(),
            "finite and not 0 on any axis",
        ));
    }
    let mut elements = elements.to_vec();
    if scale.signum().element_product() < 0.0 {
        elements.iter_mut().for_each(|element| element.swap(1, 2));
    }
    Ok((
        vertices.iter().map(|&vertex| vertex * scale).collect(),
        elements,
    ))
}

/// The normal of a counter-clockwise triangle, as long as its area.
pub(crate) fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

/// Positive if `a`, `b`, `c` run counter-clockwise as seen from `d`.
pub(crate) fn signed_volume([a, b, c, d]: [DVec3; 4]) -> f64 {
    (b - a).cross(c - a).dot(d - a) / 6.0
}
