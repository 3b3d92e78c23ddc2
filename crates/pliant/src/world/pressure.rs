//! Contact pressure: the forces of contacts over the areas that bear them.
//!
//! A solid cannot tell apart two sets of contact forces that load its nodes alike, so how they fall
//! on a finer surface means nothing. Forces and areas are therefore both gathered at the corners of
//! its elements, with the same linear weights, which gives an even pressure back exactly.

use glam::DVec3;

use super::{Body, SolidBody};
use crate::model::{Carrier, Geometry, compact};

/// A face bears a push if the cosine between it and the face's normal is above this.
const FACING: f64 = 0.2;

impl Body<'_> {
    /// The normal force of contact for each unit of area, at each vertex of its
    /// [`surface`](Self::surface), Pa. It is 0 on a true sphere and on a skeleton, which touch at
    /// points.
    pub fn contact_pressure(&self) -> Vec<f64> {
        match (self.as_solid(), &self.model().geometry) {
            (Some(solid), _) => solid.surface_pressure(),
            (None, Geometry::Rigid(rigid)) => {
                let mut pressures = self.simulation().rigid_pressure(self.index);
                pressures.resize(rigid.surface.vertices().len(), 0.0);
                pressures
            }
            (None, Geometry::Skeleton(own)) => vec![0.0; own.skin.rest().len()],
            (None, _) => Vec::new(),
        }
    }
}

impl SolidBody<'_> {
    /// The pressure at each vertex of its mesh, if it was given as tetrahedra.
    pub(crate) fn vertex_pressure(&self) -> Vec<f64> {
        let geometry = self.geometry();
        let ((points, _), pressures) =
            (compact(&geometry.nodes.triangles), self.surface_pressure());
        let at = |point: u32| {
            points
                .binary_search(&point)
                .map_or(0.0, |place| pressures[place])
        };
        let vertices = geometry.carriers.iter().map(|carrier| match *carrier {
            Carrier::Node(point) | Carrier::Skin(point) => at(point),
            Carrier::Edge(ends) => ends.map(at).iter().sum::<f64>() / 2.0,
            Carrier::Nothing => 0.0,
        });
        vertices.collect()
    }

    fn surface_pressure(&self) -> Vec<f64> {
        let (points, triangles) = compact(&self.geometry().nodes.triangles);
        let on_points = self.simulation().contact_pushes(self.index);
        if on_points.iter().all(|&push| push == DVec3::ZERO) {
            return vec![0.0; points.len()];
        }
        let weights = Vec::from_iter(points.iter().map(|&point| self.corners_under(point)));
        let mut pushes = vec![DVec3::ZERO; self.geometry().node_count()];
        for (&point, corners) in points.iter().zip(&weights) {
            for &(node, weight) in corners {
                pushes[node as usize] += on_points[point as usize] * weight;
            }
        }
        let places = self.surface().vertices;
        let (mut areas, mut bears) = (vec![0.0; pushes.len()], vec![false; points.len()]);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|vertex| DVec3::from(places[vertex as usize]));
            let third = (b - a).cross(c - a) / 6.0;
            for vertex in triangle.map(|vertex| vertex as usize) {
                for &(node, weight) in &weights[vertex] {
                    let facing = third.dot(pushes[node as usize].normalize_or_zero());
                    if facing > FACING * third.length() {
                        areas[node as usize] += weight * facing;
                        bears[vertex] = true;
                    }
                }
            }
        }
        let part = |&(node, weight): &(u32, f64)| match areas[node as usize] {
            0.0 => 0.0,
            area => weight * pushes[node as usize].length() / area,
        };
        let pressure = |(corners, bears): (&Vec<_>, bool)| {
            f64::from(bears) * corners.iter().map(part).sum::<f64>()
        };
        weights.iter().zip(bears).map(pressure).collect()
    }

    /// The corners of elements around a point that collides, with linear weights.
    fn corners_under(&self, point: u32) -> Vec<(u32, f64)> {
        let (geometry, point) = (self.geometry(), point as usize);
        let mut corners = match (
            geometry.nodes.skin.get(point),
            point.checked_sub(geometry.corner_count()),
        ) {
            (Some(&own), _) if geometry.is_grid() => geometry.nodes.weights(own),
            (Some(own), _) => Vec::from_iter(
                geometry.nodes.tets[own.tet as usize]
                    .into_iter()
                    .zip(own.barycentric),
            ),
            (None, Some(edge)) => geometry.edges[edge].map(|end| (end, 0.5)).to_vec(),
            (None, None) => vec![(point as u32, 1.0)],
        };
        corners.retain(|corner| corner.1 > 1e-6);
        let total: f64 = corners.iter().map(|corner| corner.1).sum();
        corners.iter_mut().for_each(|corner| corner.1 /= total);
        corners
    }
}
