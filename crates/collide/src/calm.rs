//! Rules out self contact where a surface has kept its shape.
//!
//! Fit an affine map to a patch, and let `s` be the least factor by which it changes a length and
//! `e` the spread of what it fails to fit. Two features that are `r` apart at rest are then at least
//! `s r - e` apart. Both ends of a path are fitted, and the bound holds between them, as the map and
//! the misfit are linear in time. Each node knows its clearance: the least `r` from any of its
//! features to another that shares no vertex with it. So a fit clears a whole patch at the cost of
//! its vertices, however many of its triangles are neighbours. A poor fit only clears nothing.

use glam::{DMat3, DVec3};

use crate::bounds::stay_apart;
use crate::relative::least_stretch;
use crate::tree::Node;
use crate::walker::{Visit, Walker};
use crate::{Bounds, Surface};

/// The heights in the tree at which patches are fitted, besides the root's.
const HEIGHTS: [u32; 2] = [3, 6];

/// What a surface's rest shape says of its self contact.
#[derive(Clone, Debug)]
pub(crate) struct Calm {
    /// For each node.
    clearances: Vec<f64>,
    patches: Vec<Option<Box<Patch>>>,
}

#[derive(Clone, Debug)]
struct Patch {
    vertices: Vec<u32>,
    /// Three of them that are far apart, by which the map is fitted.
    anchors: [u32; 3],
    /// The inverse of their basis at rest.
    inverse: DMat3,
}

/// Two sides of a triangle, and its unit normal.
fn basis([a, b, c]: [DVec3; 3]) -> DMat3 {
    DMat3::from_cols(b - a, c - a, (b - a).cross(c - a).normalize_or_zero())
}

impl Patch {
    fn new(surface: &Surface, nodes: &[Node]) -> Option<Box<Self>> {
        let corners = |node: &Node| match *node {
            Node::Leaf(face) => &surface.triangles[face as usize][..],
            Node::Branch(_) => &[],
        };
        let mut vertices: Vec<u32> = nodes.iter().flat_map(corners).copied().collect();
        vertices.sort_unstable();
        vertices.dedup();
        let rest = |vertex: u32| surface.rest[vertex as usize];
        let furthest = |measure: &dyn Fn(DVec3) -> f64| {
            let rated = vertices
                .iter()
                .map(|&vertex| (measure(rest(vertex)), vertex));
            Some(rated.max_by(|a, b| a.0.total_cmp(&b.0))?.1)
        };
        let a = furthest(&|p| p.distance_squared(rest(vertices[0])))?;
        let b = furthest(&|p| p.distance_squared(rest(a)))?;
        let c = furthest(&|p| (p - rest(a)).cross(rest(b) - rest(a)).length_squared())?;
        let (anchors, inverse) = ([a, b, c], basis([a, b, c].map(rest)).try_inverse()?);
        Some(Box::new(Self {
            vertices,
            anchors,
            inverse,
        }))
    }
}

impl Calm {
    /// `clearance` gives that of a face.
    pub fn new(surface: &Surface, clearance: impl Fn(u32) -> f64) -> Self {
        let nodes = &surface.tree.nodes;
        let mut clearances = vec![0.0; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            clearances[index] = match *node {
                Node::Leaf(face) => clearance(face),
                Node::Branch(second) => {
                    f64::min(clearances[index + 1], clearances[second as usize])
                }
            };
        }
        let mut patches = vec![None; nodes.len()];
        let mut pending = vec![(0, nodes.len(), surface.triangles.len().ilog2())];
        while let Some((index, end, height)) = pending.pop() {
            if index == 0 || HEIGHTS.contains(&height) {
                patches[index] = Patch::new(surface, &nodes[index..end]);
            }
            if let (Node::Branch(second), true) = (nodes[index], height > HEIGHTS[0]) {
                let second = second as usize;
                pending.extend([(index + 1, second, height - 1), (second, end, height - 1)]);
            }
        }
        Self {
            clearances,
            patches,
        }
    }
}

/// Finds the pairs of nodes of one surface that no fit clears.
pub(crate) struct Unrest<'a, F> {
    pub walker: Walker<'a>,
    pub calm: &'a Calm,
    pub margin: f64,
    /// A pair is cleared also if it keeps this share of its distance at rest.
    pub kept: f64,
    pub meet: F,
}

impl<F: FnMut(&Visit, &Visit)> Unrest<'_, F> {
    /// Pairs that are `enough` apart at rest are known to be clear.
    pub fn within(&mut self, node: u32, enough: f64) {
        let Node::Branch(second) = self.walker.node(node) else {
            return;
        };
        if let Some(enough) = self.doubt([node; 2], enough) {
            self.within(node + 1, enough);
            self.within(second, enough);
            self.between(
                &self.walker.visit(node + 1),
                &self.walker.visit(second),
                enough,
            );
        }
    }

    fn between(&mut self, a: &Visit, b: &Visit, enough: f64) {
        if stay_apart(&a.1, &b.1, self.margin) {
            return;
        }
        let Some(enough) = self.doubt([a.0, b.0], enough) else {
            return;
        };
        let walker = self.walker;
        let (Node::Branch(of_a), Node::Branch(of_b)) = (walker.node(a.0), walker.node(b.0)) else {
            return (self.meet)(a, b);
        };
        let others = [walker.visit(b.0 + 1), walker.visit(of_b)];
        for own in &[walker.visit(a.0 + 1), walker.visit(of_a)] {
            others
                .iter()
                .for_each(|other| self.between(own, other, enough));
        }
    }

    /// The distance at rest that is enough between two nodes; none if all their pairs have it.
    #[inline]
    fn doubt(&self, [a, b]: [u32; 2], mut enough: f64) -> Option<f64> {
        let Calm {
            clearances,
            patches,
        } = self.calm;
        let clearance = clearances[a as usize].max(clearances[b as usize]);
        if clearance <= enough
            && let (Some(first), Some(second)) = (&patches[a as usize], &patches[b as usize])
        {
            let others = if a == b { &[] } else { &second.vertices[..] };
            enough = self
                .fit(first, others)
                .map_or(enough, |own| enough.min(own));
        }
        (clearance <= enough).then_some(enough)
    }

    /// The distance at rest that is enough among the vertices of a patch and some others.
    fn fit(&self, patch: &Patch, others: &[u32]) -> Option<f64> {
        let (path, rest) = (self.walker.path, &self.walker.surface.rest);
        let point = |end: usize, vertex: u32| path.ends[end].point(path.shape, vertex);
        let [a, b, c] = patch.anchors;
        let map = |end: usize| basis([point(end, a), point(end, b), point(end, c)]) * patch.inverse;
        let maps = [map(0), map(1)];
        let stretch = least_stretch(maps)?;
        let misfit = |end: usize| {
            let own = |&vertex: &u32| point(end, vertex) - maps[end] * rest[vertex as usize];
            let bounds = Bounds::around(patch.vertices.iter().chain(others).map(own));
            let scale = point(end, a).abs() + maps[end].abs() * rest[a as usize].abs();
            bounds.extents().length() + 64.0 * f64::EPSILON * scale.element_sum()
        };
        let misfit = misfit(0).max(misfit(1));
        let by_margin = (self.margin + misfit) / stretch;
        Some(match stretch > self.kept {
            true => by_margin.min(misfit / (stretch - self.kept)),
            false => by_margin,
        })
    }
}
