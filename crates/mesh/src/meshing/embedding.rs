//! Ties the vertices of the surface to tetrahedra.
//!
//! A vertex that touches the mesh takes the tetrahedron there. The others are reached along the
//! surface's own edges, each searching from its neighbour's tetrahedron through the mesh, so the tip
//! of a finger that is too thin to fill follows that finger and not the next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use super::simplex::{barycentric, squared_distance_to_tet};
use super::surface::WELD;
use super::tree::Tree;
use crate::vertices::corners;
use crate::{MeshError, TetMesh, TriMesh};

/// In cells: a vertex this near to the mesh touches it.
const TOUCH: f64 = 0.01;

pub(super) struct Locator<'a> {
    mesh: &'a TetMesh,
    tree: Tree,
    stars: Vec<Vec<u32>>,
}

impl<'a> Locator<'a> {
    pub fn new(mesh: &'a TetMesh) -> Self {
        let mut stars = vec![Vec::new(); mesh.vertices().len()];
        for (tet, index) in mesh.tets().iter().zip(0..) {
            tet.iter()
                .for_each(|&vertex| stars[vertex as usize].push(index));
        }
        let tree = Tree::new(mesh.tets().iter().map(|&tet| corners(mesh.vertices(), tet)));
        Self { mesh, tree, stars }
    }

    /// A tetrahedron and barycentric weights for each vertex of the surface.
    pub fn embed(
        &self,
        surface: &TriMesh,
        cell_size: f64,
    ) -> Result<Vec<(u32, [f64; 4])>, MeshError> {
        let [low, high] = surface.bounds();
        let welded = surface.welded(WELD * low.distance(high))?;
        let hosts = self.hosts(&welded.mesh, cell_size);
        let embed = |(&point, index): (&DVec3, &Option<u32>)| {
            let host = index.and_then(|index| hosts[index as usize]);
            let host = host
                .or_else(|| self.nearest(point, f64::INFINITY))
                .unwrap_or(0);
            (host, barycentric(self.corners(host), point))
        };
        Ok(surface
            .vertices()
            .iter()
            .zip(&welded.index)
            .map(embed)
            .collect())
    }

    pub fn nearest(&self, point: DVec3, reach: f64) -> Option<u32> {
        self.tree
            .nearest(point, reach, |tet| self.squared_distance(tet, point))
    }

    pub fn squared_distance(&self, tet: u32, point: DVec3) -> f64 {
        squared_distance_to_tet(self.corners(tet), point)
    }

    fn corners(&self, tet: u32) -> [DVec3; 4] {
        corners(self.mesh.vertices(), self.mesh.tets()[tet as usize])
    }

    /// `None` for the vertices of a part that nowhere touches the mesh.
    fn hosts(&self, surface: &TriMesh, cell_size: f64) -> Vec<Option<u32>> {
        let points = surface.vertices();
        let mut neighbours = vec![Vec::new(); points.len()];
        for &[a, b, c] in surface.triangles() {
            for (vertex, others) in [(a, [b, c]), (b, [c, a]), (c, [a, b])] {
                neighbours[vertex as usize].extend(others.map(|other| other as usize));
            }
        }
        // The bits of a distance sort as the distance does.
        let touching = |vertex: usize| {
            Some(Reverse((
                0,
                vertex,
                self.nearest(points[vertex], TOUCH * cell_size)?,
            )))
        };
        let mut front: BinaryHeap<_> = (0..points.len()).filter_map(touching).collect();
        let mut hosts = vec![None; points.len()];
        while let Some(Reverse((path, vertex, start))) = front.pop() {
            if hosts[vertex].is_none() {
                let nearest = self.descend(start, points[vertex]);
                hosts[vertex] = Some(self.steadiest(nearest, points[vertex]));
                for &next in neighbours[vertex]
                    .iter()
                    .filter(|&&next| hosts[next].is_none())
                {
                    let path = f64::from_bits(path) + points[vertex].distance(points[next]);
                    front.push(Reverse((path.to_bits(), next, nearest)));
                }
            }
        }
        hosts
    }

    /// The one of least cost among the tetrahedra that share a vertex with this one.
    fn best_beside(&self, tet: u32, cost: impl Fn(u32) -> f64) -> u32 {
        let own = cost(tet);
        if own <= 0.0 {
            return tet;
        }
        let beside = self.mesh.tets()[tet as usize]
            .iter()
            .flat_map(|&at| &self.stars[at as usize]);
        let costs = beside.map(|&other| (cost(other), other));
        costs
            .fold(
                (own, tet),
                |best, next| if next.0 < best.0 { next } else { best },
            )
            .1
    }

    fn descend(&self, mut tet: u32, point: DVec3) -> u32 {
        loop {
            let nearer = self.best_beside(tet, |other| self.squared_distance(other, point));
            if nearer == tet {
                return tet;
            }
            tet = nearer;
        }
    }

    /// Negative weights magnify the motion of the corners, and a larger neighbour may need less.
    fn steadiest(&self, nearest: u32, point: DVec3) -> u32 {
        self.best_beside(nearest, |tet| {
            let weights = barycentric(self.corners(tet), point);
            weights.iter().map(|weight| (-weight).max(0.0)).sum()
        })
    }
}
