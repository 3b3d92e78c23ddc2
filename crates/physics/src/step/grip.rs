//! A hand that takes a point of a body to a target, with no more than a given force.
//!
//! It is a tie like any other, solved with the step, so it is stable for any stiffness. Its bound
//! lets it give way to contacts, pins and joints.

use glam::DVec3;

use super::Stepper;
use super::interval::Interval;
use crate::bodies::{AnyMover, Site};
use crate::solver::{Constraint, Group, Key, Law, Tie};

/// The length against which it is judged, as a share of the body's size.
const LENGTH: f64 = 1e-2;

/// What holds a body through one step. It is no part of the state.
#[derive(Clone, Debug)]
pub struct Grip {
    /// A body that is no collider.
    pub body: usize,
    /// Of a solid or a skeleton, nodes with weights that sum to 1.
    pub nodes: Vec<(u32, f64)>,
    /// Of a rigid body, a point in its own coordinates.
    pub point: DVec3,
    /// Where that, or the mean of the nodes, should be at the end of the step.
    pub target: DVec3,
    /// The most along each axis, N.
    pub max_force: f64,
}

impl Stepper<'_> {
    /// For movers that have begun.
    pub(super) fn hold(&mut self, grip: &Grip, part: Interval) -> Group {
        let site = match &self.stage.movers[grip.body] {
            AnyMover::Rigid(mover) => mover.site_at(grip.point),
            _ => {
                let positions = self.motion.bodies[grip.body].positions();
                Site::among(None, grip.nodes.iter().copied(), positions)
            }
        };
        let offset = (site.start - grip.target) * (1.0 - part.lag());
        let hand = Site::fixed(site.start - offset);
        let mut group = self.spare_tie([grip.body; 2], Tie::Grip);
        group.constraints.push(Constraint {
            key: Key::numbered(0),
            sites: [site, hand],
            gauge: None,
            law: Law::Tie {
                axes: DVec3::ONE,
                offset,
                bounds: [-grip.max_force, grip.max_force],
            },
            length: LENGTH * self.model.bodies[grip.body].size(),
            force: DVec3::ZERO,
        });
        group.inherit(&self.motion.ties);
        group
    }
}
