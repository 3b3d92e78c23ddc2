//! The parts into which the walls of the cubes cut the triangles.
//!
//! In a cube's own coordinates, the integral of `f` over a piece of material follows from the
//! divergence theorem, applied to the piece, to its part of the wall `z = 1`, and to its part of
//! the edge `y = z = 1`. With `F`, `G` and `E` the successive integrals of `f` from 0 along z, y
//! and x, and `n` the outward normal:
//!
//! ```text
//! int f = sum over fragments (int F n_z dA + int G n_y ds + E n_x) + w E(1)
//! ```
//!
//! The second term runs along a fragment's side on that wall, the third is at its corner on that
//! edge, and `w` is the winding number of the corner 1, 1, 1 if that is in the piece.

use std::ops::Range;

use glam::{DVec3, DVec4};

use super::Cube;
use crate::vertices::{area_vector, corners};

/// `E(1)` for `f` = x, y, z and 1: the moments of a full cube.
pub(super) const FULL: DVec4 = DVec4::new(0.5, 0.5, 0.5, 1.0);

/// A triangle's part in one cube.
pub(super) struct Fragment {
    pub cube: Cube,
    pub triangle: u32,
    /// A bit for each edge of the triangle that it reaches, then one for each corner.
    pub reaches: u8,
    /// Its part in the list of crossings.
    pub crossings: Range<u32>,
    /// Its share of the integrals of x, y, z and 1.
    pub moments: DVec4,
    /// A point on it, in the cube's coordinates.
    pub middle: DVec3,
}

/// Where an edge of a cube passes through a fragment.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub axis: usize,
    /// The corner at the edge's upper end.
    pub end: usize,
    pub along: f64,
    /// How the winding number changes there, along the axis.
    pub change: i32,
}

/// A corner of a polygon, with a bit for each edge of the triangle that it is on.
type Corner = (DVec3, u8);

#[derive(Default)]
pub(super) struct Fragments {
    /// Sorted by cube, then by triangle.
    pub list: Vec<Fragment>,
    pub crossings: Vec<Crossing>,
}

impl Fragments {
    /// `vertices` are in cells, and none is on a plane of the lattice.
    pub fn new(vertices: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        let mut all = Self::default();
        for (&triangle, index) in triangles.iter().zip(0..) {
            let [a, b, c] = corners(vertices, triangle);
            let normal = area_vector([a, b, c]);
            slice(vec![(a, 0b101), (b, 0b011), (c, 0b110)], 2, |z, slab| {
                slice(slab, 1, |y, strip| {
                    slice(strip, 0, |x, polygon| {
                        all.add(Cube::new([x, y, z]), index, normal, polygon);
                    });
                });
            });
        }
        (all.list).sort_unstable_by_key(|own| (own.cube, own.triangle));
        all
    }

    pub fn crossings_of(&self, fragment: &Fragment) -> &[Crossing] {
        &self.crossings[fragment.crossings.start as usize..fragment.crossings.end as usize]
    }

    fn add(&mut self, cube: Cube, triangle: u32, normal: DVec3, mut polygon: Vec<Corner>) {
        polygon.iter_mut().for_each(|own| own.0 -= cube.lowest());
        let (first, mut reaches, mut moments) = (self.crossings.len() as u32, 0, DVec4::ZERO);
        for (at, &(point, edges)) in polygon.iter().enumerate() {
            reaches |= edges;
            if let Some(corner) = [0b101, 0b011, 0b110].iter().position(|&own| own == edges) {
                reaches |= 8 << corner;
            }
            let next = polygon[(at + 1) % polygon.len()].0;
            moments += under_triangle([polygon[0].0, point, next]);
            if point.z == 1.0 && next.z == 1.0 {
                moments += beside_segment([point, next]);
            }
            let (on_low, on_high) = (point.cmpeq(DVec3::ZERO), point.cmpeq(DVec3::ONE));
            let free = !(on_low | on_high).bitmask() & 7;
            if free.count_ones() == 1 {
                let axis = free.trailing_zeros() as usize;
                let crossing = Crossing {
                    axis,
                    end: (on_high.bitmask() | free) as usize,
                    along: point[axis],
                    change: if normal[axis] < 0.0 { 1 } else { -1 },
                };
                if (axis, crossing.end) == (0, 7) {
                    let before = point.x * DVec4::new(point.x / 2.0, 0.5, 0.5, 1.0);
                    moments -= f64::from(crossing.change) * before;
                }
                self.crossings.push(crossing);
            }
        }
        self.list.push(Fragment {
            cube,
            triangle,
            reaches,
            crossings: first..self.crossings.len() as u32,
            moments,
            middle: polygon.iter().map(|own| own.0).sum::<DVec3>() / polygon.len() as f64,
        });
    }
}

/// `int F n_z dA`, by the middles of the edges, which is exact for quadratics.
fn under_triangle([a, b, c]: [DVec3; 3]) -> DVec4 {
    let column = |p: DVec3| p.z * DVec4::new(p.x, p.y, p.z / 2.0, 1.0);
    let sum = column(a.midpoint(b)) + column(b.midpoint(c)) + column(c.midpoint(a));
    sum * area_vector([a, b, c]).z / 3.0
}

/// `int G n_y ds`, by Simpson's rule. The wall's border runs against the fragment's.
fn beside_segment([a, b]: [DVec3; 2]) -> DVec4 {
    let strip = |p: DVec3| p.y * DVec4::new(p.x, p.y / 2.0, 0.5, 1.0);
    (strip(a) + 4.0 * strip(a.midpoint(b)) + strip(b)) * (b.x - a.x) / 6.0
}

/// Cuts a convex polygon at each whole coordinate along an axis. Cuts are exactly on their planes.
fn slice(mut polygon: Vec<Corner>, axis: usize, mut take: impl FnMut(u32, Vec<Corner>)) {
    let layers = || polygon.iter().map(|own| own.0[axis] as u32);
    let [first, last] = [layers().min(), layers().max()].map(Option::unwrap_or_default);
    for layer in first..last {
        let plane = f64::from(layer + 1);
        let (mut below, mut above) = (Vec::with_capacity(8), Vec::with_capacity(8));
        for (at, &from) in polygon.iter().enumerate() {
            let to = polygon[(at + 1) % polygon.len()];
            let is_below = from.0[axis] < plane;
            (if is_below { &mut below } else { &mut above }).push(from);
            if is_below != (to.0[axis] < plane) {
                // From the lower end, so that both triangles on an edge get the same point.
                let [low, high] = if is_below {
                    [from.0, to.0]
                } else {
                    [to.0, from.0]
                };
                let mut point = low + (high - low) * ((plane - low[axis]) / (high - low)[axis]);
                point[axis] = plane;
                below.push((point, from.1 & to.1));
                above.push((point, from.1 & to.1));
            }
        }
        take(layer, below);
        polygon = above;
    }
    take(last, polygon);
}
