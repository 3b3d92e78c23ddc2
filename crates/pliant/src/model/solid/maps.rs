//! Carrying a value for each vertex of the user's file to the nodes, and to the points that collide.
//!
//! A place takes the value of the given tetrahedron around it, or of the nearest point of the given
//! surface. A grid's nodes may lie outside their own piece of material and nearer to another, so
//! they take the mean of their cells.

use glam::DVec3;
use pliant_mesh::meshing::{nearest_tets, nearest_triangles};

use super::{Carrier, SolidGeometry};

/// Vertices of the exterior's surface, with weights that sum to 1 and are not negative.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blend {
    vertices: [u32; 4],
    weights: [f64; 4],
}

impl Blend {
    fn new(vertices: [u32; 4], weights: [f64; 4]) -> Self {
        // Without the threshold, rounding would let a point on an edge feel the corner beyond.
        let weights = weights.map(|weight| if weight > 1e-9 { weight } else { 0.0 });
        let sum: f64 = weights.iter().sum();
        let weights = match sum.is_normal() {
            true => weights.map(|weight| weight / sum),
            false => [1.0, 0.0, 0.0, 0.0],
        };
        Self { vertices, weights }
    }

    pub fn terms(&self) -> impl Iterator<Item = (usize, f64)> {
        let vertices = self.vertices.iter().map(|&vertex| vertex as usize);
        vertices.zip(self.weights).filter(|term| term.1 > 0.0)
    }

    fn of(&self, values: &[f64]) -> f64 {
        let mut mean = Mean::default();
        (self.terms()).for_each(|(vertex, weight)| mean.add(values[vertex], weight));
        mean.value
    }
}

/// A weighted mean that is exact if the values are equal.
#[derive(Clone, Copy, Default)]
struct Mean {
    value: f64,
    weight: f64,
}

impl Mean {
    fn add(&mut self, value: f64, weight: f64) {
        self.weight += weight;
        if value != self.value {
            self.value += (value - self.value) * (weight / self.weight);
        }
    }
}

impl SolidGeometry {
    /// A value for each node, from one for each vertex of the user's file.
    pub fn map_to_nodes(&self, map: &[f64]) -> Vec<f64> {
        let mut means = vec![Mean::default(); self.node_count()];
        if let Some(grid) = &self.nodes.grid {
            let values = self.welded(map);
            let blends = (self.kept.inner).get_or_init(|| self.blends(self.cell_centers()));
            for ((cell, blend), &fill) in grid.cells.iter().zip(blends).zip(&grid.fill) {
                let value = blend.of(&values);
                (cell.iter()).for_each(|&node| means[node as usize].add(value, fill));
            }
        } else if self.is_filled {
            let (values, nodes) = (self.welded(map), self.nodes.vertices.iter().copied());
            let blends = self.kept.inner.get_or_init(|| self.blends(nodes));
            return blends.iter().map(|blend| blend.of(&values)).collect();
        } else {
            for (carrier, &value) in self.carriers.iter().zip(map) {
                if let &Carrier::Node(node) = carrier {
                    means[node as usize].add(value, 1.0);
                }
            }
            for (node, [a, b]) in self.mid_nodes() {
                if means[node].weight == 0.0 {
                    means[node].value = means[a].value.midpoint(means[b].value);
                }
            }
        }
        means.iter().map(|mean| mean.value).collect()
    }

    /// The same for each point of the skin, or for each node if there is no skin.
    pub fn map_to_points(&self, map: &[f64]) -> Vec<f64> {
        if self.nodes.skin.is_empty() {
            return self.map_to_nodes(map);
        }
        let mut values = self.welded(map);
        let added = Vec::from_iter(self.added_points().iter().map(|blend| blend.of(&values)));
        values.extend(added);
        values
    }

    /// The points of the skin that follow the vertices of the exterior's surface.
    pub(super) fn added_points(&self) -> &[Blend] {
        let added = (self.nodes.skin.iter()).skip(self.exterior.surface.vertices().len());
        let places = added.map(|&point| self.interpolate(point, &self.nodes.vertices).into());
        self.kept.added.get_or_init(|| self.blends(places))
    }

    /// A value for each vertex of the exterior's surface.
    fn welded(&self, map: &[f64]) -> Vec<f64> {
        let mut means = vec![Mean::default(); self.exterior.surface.vertices().len()];
        for (index, &value) in self.exterior.index.iter().zip(map) {
            (index.iter()).for_each(|&vertex| means[vertex as usize].add(value, 1.0));
        }
        means.iter().map(|mean| mean.value).collect()
    }

    fn blends(&self, places: impl Iterator<Item = DVec3>) -> Vec<Blend> {
        let (places, surface) = (Vec::from_iter(places), &self.exterior.surface);
        if !self.is_filled {
            let welded = |vertex: u32| self.exterior.index[vertex as usize].unwrap_or(0);
            let blend = |(tet, weights, _): (u32, _, _)| {
                Blend::new(self.given.tets()[tet as usize].map(welded), weights)
            };
            return Vec::from_iter(nearest_tets(&self.given, &places).into_iter().map(blend));
        }
        let blend = |(triangle, foot): (u32, DVec3)| {
            let [a, b, c] = surface.triangles()[triangle as usize];
            let [p, q, r] = [a, b, c].map(|vertex| surface.vertices()[vertex as usize] - foot);
            let areas = [q.cross(r), r.cross(p), p.cross(q), DVec3::ZERO].map(DVec3::length);
            let whole: f64 = areas.iter().sum();
            Blend::new([a, b, c, a], areas.map(|area| area / whole))
        };
        Vec::from_iter(nearest_triangles(surface, &places).into_iter().map(blend))
    }
}
