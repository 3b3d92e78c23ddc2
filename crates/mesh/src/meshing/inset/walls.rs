//! The limits that the far side of a wall sets on shares.

use glam::DVec3;

use super::LEAST_SHARE;
use super::shares::{MITRE, Shares};
use crate::meshing::crossing::{approach, cross};
use crate::meshing::editing::turns;
use crate::meshing::simplex::piercing;
use crate::meshing::slabs::SlabTree;
use crate::vertices::{area_vector, corners};

/// The share of a wall that each of its sides may take.
const HALF: f64 = 0.49;
/// Faces whose normals have a product above this are one side of a wall, and not two.
const ALIKE: f64 = 0.9;

impl Shares<'_> {
    /// Lowers shares until no two triangles cross that do not as drawn, and no layer stands out.
    pub fn uncross(&mut self) {
        let (triangles, drawn) = (self.mesh.triangles(), self.mesh.vertices());
        while self.moved.contains(&true) {
            let moved = std::mem::replace(&mut self.moved, vec![false; triangles.len()]);
            let points = self.points();
            let tree = SlabTree::new(triangles.iter().map(|&own| corners(&points, own)).collect());
            let mut limits = Vec::new();
            for (first, &a) in triangles.iter().enumerate().filter(|own| moved[own.0]) {
                if self.stands_out(first, corners(&points, a)) {
                    limits.extend(self.backed_off(&a));
                }
                tree.near(corners(&points, a), 0.0, |second| {
                    let b = triangles[second];
                    if (second > first || !moved[second])
                        && self.are_of_one_wall(a[0], b[0])
                        && cross(&points, a, b)
                        && !cross(drawn, a, b)
                    {
                        limits.extend(self.backed_off(&[a, b].concat()));
                    }
                });
            }
            self.lower(limits);
            self.keep_upright();
        }
    }

    /// The limits that a vertex's own sharpness and its wall set, on it and on the far side.
    pub fn limits(&self, vertex: usize) -> Vec<(usize, f64)> {
        let (direction, depth) = (self.directions[vertex], self.depths[vertex]);
        let mut limits = match direction.length() {
            0.0 => return vec![(vertex, 0.0)],
            length if length > MITRE => vec![(vertex, MITRE / length)],
            _ => Vec::new(),
        };
        if let Some((room, index)) = self.room([vertex as u32; 2], depth) {
            limits.push((vertex, room / depth));
            // A large face could pass a small cavity whole, and cross nothing.
            let across = -self.faces[index].0.dot(direction);
            let far = self.mesh.triangles()[index].map(|corner| corner as usize);
            if across > 0.9 || self.parts[far[0]] != self.parts[vertex] {
                limits.extend(far.map(|corner| (corner, room * across / self.depths[corner])));
            }
        }
        limits
    }

    /// The depth that a point between the `ends` has room for, if it is under `depth`, and the
    /// triangle on the other side of its wall.
    pub fn room(&self, ends: [u32; 2], depth: f64) -> Option<(f64, usize)> {
        let [start, direction] = [self.mesh.vertices(), &self.directions]
            .map(|each| corners(each, ends))
            .map(|[a, b]| a.midpoint(b));
        let ray = [start, start - direction * depth / HALF];
        let mut nearest: Option<(f64, usize)> = None;
        let exits = (direction, -1e-9);
        self.tree
            .near_unlike([ray[0], ray[1], ray[1]], 0.0, exits, |index| {
                let triangle = self.mesh.triangles()[index];
                if !ends.iter().all(|end| triangle.contains(end))
                    && self.are_of_one_wall(ends[0], triangle[0])
                    && let Some(along) = piercing(corners(self.mesh.vertices(), triangle), ray)
                    && nearest.is_none_or(|best| along * depth < best.0)
                {
                    nearest = Some((along * depth, index));
                }
            });
        nearest
    }

    /// Whether the layer around a triangle at `core` comes out through another face.
    fn stands_out(&self, index: usize, core: [DVec3; 3]) -> bool {
        let (drawn, own) = (self.mesh.vertices(), self.mesh.triangles()[index]);
        let radius = |at: usize| (self.share[at] - LEAST_SHARE) * self.depths[at];
        let radii = DVec3::from(own.map(|vertex| radius(vertex as usize)));
        let radius_at = |point| {
            let opposite = turns(core).map(|[_, b, c]| area_vector([point, b, c]).length());
            radii.dot(opposite.into()) / opposite.iter().sum::<f64>()
        };
        let mut found = false;
        let unlike = (self.faces[index].0, ALIKE);
        self.tree
            .near_unlike(core, radii.max_element(), unlike, |other| {
                let (normal, _) = self.faces[other];
                let other = self.mesh.triangles()[other];
                let face = corners(drawn, other);
                let heights = DVec3::from(core.map(|point| (point - face[0]).dot(normal)));
                if found
                    || (heights + radii).max_element() <= 0.0
                    || (heights - radii).min_element() >= 0.0
                    || !self.are_of_one_wall(own[0], other[0])
                {
                    return;
                }
                found = approach(core, face, radius_at) < 0.0 && !cross(drawn, own, other);
            });
        found
    }

    /// Parts that overlap as drawn do not hinder each other.
    fn are_of_one_wall(&self, a: u32, b: u32) -> bool {
        let [a, b] = [a, b].map(|vertex| self.parts[vertex as usize]);
        a == b || a.is_none() || b.is_none()
    }
}
