//! The weights with which nodes move the vertices of a skin.
//!
//! A node at the distance `d` from a vertex has the weight `g exp(-d^2 / s^2)`, before the weights
//! are scaled to sum to 1. The width `s` is in proportion to the links nearby, so along a link the
//! skin passes smoothly from one end's motion to the other's, however far from the axis it is. The
//! tail is cut where value and slope are both brought to 0.
//!
//! The gate `g` keeps limbs apart. A vertex's anchors are the nearest nodes that it can see through
//! the inside of the skin, and `g` falls to 0 as the way along the links from them to the node
//! grows longer than the straight line.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use glam::DVec3;

use super::Weight;
use crate::TriMesh;
use crate::meshing::surface::Surface;

/// `s`, over the length of a link.
const WIDTH: f64 = 0.72;
/// Where the tail ends, in `d^2 / s^2` beyond the nearest node's.
const TAIL: f64 = 6.0;
/// The detours between which the gate closes. Across a cubic grid the detour is 1.73.
const DETOURS: [f64; 2] = [1.75, 2.5];
/// How many nodes are tried as a vertex's anchors, and how many are reached from an anchor.
const TRIED: usize = 12;
const REACHED: usize = 150;

/// Nodes, each with a share.
type Shares = Vec<(u32, f64)>;

struct Network<'a> {
    centers: &'a [DVec3],
    /// The nodes that are linked to each, with the links' lengths.
    linked: Vec<Shares>,
    /// The root mean square of those lengths.
    spacings: Vec<f64>,
}

pub(super) fn weights(
    mesh: &TriMesh,
    fans: &[Vec<u32>],
    centers: &[DVec3],
    links: &[[u32; 2]],
) -> Vec<Vec<Weight>> {
    let network = Network::new(centers, links, mesh.bounds());
    let mut gates = vec![None; centers.len()];
    let weigh = |(&vertex, anchors): (&DVec3, Shares)| {
        let (mut open, mut width) = (BTreeMap::new(), 0.0);
        for (anchor, share) in anchors {
            width += share * WIDTH * network.spacings[anchor as usize];
            for &(node, gate) in
                &*gates[anchor as usize].get_or_insert_with(|| network.gates(anchor))
            {
                *open.entry(node).or_insert(0.0) += share * gate;
            }
        }
        let arm = |node: u32| vertex - centers[node as usize];
        // The gate joins the exponent, so that the tail is cut relative to the greatest weight.
        let exponent =
            |(node, gate): (u32, f64)| (node, (arm(node) / width).length_squared() - gate.ln());
        let exponents: Shares = open.into_iter().map(exponent).collect();
        let least = (exponents.iter().map(|own| own.1)).fold(f64::INFINITY, f64::min);
        let kernel = |&(node, exponent): &(u32, f64)| {
            let left = TAIL - (exponent - least);
            (left > 1e-4).then(|| (node, left.exp_m1() - left))
        };
        let shares = normalized(exponents.iter().filter_map(kernel).collect());
        let weight = |(node, weight)| Weight {
            node,
            weight,
            arm: arm(node),
        };
        shares.into_iter().map(weight).collect()
    };
    let anchors = network.all_anchors(mesh, fans);
    mesh.vertices().iter().zip(anchors).map(weigh).collect()
}

fn normalized(mut shares: Shares) -> Shares {
    let sum: f64 = shares.iter().map(|own| own.1).sum();
    shares.iter_mut().for_each(|own| own.1 /= sum);
    shares
}

impl<'a> Network<'a> {
    fn new(centers: &'a [DVec3], links: &[[u32; 2]], [low, high]: [DVec3; 2]) -> Self {
        let mut linked = vec![Shares::new(); centers.len()];
        for &[a, b] in links {
            let length = centers[a as usize].distance(centers[b as usize]);
            linked[a as usize].push((b, length));
            linked[b as usize].push((a, length));
        }
        let spacing = |(own, center): (&Shares, &DVec3)| {
            let squared = match own.len() {
                0 => (centers.iter().map(|other| other.distance_squared(*center)))
                    .filter(|&squared| squared > 0.0)
                    .fold(low.distance_squared(high), f64::min),
                count => own.iter().map(|link| link.1 * link.1).sum::<f64>() / count as f64,
            };
            squared.sqrt().max(1e-9 * low.distance(high)).max(1e-100)
        };
        Self {
            spacings: linked.iter().zip(centers).map(spacing).collect(),
            centers,
            linked,
        }
    }

    /// A vertex that sees no node takes the anchors of the next one over the skin that does.
    fn all_anchors(&self, mesh: &TriMesh, fans: &[Vec<u32>]) -> Vec<Shares> {
        let holds_nodes = |surface: &Surface| {
            let inside = self.centers.iter().filter(|&&own| surface.contains(own));
            !surface.is_flat() && 10 * inside.count() >= 9 * self.centers.len()
        };
        let surface = Surface::new(mesh).ok().filter(holds_nodes);
        let seen_from = |&vertex: &DVec3| {
            self.anchors(vertex, |center| {
                surface.as_ref().is_none_or(|surface| {
                    let sight = [vertex.lerp(center, 1e-3), center];
                    surface.piercings(sight).is_empty() && surface.contains(vertex.midpoint(center))
                })
            })
        };
        let mut anchors: Vec<_> = mesh.vertices().iter().map(seen_from).collect();
        let mut front: VecDeque<_> = (0..anchors.len())
            .filter(|&at| !anchors[at].is_empty())
            .collect();
        while let Some(vertex) = front.pop_front() {
            for next in (fans[vertex].iter()).flat_map(|&own| mesh.triangles()[own as usize]) {
                if anchors[next as usize].is_empty() {
                    anchors[next as usize] = anchors[vertex].clone();
                    front.push_back(next as usize);
                }
            }
        }
        for (own, &vertex) in anchors.iter_mut().zip(mesh.vertices()) {
            if own.is_empty() {
                *own = self.anchors(vertex, |_| true);
            }
        }
        anchors
    }

    fn anchors(&self, vertex: DVec3, sees: impl Fn(DVec3) -> bool) -> Shares {
        let keys = (self.centers.iter()).map(|own| own.distance_squared(vertex).to_bits());
        let mut nearest: Vec<_> = keys.zip(0_u32..).collect();
        if nearest.len() > TRIED {
            nearest.select_nth_unstable(TRIED);
            nearest.truncate(TRIED);
        }
        nearest.sort_unstable();
        let (mut anchors, mut least) = (Shares::new(), None);
        for (key, node) in nearest {
            let squared = f64::from_bits(key);
            let beyond = squared - least.unwrap_or(squared);
            let share = 1.0 - beyond / self.spacings[node as usize].powi(2);
            if share > 0.0 && sees(self.centers[node as usize]) {
                least.get_or_insert(squared);
                anchors.push((node, share * share));
            }
        }
        normalized(anchors)
    }

    /// The gate of each node near an anchor, by Dijkstra's search along the links.
    fn gates(&self, anchor: u32) -> Shares {
        let (mut front, mut gates) = (BinaryHeap::from([Reverse((0, anchor))]), BTreeMap::new());
        while gates.len() < REACHED
            && let Some(Reverse((key, node))) = front.pop()
        {
            if gates.contains_key(&node) {
                continue;
            }
            let way = f64::from_bits(key);
            let line = self.centers[node as usize].distance(self.centers[anchor as usize]);
            let detour = if way > 0.0 { way / line } else { 1.0 };
            let open = ((DETOURS[1] - detour) / (DETOURS[1] - DETOURS[0])).clamp(0.0, 1.0);
            gates.insert(node, open * open * (3.0 - 2.0 * open));
            let onward = self.linked[node as usize]
                .iter()
                .filter(|own| !gates.contains_key(&own.0));
            front.extend(onward.map(|&(next, length)| Reverse(((way + length).to_bits(), next))));
        }
        gates.into_iter().filter(|own| own.1 > 0.0).collect()
    }
}
