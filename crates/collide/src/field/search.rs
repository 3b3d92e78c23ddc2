//! Finds the points of a shape that end near a field, or plunge into it.
//!
//! Vertices alone would let the field's body through a coarse mesh. So long edges are sampled too,
//! and a wide face meets the body's own vertices, exactly.

use glam::DVec3;

use super::{FIELD, Field, WHOLE};
use crate::bounds::stay_apart;
use crate::candidates::may_meet;
use crate::tree::Node;
use crate::walker::{Slab, Walker};
use crate::window::Window;
use crate::{Feature, Margins, Path};

/// The greatest spacing of samples on an edge, and the inner radius of a wide face, in cells.
const SPACING: f64 = 4.0;
/// A sample counts if it dips under the line between its neighbours by this share of the margin.
const DIP: f64 = 0.02;
/// A subtree of so few nodes is not worth ruling out in parts.
const FEW: u32 = 24;

/// Appends the pairs of two shapes by the field of either, and returns whether there is one.
pub(crate) fn field_pairs(
    paths: [Path; 2],
    margins: Margins,
    found: &mut Vec<[Feature; 2]>,
) -> bool {
    if paths.iter().any(|path| path.shape.is_plane()) {
        return false;
    }
    let fields = paths.map(Field::new);
    for (side, field) in fields.iter().enumerate() {
        let (Some(field), Some(body)) = (field, Walker::new(paths[side])) else {
            continue;
        };
        let mut search = Search {
            field,
            body,
            margins,
            is_mutual: fields[1 - side].is_some(),
            push: |on_field: Feature, on_other: Feature| {
                let both = [on_field, on_other];
                found.push([both[side], both[1 - side]]);
            },
        };
        match Walker::new(paths[1 - side]) {
            Some(other) => search.subtree(other, 0, other.surface.tree.nodes.len() as u32),
            None if paths[1 - side].shape.surface().is_none() => search.vertex(paths[1 - side], 0),
            None => {}
        }
    }
    fields.iter().any(Option::is_some)
}

struct Search<'a, F> {
    field: &'a Field<'a>,
    /// The field's own triangles.
    body: Walker<'a>,
    margins: Margins,
    /// Whether the other has a field too, which then does the work of its faces.
    is_mutual: bool,
    push: F,
}

impl<F: FnMut(Feature, Feature)> Search<'_, F> {
    /// Whether a ball that moves between two places stays outside the margins.
    fn is_far(&self, [from, to]: [DVec3; 2], radius: f64) -> bool {
        let Field { surface, grid, .. } = self.field;
        let radius = radius + 0.5 * from.distance(to);
        let reach = radius + self.margins.widest() + grid.cell;
        grid.at_least(surface, from.midpoint(to), reach, radius) > reach
    }

    /// The nodes from `node` to before `end`.
    fn subtree(&mut self, other: Walker, node: u32, end: u32) {
        let [from, to] = other.path.node_bounds(node);
        let radius = 0.5 * from.extents().max(to.extents()).length();
        if self.is_far(self.field.local([from.center(), to.center()]), radius) {
            return;
        }
        match other.node(node) {
            Node::Branch(second) if end - node > FEW => {
                self.subtree(other, node + 1, second);
                self.subtree(other, second, end);
            }
            _ => {
                for node in node..end {
                    if let Node::Leaf(face) = other.node(node) {
                        self.face(other, face);
                    }
                }
            }
        }
    }

    #[inline]
    fn track(&self, path: Path, vertex: u32) -> [DVec3; 2] {
        let [from, to] = path.ends;
        (self.field).local([from.point(path.shape, vertex), to.point(path.shape, vertex)])
    }

    fn vertex(&mut self, path: Path, vertex: u32) {
        let (track, core) = (self.track(path, vertex), path.shape.core());
        let reach = self.margins.end + core;
        if self.field.at_least(track[1], reach) < reach || self.field.plunge(track, core).is_some()
        {
            (self.push)(Feature::Face(FIELD), Feature::Vertex(vertex));
        }
    }

    fn face(&mut self, other: Walker, face: u32) {
        let (surface, spacing) = (other.surface, SPACING * self.field.grid.cell);
        let (vertices, owned) = (
            surface.triangles[face as usize],
            surface.owned[face as usize],
        );
        let length = |a: u32, b: u32| surface.rest[a as usize].distance(surface.rest[b as usize]);
        let is_wide = |&face: &u32| {
            let [a, b, c] = surface.triangles[face as usize];
            let side = |end: u32| surface.rest[end as usize] - surface.rest[a as usize];
            let twice_area = side(b).cross(side(c)).length();
            twice_area > spacing * (length(a, b) + length(b, c) + length(c, a))
        };
        for i in 0..3 {
            if owned & (1 << i) != 0 {
                self.vertex(other.path, vertices[i]);
            }
            if owned & (8 << i) != 0 && length(vertices[i], vertices[(i + 1) % 3]) > spacing {
                let edge = surface.triangle_edges[face as usize][i];
                let faces = surface.edge_faces.of(edge);
                if surface.is_flat(Feature::Edge(edge))
                    && (self.is_mutual || faces.iter().all(is_wide))
                {
                    continue;
                }
                let [a, b] = surface.edges[edge as usize];
                let tracks = [self.track(other.path, a), self.track(other.path, b)];
                self.bisect(edge, tracks, [0, WHOLE], length(a, b));
            }
        }
        if !self.is_mutual && is_wide(&face) {
            self.wide_face(other, face);
        }
    }

    /// Samples the middle of a part of an edge, of this `length` at rest, and then its halves.
    fn bisect(&mut self, edge: u32, [a, b]: [[DVec3; 2]; 2], [first, last]: [u32; 2], length: f64) {
        let (field, reach) = (self.field, self.margins.end);
        let (track, middle) = (
            [a[0].midpoint(b[0]), a[1].midpoint(b[1])],
            first.midpoint(last),
        );
        let height = field.at_least(track[1], reach);
        let chord = || {
            let end = |point: DVec3| field.at_least(point, 2.0 * reach - height);
            0.5 * (end(a[1]) + end(b[1]))
        };
        if (height < reach && height < chord() - DIP * reach) || field.plunge(track, 0.0).is_some()
        {
            (self.push)(Feature::Face(FIELD + middle), Feature::Edge(edge));
        }
        let is_long = length > 2.0 * SPACING * field.grid.cell && last - first > 2;
        if is_long && !self.is_far(track, 0.5 * a[0].distance(b[0]).max(a[1].distance(b[1]))) {
            self.bisect(edge, [a, track], [first, middle], 0.5 * length);
            self.bisect(edge, [track, b], [middle, last], 0.5 * length);
        }
    }

    fn wide_face(&mut self, other: Walker, face: u32) {
        let (triangle, margins, body) = (other.triangle(face), self.margins, self.body);
        let (slab, margin) = (Slab::new(&triangle), margins.widest());
        let is_far = |bounds: &_| {
            stay_apart(&triangle.bounds, bounds, margin) || slab.excludes_boxes(bounds, margin)
        };
        body.select(is_far, |own| {
            let index = own.index as usize;
            for i in (0..3).filter(|i| body.surface.sharp[index] & (1 << i) != 0) {
                let track = [[own.corners[0][i]], [own.corners[1][i]]];
                if may_meet(track, triangle.corners, margins, Window::WHOLE) {
                    let vertex = Feature::Vertex(body.surface.triangles[index][i]);
                    (self.push)(vertex, Feature::Face(face));
                }
            }
        });
    }
}
