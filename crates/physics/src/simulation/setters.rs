//! Changes to the motion between steps.

use glam::{DVec3, EulerRot};

use super::Simulation;
use crate::bodies::BodyState;
use crate::bodies::RigidState;
use crate::contact::Hull;
use crate::joints::Seat;
use crate::state::{State, dress_hulls, place, place_hulls};
use crate::{Overlap, Placing, Pose, SetError, Track};

/// How far a pose may open a joint, in radians and as a share of its lever.
const OFF_JOINT: f64 = 1e-5;

/// A mesh is tangled if more than this share of its elements is inside out.
const TANGLED: f64 = 0.1;

impl Simulation {
    /// Moves the nodes of a solid or a skeleton. The next step undoes a solid's tangle at once.
    pub fn set_positions(&mut self, body: usize, positions: &[DVec3]) -> Result<(), SetError> {
        let mut moved = self.state.motion.bodies[body].clone();
        if let (BodyState::Solid(state), Some(solid)) =
            (&mut moved, self.model.bodies[body].solid())
        {
            state.positions.copy_from_slice(positions);
            state.tangled =
                solid.elements.inverted(positions) as f64 > TANGLED * solid.elements.len() as f64;
        }
        if let BodyState::Skeleton(state) = &mut moved {
            state.nodes.positions.copy_from_slice(positions);
        }
        self.teleport(body, moved)
    }

    /// Sets the velocities of the nodes of a solid or a skeleton, one for each.
    pub fn set_velocities(&mut self, body: usize, velocities: &[DVec3]) {
        self.change_skeleton(body, |state| {
            state.nodes.velocities.copy_from_slice(velocities)
        });
        if let BodyState::Solid(solid) = &mut self.state.motion.bodies[body] {
            solid.velocities.copy_from_slice(velocities);
            self.note_motion(body);
        }
    }

    /// Sets a force on each node of a solid or a skeleton, which acts until it is set again.
    pub fn set_forces(&mut self, body: usize, forces: &[DVec3]) {
        self.state.rest.stir(body);
        match &mut self.state.motion.bodies[body] {
            BodyState::Solid(solid) => forces.clone_into(&mut solid.forces),
            BodyState::Skeleton(state) => state.nodes.forces.copy_from_slice(forces),
            BodyState::Rigid(_) => {}
        }
    }

    /// Sets a solid or a rigid body moving rigidly about its centre of mass. What its joints forbid
    /// is lost as the next step begins.
    pub fn set_rigid_velocity(&mut self, body: usize, mut linear: DVec3, mut angular: DVec3) {
        if let Some(rail) = self.model.rail_of(body) {
            (linear, angular) = (
                linear.project_onto_normalized(self.model.joints[rail].definition.axis),
                DVec3::ZERO,
            );
        }
        let center = self.rigid_motion(body).center;
        self.state.motion.bodies[body].move_rigidly(center, linear, angular);
        self.note_motion(body);
    }

    /// Puts a body somewhere at once. A collider's placing becomes that pose, and a solid's nodes go
    /// with its frame.
    pub fn set_pose(&mut self, body: usize, pose: Pose) -> Result<(), SetError> {
        let before = match self.state.motion.bodies[body].clone() {
            BodyState::Rigid(before) => before,
            BodyState::Skeleton(mut state) => {
                state.set_frame(pose);
                return self.teleport(body, BodyState::Skeleton(state));
            }
            BodyState::Solid(mut solid) => {
                let Pose { position, rotation } = std::mem::replace(&mut solid.frame, pose);
                solid.positions.iter_mut().for_each(|point| {
                    *point = pose.apply(rotation.transpose() * (*point - position))
                });
                return self.teleport(body, BodyState::Solid(solid));
            }
        };
        let model = &self.model.bodies[body];
        let moved = RigidState {
            center: pose.apply(model.center()),
            rotation: pose.rotation,
            ..before
        };
        let mut positions = self.state.motion.joints.clone();
        for (index, joint) in self.model.joints_of(body) {
            let seat = |own: Option<usize>| {
                if own == Some(body) {
                    Seat::new(&moved)
                } else {
                    self.state.motion.seat(own)
                }
            };
            let seats = joint.bodies().map(seat);
            positions[index] = joint.position(seats, positions[index]);
            let beyond = (joint.definition.limits).map_or(0.0, |[low, high]| {
                (low - positions[index]).max(positions[index] - high)
            });
            if joint.opening(seats) > OFF_JOINT
                || beyond > OFF_JOINT * (1.0 + positions[index].abs())
            {
                return Err(SetError::OffJoint { joint: index });
            }
        }
        self.teleport(body, BodyState::Rigid(moved))?;
        self.state.motion.joints = positions;
        if let Some(placing) = &mut self.state.parameters.bodies[body].placing {
            let (z, y, x) = pose.rotation.to_euler(EulerRot::ZYX);
            *placing = Placing {
                position: Track::constant(pose.position),
                rotation: Track::constant(DVec3::new(x, y, z)),
            };
        }
        Ok(())
    }

    /// Replaces a body's state, unless its surface would then touch another.
    fn teleport(&mut self, body: usize, moved: BodyState) -> Result<(), SetError> {
        let (time, motion, hulls) = (self.time(), &mut self.state.motion, &mut self.stage.hulls);
        dress_hulls(&self.model, &self.state.parameters, time, hulls);
        place_hulls(&self.model, &motion.bodies, time, hulls);
        place(
            &self.model.bodies[body],
            &moved,
            time,
            &mut hulls[body].start,
        );
        for pair in Hull::pairs(hulls).filter(|pair| pair.contains(&body)) {
            if let Some(crossing) = Hull::crossing(hulls, pair) {
                return Err(SetError::WouldCross(Overlap::new(pair, crossing)));
            }
        }
        // Whatever it was clear of, it is now known to be clear only of what it meets at present.
        for (reach, hull) in motion.reaches.iter_mut().zip(&*hulls) {
            reach.narrow(&hull.reach);
        }
        motion.bodies[body] = moved;
        self.drop_contacts(|pair| pair.contains(&body));
        self.note_motion(body);
        Ok(())
    }

    /// Forgets the contacts between some pairs of bodies.
    pub(super) fn drop_contacts(&mut self, is_dropped: impl Fn(&[usize; 2]) -> bool) {
        let State { motion, rest, .. } = &mut self.state;
        for group in motion
            .contacts
            .extract_if(.., |own| is_dropped(&own.bodies))
        {
            let moving = group
                .bodies
                .into_iter()
                .filter(|&at| !self.model.bodies[at].is_collider());
            moving.for_each(|body| rest.stir(body));
        }
    }

    /// The last step says nothing about motion that has been set since.
    pub(super) fn note_motion(&mut self, body: usize) {
        self.state.rest.stir(body);
        self.state.motion.restarts = self.state.motion.restarts.max(1);
    }
}
