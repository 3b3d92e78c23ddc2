//! Checks that the mid-edge nodes of 10-node tetrahedra are on the edges that they are taken for.

use std::collections::HashMap;

use glam::DVec3;
use pliant_mesh::TetMesh;

use super::sorted;
use crate::content::{EDGES, EdgeOrder, reordered};
use crate::read::error::{ReadError, Spot};

/// The edges of [`EDGES`] once the second and third corner have been swapped.
const SWAPPED: EdgeOrder = [[0, 2], [1, 2], [0, 1], [0, 3], [2, 3], [1, 3]];

pub struct MidNodes<'a> {
    pub mesh: &'a TetMesh,
    /// The corners as in the file.
    pub given: &'a [[u32; 4]],
    pub spots: &'a [Spot<'a>],
}

impl MidNodes<'_> {
    /// Puts `nodes` in the order of the mesh's own corners, and checks them.
    pub fn settle(&self, nodes: &mut [[u32; 6]], finds_order: bool) -> Result<(), ReadError> {
        let order = self.nearest_order(nodes).unwrap_or(EDGES);
        if order != EDGES && !finds_order {
            return Err(self.spots[0].error(
                "the mid-edge nodes are not in the order that this format prescribes",
                "export the mesh again, in another format or with order 1",
            ));
        }
        let mut on_edge = HashMap::new();
        for (tet, own) in nodes.iter_mut().enumerate() {
            let corners = self.mesh.tets()[tet];
            *own = reordered(*own, &order, &EDGES);
            if corners != self.given[tet] {
                *own = reordered(*own, &SWAPPED, &EDGES);
            }
            for (edge, node) in EDGES.into_iter().zip(*own) {
                let ends = sorted(edge.map(|end| corners[end]));
                let (other, other_node) = *on_edge.entry(ends).or_insert((tet, node));
                let [a, b, middle, other_middle] =
                    [ends[0], ends[1], node, other_node].map(|node| self.position(node));
                let cause = if middle.distance(a.midpoint(b)) > a.distance(b) {
                    "a mid-edge node of this tetrahedron is far from its edge".to_owned()
                } else if middle.distance(other_middle) > 1e-6 * a.distance(b) {
                    let other = self.spots[other].1;
                    format!("this tetrahedron and the one {other} differ in an edge's middle node")
                } else {
                    continue;
                };
                return Err(self.spots[tet].damaged(cause));
            }
        }
        Ok(())
    }

    fn position(&self, node: u32) -> DVec3 {
        self.mesh.vertices()[node as usize]
    }

    /// For each of the six nodes, the edge whose middle it is nearest over the whole mesh, unless
    /// two choose the same.
    fn nearest_order(&self, nodes: &[[u32; 6]]) -> Option<EdgeOrder> {
        let mut distances = [[0.0; 6]; 6];
        for (corners, own) in self.given.iter().zip(nodes) {
            let corners = corners.map(|corner| self.position(corner));
            for (sums, &node) in distances.iter_mut().zip(own) {
                for (sum, [a, b]) in sums.iter_mut().zip(EDGES) {
                    *sum += self
                        .position(node)
                        .distance(corners[a].midpoint(corners[b]));
                }
            }
        }
        let order = distances.map(|sums| {
            let nearer =
                |best: usize, edge: usize| if sums[edge] < sums[best] { edge } else { best };
            EDGES[(1..6).fold(0, nearer)]
        });
        EDGES
            .iter()
            .all(|edge| order.contains(edge))
            .then_some(order)
    }
}
