//! One moving surface, as a search sees it: boxes and triangles at both ends of its path.

use glam::{DAffine3, DVec3};

use crate::tree::Node;
use crate::{Bounds, Path, Placement, Surface};

/// A triangle at both ends of its path.
#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub index: u32,
    pub corners: [[DVec3; 3]; 2],
    pub bounds: [Bounds; 2],
}

/// A moving surface.
#[derive(Clone, Copy)]
pub(crate) struct Walker<'a> {
    pub path: Path<'a>,
    pub surface: &'a Surface,
}

/// A node with its boxes.
pub(crate) type Visit = (u32, [Bounds; 2]);

impl<'a> Walker<'a> {
    pub fn new(path: Path<'a>) -> Option<Self> {
        let surface = path.shape.surface()?;
        (!surface.triangles.is_empty()).then_some(Self { path, surface })
    }

    /// The frames at both ends, if it is rigid and placed by them.
    pub fn rigid_frames(&self) -> Option<[DAffine3; 2]> {
        let [from, to] = self.path.ends.map(Placement::frame);
        self.surface.is_rigid().then_some([from?, to?])
    }

    #[inline]
    pub fn node(&self, node: u32) -> Node {
        self.surface.tree.nodes[node as usize]
    }

    #[inline]
    pub fn visit(&self, node: u32) -> Visit {
        (node, self.path.node_bounds(node))
    }

    #[inline]
    pub fn triangle(&self, index: u32) -> Triangle {
        let [a, b, c] = self.surface.triangles[index as usize];
        let (shape, [from, to]) = (self.path.shape, self.path.ends);
        let corners = [
            [
                from.point(shape, a),
                from.point(shape, b),
                from.point(shape, c),
            ],
            [to.point(shape, a), to.point(shape, b), to.point(shape, c)],
        ];
        let bounds = [Bounds::around(corners[0]), Bounds::around(corners[1])];
        Triangle {
            index,
            corners,
            bounds,
        }
    }

    /// Meets each triangle that `is_far` cannot rule out by its boxes or those above it.
    pub fn select(&self, is_far: impl Fn(&[Bounds; 2]) -> bool, mut meet: impl FnMut(&Triangle)) {
        self.descend(self.visit(0), &is_far, &mut meet);
    }

    pub fn descend(
        &self,
        (node, bounds): Visit,
        is_far: &impl Fn(&[Bounds; 2]) -> bool,
        meet: &mut impl FnMut(&Triangle),
    ) {
        if is_far(&bounds) {
            return;
        }
        match self.node(node) {
            Node::Leaf(face) => meet(&self.triangle(face)),
            Node::Branch(second) => {
                self.descend(self.visit(node + 1), is_far, meet);
                self.descend(self.visit(second), is_far, meet);
            }
        }
    }
}

/// The room that a moving triangle takes along its starting normal. A large, slanted triangle has
/// a box that holds much else, which this rules out.
pub(crate) struct Slab {
    direction: DVec3,
    spans: [[f64; 2]; 2],
}

impl Slab {
    #[inline]
    pub fn new(triangle: &Triangle) -> Self {
        let [a, b, c] = triangle.corners[0];
        let direction = (b - a).cross(c - a).normalize_or_zero();
        let spans = Self::spans(direction, triangle);
        Self { direction, spans }
    }

    #[inline]
    fn spans(direction: DVec3, triangle: &Triangle) -> [[f64; 2]; 2] {
        let span = |[a, b, c]: [DVec3; 3]| {
            let heights = DVec3::new(direction.dot(a), direction.dot(b), direction.dot(c));
            [heights.min_element(), heights.max_element()]
        };
        [span(triangle.corners[0]), span(triangle.corners[1])]
    }

    #[inline]
    pub fn excludes_boxes(&self, [from, to]: &[Bounds; 2], margin: f64) -> bool {
        self.excludes([from.span(self.direction), to.span(self.direction)], margin)
    }

    #[inline]
    pub fn excludes_triangle(&self, other: &Triangle, margin: f64) -> bool {
        self.excludes(Self::spans(self.direction, other), margin)
    }

    #[inline]
    fn excludes(&self, other: [[f64; 2]; 2], margin: f64) -> bool {
        (0..2).all(|end| other[end][0] - self.spans[end][1] > margin)
            || (0..2).all(|end| self.spans[end][0] - other[end][1] > margin)
    }
}
