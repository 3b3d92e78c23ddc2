//! What a force on the skin puts on the nodes that carry it.
//!
//! A node takes its share of the force, and with it the moment `M = arm x force`. A sphere alone may be
//! far too weak for that, as in a membrane, and would spin and tear the skin about. Its links hold it,
//! so they take the moment, each as a pair of forces on its ends. With their directions `t` and flexions `k`:
//!
//! ```text
//! K = sum k (1 - t t^T)        a link's couple = k (1 - t t^T) K^-1 M
//! ```
//!
//! The sphere keeps what no link can bear so: the moment about a straight chain, or all if it is alone.
//! One that swivels freely on its links takes none, and carries the skin without turning it.

use glam::{DMat3, DVec3};

use super::stepper::Stepper;
use crate::rotation::{cross_matrix, outer};

/// Links bear no moment about an axis that has less than this share of the trace of `K`.
const STRAIGHT: f64 = 0.02;

/// A node's share of the force, and that share times its arm at rest.
pub(super) type Lever = (f64, DVec3);

pub(super) struct Levers {
    /// For each row of the skeleton, its load under a unit force along each axis.
    pub loads: Vec<DMat3>,
    /// For each node, `K`, and later `K^-1 M` for those forces.
    tilts: Vec<DMat3>,
    /// For each node, the moment that its sphere is sure to bear: by its links, or alone by its inertia.
    strengths: Vec<f64>,
}

impl Levers {
    pub fn new(stepper: &Stepper) -> Self {
        let mut strengths = Vec::from_iter(stepper.inertia.iter().copied().skip(1).step_by(2));
        (stepper.links.iter().flat_map(|link| link.nodes)).for_each(|node| strengths[node] = 0.0);
        for link in &stepper.links {
            (link.nodes.iter()).for_each(|&node| strengths[node] += link.flexion.min(link.torsion));
        }
        Self {
            loads: vec![DMat3::ZERO; stepper.rows()],
            tilts: vec![DMat3::ZERO; strengths.len()],
            strengths,
        }
    }

    /// Finds the loads where the nodes now are, for a `force` of about this size.
    pub fn place(&mut self, footprint: &[Lever], stepper: &Stepper, force: f64) {
        let nodes = &stepper.nodes;
        let is_pressed = |node: usize| footprint[node].0 > 0.0 && !nodes.fixed[node];
        let pressed = || {
            let links = stepper.links.iter();
            let links = links.filter(|link| is_pressed(link.nodes[0]) || is_pressed(link.nodes[1]));
            links.map(|link| {
                (
                    link,
                    nodes.positions[link.nodes[1]] - nodes.positions[link.nodes[0]],
                )
            })
        };
        self.tilts.fill(DMat3::ZERO);
        for (link, span) in pressed() {
            let along = span.normalize_or_zero();
            let own = (DMat3::IDENTITY - outer(along, along)) * link.flexion;
            for node in link.nodes.into_iter().filter(|&node| is_pressed(node)) {
                self.tilts[node] += own;
            }
        }
        self.loads.fill(DMat3::ZERO);
        for node in (0..footprint.len()).filter(|&node| is_pressed(node)) {
            let (share, arm) = footprint[node];
            let (moment, hold) = (cross_matrix(nodes.rotations[node] * arm), self.tilts[node]);
            let trace = hold.x_axis.x + hold.y_axis.y + hold.z_axis.z;
            if trace > 0.0 {
                let unit = hold * trace.recip();
                let softened = unit * unit + DMat3::IDENTITY * (STRAIGHT * STRAIGHT);
                self.tilts[node] = softened.inverse() * unit * moment * trace.recip();
            }
            let borne =
                (self.strengths[node] / (force * arm.length()).max(f64::MIN_POSITIVE)).min(1.0);
            self.loads[2 * node] = DMat3::IDENTITY * share;
            self.loads[2 * node + 1] = (moment - hold * self.tilts[node]) * borne;
        }
        for (link, span) in pressed() {
            let [first, second] = link.nodes;
            let lever = span * (link.flexion / span.length_squared().max(f64::MIN_POSITIVE));
            let push = cross_matrix(lever) * (self.tilts[first] + self.tilts[second]);
            self.loads[2 * first] += push;
            self.loads[2 * second] -= push;
        }
    }
}
