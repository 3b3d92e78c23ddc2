//! From a pair of triangles to those of their pairs of features that may come near.

use glam::DVec3;

use crate::bounds::stay_apart;
use crate::walker::Triangle;
use crate::window::Window;
use crate::{Bounds, Feature, Margins, Simplex, Surface, closest};

/// Finds the pairs of features in a pair of triangles.
pub(crate) struct Sieve<'a> {
    pub surfaces: [&'a Surface; 2],
    /// The features that each triangle answers for, as in `Surface::owned`.
    pub owned: [&'a [u8]; 2],
    pub margins: Margins,
    pub same_surface: bool,
}

impl Sieve<'_> {
    #[inline]
    pub fn feature_pairs(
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
    let [first, last] = window.times.map(f64::from);
    let clears_way = |normal: DVec3| {
        !window.has_times()
            || (is_open(normal, first, margins.way) && is_open(normal, last, margins.way))
    };
    if window.end {
        let normal = nearest(1.0).normal;
        if !is_open(normal, 1.0, margins.end) {
            return true;
        }
        if clears_way(normal) {
            return false;
        }
    }
    !clears_way(nearest(0.5 * (first + last)).normal)
}

#[inline(always)]
fn at<const N: usize>([from, to]: &[[DVec3; N]; 2], time: f64) -> Simplex {
    Simplex::new((0..N).map(|i| from[i] * (1.0 - time) + to[i] * time))
}
