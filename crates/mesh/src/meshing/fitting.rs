//! The last touches: elements added up to a budget, and the volume that chords cut off put back.

use glam::DVec3;

use super::complex::{Complex, Role};
use super::improvement::halving;
use super::simplex::center;
use super::smoothing::Guide;
use super::surface::Surface;
use crate::vertices::area_vector;

/// The grade that these touches must leave, unless it was lower before.
const LEAST_GRADE: f64 = 0.27;
/// Vertices stay exactly on the surface unless that costs more than this share of the volume.
const VOLUME_TOLERANCE: f64 = 0.005;

/// Splits edges until there are `count` tetrahedra: long ones first, and those that cut corners.
pub(super) fn top_up(complex: &mut Complex, guide: Guide, count: usize) {
    let mut before = 0;
    while (before + 1..count).contains(&complex.tet_count()) {
        before = complex.tet_count();
        let urgency = |ends: [u32; 2]| {
            let length = complex.length(ends);
            let is_bound = ends
                .iter()
                .all(|&end| !matches!(complex.role(end), Role::Free | Role::Cap));
            match is_bound && !complex.boundary_at(&ends).is_empty() {
                true => {
                    length
                        + 10.0
                            * guide
                                .surface
                                .distance(center(complex.corners(ends)), length)
                }
                false => length,
            }
        };
        let edges = complex.edges_at(complex.vertices());
        let mut edges: Vec<_> = edges
            .into_iter()
            .map(|ends| (urgency(ends), ends))
            .collect();
        edges.sort_by(|a, b| b.0.total_cmp(&a.0));
        // A round adds half at most, so that the halves of very long edges get their turn.
        let goal = count.min(before + before.div_ceil(2));
        for (_, ends) in edges {
            if complex.tet_count() >= goal {
                break;
            }
            if let Some(halving) = halving(complex, guide, ends).filter(|at| at.grade > LEAST_GRADE)
            {
                complex.split(&ends, halving.point, halving.role);
            }
        }
    }
}

/// Moves the vertices of curved patches along their normals by the mean gap between their faces and
/// the surface, so that the boundary lies as much outside the surface as inside.
pub(super) fn balance(complex: &mut Complex, surface: &Surface) {
    let mut sums = vec![(DVec3::ZERO, 0.0, 0.0); complex.points.len()];
    let mut missing = 0.0;
    for face in complex.boundary() {
        let [a, b, c] = complex.corners(face);
        let vector = area_vector([a, b, c]);
        let (normal, area) = (vector.normalize_or_zero(), vector.length());
        let is_capped = face.iter().any(|&vertex| complex.role(vertex) == Role::Cap);
        let faces_same_way = |triangle: usize| surface.normals[triangle].dot(normal) > 0.0;
        let foot = surface.nearest_where(center([a, b, c]), 0.5 * area.sqrt(), faces_same_way);
        // Under a paraboloid, the mean gap is three quarters of that at the middle.
        let gap = foot
            .filter(|_| !is_capped)
            .map_or(0.0, |foot| 0.75 * (foot.point - a).dot(normal));
        missing += area * gap;
        for vertex in face {
            let sum = &mut sums[vertex as usize];
            *sum = (sum.0 + vector, sum.1 + area * gap, sum.2 + area);
        }
    }
    let volume: f64 = complex.indices().map(|index| complex.volume(index)).sum();
    if missing.abs() <= VOLUME_TOLERANCE * volume {
        return;
    }
    for (vertex, (normal, gaps, area)) in complex.vertices().zip(sums) {
        if area > 0.0 && matches!(complex.role(vertex), Role::Patch(_)) {
            let (point, shell) = (complex.point(vertex), complex.shell(&[vertex]));
            let least = LEAST_GRADE.min(complex.worst_from(point, &shell));
            let offset = gaps / area * normal.normalize_or_zero();
            let mut places = [1.0, 0.5].into_iter().map(|share| point + share * offset);
            if let Some(moved) = places.find(|&moved| complex.worst_from(moved, &shell) >= least) {
                complex.points[vertex as usize] = moved;
            }
        }
    }
}
