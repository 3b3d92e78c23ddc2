//! Closest points of a point and a triangle, of two segments, and of their lower cases.

use glam::DVec3;

/// A point, a segment or a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Simplex {
    corners: [DVec3; 3],
    count: usize,
}

impl Simplex {
    /// From one, two or three corners.
    #[inline]
    pub fn new(corners: impl IntoIterator<Item = DVec3>) -> Self {
        let mut simplex = Self {
            corners: [DVec3::ZERO; 3],
            count: 0,
        };
        for corner in corners {
            simplex.corners[simplex.count] = corner;
            simplex.count += 1;
        }
        simplex
    }

    /// The corners.
    #[inline]
    pub fn corners(&self) -> &[DVec3] {
        &self.corners[..self.count]
    }

    /// The point with these weights on the corners.
    #[inline]
    pub fn point(&self, weights: [f64; 3]) -> DVec3 {
        let [a, b, c] = self.corners;
        a + (b - a) * weights[1] + (c - a) * weights[2]
    }
}

/// The closest points of two simplices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closest {
    /// Each point's weights on its simplex's corners. A corner that plays no part has exactly 0.
    pub weights: [[f64; 3]; 2],
    /// The unit direction from the second point to the first. It may be zero if they coincide.
    pub normal: DVec3,
    /// The distance between them.
    pub distance: f64,
}

const CORNER: [f64; 3] = [1.0, 0.0, 0.0];

/// Edges count as parallel below this squared sine, where their angle is only round-off.
const PARALLEL: f64 = 1e-28;

/// Below this squared sine, a plain cross product has lost two digits of its direction.
const ACUTE: f64 = 1e-4;

impl Closest {
    fn along(offset: DVec3, weights: [[f64; 3]; 2]) -> Self {
        let distance = offset.length();
        let normal = if distance > 0.0 {
            offset / distance
        } else {
            DVec3::ZERO
        };
        Self {
            weights,
            normal,
            distance,
        }
    }

    /// Takes the direction from a cross product, which stays accurate however near the points are.
    fn across(axis: DVec3, offset: DVec3, weights: [[f64; 3]; 2]) -> Self {
        let normal = axis / axis.length();
        let height = normal.dot(offset);
        Self {
            weights,
            normal: normal * height.signum(),
            distance: height.abs(),
        }
    }

    fn swapped(self) -> Self {
        Self {
            weights: [self.weights[1], self.weights[0]],
            normal: -self.normal,
            distance: self.distance,
        }
    }
}

/// The closest points of two simplices with at most four corners between them.
#[inline]
pub fn closest(a: &Simplex, b: &Simplex) -> Closest {
    debug_assert!(a.count + b.count <= 4);
    let ([a0, a1, _], [b0, b1, _]) = (a.corners, b.corners);
    match (a.count, b.count) {
        (2, 2) => segment_segment([a0, a1], [b0, b1]),
        (1, 3) => point_triangle(a0, b.corners),
        (3, _) => point_triangle(b0, a.corners).swapped(),
        (1, 2) => point_segment(a0, b0, b1),
        (2, _) => point_segment(b0, a0, a1).swapped(),
        _ => Closest::along(a0 - b0, [CORNER; 2]),
    }
}

/// The fraction of `edge` nearest to the tip of `offset`, and what is left of `offset` from there.
#[inline]
fn foot(offset: DVec3, edge: DVec3) -> (f64, DVec3) {
    let (along, length) = (offset.dot(edge), edge.length_squared());
    if along <= 0.0 {
        (0.0, offset)
    } else if along >= length {
        (1.0, offset - edge)
    } else {
        let fraction = along / length;
        let mut rest = offset - edge * fraction;
        if rest.length_squared() < ACUTE * ACUTE * length {
            // Round-off along the edge would tilt the direction of so short a vector.
            rest -= edge * (rest.dot(edge) / length);
        }
        (fraction, rest)
    }
}

fn point_segment(point: DVec3, start: DVec3, end: DVec3) -> Closest {
    let (t, offset) = foot(point - start, end - start);
    Closest::along(offset, [CORNER, [1.0 - t, t, 0.0]])
}

/// `u x v`, square to both however acute their angle is; `None` if they are parallel.
#[inline]
fn perpendicular(u: DVec3, v: DVec3) -> Option<DVec3> {
    let most = u.length_squared() * v.length_squared();
    let mut axis = u.cross(v);
    if axis.length_squared() < ACUTE * most {
        axis = u.cross(v - u * (u.dot(v) / u.length_squared()));
    }
    (axis.length_squared() > PARALLEL * most).then_some(axis)
}

/// The `[s, t]` for which `s u + t v` is nearest to `offset`, given their `perpendicular`.
///
/// At an acute angle `s` is uncertain. Taking `t` from it makes up for that in the point.
#[inline]
fn coordinates(offset: DVec3, [u, v]: [DVec3; 2], axis: DVec3) -> [f64; 2] {
    let s = v.cross(axis).dot(offset) / axis.length_squared();
    [s, (offset - u * s).dot(v) / v.length_squared()]
}

fn point_triangle(point: DVec3, corners: [DVec3; 3]) -> Closest {
    let edges = [0, 1, 2].map(|i| corners[(i + 1) % 3] - corners[i]);
    let offsets = corners.map(|corner| point - corner);
    if let Some(axis) = perpendicular(edges[0], -edges[2]) {
        let [s, t] = coordinates(offsets[0], [edges[0], -edges[2]], axis);
        let weights = [1.0 - s - t, s, t];
        if weights.iter().all(|&weight| weight > 0.0) {
            return Closest::across(axis, offsets[0], [CORNER, weights]);
        }
    }
    let mut best = (f64::INFINITY, DVec3::ZERO, CORNER);
    for i in 0..3 {
        let (t, offset) = foot(offsets[i], edges[i]);
        if offset.length_squared() < best.0 {
            let mut weights = [0.0; 3];
            (weights[i], weights[(i + 1) % 3]) = (1.0 - t, t);
            best = (offset.length_squared(), offset, weights);
        }
    }
    Closest::along(best.1, [CORNER, best.2])
}

fn segment_segment(a: [DVec3; 2], b: [DVec3; 2]) -> Closest {
    let (u, v, between) = (a[1] - a[0], b[1] - b[0], a[0] - b[0]);
    let weights = |s: f64, t: f64| [[1.0 - s, s, 0.0], [1.0 - t, t, 0.0]];
    if let Some(axis) = perpendicular(-u, v) {
        let [s, t] = coordinates(between, [-u, v], axis);
        if s > 0.0 && s < 1.0 && t > 0.0 && t < 1.0 {
            return Closest::across(axis, between, weights(s, t));
        }
    }
    let mut best = (f64::INFINITY, DVec3::ZERO, 0.0, 0.0);
    for end in 0..2 {
        let (t, offset) = foot(a[end] - b[0], v);
        if offset.length_squared() < best.0 {
            best = (offset.length_squared(), offset, end as f64, t);
        }
        let (s, offset) = foot(b[end] - a[0], u);
        if offset.length_squared() < best.0 {
            best = (offset.length_squared(), -offset, s, end as f64);
        }
    }
    Closest::along(best.1, weights(best.2, best.3))
}
