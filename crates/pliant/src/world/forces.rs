//! What contacts, pins and joints do.

use super::World;
use crate::Result;
use crate::model::find;

/// What a pin applies to its body, as a mean over the last step, in world axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PinReaction {
    /// The total force, N.
    pub force: [f64; 3],
    /// The torque about the mean of the held points, N m.
    pub torque: [f64; 3],
}

/// The state of a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointReading {
    /// A slider's travel since the start, m, or a hinge's turn, rad, whole turns included. For a
    /// ball, the angle from its starting pose.
    pub position: f64,
    /// Its rate. For a ball, the size of the relative angular velocity.
    pub speed: f64,
    /// The force or the torque that its motor applies to its body, as a mean over the last step.
    /// 0 without a motor.
    pub effort: f64,
    /// The force that it applies to its body, motor and limits included, likewise: N, in world axes.
    pub force: [f64; 3],
    /// The torque that it applies about the body's anchor, N m.
    pub torque: [f64; 3],
}

/// Two bodies that press on each other at a point, at the end of a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// Their names, in the scene's order; the same twice for self contact.
    pub bodies: [String; 2],
    /// Where their contact layers meet.
    pub point: [f64; 3],
    /// The unit direction from the second to the first.
    pub normal: [f64; 3],
    /// On the first, friction included, N.
    pub force: [f64; 3],
    /// The distance between the triangles, m.
    pub gap: f64,
}

impl World {
    /// The names of the pins, in the scene's order.
    pub fn pin_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.model.pins.iter().map(String::as_str)
    }

    /// What the pin of this name applies to its body.
    pub fn pin(&self, name: &str) -> Result<PinReaction> {
        let reaction = (self.simulation).pin_reaction(find("pin", name, self.pin_names())?);
        Ok(PinReaction {
            force: reaction.force.into(),
            torque: reaction.torque.into(),
        })
    }

    /// The names of the joints, in the scene's order.
    pub fn joint_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.model.joints.iter().map(String::as_str)
    }

    /// The state of the joint of this name.
    pub fn joint(&self, name: &str) -> Result<JointReading> {
        let reading = (self.simulation).joint_reading(find("joint", name, self.joint_names())?);
        Ok(JointReading {
            position: reading.position,
            speed: reading.speed,
            effort: reading.effort,
            force: reading.force.into(),
            torque: reading.torque.into(),
        })
    }

    /// The contacts that carry force. If the last step was divided, they are those of its last part.
    pub fn contacts(&self) -> Vec<Contact> {
        let contact = |own: pliant_physics::ContactReading| Contact {
            bodies: own.bodies.map(|body| self.model.bodies[body].name.clone()),
            point: own.point.into(),
            normal: own.normal.into(),
            force: own.force.into(),
            gap: own.gap,
        };
        self.simulation
            .contacts()
            .into_iter()
            .map(contact)
            .collect()
    }

    /// The force of contact and friction on a body, from one other or from all: the mean over the
    /// last step, N.
    pub fn contact_force(&self, on: &str, by: Option<&str>) -> Result<[f64; 3]> {
        let on = self.model.find_body(on)?;
        let by = by.map(|name| self.model.find_body(name)).transpose()?;
        Ok(self.simulation.contact_force(on, by).into())
    }
}
