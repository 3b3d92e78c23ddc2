//! The pairs of features that may come within a margin along their paths.

use glam::DVec3;

use crate::bounds::stay_apart;
use crate::field::field_pairs;
use crate::traversal::{own_triangle_pairs, triangle_pairs};
use crate::walker::{Triangle, Walker};
use crate::window::Window;
use crate::{Bounds, Feature, Margins, Path, Simplex, Surface, closest};

/// Appends the vertex-face and edge-edge pairs of two shapes that may come within `margin`. A
/// vertex meets a plane only if it ends within the margin, as only the ends matter in a half space.
pub fn candidates(paths: [Path; 2], margin: f64, found: &mut Vec<[Feature; 2]>) {
    search(paths, Margins::uniform(margin), false, found);
}

/// As [`candidates`], but only the pairs that contact needs, which are far fewer.
///
/// A pair that slides past within the margin of the end, but outside that of the way, is left out.
/// So are, between two meshes, the seams and flat vertices of a rigid one: wherever two surfaces
/// are nearest, a pair without them is as near. A distance field takes the place of its triangles.
pub fn contact_candidates(paths: [Path; 2], margins: Margins, found: &mut Vec<[Feature; 2]>) {
    if !field_pairs(paths, margins, found) {
        search(paths, margins, true, found);
    }
}

fn search(paths: [Path; 2], margins: Margins, sharp_only: bool, found: &mut Vec<[Feature; 2]>) {
    let margin = margins.widest() + paths[0].shape.core() + paths[1].shape.core();
    let walkers = paths.map(Walker::new);
    if let [Some(a), Some(b)] = walkers {
        let sieve = Sieve {
            surfaces: [a.surface, b.surface],
            owned: [a, b].map(
                |walker| match sharp_only && walker.rigid_frames().is_some() {
                    true => &walker.surface.sharp[..],
                    false => &walker.surface.owned[..],
                },
            ),
            margins,
            same_surface: false,
        };
        return triangle_pairs([a, b], margins, sharp_only, |first, second, window| {
            sieve.feature_pairs([first, second], window, found);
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
    self_contact_candidates(path, Margins::uniform(margin), left_out, found);
}

/// As [`self_candidates`], with one margin for the way and another for its end.
pub fn self_contact_candidates(
    path: Path,
    margins: Margins,
    left_out: &[u32],
    found: &mut Vec<[Feature; 2]>,
) {
    let Some(walker) = Walker::new(path) else {
        return;
    };
    let sieve = Sieve {
        surfaces: [walker.surface; 2],
        owned: [&walker.surface.owned; 2],
        margins,
        same_surface: true,
    };
    let counts = |triangle: &Triangle| left_out.binary_search(&triangle.index).is_err();
    own_triangle_pairs(walker, margins.widest(), |first, second| {
        if counts(first) && counts(second) {
            sieve.feature_pairs([first, second], Window::WHOLE, found);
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

/// Finds the pairs of features in a pair of triangles.
struct Sieve<'a> {
    surfaces: [&'a Surface; 2],
    /// The features that each triangle answers for, as in `Surface::owned`.
    owned: [&'a [u8]; 2],
    margins: Margins,
    same_surface: bool,
}

impl Sieve<'_> {
    #[inline]
    fn feature_pairs(
        &self,
        triangles: [&Triangle; 2],
        window: Window,
        found: &mut Vec<[Feature; 2]>,
    ) {
        let Self {
            surfaces,
            margins,
            same_surface,
            ..
        } = *self;
        let faces = [triangles[0].index as usize, triangles[1].index as usize];
        let vertices = [
            surfaces[0].triangles[faces[0]],
            surfaces[1].triangles[faces[1]],
        ];
        let owned = [self.owned[0][faces[0]], self.owned[1][faces[1]]];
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
                    margins,
                    window,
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
        let edge =
            |side: usize, i: usize| Feature::Edge(surfaces[side].triangle_edges[faces[side]][i]);
        for i in edges(0) {
            for j in edges(1) {
                let adjacent =
                    same_surface && ends(0, i).iter().any(|end| ends(1, j).contains(end));
                if !adjacent && may_meet(path(0, i), path(1, j), margins, window) {
                    found.push([edge(0, i), edge(1, j)]);
                }
            }
        }
    }
}

/// False if an axis, or the direction of their gap, keeps the two outside the margins in a window.
#[inline]
pub(crate) fn may_meet<const A: usize, const B: usize>(
    a: [[DVec3; A]; 2],
    b: [[DVec3; B]; 2],
    margins: Margins,
    window: Window,
) -> bool {
    let a_bounds = [Bounds::around(a[0]), Bounds::around(a[1])];
    let b_bounds = [Bounds::around(b[0]), Bounds::around(b[1])];
    if stay_apart(&a_bounds, &b_bounds, margins.widest()) {
        return false;
    }
    let nearest = |time: f64| closest(&at(&a, time), &at(&b, time));
    let is_open = |normal: DVec3, time: f64, margin: f64| {
        let height =
            |from: DVec3, to: DVec3| normal.dot(from) * (1.0 - time) + normal.dot(to) * time;
        let clear = |i: usize, j: usize| height(a[0][i] - b[0][j], a[1][i] - b[1][j]) > margin;
        (0..A).all(|i| (0..B).all(|j| clear(i, j)))
    };
    if window.has_times() {
        let [first, last] = window.times.map(f64::from);
        let normal = nearest(0.5 * (first + last)).normal;
        if !(is_open(normal, first, margins.way) && is_open(normal, last, margins.way)) {
            return true;
        }
        if !window.end || is_open(normal, 1.0, margins.end) {
            return false;
        }
    }
    !is_open(nearest(1.0).normal, 1.0, margins.end)
}

#[inline]
fn at<const N: usize>([from, to]: &[[DVec3; N]; 2], time: f64) -> Simplex {
    Simplex::new((0..N).map(|i| from[i] * (1.0 - time) + to[i] * time))
}
