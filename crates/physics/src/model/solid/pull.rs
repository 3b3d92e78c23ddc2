//! The points by which a target or a bone pulls a solid, and the mass that each stands for.
//!
//! The whole body is shared out among the points, so that springs of `(2 pi f)^2` times those
//! masses swing it at `f` on any mesh. A node under some points gives its mass to them, in
//! proportion to their weights on it. Any other node hands its mass on to the nearest of those, by
//! way of the elements' edges, so that one finger gives none to the next. A bone thus stands for
//! the flesh around it, and a target's skin for the flesh beneath. Quadratic elements give their
//! positive nodal weights, and not the negative shares of their corners.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use pliant_linear::{Neighbours, Pattern};

use crate::{Frames, Pose, PullDefinition};

/// Paths that differ by less than this share are equally short, which keeps symmetry.
const TIE: f64 = 1e-9;

#[derive(Debug)]
pub(crate) struct Pull {
    /// Nodes with their weights, for one point after another.
    terms: Vec<(u32, f64)>,
    starts: Vec<usize>,
    pub goal: Frames,
    pose: Pose,
    /// From which node to which a share of the mass goes, the furthest first.
    flows: Vec<([u32; 2], f64)>,
}

impl Pull {
    pub fn new(definition: &PullDefinition, pose: Pose, rest: &[DVec3], edges: &Pattern) -> Self {
        let (mut terms, mut starts) = (Vec::new(), vec![0]);
        for point in &definition.points {
            terms.extend(point.iter().filter(|term| term.1 != 0.0));
            starts.push(terms.len());
        }
        let sources = terms.iter().filter(|term| claim(term) > 0.0);
        Self {
            flows: flows(sources.map(|term| term.0), rest, &Neighbours::new(edges)),
            terms,
            starts,
            goal: definition.goal.clone(),
            pose,
        }
    }

    pub fn terms(&self, point: usize) -> &[(u32, f64)] {
        &self.terms[self.starts[point]..self.starts[point + 1]]
    }

    /// Where the points are pulled to, in the world.
    pub fn goals(&self, time: f64) -> impl Iterator<Item = DVec3> {
        self.goal.at(time).map(|goal| self.pose.apply(goal))
    }

    /// The mass that each point stands for, given each node's.
    pub fn masses(&self, nodes: &[f64]) -> Vec<f64> {
        let (mut gathered, mut claims) = (nodes.to_vec(), vec![0.0; nodes.len()]);
        for &([from, to], share) in &self.flows {
            gathered[to as usize] += share * gathered[from as usize];
        }
        for term in &self.terms {
            claims[term.0 as usize] += claim(term);
        }
        let part =
            |term: &(u32, f64)| gathered[term.0 as usize] * claim(term) / claims[term.0 as usize];
        let mass = |point: usize| {
            let terms = self.terms(point).iter();
            terms.filter(|term| claim(term) > 0.0).map(part).sum()
        };
        (0..self.starts.len() - 1).map(mass).collect()
    }
}

/// How strongly a point claims a node's mass. A weight that is only round-off claims none.
fn claim(&(_, weight): &(u32, f64)) -> f64 {
    if weight > 1e-6 { weight } else { 0.0 }
}

/// Dijkstra's search from all sources at once.
fn flows(
    sources: impl Iterator<Item = u32>,
    rest: &[DVec3],
    neighbours: &Neighbours,
) -> Vec<([u32; 2], f64)> {
    let mut distances = vec![f64::INFINITY; rest.len()];
    // The bits of a number that is not negative have its order.
    let mut pending: BinaryHeap<_> = sources.map(|node| Reverse((0_u64, node))).collect();
    let mut flows = Vec::new();
    while let Some(Reverse((bits, node))) = pending.pop() {
        if distances[node as usize].is_finite() {
            continue;
        }
        let (distance, first) = (f64::from_bits(bits), flows.len());
        for other in neighbours.of(node as usize) {
            let length = rest[node as usize].distance(rest[other as usize]);
            if distances[other as usize].is_infinite() {
                pending.push(Reverse(((distance + length).to_bits(), other)));
            } else if distances[other as usize] + length <= distance * (1.0 + TIE) {
                flows.push(([node, other], 0.0));
            }
        }
        distances[node as usize] = distance;
        let share = ((flows.len() - first) as f64).recip();
        flows[first..].iter_mut().for_each(|flow| flow.1 = share);
    }
    flows.reverse();
    flows
}

#[cfg(test)]
mod tests {
    use glam::DMat3;

    use super::*;

    #[test]
    fn mass_goes_to_the_nearest_points_through_the_material() {
        // A hairpin, whose last node lies beside the first.
        let rest = [
            [0.0, 0.0],
            [1.0, 0.0],
            [2.0, 0.0],
            [2.0, 0.1],
            [1.0, 0.1],
            [0.0, 0.1],
        ]
        .map(|[x, y]| DVec3::new(x, y, 0.0));
        let points = vec![vec![(0, 1.0)], vec![(2, 1.0)], vec![(2, 0.5), (3, 0.5)]];
        let definition = PullDefinition {
            points,
            goal: Frames::still(vec![DVec3::ZERO; 3]),
        };
        let pose = Pose {
            position: DVec3::ZERO,
            rotation: DMat3::IDENTITY,
        };
        let edges = Pattern::new(6, (0..5).map(|node| [node, node + 1]));
        let masses = Pull::new(&definition, pose, &rest, &edges).masses(&[2.0; 6]);
        assert_eq!(masses, [3.0, 2.0, 7.0]);
    }
}
