//! The triangles that a proxy can reach within a tick.

use std::f64::consts::TAU;

use glam::DVec3;
use pliant_collide::{Simplex, closest};

/// A skin, as it is in one tick.
pub(super) trait Surface {
    fn corners(&mut self, triangle: u32) -> [DVec3; 3];

    /// Visits, once each, at least the triangles within `reach` of a point.
    fn visit(&mut self, center: DVec3, reach: f64, visit: impl FnMut(u32, [DVec3; 3]));

    /// The most that it moves in a tick, roughly.
    fn travel(&self) -> f64;
}

/// The point of the skin that is nearest to another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Foot {
    pub triangle: u32,
    pub weights: [f64; 3],
    pub point: DVec3,
    /// Toward the other point.
    pub normal: DVec3,
    pub distance: f64,
}

#[derive(Clone, Copy, Debug)]
struct Candidate {
    triangle: u32,
    corners: [DVec3; 3],
    /// From the centre of the search.
    distance: f64,
}

#[derive(Debug)]
pub(super) struct Nearby {
    triangles: usize,
    /// The diagonal of the skin's box.
    size: f64,
    center: DVec3,
    /// The nearest to the centre is first.
    candidates: Vec<Candidate>,
}

impl Nearby {
    pub fn new(triangles: usize, size: f64) -> Self {
        Self {
            triangles,
            size,
            center: DVec3::ZERO,
            candidates: Vec::with_capacity(triangles),
        }
    }

    pub fn gather(&mut self, surface: &mut impl Surface, center: DVec3, reach: f64) {
        self.center = center;
        let list = &mut self.candidates;
        list.clear();
        surface.visit(center, reach, |triangle, corners| {
            let [a, b, c] = corners;
            let boxed = center.clamp(a.min(b).min(c), a.max(b).max(c));
            if boxed.distance_squared(center) > reach * reach {
                return;
            }
            let distance = foot(triangle, corners, center).distance;
            if distance <= reach {
                list.push(Candidate {
                    triangle,
                    corners,
                    distance,
                });
                if distance < list[0].distance {
                    let last = list.len() - 1;
                    list.swap(0, last);
                }
            }
        });
    }

    /// Takes every triangle.
    pub fn gather_all(&mut self, surface: &mut impl Surface) {
        self.candidates.clear();
        self.candidates
            .extend((0..self.triangles as u32).map(|triangle| Candidate {
                triangle,
                corners: surface.corners(triangle),
                distance: 0.0,
            }));
    }

    pub fn nearest(&self, point: DVec3) -> Option<Foot> {
        let (moved, mut best) = (point.distance(self.center), None::<Foot>);
        for own in &self.candidates {
            if best.is_none_or(|best| own.distance - moved < best.distance) {
                let found = foot(own.triangle, own.corners, point);
                if best.is_none_or(|best| found.distance < best.distance) {
                    best = Some(found);
                }
            }
        }
        best
    }

    /// Whether the triangles wind round a point.
    pub fn encloses(&self, point: DVec3) -> bool {
        let half_angle = |own: &Candidate| {
            let [a, b, c] = own.corners.map(|at| (at - point).normalize_or_zero());
            a.dot(b.cross(c))
                .atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        };
        self.candidates.iter().map(half_angle).sum::<f64>().abs() > 0.75 * TAU
    }

    /// How much further off than its nearest point the skin still bears on a sphere that has sunk
    /// this far. A sharper footprint would hop about in the dent that it makes.
    pub fn spread(&self, radius: f64, sunk: f64) -> f64 {
        let least = (0.1 * radius).min(0.05 * self.size);
        (0.5 * sunk).min(radius).max(least)
    }

    /// Visits the shares, in proportion, that the corners of triangles take of a sphere's force.
    /// Pressure falls to zero over a `spread` of distance, as on an elastic bed.
    pub fn press(&self, center: DVec3, spread: f64, mut visit: impl FnMut(u32, [f64; 3])) {
        let Some(nearest) = self.nearest(center) else {
            return;
        };
        let (edge, moved) = (nearest.distance + spread, center.distance(self.center));
        for own in (self.candidates.iter()).filter(|own| own.distance - moved < edge) {
            let (found, [a, b, c]) = (foot(own.triangle, own.corners, center), own.corners);
            if found.distance < edge {
                let area = (b - a).cross(c - a);
                let seen = area.dot(found.normal).abs() + 1e-6 * area.length();
                let share = |corner: usize| {
                    let at_corner = (edge - own.corners[corner].distance(center)).max(0.0);
                    let weight = found.weights[corner];
                    seen * (weight * (edge - found.distance) + (1.0 - weight) * at_corner)
                };
                visit(own.triangle, [0, 1, 2].map(share));
            }
        }
    }
}

fn foot(triangle: u32, corners: [DVec3; 3], point: DVec3) -> Foot {
    let (simplex, [a, b, c]) = (Simplex::new(corners), corners);
    let found = closest(&Simplex::new([point]), &simplex);
    Foot {
        triangle,
        weights: found.weights[1],
        point: simplex.point(found.weights[1]),
        normal: match found.distance > 1e-12 * a.distance(b) {
            true => found.normal,
            false => (b - a).cross(c - a).normalize_or(DVec3::Z),
        },
        distance: found.distance,
    }
}
