//! How much of its depth each vertex can have.
//!
//! No vertex goes past the middle of its wall. Where a triangle would turn over, its corners slide
//! along their faces to make room, and failing that their shares are lowered, as are those of
//! triangles that cross. Shares only fall, and at 0 the surface is the drawn one, so this ends.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use glam::DVec3;

use super::direction::{direction, slid};
use super::{Inset, LEAST_SHARE};
use crate::TriMesh;
use crate::meshing::editing::height;
use crate::meshing::sets::connected;
use crate::meshing::slabs::SlabTree;
use crate::vertices::{area_vector, signed_volume};

/// The farthest that a vertex moves, in depths. Sharper points get a thinner layer, and stay sharp.
pub(super) const MITRE: f64 = 3.5;
/// The steepest change of depth along an edge. It tilts the surface, and so its contact normals.
pub(super) const SLOPE: f64 = 0.1;
/// The cosine of the most that a triangle may tilt, and the share of its area that it must keep.
const UPRIGHT: [f64; 2] = [0.7, 1e-4];
/// What is left of a share each time that it is lowered.
const BACK_OFF: f64 = 0.8;
/// How often one vertex may slide.
const SLIDES: u8 = 60;
/// A triangle lower than this share of the diagonal has a normal that is mostly rounding.
const SLIVER: f64 = 1e-6;

pub(super) struct Shares<'a> {
    pub mesh: &'a TriMesh,
    pub depths: &'a [f64],
    pub share: Vec<f64>,
    pub directions: Vec<DVec3>,
    /// The triangles at each vertex.
    stars: Vec<Vec<u32>>,
    /// Each triangle's unit normal and area, as drawn.
    pub faces: Vec<(DVec3, f64)>,
    is_sliver: Vec<bool>,
    /// For each vertex, the closed part that it is in; none for the wall of a cavity.
    pub parts: Vec<Option<u32>>,
    pub tree: SlabTree,
    slides: Vec<u8>,
    /// Triangles that may have turned over, and whether each is among them.
    pending: (VecDeque<u32>, Vec<bool>),
    /// Whether each triangle has moved since it was last tested for crossing.
    pub moved: Vec<bool>,
}

impl<'a> Shares<'a> {
    /// Whole shares, within the `limits` of each vertex, lowered until no triangle is turned over.
    pub fn new(mesh: &'a TriMesh, depths: &'a [f64]) -> Self {
        let (count, triangles) = (mesh.vertices().len(), mesh.triangles());
        let mut stars = vec![Vec::new(); count];
        for (triangle, index) in triangles.iter().zip(0..) {
            triangle
                .iter()
                .for_each(|&vertex| stars[vertex as usize].push(index));
        }
        let [low, high] = mesh.bounds();
        let face = |area: DVec3| (area.normalize_or_zero(), area.length());
        let is_sliver = |points| height(points) < SLIVER * low.distance(high);
        let mut own = Self {
            mesh,
            depths,
            share: vec![1.0; count],
            directions: Vec::new(),
            stars,
            faces: mesh.corners().map(area_vector).map(face).collect(),
            is_sliver: mesh.corners().map(is_sliver).collect(),
            parts: parts(mesh),
            tree: SlabTree::new(mesh.corners().collect()),
            slides: vec![SLIDES; count],
            pending: (
                (0..triangles.len() as u32).collect(),
                vec![true; triangles.len()],
            ),
            moved: vec![true; triangles.len()],
        };
        let directions = (0..count).map(|vertex| direction(&own.faces_at(vertex)));
        own.directions = directions.map(Option::unwrap_or_default).collect();
        let used = (0..count).filter(|&vertex| !own.stars[vertex].is_empty());
        let limits = Vec::from_iter(used.flat_map(|vertex| own.limits(vertex)));
        own.lower(limits);
        own.keep_upright();
        own
    }

    pub fn finish(self) -> Inset {
        Inset {
            mesh: self.mesh.with_vertices(self.points()),
            shares: Vec::from_iter(self.share.iter().map(|share| share.max(LEAST_SHARE))),
            parents: Vec::new(),
        }
    }

    fn faces_at(&self, vertex: usize) -> Vec<(DVec3, f64)> {
        let star = self.stars[vertex].iter().map(|&index| index as usize);
        let any_sound = star.clone().any(|index| !self.is_sliver[index]);
        let counted = star.filter(|&index| !(any_sound && self.is_sliver[index]));
        counted.map(|index| self.faces[index]).collect()
    }

    fn shift(&self, vertex: usize) -> DVec3 {
        self.share[vertex] * self.depths[vertex] * self.directions[vertex]
    }

    fn point(&self, vertex: usize) -> DVec3 {
        self.mesh.vertices()[vertex] - self.shift(vertex)
    }

    pub fn points(&self) -> Vec<DVec3> {
        (0..self.share.len())
            .map(|vertex| self.point(vertex))
            .collect()
    }

    /// Limits that lower the highest shares among some vertices.
    pub fn backed_off(&self, vertices: &[u32]) -> Vec<(usize, f64)> {
        let vertices = vertices.iter().map(|&vertex| vertex as usize);
        let top = vertices
            .clone()
            .map(|at| self.share[at])
            .fold(0.0, f64::max);
        let limit = if top > LEAST_SHARE {
            BACK_OFF * top
        } else {
            0.0
        };
        vertices.map(|vertex| (vertex, limit)).collect()
    }

    /// Applies limits to shares, and lets those around them rise no faster than `SLOPE`.
    pub fn lower(&mut self, limits: Vec<(usize, f64)>) {
        // The bits of numbers that are not negative are in their order.
        let entry = |(vertex, share): (usize, f64)| Reverse((share.abs().to_bits(), vertex));
        let mut heap = BinaryHeap::from_iter(limits.into_iter().map(entry));
        while let Some(Reverse((bits, vertex))) = heap.pop() {
            let share = f64::from_bits(bits);
            if share >= self.share[vertex] {
                continue;
            }
            self.share[vertex] = share;
            self.touch(vertex);
            for &index in &self.stars[vertex] {
                let triangle = self.mesh.triangles()[index as usize].map(|at| at as usize);
                for other in triangle {
                    let length = self.mesh.vertices()[other].distance(self.mesh.vertices()[vertex]);
                    let limit = share + SLOPE * length / self.depths[other];
                    if limit < self.share[other] {
                        heap.push(entry((other, limit)));
                    }
                }
            }
        }
    }

    fn touch(&mut self, vertex: usize) {
        for &index in &self.stars[vertex] {
            self.moved[index as usize] = true;
            if !std::mem::replace(&mut self.pending.1[index as usize], true) {
                self.pending.0.push_back(index);
            }
        }
    }

    pub fn keep_upright(&mut self) {
        while !self.pending.0.is_empty() {
            let mut limits = Vec::new();
            for index in std::mem::take(&mut self.pending.0) {
                self.pending.1[index as usize] = false;
                let triangle = self.mesh.triangles()[index as usize];
                let (normal, area) = self.faces[index as usize];
                let now = area_vector(triangle.map(|vertex| self.point(vertex as usize)));
                let least = (UPRIGHT[0] * now.length()).max(UPRIGHT[1] * area);
                if area > 0.0 && normal.dot(now) < least && !self.slide(triangle) {
                    limits.extend(self.backed_off(&triangle));
                }
            }
            self.lower(limits);
        }
    }

    /// Lets the corners of a triangle move more alike. Returns whether any could.
    fn slide(&mut self, triangle: [u32; 3]) -> bool {
        let triangle = triangle.map(|vertex| vertex as usize);
        let mean = triangle.map(|at| self.shift(at)).iter().sum::<DVec3>() / 3.0;
        let mut any = false;
        for vertex in triangle {
            let depth = self.share[vertex] * self.depths[vertex];
            if self.slides[vertex] == 0 || depth == 0.0 {
                continue;
            }
            self.slides[vertex] -= 1;
            let direction = slid(
                &self.faces_at(vertex),
                self.directions[vertex],
                mean / depth,
            );
            if let Some(direction) = direction.filter(|own| own.length() <= MITRE) {
                self.directions[vertex] = direction;
                self.touch(vertex);
                any = true;
            }
        }
        any
    }
}

fn parts(mesh: &TriMesh) -> Vec<Option<u32>> {
    let links = mesh
        .triangles()
        .iter()
        .flat_map(|&[a, b, c]| [[a, b], [b, c]]);
    let parts = connected(mesh.vertices().len(), links);
    let mut volumes = vec![0.0; parts.len()];
    for (triangle, [a, b, c]) in mesh.triangles().iter().zip(mesh.corners()) {
        let part = parts[triangle[0] as usize] as usize;
        volumes[part] += signed_volume([mesh.vertices()[part], a, b, c]);
    }
    let solid = |&part: &u32| (volumes[part as usize] > 0.0).then_some(part);
    parts.iter().map(solid).collect()
}
