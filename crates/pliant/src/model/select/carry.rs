//! Carrying a selection from the user's surface to the tetrahedra that fill it.

use glam::DVec3;
use pliant_mesh::meshing::nearest_triangles;

use super::region::{Found, Placed};
use super::{Part, area, flagged, flags};
use crate::model::{Remarks, SolidGeometry};
use crate::scene::Region;
use crate::wording::number;

/// The share of a selection's area that may be lost or gained without a warning.
const AREA_TOLERANCE: f64 = 0.1;

/// Where the tetrahedra lie on the surface.
pub(super) struct Footprint<'a> {
    solid: &'a SolidGeometry,
    /// The nodes at the corners of outer faces.
    outer: Vec<usize>,
    /// For each corner node, the point of the shape that it stands for.
    points: Vec<DVec3>,
    /// For each outer face, the triangle that is nearest to its middle.
    triangles: Vec<usize>,
}

impl<'a> Footprint<'a> {
    pub fn new(solid: &'a SolidGeometry) -> Self {
        let surface = &solid.exterior.surface;
        let mut points = solid.nodes.vertices[..solid.corner_count()].to_vec();
        let middle =
            |face: &[u32; 3]| face.iter().map(|&n| points[n as usize]).sum::<DVec3>() / 3.0;
        let under = nearest_triangles(surface, &Vec::from_iter(solid.faces.iter().map(middle)));
        let corners = solid.faces.as_flattened().iter().map(|&node| node as usize);
        let outer = flagged(&flags(points.len(), corners));
        let places = Vec::from_iter(outer.iter().map(|&node| points[node]));
        for (&node, (_, point)) in outer.iter().zip(nearest_triangles(surface, &places)) {
            points[node] = point;
        }
        Self {
            solid,
            outer,
            points,
            triangles: under.iter().map(|own| own.0 as usize).collect(),
        }
    }

    pub fn carry(
        &self,
        placed: &Placed,
        region: &Region,
        found: &Found,
        remarks: &mut Remarks,
    ) -> Part {
        let surface = &placed.exterior.surface;
        let welded = (found.vertices.iter()).filter_map(|&vertex| placed.exterior.index[vertex]);
        let mut loose = flags(surface.vertices().len(), welded.map(|at| at as usize));
        let mut chosen = flags(surface.triangles().len(), found.triangles.iter().copied());
        for (chosen, triangle) in chosen.iter_mut().zip(surface.triangles()) {
            *chosen |= triangle.iter().all(|&vertex| loose[vertex as usize]);
        }
        // A region may hold a stretch of a large triangle, and none of its vertices.
        let inside = |&node: &usize| placed.contains(region, self.points[node]);
        let mut part = Part {
            nodes: (0..self.points.len()).filter(inside).collect(),
            faces: flagged(&Vec::from_iter(self.triangles.iter().map(|&at| chosen[at]))),
        };
        let triangles = Vec::from_iter(flagged(&chosen).iter().map(|&at| surface.triangles()[at]));
        if !part.nodes.is_empty() && triangles.is_empty() {
            return part;
        }
        for &vertex in triangles.as_flattened() {
            loose[vertex as usize] = part.faces.is_empty();
        }
        if part.nodes.is_empty() {
            let nearest = |&vertex: &usize| self.nearest_node(surface.vertices()[vertex]);
            part.nodes = flagged(&loose).iter().filter_map(nearest).collect();
        }
        self.compare_areas(&triangles, &part.faces, remarks);
        part
    }

    fn nearest_node(&self, point: DVec3) -> Option<usize> {
        let distance = |node: usize| self.solid.nodes.vertices[node].distance_squared(point);
        (self.outer.iter().copied()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }

    fn compare_areas(&self, triangles: &[[u32; 3]], faces: &[usize], remarks: &mut Remarks) {
        let (solid, points) = (self.solid, self.solid.exterior.surface.vertices());
        let meant: f64 = triangles.iter().map(|&own| area(points, own)).sum();
        let taken: f64 = (faces.iter())
            .map(|&at| area(&solid.nodes.vertices, solid.faces[at]))
            .sum();
        if (taken - meant).abs() > AREA_TOLERANCE * meant {
            remarks.warn(format!(
                "the selection covers {} m^2 of the surface, but {} m^2 of the tetrahedra; lower \
                 the body's `cell_size`",
                number(meant),
                number(taken)
            ));
        }
    }
}
