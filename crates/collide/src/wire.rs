//! Balls joined by rods, as a surface of triangles without area.
//!
//! The ball at the vertex `a` is the triangle `[a, a, a]`, which owns that vertex. The rod from `a` to
//! `b` is `[a, b, b]`, which owns that edge. So trees, sweeps and closest points serve as they are,
//! and concern the centres and the axes. The radii are for contact to add to the gap.

use glam::DVec3;

use crate::{Shape, Simplex, Surface, closest};

/// The share of their radii by which a sweep keeps balls and rods from other shapes. With none, a
/// quick ball would slip through a net whose holes are too small for it.
pub(crate) const FIRM: f64 = 0.7;

impl Surface {
    /// A ball at each point, and rods between some. A rod is as thick as the smaller of its balls.
    pub fn wire(rest: Vec<DVec3>, radii: Vec<f64>, rods: impl Iterator<Item = [u32; 2]>) -> Self {
        let mut triangles: Vec<[u32; 3]> = (0..rest.len() as u32)
            .map(|ball| [ball; 3])
            .chain(rods.map(|[a, b]| [a.min(b), a.max(b), a.max(b)]))
            .collect();
        triangles[rest.len()..].sort_unstable();
        triangles.dedup();
        let mut surface = Self::new(rest, triangles, false);
        for (owned, [a, b, _]) in surface.owned.iter_mut().zip(&surface.triangles) {
            *owned = if a == b { 0b000_001 } else { 0b001_000 };
        }
        surface.greatest_radius = radii.iter().copied().fold(0.0, f64::max);
        surface.radii = radii;
        surface
    }

    /// Whether it is made of balls and rods.
    #[inline]
    pub fn is_wire(&self) -> bool {
        !self.radii.is_empty()
    }

    pub(crate) fn radius(&self, vertices: &[u32]) -> f64 {
        let radii = vertices.iter().filter_map(|&v| self.radii.get(v as usize));
        radii.copied().reduce(f64::min).unwrap_or(0.0)
    }

    /// The distance at rest between the axes of two balls or rods; none if they overlap or touch
    /// there, as they then never meet.
    pub(crate) fn rest_distance(&self, faces: [u32; 2]) -> Option<f64> {
        let [a, b] = faces.map(|face| &self.triangles[face as usize][..2]);
        if a.iter().any(|end| b.contains(end)) {
            return None;
        }
        let axis = |ends: &[u32]| Simplex::new(ends.iter().map(|&v| self.rest[v as usize]));
        let distance = closest(&axis(a), &axis(b)).distance;
        (distance > self.radius(a) + self.radius(b)).then_some(distance)
    }
}

impl Shape {
    /// The radius of the ball or the rod on these vertices; 0 unless it is a wire.
    #[inline]
    pub fn radius(&self, vertices: &[u32]) -> f64 {
        let wire = self.surface().filter(|surface| surface.is_wire());
        wire.map_or(0.0, |surface| surface.radius(vertices))
    }

    /// The greatest of those.
    #[inline]
    pub fn greatest_radius(&self) -> f64 {
        self.surface().map_or(0.0, |own| own.greatest_radius)
    }
}
