//! Walks trees to find the triangles that may come within a margin along their paths.

use crate::bounds::stay_apart;
use crate::calm::{Calm, Unrest};
use crate::relative::Relative;
use crate::tree::Node;
use crate::walker::{Slab, Triangle, Visit, Walker};
use crate::window::Window;
use crate::{Bounds, Margins};

struct Search<'a, F> {
    walkers: [Walker<'a>; 2],
    margin: f64,
    meet: F,
}

impl<F: FnMut(&Triangle, &Triangle)> Search<'_, F> {
    fn across(&mut self, a: &Visit, b: &Visit) {
        if stay_apart(&a.1, &b.1, self.margin) {
            return;
        }
        let [first, second] = self.walkers;
        let size = |visit: &Visit| visit.1[0].extents().element_sum();
        match (first.node(a.0), second.node(b.0)) {
            (Node::Leaf(face), _) => self.against(0, &first.triangle(face), b),
            (_, Node::Leaf(face)) => self.against(1, &second.triangle(face), a),
            (Node::Branch(other), _) if size(a) >= size(b) => {
                self.across(&first.visit(a.0 + 1), b);
                self.across(&first.visit(other), b);
            }
            (_, Node::Branch(other)) => {
                self.across(a, &second.visit(b.0 + 1));
                self.across(a, &second.visit(other));
            }
        }
    }

    /// One triangle of walker `side` against a subtree of the other.
    fn against(&mut self, side: usize, triangle: &Triangle, subtree: &Visit) {
        let (slab, margin) = (Slab::new(triangle), self.margin);
        let is_far = |bounds: &[Bounds; 2]| {
            stay_apart(&triangle.bounds, bounds, margin) || slab.excludes_boxes(bounds, margin)
        };
        let mut meet = |other: &Triangle| {
            if !stay_apart(&triangle.bounds, &other.bounds, margin)
                && !slab.excludes_triangle(other, margin)
            {
                let both = [triangle, other];
                (self.meet)(both[side], both[1 - side]);
            }
        };
        self.walkers[1 - side].descend(*subtree, &is_far, &mut meet);
    }
}

/// Meets each pair of triangles, one from each surface, that may come within the margins. With
/// `sharp_only`, those that can meet only by seams and flat vertices may be passed over.
pub(crate) fn triangle_pairs(
    walkers: [Walker; 2],
    margins: Margins,
    sharp_only: bool,
    mut meet: impl FnMut(&Triangle, &Triangle, Window),
) {
    if let Some(relative) = Relative::new(walkers, margins, sharp_only) {
        return relative.search(&mut meet);
    }
    let mut search = Search {
        walkers,
        margin: margins.widest(),
        meet: |first: &Triangle, second: &Triangle| meet(first, second, Window::WHOLE),
    };
    search.across(&walkers[0].visit(0), &walkers[1].visit(0));
}

/// Meets, once, each pair of different triangles of one surface that may come within `margin`.
pub(crate) fn own_triangle_pairs(
    walker: Walker,
    margin: f64,
    meet: impl FnMut(&Triangle, &Triangle),
) {
    let mut search = Search {
        walkers: [walker; 2],
        margin,
        meet,
    };
    for (node, index) in walker.surface.tree.nodes.iter().zip(0..) {
        if let Node::Branch(second) = *node {
            search.across(&walker.visit(index + 1), &walker.visit(second));
        }
    }
}

/// As [`own_triangle_pairs`], but for features that share no vertex, and that do not keep a share
/// `kept` of their distance at rest.
pub(crate) fn restless_triangle_pairs(
    walker: Walker,
    calm: &Calm,
    [margin, kept]: [f64; 2],
    meet: impl FnMut(&Triangle, &Triangle),
) {
    let mut search = Search {
        walkers: [walker; 2],
        margin,
        meet,
    };
    let meet = |a: &Visit, b: &Visit| search.across(a, b);
    Unrest {
        walker,
        calm,
        margin,
        kept,
        meet,
    }
    .within(0, f64::INFINITY);
}
