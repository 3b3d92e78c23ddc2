//! A convex hull that stops at a budget of triangles.
//!
//! This is Quickhull (Barber, Dobkin and Huhdanpaa, 1996), always adding the point that lies
//! furthest outside any triangle. Every stage is thus closed and convex, which collapsing edges
//! would not ensure. Which side of a triangle a point is on is decided exactly.

use std::collections::{BinaryHeap, HashMap};

use glam::DVec3;

use crate::vertices::{area_vector, bounds, corners};

/// A point outside by less than this share of the diagonal adds only slivers.
const NEGLIGIBLE: f64 = 1e-6;

/// At most `budget` triangles, or four, wound outward. `None` if the points lie in a plane.
pub(super) fn hull_within(points: &[DVec3], budget: usize) -> Option<Vec<[u32; 3]>> {
    let [low, high] = bounds(points.iter().copied());
    let mut hull = Hull {
        points,
        middle: low.midpoint(high),
        diagonal: low.distance(high),
        facets: Vec::new(),
        facet_of_edge: HashMap::new(),
        queue: BinaryHeap::new(),
    };
    let [a, b, c, d] = hull.first_tetrahedron()?;
    let all = (0..points.len() as u32).collect();
    hull.add(&[[a, c, b], [a, b, d], [b, c, d], [c, a, d]], all);
    // A point adds two triangles at most.
    while hull.facet_of_edge.len() / 3 + 2 <= budget
        && let Some((_, facet, point)) = hull.queue.pop()
    {
        if hull.facets[facet].is_some() {
            hull.reach_to(point, facet);
        }
    }
    Some(
        hull.facets
            .iter()
            .flatten()
            .map(|facet| facet.triangle)
            .collect(),
    )
}

struct Facet {
    triangle: [u32; 3],
    outside: Vec<u32>,
}

struct Hull<'a> {
    points: &'a [DVec3],
    middle: DVec3,
    diagonal: f64,
    /// `None` once a facet is inside.
    facets: Vec<Option<Facet>>,
    facet_of_edge: HashMap<[u32; 2], usize>,
    /// Each facet with its furthest point, by the bits of that positive distance.
    queue: BinaryHeap<(u64, usize, u32)>,
}

impl Hull<'_> {
    fn first_tetrahedron(&self) -> Option<[u32; 4]> {
        let all = || 0..self.points.len() as u32;
        let at = |point: u32| self.points[point as usize];
        let (a, _) = self.furthest(all(), |_| 0.0)?;
        let (b, _) = self.furthest(all(), |point| at(point).distance(at(a)))?;
        let along = (at(b) - at(a)).normalize_or_zero();
        let (c, _) = self.furthest(all(), |point| (at(point) - at(a)).cross(along).length())?;
        let (d, _) = self.furthest(all(), |point| self.height([a, b, c], point).abs())?;
        match (self.sees(d, [a, b, c]), self.sees(d, [a, c, b])) {
            (true, _) => Some([a, b, c, d]),
            (_, true) => Some([a, c, b, d]),
            _ => None,
        }
    }

    /// Of points equally far, a corner wins over the edge or face that it ends.
    fn furthest(
        &self,
        points: impl Iterator<Item = u32>,
        distance: impl Fn(u32) -> f64,
    ) -> Option<(u32, f64)> {
        let outward = |point: u32| self.points[point as usize].distance_squared(self.middle);
        let score = |point| distance(point) + 1e-3 * outward(point) / self.diagonal;
        let scored = points.map(|point| (point, score(point)));
        let (point, _) = scored.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((point, distance(point)))
    }

    fn height(&self, triangle: [u32; 3], point: u32) -> f64 {
        let triangle = corners(self.points, triangle);
        let normal = area_vector(triangle).normalize_or_zero();
        normal.dot(self.points[point as usize] - triangle[0])
    }

    fn sees(&self, point: u32, [a, b, c]: [u32; 3]) -> bool {
        let exact = |DVec3 { x, y, z }| robust::Coord3D { x, y, z };
        let [a, b, c, point] = corners(self.points, [a, b, c, point]).map(exact);
        robust::orient3d(a, b, c, point) < 0.0
    }

    /// Adds facets, and hands each of `points` to the one that it is furthest outside.
    fn add(&mut self, triangles: &[[u32; 3]], points: Vec<u32>) {
        let mut outside = vec![Vec::new(); triangles.len()];
        for point in points {
            let heights = triangles.iter().map(|&each| self.height(each, point));
            if let Some((facet, height)) = heights.enumerate().max_by(|a, b| a.1.total_cmp(&b.1))
                && height > NEGLIGIBLE * self.diagonal
                && self.sees(point, triangles[facet])
            {
                outside[facet].push(point);
            }
        }
        for (&triangle, outside) in triangles.iter().zip(outside) {
            let facet = self.facets.len();
            let height = |point| self.height(triangle, point);
            if let Some((point, height)) = self.furthest(outside.iter().copied(), height) {
                self.queue.push((height.to_bits(), facet, point));
            }
            (self.facet_of_edge).extend(edges(triangle).map(|edge| (edge, facet)));
            self.facets.push(Some(Facet { triangle, outside }));
        }
    }

    /// Replaces the facets that `point` sees, of which `first` is one, by a fan from their rim.
    fn reach_to(&mut self, point: u32, first: usize) {
        let (mut seen, mut fan, mut orphans) = (vec![first], Vec::new(), Vec::new());
        while let Some(facet) = seen.pop() {
            let Some(facet) = self.facets[facet].take() else {
                continue;
            };
            orphans.extend(facet.outside);
            for [from, to] in edges(facet.triangle) {
                self.facet_of_edge.remove(&[from, to]);
                if let Some(&across) = self.facet_of_edge.get(&[to, from])
                    && let Some(neighbour) = &self.facets[across]
                {
                    match self.sees(point, neighbour.triangle) {
                        true => seen.push(across),
                        false => fan.push([from, to, point]),
                    }
                }
            }
        }
        self.add(&fan, orphans);
    }
}

fn edges([a, b, c]: [u32; 3]) -> [[u32; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}
