//! A convex surface, filled by joining every triangle to the mean of its vertices.

use glam::DVec3;

use super::hull::hull_within;
use crate::quality::{FLAT, signed_shape};
use crate::topology::Sides;
use crate::vertices::{area_vector, corners};
use crate::{MeshError, TetMesh, TriMesh};

/// A dent shallower than this share of the diagonal is the rounding of a file's numbers.
const ROUNDING: f64 = 3e-6;

/// A closed surface that is meant to be convex: welded, and wound outward.
#[derive(Clone, Debug)]
pub struct Convex {
    surface: TriMesh,
}

/// Where a surface is furthest from being convex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dent {
    /// The middle of an edge or of a triangle.
    pub at: DVec3,
    /// Whether some triangles face the mean of the vertices, so that their tetrahedra overlap others.
    pub overlaps: bool,
}

impl Convex {
    /// Repairs a surface, and refuses one that is open or has no volume.
    pub fn new(surface: &TriMesh) -> Result<Self, MeshError> {
        let [low, high] = surface.bounds();
        let surface = surface.repaired(1e-9 * low.distance(high))?.mesh;
        surface.mass_properties()?;
        Ok(Self { surface })
    }

    /// The hull of its most prominent vertices, with at most `ratio` of its triangles, or four.
    pub fn simplified(&self, ratio: f64) -> Result<Self, MeshError> {
        if !(ratio > 0.0 && ratio <= 1.0) {
            return Err(MeshError::parameter(
                "simplify",
                ratio,
                "above 0 and at most 1",
            ));
        }
        let budget = (ratio * self.surface.triangles().len() as f64).round() as usize;
        let triangles = hull_within(self.surface.vertices(), budget).ok_or(MeshError::NoVolume)?;
        let hull = TriMesh::new(self.surface.vertices().to_vec(), triangles)?;
        Ok(Self {
            surface: hull.welded(0.0)?.mesh,
        })
    }

    /// The surface.
    pub fn surface(&self) -> &TriMesh {
        &self.surface
    }

    /// The surface's vertices and then their mean, with a tetrahedron on each triangle.
    ///
    /// Only a surface with a dent can have the mean in a triangle's plane. That triangle gets none.
    pub fn solid(&self) -> Result<TetMesh, MeshError> {
        let mut vertices = self.surface.vertices().to_vec();
        let inner = vertices.len() as u32;
        vertices.push(self.mean());
        let mut tets = Vec::new();
        for &[a, b, c] in self.surface.triangles() {
            let points @ [p, q, r] = corners(&vertices, [a, b, c]);
            let longest = p.distance(q).max(q.distance(r)).max(r.distance(p));
            if area_vector(points).length() < FLAT * longest * longest {
                return Err(MeshError::FlatTriangle {
                    at: (p + q + r) / 3.0,
                });
            }
            let tet = [a, c, b, inner];
            tets.extend((signed_shape(corners(&vertices, tet)).abs() >= FLAT).then_some(tet));
        }
        TetMesh::new(vertices, tets)
    }

    /// `None` if it is convex: no edge folds inward, and no triangle faces the mean.
    pub fn dent(&self) -> Option<Dent> {
        let (vertices, triangles) = (self.surface.vertices(), self.surface.triangles());
        let [low, high] = self.surface.bounds();
        let (rounding, mean) = (ROUNDING * low.distance(high), self.mean());
        let height_over = |triangle: [DVec3; 3], point: DVec3| {
            area_vector(triangle)
                .normalize_or_zero()
                .dot(point - triangle[0])
        };
        let facing =
            (self.surface.corners()).find(|&triangle| height_over(triangle, mean) > rounding);
        let mut deepest = (rounding, facing.map(|[a, b, c]| (a + b + c) / 3.0));
        for group in Sides::of_triangles(triangles).groups() {
            let [a, b] = [0, group.len() - 1]
                .map(|side| corners(vertices, triangles[group[side].element as usize]));
            let rise = |base, other: [DVec3; 3]| {
                other
                    .map(|point| height_over(base, point))
                    .into_iter()
                    .fold(0.0, f64::max)
            };
            // The lesser is measured from the wider triangle, whose plane is the surer.
            let depth = if group.len() == 2 {
                rise(a, b).min(rise(b, a))
            } else {
                f64::INFINITY
            };
            if depth > deepest.0 {
                let [from, to] = corners(vertices, group[0].vertices);
                deepest = (depth, Some(from.midpoint(to)));
            }
        }
        let overlaps = facing.is_some();
        deepest.1.map(|at| Dent { at, overlaps })
    }

    fn mean(&self) -> DVec3 {
        let vertices = self.surface.vertices();
        vertices.iter().sum::<DVec3>() / vertices.len() as f64
    }
}
