//! A tree of boxes around triangles or tetrahedra.

use std::ops::Range;

use glam::DVec3;

use crate::vertices::bounds;

const LEAF_SIZE: usize = 4;

pub(super) struct Node {
    pub bounds: [DVec3; 2],
    items: Range<usize>,
    /// The second child, or 0 in a leaf. The first child follows its parent.
    second: usize,
}

pub(super) struct Tree {
    pub nodes: Vec<Node>,
    order: Vec<u32>,
}

impl Tree {
    pub fn new<const N: usize>(elements: impl Iterator<Item = [DVec3; N]>) -> Self {
        let boxes: Vec<_> = elements.map(|points| bounds(points.into_iter())).collect();
        let mut tree = Self {
            nodes: Vec::new(),
            order: (0..boxes.len() as u32).collect(),
        };
        tree.divide(&boxes, 0..boxes.len());
        tree
    }

    fn divide(&mut self, boxes: &[[DVec3; 2]], items: Range<usize>) {
        let index = self.nodes.len();
        let order = &mut self.order[items.clone()];
        self.nodes.push(Node {
            bounds: bounds(order.iter().flat_map(|&item| boxes[item as usize])),
            items: items.clone(),
            second: 0,
        });
        if order.len() > LEAF_SIZE {
            let middle = |item: &u32| boxes[*item as usize][0] + boxes[*item as usize][1];
            let [low, high] = bounds(order.iter().map(middle));
            let (axis, half) = ((high - low).max_position(), order.len() / 2);
            order.select_nth_unstable_by(half, |a, b| {
                middle(a)[axis].total_cmp(&middle(b)[axis]).then(a.cmp(b))
            });
            self.divide(boxes, items.start..items.start + half);
            self.nodes[index].second = self.nodes.len();
            self.divide(boxes, items.start + half..items.end);
        }
    }

    pub fn items(&self, node: usize) -> &[u32] {
        &self.order[self.nodes[node].items.clone()]
    }

    pub fn children(&self, node: usize) -> Option<[usize; 2]> {
        let second = self.nodes[node].second;
        (second != 0).then_some([node + 1, second])
    }

    /// The item of least `squared` distance from the point, if one is within `reach`.
    pub fn nearest(&self, point: DVec3, reach: f64, squared: impl Fn(u32) -> f64) -> Option<u32> {
        self.least(
            &|node| squared_gap(self.nodes[node].bounds, point),
            reach,
            squared,
        )
    }

    /// The same from anything, given no more than its squared distance to a node.
    pub fn least(
        &self,
        squared_gap: &impl Fn(usize) -> f64,
        reach: f64,
        squared: impl Fn(u32) -> f64,
    ) -> Option<u32> {
        let mut best = (reach * reach, None);
        self.approach(0, squared_gap, &squared, &mut best);
        best.1
    }

    fn approach(
        &self,
        node: usize,
        squared_gap: &impl Fn(usize) -> f64,
        squared: &impl Fn(u32) -> f64,
        best: &mut (f64, Option<u32>),
    ) {
        let Some(children) = self.children(node) else {
            for &item in self.items(node) {
                let distance = squared(item);
                if distance < best.0 {
                    *best = (distance, Some(item));
                }
            }
            return;
        };
        let [a, b] = children.map(|child| (squared_gap(child), child));
        for (gap, child) in if a.0 <= b.0 { [a, b] } else { [b, a] } {
            if gap < best.0 {
                self.approach(child, squared_gap, squared, best);
            }
        }
    }

    /// Whether `test` holds for an item in the boxes that are `wanted`. It stops at the first.
    pub fn any(
        &self,
        wanted: impl Fn([DVec3; 2]) -> bool,
        mut test: impl FnMut(u32) -> bool,
    ) -> bool {
        let mut pending = vec![0];
        while let Some(node) = pending.pop() {
            if wanted(self.nodes[node].bounds) {
                match self.children(node) {
                    Some(children) => pending.extend(children),
                    None if self.items(node).iter().any(|&item| test(item)) => return true,
                    None => {}
                }
            }
        }
        false
    }
}

pub(super) fn squared_gap([low, high]: [DVec3; 2], point: DVec3) -> f64 {
    point.max(low).min(high).distance_squared(point)
}
