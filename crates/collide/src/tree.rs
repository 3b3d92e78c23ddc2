//! A binary tree over triangles. It is built once, on the rest shape, and only its boxes change.

use glam::DVec3;

use crate::Bounds;

/// What lies under a node.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Node {
    /// One triangle.
    Leaf(u32),
    /// The next node, and this one.
    Branch(u32),
}

/// The nodes in depth-first order, the root first.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
}

impl Tree {
    pub fn new(points: &[DVec3], triangles: &[[u32; 3]]) -> Self {
        let center = |triangle: &[u32; 3]| triangle.iter().map(|&v| points[v as usize]).sum();
        let mut centers: Vec<(DVec3, u32)> = triangles.iter().map(center).zip(0..).collect();
        let mut nodes = Vec::with_capacity(2 * triangles.len());
        split(&mut centers, &mut nodes);
        Self { nodes }
    }

    /// Fills in each node's box for these positions.
    pub fn refit(&self, points: &[DVec3], triangles: &[[u32; 3]], boxes: &mut Vec<Bounds>) {
        boxes.resize(self.nodes.len(), Bounds::EMPTY);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            boxes[index] = match *node {
                Node::Leaf(face) => {
                    let [a, b, c] = triangles[face as usize];
                    let (a, b, c) = (points[a as usize], points[b as usize], points[c as usize]);
                    Bounds {
                        low: a.min(b).min(c),
                        high: a.max(b).max(c),
                    }
                }
                Node::Branch(second) => boxes[index + 1].union(boxes[second as usize]),
            };
        }
    }
}

/// Halves at the median of the longest side, which bounds the depth, and so every recursion.
fn split(centers: &mut [(DVec3, u32)], nodes: &mut Vec<Node>) {
    if centers.len() < 2 {
        nodes.extend(centers.first().map(|only| Node::Leaf(only.1)));
        return;
    }
    let bounds = Bounds::around(centers.iter().map(|entry| entry.0));
    let axis = bounds.extents().max_position();
    let middle = centers.len() / 2;
    centers.select_nth_unstable_by(middle, |a, b| {
        a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1))
    });
    let index = nodes.len();
    nodes.push(Node::Branch(0));
    let (first, second) = centers.split_at_mut(middle);
    split(first, nodes);
    nodes[index] = Node::Branch(nodes.len() as u32);
    split(second, nodes);
}
