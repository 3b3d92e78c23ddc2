//! Starts a solid on a part of a step.

use super::Outset;
use crate::bodies::{Pinned, SolidMover, SolidState};

impl Outset<'_> {
    pub(super) fn begin_solid(
        &self,
        mover: &mut SolidMover,
        state: &SolidState,
        pinned: &mut Vec<Pinned>,
    ) {
        let (parameters, time) = (self.parameters, self.part.end);
        let settings = &parameters.bodies[self.body];
        let Some(material) = &settings.material else {
            unreachable!("a solid has a material");
        };
        mover.make_of(material, time);
        mover.begin(state, self.scheme);
        let gravity_map = settings.gravity.as_ref().and_then(|own| own.map.as_deref());
        mover.accelerate(parameters.gravity_on(self.body, time), gravity_map);
        let external = &settings.external_force;
        mover.accelerate(
            self.force(&external.course) / self.mass(),
            external.map.as_deref(),
        );
        for load in self.loads() {
            mover.add_load(
                &self.model.loads[load],
                self.force(&parameters.attachments.loads[load]),
                self.force(&parameters.attachments.pressures[load]),
            );
        }
        self.find_pinned(&state.positions, pinned);
        if state.tangled {
            mover.untangle((!pinned.is_empty()).then_some(state.frame));
        }
        mover.pull(state, &material.pulls, time);
        mover.guess(pinned, self.is_clear);
    }
}
