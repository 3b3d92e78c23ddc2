//! Cutting a polygon into triangles by clipping ears.
//!
//! Every corner is kept, even on a straight side. Triangulators that drop such corners would open
//! a closed surface, because the neighbouring faces still use them.

use glam::{DVec2, DVec3};

/// A corner that turns by less than this sine is straight, and would make a triangle of no area.
const STRAIGHT: f64 = 1e-9;

/// Adds `corners.len() - 2` triangles, wound as the polygon is.
///
/// A convex polygon becomes the fan around its first corner. So does whatever is left of one that
/// crosses itself or has no area, which keeps its outline.
pub fn triangulate(vertices: &[DVec3], corners: &[u32], triangles: &mut Vec<[u32; 3]>) {
    if let [a, b, c] = *corners {
        return triangles.push([a, b, c]);
    }
    let mut ring = Ring::new(flattened(vertices, corners));
    let (mut tip, mut left, mut misses) = (1, corners.len(), 0);
    let mut is_stuck = false;
    while left > 2 {
        is_stuck |= misses == left;
        let triangle = ring.triangle(tip);
        if is_stuck || ring.is_ear(tip) {
            triangles.push(triangle.map(|corner| corners[corner]));
            ring.remove(tip);
            left -= 1;
            misses = 0;
        } else {
            misses += 1;
        }
        tip = triangle[2];
    }
}

/// The corners in the polygon's mean plane, where they run counter-clockwise.
fn flattened(vertices: &[DVec3], corners: &[u32]) -> Vec<DVec2> {
    let origin = vertices[corners[0] as usize];
    let offset = |&corner: &u32| vertices[corner as usize] - origin;
    let area = |pair: &[u32]| offset(&pair[0]).cross(offset(&pair[1]));
    let normal: DVec3 = corners.windows(2).map(area).sum();
    let normal = normal.normalize_or(DVec3::Z);
    let u = normal.any_orthonormal_vector();
    let v = normal.cross(u);
    let in_plane = |point: DVec3| DVec2::new(point.dot(u), point.dot(v));
    corners.iter().map(offset).map(in_plane).collect()
}

/// The corners that are not yet clipped.
struct Ring {
    points: Vec<DVec2>,
    before: Vec<usize>,
    after: Vec<usize>,
    /// The corners that are not convex. If any corner lies in an ear, one of these does.
    blockers: Vec<usize>,
}

impl Ring {
    fn new(points: Vec<DVec2>) -> Self {
        let count = points.len();
        let mut ring = Self {
            points,
            before: (0..count).map(|at| (at + count - 1) % count).collect(),
            after: (0..count).map(|at| (at + 1) % count).collect(),
            blockers: Vec::new(),
        };
        ring.blockers = (0..count).filter(|&at| !ring.is_convex(at)).collect();
        ring
    }

    fn triangle(&self, tip: usize) -> [usize; 3] {
        [self.before[tip], tip, self.after[tip]]
    }

    fn is_convex(&self, tip: usize) -> bool {
        let [a, b, c] = self.triangle(tip).map(|corner| self.points[corner]);
        turn(a, b, c) > STRAIGHT
    }

    fn is_ear(&self, tip: usize) -> bool {
        let [a, b, c] = self.triangle(tip).map(|corner| self.points[corner]);
        // A polygon with a hole passes twice through the ends of the cut that leads to it.
        let blocks = |&corner: &usize| {
            let point = self.points[corner];
            let is_left = |(from, to)| turn(from, to, point) >= -STRAIGHT;
            ![a, b, c].contains(&point) && [(a, b), (b, c), (c, a)].into_iter().all(is_left)
        };
        self.is_convex(tip) && !self.blockers.iter().any(blocks)
    }

    fn remove(&mut self, tip: usize) {
        let [before, _, after] = self.triangle(tip);
        self.after[before] = after;
        self.before[after] = before;
        let changed = [before, tip, after];
        self.blockers.retain(|corner| !changed.contains(corner));
        for corner in [before, after] {
            if !self.is_convex(corner) {
                self.blockers.push(corner);
            }
        }
    }
}

/// The sine of the angle by which the way from `a` through `b` to `c` turns left.
fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    (b - a)
        .normalize_or_zero()
        .perp_dot((c - b).normalize_or_zero())
}

/// The triangles of a strip, all wound as its first.
pub fn strip(nodes: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let triangles = nodes.array_windows().enumerate();
    triangles.map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [b, a, c] })
}
