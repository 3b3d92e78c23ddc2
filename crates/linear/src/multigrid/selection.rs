//! Coarsens a mesh of any shape, by keeping some of its nodes.
//!
//! No two of those are neighbours, and corners and edges come first. Each other node is interpolated
//! in the tetrahedron of kept nodes near it that has the least `sum |w| d^2`, for the weights `w` and
//! the distances `d`. Inside the mesh that is Delaunay's. So every affine motion is kept exactly,
//! however the body has turned, and nodes are joined only through the material.

use glam::{DMat3, DVec3};

use super::Transfer;
use crate::Neighbours;

/// The kept nodes among which a tetrahedron is sought.
const CANDIDATES: usize = 9;
/// A node that would be extrapolated by more than this sum of the weights' sizes is kept itself.
const MOST_WEIGHT: f64 = 2.0;
/// How lopsided the neighbours of a node are on an edge of the body, and on a face.
const LOPSIDED: [f64; 2] = [0.55, 0.25];

/// Nodes of which every other is a neighbour.
pub(super) fn independent(points: &[DVec3], neighbours: &Neighbours) -> Vec<bool> {
    let rank = |&node: &usize| {
        let directions = neighbours
            .of(node)
            .map(|other| (points[other as usize] - points[node]).normalize_or_zero());
        let lean = directions.sum::<DVec3>().length() / neighbours.entries(node).len() as f64;
        LOPSIDED.iter().filter(|&&least| lean < least).count()
    };
    let mut order = Vec::from_iter(0..points.len());
    order.sort_by_cached_key(rank);
    let mut kept = vec![false; points.len()];
    for node in order {
        kept[node] = !neighbours.of(node).any(|other| kept[other as usize]);
    }
    kept
}

/// The interpolation from the `kept` nodes and any more that it needs, and where those are.
pub(super) fn interpolate(
    points: &[DVec3],
    neighbours: &Neighbours,
    mut kept: Vec<bool>,
) -> (Transfer, Vec<DVec3>) {
    let (mut starts, mut nodes, mut weights) = (vec![0], Vec::new(), Vec::new());
    let (mut near, mut met) = (Vec::new(), vec![usize::MAX; points.len()]);
    for node in 0..points.len() {
        let mut terms = None;
        if !kept[node] {
            let (arm, metric) = (
                |other: u32| points[other as usize] - points[node],
                metric(points, neighbours, node),
            );
            let ring = neighbours
                .of(node)
                .flat_map(|own| neighbours.of(own as usize));
            near.clear();
            for other in neighbours.of(node).chain(ring) {
                if kept[other as usize] && std::mem::replace(&mut met[other as usize], node) != node
                {
                    near.push((arm(other).dot(metric * arm(other)), other, arm(other)));
                }
            }
            near.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            terms = best_tetrahedron(&near[..near.len().min(CANDIDATES)]);
            kept[node] = terms.is_none();
        }
        let terms = terms.unwrap_or([1.0, 0.0, 0.0, 0.0].map(|weight| (node as u32, weight)));
        let terms = terms.into_iter().filter(|term| term.1.abs() > 1e-9);
        let sum: f64 = terms.clone().map(|term| term.1).sum();
        nodes.extend(terms.clone().map(|term| term.0));
        weights.extend(terms.map(|term| term.1 / sum));
        starts.push(nodes.len() as u32);
    }
    let (mut coarse, mut numbers) = (Vec::new(), vec![0; points.len()]);
    for node in (0..points.len()).filter(|&node| kept[node]) {
        numbers[node] = coarse.len() as u32;
        coarse.push(points[node]);
    }
    nodes
        .iter_mut()
        .for_each(|own| *own = numbers[*own as usize]);
    (
        Transfer::new(starts, (nodes, weights), coarse.len()),
        coarse,
    )
}

/// In which a node's neighbours are about equally far, however the elements are stretched.
fn metric(points: &[DVec3], neighbours: &Neighbours, node: usize) -> DMat3 {
    let moment = |other: u32| {
        let arm = points[other as usize] - points[node];
        DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
    };
    neighbours.of(node).map(moment).sum::<DMat3>().inverse()
}

/// Each candidate has its squared distance, its node and its arm.
fn best_tetrahedron(near: &[(f64, u32, DVec3)]) -> Option<[(u32, f64); 4]> {
    let count = near.len();
    let fours = (0..count).flat_map(|d| {
        (0..d).flat_map(move |c| (0..c).flat_map(move |b| (0..b).map(move |a| [a, b, c, d])))
    });
    let (mut best, mut least) = (None, f64::INFINITY);
    for corners in fours.map(|four| four.map(|at| near[at])) {
        let [a, b, c, d] = corners.map(|corner| corner.2);
        let (ab, cd) = (a.cross(b), c.cross(d));
        let volumes = [b.dot(cd), -a.dot(cd), d.dot(ab), -c.dot(ab)];
        let whole: f64 = volumes.iter().sum();
        let weights = volumes.map(|own| own / whole);
        let cost: f64 = (0..4).map(|at| weights[at].abs() * corners[at].0).sum();
        let is_solid =
            || whole.abs() > 1e-4 * (b - a).length() * (c - a).length() * (d - a).length();
        if cost < 0.999 * least
            && weights.map(f64::abs).iter().sum::<f64>() <= MOST_WEIGHT
            && is_solid()
        {
            (best, least) = (
                Some([0, 1, 2, 3].map(|at| (corners[at].1, weights[at]))),
                cost,
            );
        }
    }
    best
}
