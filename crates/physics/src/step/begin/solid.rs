//! Starts a solid on a part of a step.

use super::Outset;
use crate::bodies::{SolidMaterial, SolidMover, SolidState};

impl Outset<'_> {
    pub(super) fn begin_solid(&self, mover: &mut SolidMover, state: &SolidState) {
        let (parameters, time) = (self.parameters, self.part.end);
        let Some(material) = &parameters.bodies[self.body].material else {
            unreachable!("a solid has a material");
        };
        mover.begin(
            state,
            self.scheme,
            SolidMaterial::new(material, time),
            self.body_force() / self.mass(),
        );
        for load in self.loads() {
            mover.add_load(
                &self.model.loads[load],
                self.force(&parameters.attachments.loads[load]),
                self.force(&parameters.attachments.pressures[load]),
            );
        }
        let mut pinned = self.pinned(state);
        if state.tangled {
            mover.untangle((!pinned.is_empty()).then_some(state.frame));
        }
        mover.guess(&mut pinned, self.is_clear);
    }
}
