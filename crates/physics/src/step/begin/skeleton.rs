//! Starts a skeleton on a part of a step.

use glam::DVec3;

use super::Outset;
use crate::bodies::{Pinned, SkeletonMover, SkeletonState};

/// How far a pin may be missed, as a share of the skeleton's radius of gyration.
const MISS: f64 = 1e-6;

impl Outset<'_> {
    /// Fails with a pin that would take a node out of its plane, or move a fixed one.
    pub(super) fn begin_skeleton(
        &self,
        mover: &mut SkeletonMover,
        state: &SkeletonState,
        pinned: &mut Vec<Pinned>,
    ) -> Result<(), usize> {
        let (parameters, positions) = (self.parameters, &state.nodes.positions);
        let settings = &parameters.bodies[self.body];
        let gravity = parameters.gravity_on(self.body, self.part.end);
        let gravity_map = settings.gravity.as_ref().and_then(|own| own.map.as_deref());
        let external = self.force(&settings.external_force.course) / self.mass();
        mover.begin(state, self.scheme, |node| {
            let entry = |map: Option<&[DVec3]>| map.map_or(DVec3::ONE, |map| map[node]);
            gravity * entry(gravity_map) + external * entry(settings.external_force.map.as_deref())
        });
        for load in self.loads() {
            let force = self.force(&parameters.attachments.loads[load]);
            let torque = self.force(&parameters.attachments.torques[load]);
            for &(node, share) in &self.model.loads[load].shares {
                mover.add_load(node, force * share, torque * share);
            }
        }
        self.find_pinned(positions, pinned);
        mover.guess(&state.nodes.fixed, pinned, self.is_clear);
        let pins = self.model.pins_on(parameters, self.body, self.part.end);
        let owners = pins
            .filter(|own| own.1.holds_nodes())
            .flat_map(|(index, pin)| pin.definition.vertices.iter().map(move |_| index));
        let missed = pinned.iter().zip(owners).find(|(pin, _)| {
            let miss = pin.axes * (pin.target - mover.position(pin.node));
            miss.length() > MISS * state.skeleton.radius
        });
        missed.map_or(Ok(()), |(_, pin)| Err(pin))
    }
}
