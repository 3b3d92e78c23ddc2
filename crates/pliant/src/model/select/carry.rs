//! Carrying a selection from the user's surface to the tetrahedra that fill it, or to the skin of a
//! grid.

use glam::DVec3;
use pliant_mesh::meshing::nearest_triangles;

use super::clip::area_inside;
use super::region::{Found, Placed};
use super::{Part, Purpose, area, flagged, flags};
use crate::model::{Carrier, Remarks, SolidGeometry};
use crate::scene::Region;
use crate::wording::number;

/// The share of a load's area that may be lost or gained without a warning.
const LOAD_TOLERANCE: f64 = 0.05;
/// The same for a pin, whose effect is not in proportion to its area.
const PIN_TOLERANCE: f64 = 0.1;
/// The cosine of the turn beyond which two triangles are on different sides of a shape.
const CORNER_COSINE: f64 = 0.8;

/// Where the tetrahedra lie on the surface.
pub(super) struct Footprint<'a> {
    solid: &'a SolidGeometry,
    /// The nodes at the corners of outer faces.
    outer: Vec<usize>,
    /// For each corner node, the point of the shape that it stands for.
    points: Vec<DVec3>,
    /// For each outer face, the triangle that is nearest to its middle, and its nearest point.
    under: Vec<(u32, DVec3)>,
}

impl<'a> Footprint<'a> {
    pub fn new(solid: &'a SolidGeometry) -> Self {
        let surface = &solid.exterior.surface;
        let mut points = solid.points()[..solid.points().len() - solid.edges.len()].to_vec();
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
            under,
        }
    }

    pub fn carry(
        &self,
        placed: &Placed,
        region: &Region,
        found: &Found,
        purpose: Purpose,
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
        // Faces that are wholly inside would fall short of a load's area all along its border.
        let is_taken = |&(triangle, middle): &(u32, DVec3)| {
            chosen[triangle as usize] || purpose == Purpose::Load && placed.contains(region, middle)
        };
        let mut part = Part::new(
            (0..self.points.len()).filter(inside).collect(),
            flagged(&Vec::from_iter(self.under.iter().map(is_taken))),
        );
        if self.solid.is_grid() {
            // The skin has the user's own vertices.
            part.nodes.extend(
                found
                    .vertices
                    .iter()
                    .filter_map(|&vertex| self.on_skin(vertex)),
            );
        }
        let triangles = Vec::from_iter(flagged(&chosen).iter().map(|&at| surface.triangles()[at]));
        for &vertex in triangles.as_flattened() {
            loose[vertex as usize] = part.faces.is_empty();
        }
        if part.nodes.is_empty() {
            let nearest = |&vertex: &usize| self.nearest_node(surface.vertices()[vertex]);
            part.nodes = flagged(&loose).iter().filter_map(nearest).collect();
        }
        let faces = part.clone().completed(self.solid).faces;
        if !triangles.is_empty() || purpose == Purpose::Load && !faces.is_empty() {
            let whole = triangles
                .iter()
                .map(|&own| area(surface.vertices(), own))
                .sum();
            let partial = self.partial_area(placed, region, &chosen, &faces);
            self.compare_areas([whole, whole + partial], &faces, purpose, remarks);
        }
        part
    }

    /// The area that a region holds of the triangles that were not chosen whole.
    fn partial_area(
        &self,
        placed: &Placed,
        region: &Region,
        chosen: &[bool],
        faces: &[usize],
    ) -> f64 {
        let (solid, surface) = (self.solid, &self.solid.exterior.surface);
        let total = solid.faces.iter().map(|&own| area(solid.points(), own));
        let grain = (total.sum::<f64>() / solid.faces.len() as f64).sqrt() / 8.0;
        let beyond = |point| placed.beyond(region, point);
        let pieces = (0..chosen.len()).filter(|&at| !chosen[at]).map(|at| {
            let corners = surface.triangles()[at].map(|own| surface.vertices()[own as usize]);
            (at, area_inside(corners, &beyond, grain))
        });
        let (cut, areas): (Vec<_>, Vec<_>) = pieces.filter(|own| own.1 > 0.0).unzip();
        let is_on_chosen = |&face: &usize| chosen[self.under[face].0 as usize];
        if faces.iter().all(is_on_chosen) && self.are_round_corners(&cut, chosen) {
            // A region round a side of the shape has a margin, which nobody means to load.
            return 0.0;
        }
        areas.iter().sum()
    }

    /// Whether each of these triangles touches the chosen ones, and only at sharp edges.
    fn are_round_corners(&self, triangles: &[usize], chosen: &[bool]) -> bool {
        let surface = &self.solid.exterior.surface;
        let corners = |at: usize| surface.triangles()[at].map(|vertex| vertex as usize);
        let normal = |at: usize| {
            let [a, b, c] = corners(at).map(|vertex| surface.vertices()[vertex]);
            (b - a).cross(c - a).normalize_or_zero()
        };
        let mut normals = vec![Vec::new(); surface.vertices().len()];
        for at in flagged(chosen) {
            (corners(at).iter()).for_each(|&vertex| normals[vertex].push(normal(at)));
        }
        triangles.iter().all(|&at| {
            let touching = corners(at).into_iter().flat_map(|vertex| &normals[vertex]);
            let cosines = touching.map(|other| other.dot(normal(at)));
            cosines
                .reduce(f64::max)
                .is_some_and(|most| most < CORNER_COSINE)
        })
    }

    fn on_skin(&self, vertex: usize) -> Option<usize> {
        let point = match self.solid.carriers.get(vertex) {
            Some(&Carrier::Skin(point)) => Some(point),
            _ => self.solid.exterior.index[vertex],
        };
        point.map(|point| point as usize)
    }

    fn nearest_node(&self, point: DVec3) -> Option<usize> {
        let distance = |node: usize| self.solid.points()[node].distance_squared(point);
        (self.outer.iter().copied()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }

    /// `whole` is the area of the chosen triangles, and `meant` has the parts of others too.
    fn compare_areas(
        &self,
        [whole, meant]: [f64; 2],
        faces: &[usize],
        purpose: Purpose,
        remarks: &mut Remarks,
    ) {
        let solid = self.solid;
        let taken: f64 = (faces.iter())
            .map(|&at| area(solid.points(), solid.faces[at]))
            .sum();
        let (least, tolerance) = match purpose {
            Purpose::Load => (meant, LOAD_TOLERANCE),
            // It holds the nodes inside its region, so it stops short of the border.
            Purpose::Pin => (whole, PIN_TOLERANCE),
        };
        if taken < (1.0 - tolerance) * least || taken > (1.0 + tolerance) * meant {
            remarks.warn(format!(
                "the selection covers {} m^2 of the surface, but {} m^2 of the {}; lower \
                 the body's `cell_size`",
                number(meant),
                number(taken),
                if solid.is_grid() {
                    "grid"
                } else {
                    "tetrahedra"
                }
            ));
        }
    }
}
