//! The surface to fill, repaired and ready for questions.

use glam::DVec3;

use super::sets::connected;
use super::simplex::{center, closest_on_triangle, piercing};
use super::tree::{Tree, squared_gap};
use super::winding::Winding;
use crate::topology::{Side, Sides};
use crate::vertices::{area_vector, signed_volume};
use crate::{MeshError, TriMesh};

/// The cosine of 30.1 degrees, so that rounding cannot make creases in a cylinder of twelve sides.
const SHARP: f64 = 0.865;
/// Vertices closer than this share of the diagonal are one. It is above the rounding in an STL file.
pub(super) const WELD: f64 = 3e-7;

/// A point on the surface.
#[derive(Clone, Copy)]
pub(crate) struct Foot {
    pub triangle: usize,
    pub point: DVec3,
}

pub(crate) struct Surface {
    pub mesh: TriMesh,
    pub triangles: Vec<[DVec3; 3]>,
    pub normals: Vec<DVec3>,
    /// For each triangle, the smooth patch that it is in, named by its first triangle.
    pub patches: Vec<u32>,
    /// For each triangle, the connected part that it is in, named likewise.
    pub parts: Vec<u32>,
    /// The edges between patches, the rims of holes among them.
    pub sharp_edges: Vec<[u32; 2]>,
    pub is_closed: bool,
    pub bounds: [DVec3; 2],
    pub area: f64,
    tree: Tree,
    winding: Winding,
}

impl Surface {
    pub fn new(given: &TriMesh) -> Result<Self, MeshError> {
        let bounds = given.bounds();
        let mut mesh = given.repaired(WELD * bounds[0].distance(bounds[1]))?.mesh;
        let sides = Sides::of_triangles(mesh.triangles());
        let neighbours = sides.groups().flat_map(|group| group.windows(2));
        let pairs = neighbours.map(|pair| [pair[0].element, pair[1].element]);
        let parts = connected(mesh.triangles().len(), pairs);
        turn_open_parts_outward(&mut mesh, &sides, &parts);

        let triangles: Vec<_> = mesh.corners().collect();
        let normal = |&triangle| area_vector(triangle).normalize_or_zero();
        let normals: Vec<_> = triangles.iter().map(normal).collect();
        let smooth_pair = |group: &[Side<2>]| match group {
            [a, b] => {
                let [left, right] = [a, b].map(|side| normals[side.element as usize]);
                (left.dot(right) > SHARP).then_some([a.element, b.element])
            }
            _ => None,
        };
        let sharp = sides.groups().filter(|group| smooth_pair(group).is_none());
        let tree = Tree::new(triangles.iter().copied());
        Ok(Self {
            patches: connected(triangles.len(), sides.groups().filter_map(smooth_pair)),
            sharp_edges: sharp.map(|group| group[0].vertices).collect(),
            is_closed: sides.open_count() == 0,
            area: mesh.area(),
            winding: Winding::new(&tree, &triangles),
            mesh,
            triangles,
            normals,
            parts,
            bounds,
            tree,
        })
    }

    pub fn diagonal(&self) -> f64 {
        self.bounds[0].distance(self.bounds[1])
    }

    /// Whether every vertex is in the plane of the largest triangle.
    pub fn is_flat(&self) -> bool {
        let area = |at: &usize| area_vector(self.triangles[*at]).length();
        let largest = (0..self.triangles.len()).max_by(|a, b| area(a).total_cmp(&area(b)));
        largest.is_none_or(|at| {
            let height =
                |&point: &DVec3| (point - self.triangles[at][0]).dot(self.normals[at]).abs();
            self.mesh
                .vertices()
                .iter()
                .all(|point| height(point) <= 1e-6 * self.diagonal())
        })
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.layers(point) > 0.0
    }

    /// How many parts hold the point: the winding number, rounded.
    pub fn layers(&self, point: DVec3) -> f64 {
        let number = |ratio| (self.winding.at(&self.tree, &self.triangles, point, ratio)).abs();
        let rough = number(2.0);
        if (rough - rough.round()).abs() < 0.35 {
            rough.round()
        } else {
            number(8.0).round()
        }
    }

    /// Whether the body is on both sides of the surface here, as it is where parts overlap.
    pub fn is_buried(&self, foot: Foot) -> bool {
        let step = 1e-5 * self.diagonal();
        let inward = center(self.triangles[foot.triangle]) - foot.point;
        let point = foot.point + inward.clamp_length_max(10.0 * step);
        let offset = step * self.normals[foot.triangle];
        self.contains(point + offset) && self.contains(point - offset)
    }

    /// The nearest point within `reach` on a triangle that is `wanted`.
    pub fn nearest_where(
        &self,
        point: DVec3,
        reach: f64,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<Foot> {
        let closest = |triangle: usize| closest_on_triangle(self.triangles[triangle], point);
        let squared = |triangle: u32| match wanted(triangle as usize) {
            true => closest(triangle as usize).distance_squared(point),
            false => f64::INFINITY,
        };
        let triangle = self.tree.nearest(point, reach, squared)? as usize;
        let point = closest(triangle);
        Some(Foot { triangle, point })
    }

    pub fn nearest(&self, point: DVec3, reach: f64) -> Option<Foot> {
        self.nearest_where(point, reach, |_| true)
    }

    pub fn nearest_on_patch(&self, point: DVec3, reach: f64, patch: u32) -> Option<Foot> {
        self.nearest_where(point, reach, |triangle| self.patches[triangle] == patch)
    }

    /// The distance to the surface, or `reach` if that is less.
    pub fn distance(&self, point: DVec3, reach: f64) -> f64 {
        (self.nearest(point, reach)).map_or(reach, |foot| foot.point.distance(point))
    }

    /// Whether a triangle that is `wanted` comes within `reach`.
    pub fn has_near(&self, point: DVec3, reach: f64, wanted: impl Fn(usize) -> bool) -> bool {
        let is_near = |at| closest_on_triangle(self.triangles[at], point).distance(point) <= reach;
        self.tree.any(
            |bounds| squared_gap(bounds, point) <= reach * reach,
            |triangle| wanted(triangle as usize) && is_near(triangle as usize),
        )
    }

    /// How far along the segment it passes through which triangles, in order.
    pub fn piercings(&self, [from, to]: [DVec3; 2]) -> Vec<(f64, usize)> {
        let (low, high) = (from.min(to), from.max(to));
        let mut found = Vec::new();
        self.tree.any(
            |bounds| bounds[0].cmple(high).all() && bounds[1].cmpge(low).all(),
            |triangle| {
                let share = piercing(self.triangles[triangle as usize], [from, to]);
                found.extend(share.map(|share| (share, triangle as usize)));
                false
            },
        );
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found
    }
}

/// Open parts are turned together, since they may be the faces of one body with cracks between.
fn turn_open_parts_outward(mesh: &mut TriMesh, sides: &Sides<2>, parts: &[u32]) {
    let mut is_open = vec![false; parts.len()];
    for group in sides.groups().filter(|group| group.len() % 2 == 1) {
        is_open[parts[group[0].element as usize] as usize] = true;
    }
    let open = || (mesh.corners().zip(parts)).filter(|(_, part)| is_open[**part as usize]);
    let middle = open().map(|(points, _)| center(points)).sum::<DVec3>() / open().count() as f64;
    let cones = open().map(|([a, b, c], _)| signed_volume([middle, a, b, c]));
    if cones.sum::<f64>() < 0.0 {
        for (triangle, &part) in mesh.triangles.iter_mut().zip(parts) {
            if is_open[part as usize] {
                triangle.swap(1, 2);
            }
        }
    }
}
