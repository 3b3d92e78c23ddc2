//! The pairs of features that may come within a margin along their paths.

use glam::DVec3;

use crate::bounds::stay_apart;
use crate::traversal::{Triangle, Walker, own_triangle_pairs, triangle_pairs};
use crate::{Bounds, Feature, Path, Simplex, Surface, closest};

/// Appends the vertex-face and edge-edge pairs of two shapes that may come within `margin`. A
/// vertex meets a plane only if it ends within the margin, as only the ends matter in a half space.
pub fn candidates(paths: [Path; 2], margin: f64, found: &mut Vec<[Feature; 2]>) {
    let margin = margin + paths[0].shape.core() + paths[1].shape.core();
    let walkers = paths.map(Walker::new);
    if let [Some(a), Some(b)] = walkers {
        return triangle_pairs([a, b], margin, |first, second| {
            feature_pairs(
                [a.surface, b.surface],
                [first, second],
                margin,
                false,
                found,
            );
        });
    }
    // The simpler shape is the probe: a plane, failing that a sphere.
    let probe = usize::from(
        !paths[0].shape.is_plane() && (paths[1].shape.is_plane() || walkers[0].is_some()),
    );
    let mut push = |on_probe: Feature, on_other: Feature| {
        let both = [on_probe, on_other];
        found.push([both[probe], both[1 - probe]]);
    };
    let (other, walker) = (paths[1 - probe], walkers[1 - probe]);
    if let Some(plane) = paths[probe].at(1.0).plane() {
        if !other.shape.is_plane() {
            near_plane(plane, other, margin, |v| {
                push(Feature::Face(0), Feature::Vertex(v))
            });
        }
        return;
    }
    let center = paths[probe].node_bounds(0);
    let is_far = |bounds: &[Bounds; 2]| stay_apart(&center, bounds, margin);
    match walker {
        Some(walker) => walker.select(is_far, |t| push(Feature::Vertex(0), Feature::Face(t.index))),
        None if !is_far(&other.node_bounds(0)) => push(Feature::Vertex(0), Feature::Vertex(0)),
        None => {}
    }
}

/// Appends the pairs of one surface that share no vertex and may come within `margin`, except those
/// of the sorted faces in `left_out`.
pub fn self_candidates(path: Path, margin: f64, left_out: &[u32], found: &mut Vec<[Feature; 2]>) {
    let Some(walker) = Walker::new(path) else {
        return;
    };
    let counts = |triangle: &Triangle| left_out.binary_search(&triangle.index).is_err();
    own_triangle_pairs(walker, margin, |first, second| {
        if counts(first) && counts(second) {
            feature_pairs([walker.surface; 2], [first, second], margin, true, found);
        }
    });
}

fn near_plane(
    (origin, normal): (DVec3, DVec3),
    path: Path,
    margin: f64,
    mut meet: impl FnMut(u32),
) {
    let level = normal.dot(origin) + margin;
    let is_far = |bounds: &[Bounds; 2]| bounds[1].span(normal)[0] > level;
    match Walker::new(path) {
        Some(walker) => walker.select(is_far, |triangle| {
            let face = triangle.index as usize;
            for corner in 0..3 {
                let owned = walker.surface.owned[face] & (1 << corner) != 0;
                if owned && normal.dot(triangle.corners[1][corner]) <= level {
                    meet(walker.surface.triangles[face][corner]);
                }
            }
        }),
        None if !is_far(&path.node_bounds(0)) => meet(0),
        None => {}
    }
}

#[inline]
fn feature_pairs(
    surfaces: [&Surface; 2],
    triangles: [&Triangle; 2],
    margin: f64,
    same_surface: bool,
    found: &mut Vec<[Feature; 2]>,
) {
    let faces = [triangles[0].index as usize, triangles[1].index as usize];
    let vertices = [
        surfaces[0].triangles[faces[0]],
        surfaces[1].triangles[faces[1]],
    ];
    let owned = [surfaces[0].owned[faces[0]], surfaces[1].owned[faces[1]]];
    for (side, other) in [(0, 1), (1, 0)] {
        for corner in (0..3).filter(|corner| owned[side] & (1 << corner) != 0) {
            let vertex = vertices[side][corner];
            if same_surface && vertices[other].contains(&vertex) {
                continue;
            }
            let [from, to] = &triangles[side].corners;
            if may_meet(
                [[from[corner]], [to[corner]]],
                triangles[other].corners,
                margin,
            ) {
                let both = [Feature::Vertex(vertex), Feature::Face(faces[other] as u32)];
                found.push([both[side], both[other]]);
            }
        }
    }
    let edges = |side: usize| (0..3).filter(move |edge| owned[side] & (8 << edge) != 0);
    let ends = |side: usize, i: usize| [vertices[side][i], vertices[side][(i + 1) % 3]];
    let path = |side: usize, i: usize| {
        let [from, to] = &triangles[side].corners;
        [[from[i], from[(i + 1) % 3]], [to[i], to[(i + 1) % 3]]]
    };
    let edge = |side: usize, i: usize| Feature::Edge(surfaces[side].triangle_edges[faces[side]][i]);
    for i in edges(0) {
        for j in edges(1) {
            let adjacent = same_surface && ends(0, i).iter().any(|end| ends(1, j).contains(end));
            if !adjacent && may_meet(path(0, i), path(1, j), margin) {
                found.push([edge(0, i), edge(1, j)]);
            }
        }
    }
}

/// False if an axis, or the direction of the starting gap, keeps the two `margin` apart throughout.
#[inline]
fn may_meet<const A: usize, const B: usize>(
    a: [[DVec3; A]; 2],
    b: [[DVec3; B]; 2],
    margin: f64,
) -> bool {
    let a_bounds = [Bounds::around(a[0]), Bounds::around(a[1])];
    let b_bounds = [Bounds::around(b[0]), Bounds::around(b[1])];
    if stay_apart(&a_bounds, &b_bounds, margin) {
        return false;
    }
    let normal = closest(&Simplex::new(a[0]), &Simplex::new(b[0])).normal;
    let is_open = |end: usize| {
        let clear_of = |p: &DVec3| b[end].iter().all(|q| normal.dot(p - q) > margin);
        a[end].iter().all(clear_of)
    };
    !(is_open(0) && is_open(1))
}
