//! What a person does to a running world.

use std::sync::Arc;

use glam::DVec3;

use super::Simulation;
use crate::bodies::{AnyMover, BodyState, SkeletonMover};
use crate::model::Kind;
use crate::skeleton::Skeleton;
use crate::solver::{Group, Tie};
use crate::step::step;
use crate::{Grip, SkeletonDefinition, StepError};

impl Simulation {
    /// Advances by one time step under a grip, and returns the grip's force at the end of it.
    pub fn step_with(&mut self, grip: &Grip) -> Result<DVec3, StepError> {
        step(
            &self.model,
            (&mut self.stage, &mut self.scratch),
            &mut self.state,
            Some(grip),
        )?;
        let mut ties = self.state.motion.ties.iter();
        Ok((ties.find(|own| own.tie == Some(Tie::Grip))).map_or(DVec3::ZERO, Group::force))
    }

    /// Gives a skeleton's links the constants of `definition`, times a factor above 0. Call it
    /// again after restoring an earlier state.
    pub fn stiffen(&mut self, body: usize, definition: &SkeletonDefinition, factor: f64) {
        let BodyState::Skeleton(state) = &mut self.state.motion.bodies[body] else {
            return;
        };
        let mut definition = definition.clone();
        for link in &mut definition.links {
            link.elongation *= factor;
            link.flexion *= factor;
            link.torsion *= factor;
        }
        let skeleton = Arc::new(Skeleton::new(definition));
        self.stage.movers[body] = AnyMover::Skeleton(Box::new(SkeletonMover::new(&skeleton)));
        state.skeleton = Arc::clone(&skeleton);
        self.model.bodies[body].kind = Kind::Skeleton(skeleton);
        self.state.factors.clear();
        self.note_motion(body);
    }
}
