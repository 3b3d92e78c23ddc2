//! A tree of triangles that stays sharp on slivers.
//!
//! The box of a long, slanted triangle is mostly empty, and overlaps those of all its fellows. So
//! each node is also bounded by two slabs, which lie along one of its triangles.

use glam::DVec3;

use super::editing::turns;
use super::tree::Tree;
use crate::vertices::{area_vector, bounds};

/// A unit normal, and the least and the most that some points have of it.
type Slab = (DVec3, [f64; 2]);

pub(super) struct SlabTree {
    pub triangles: Vec<[DVec3; 3]>,
    pub normals: Vec<DVec3>,
    tree: Tree,
    /// For each node, its slabs and the box around its normals.
    nodes: Vec<([Slab; 2], [DVec3; 2])>,
}

/// A triangle whose neighbours are sought. It may be a segment or a point.
struct Probe {
    corners: [DVec3; 3],
    bounds: [DVec3; 2],
    slabs: [Slab; 2],
}

impl SlabTree {
    pub fn new(triangles: Vec<[DVec3; 3]>) -> Self {
        let tree = Tree::new(triangles.iter().copied());
        let normal = |&triangle| area_vector(triangle).normalize_or_zero();
        let normals = Vec::from_iter(triangles.iter().map(normal));
        let node = |node: usize| {
            let items = tree.items(node).iter().map(|&item| item as usize);
            let slabs = slabs(items.clone().map(|item| triangles[item]));
            (slabs, bounds(items.map(|item| normals[item])))
        };
        Self {
            nodes: (0..tree.nodes.len()).map(node).collect(),
            triangles,
            normals,
            tree,
        }
    }

    /// Visits the triangles that may be within `reach` of one.
    pub fn near(&self, triangle: [DVec3; 3], reach: f64, visit: impl FnMut(usize)) {
        self.near_unlike(triangle, reach, (DVec3::ZERO, 1.0), visit);
    }

    /// The same, of those whose normal's product with a vector is at most a number.
    pub fn near_unlike(
        &self,
        triangle: [DVec3; 3],
        reach: f64,
        (vector, most): (DVec3, f64),
        mut visit: impl FnMut(usize),
    ) {
        let (probe, mut pending) = (Probe::new(triangle), Vec::with_capacity(64));
        pending.push(0);
        while let Some(node) = pending.pop() {
            let [low, high] = self.nodes[node].1;
            if (low * vector).min(high * vector).element_sum() > most
                || self.gap(node, &probe, reach) > reach
            {
                continue;
            }
            if let Some(children) = self.tree.children(node) {
                pending.extend(children);
                continue;
            }
            let items = self.tree.items(node).iter().map(|&item| item as usize);
            (items.filter(|&item| self.normals[item].dot(vector) <= most)).for_each(&mut visit);
        }
    }

    /// The triangle of the least `measure` under `reach`. No measure is less than the distance.
    pub fn least(
        &self,
        from: [DVec3; 3],
        reach: f64,
        measure: impl Fn(usize) -> f64,
    ) -> Option<usize> {
        let probe = Probe::new(from);
        let squared_gap = |node| self.gap(node, &probe, reach).powi(2);
        let squared = |item: u32| measure(item as usize).powi(2);
        Some(self.tree.least(&squared_gap, reach, squared)? as usize)
    }

    /// No more than the distance to a node's triangles. Beyond `reach` it is only rough.
    fn gap(&self, node: usize, probe: &Probe, reach: f64) -> f64 {
        let [low, high] = self.tree.nodes[node].bounds;
        let apart = (low - probe.bounds[1]).max(probe.bounds[0] - high);
        let mut gap = apart.max(DVec3::ZERO).length();
        if gap > reach {
            return gap;
        }
        let (middle, half) = (low.midpoint(high), (high - low) / 2.0);
        for (axis, [least, most]) in probe.slabs {
            let (at, radius) = (middle.dot(axis), half.dot(axis.abs()));
            gap = gap.max(least - at - radius).max(at - radius - most);
        }
        for (axis, [least, most]) in self.nodes[node].0 {
            let at = DVec3::from(probe.corners.map(|corner| corner.dot(axis)));
            gap = gap
                .max(least - at.max_element())
                .max(at.min_element() - most);
        }
        gap
    }
}

impl Probe {
    fn new(corners: [DVec3; 3]) -> Self {
        Self {
            corners,
            bounds: bounds(corners.into_iter()),
            slabs: slabs([corners].into_iter()),
        }
    }
}

/// The slabs around triangles, across the plane and across the longest edge of the first.
fn slabs(triangles: impl Iterator<Item = [DVec3; 3]> + Clone) -> [Slab; 2] {
    let first = triangles.clone().next().unwrap_or_default();
    let longer = |p: DVec3, q: DVec3| {
        if q.length_squared() > p.length_squared() {
            q
        } else {
            p
        }
    };
    let edges = turns(first).map(|[a, b, _]| b - a);
    let (long, normal) = (
        edges.into_iter().fold(DVec3::ZERO, longer),
        area_vector(first),
    );
    let axes = [normal, normal.cross(long)].map(DVec3::normalize_or_zero);
    let measured = |point: DVec3| {
        DVec3::new(
            point.dot(axes[0]),
            point.dot(axes[1]),
            point.abs().element_sum(),
        )
    };
    let [low, high] = bounds(triangles.flatten().map(measured));
    let rounding = 1e-14 * high.z;
    [0, 1].map(|at| (axes[at], [low[at] - rounding, high[at] + rounding]))
}
