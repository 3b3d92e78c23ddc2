//! What a haptic loop asks of a world, and gives back to it.

use super::Simulation;
use crate::contact::Hull;
use crate::skeleton::wound_near;
use crate::state::{dress_hulls, place_hulls};
use crate::{Nodes, Overlap, SetError};

impl Simulation {
    /// The pairs of different bodies that collide, as they are now set.
    pub fn colliding_pairs(&mut self) -> Vec<[usize; 2]> {
        let (time, hulls) = (self.time(), &mut self.stage.hulls);
        dress_hulls(&self.model, &self.state.parameters, time, hulls);
        Hull::pairs(hulls).filter(|[a, b]| a != b).collect()
    }

    /// A pin that now ties a body to another.
    pub fn pin_to_another(&self, body: usize) -> Option<usize> {
        let mut pins = self.model.pins_on(self.parameters(), body, self.time());
        Some(pins.find(|own| own.1.definition.to.is_some())?.0)
    }

    /// A pin that holds a skeleton's nodes to the world, but has yet to bring them to its offset.
    pub fn unmet_pin(&self, body: usize) -> Option<usize> {
        let (time, size) = (self.time(), self.model.bodies[body].size());
        let mut pins = self.model.pins_on(self.parameters(), body, time);
        let unmet = pins.find(|&(index, pin)| {
            let offset = &self.parameters().attachments.pins[index].offset;
            (pin.definition.vertices.iter().enumerate()).any(|(place, &node)| {
                let now = self.positions(body)[node as usize];
                let target = pin.target(place, offset, ([time; 2], 0.0), now);
                ((target - now) * pin.axes()).length() > 1e-6 * size
            })
        });
        Some(unmet?.0)
    }

    /// Gives skeletons the motion of these nodes, all at once, unless one would then cross another
    /// body. A search for links that touch each other would cost several ticks, and is left out.
    pub fn set_motions(&mut self, bodies: &[usize], motions: &[Nodes]) -> Result<(), SetError> {
        let before = self.state.motion.bodies.clone();
        for (&body, motion) in bodies.iter().zip(motions) {
            self.change_skeleton(body, |state| {
                state.nodes.copy_motion(motion);
                for (link, twist) in state.skeleton.links.iter().zip(&mut state.twists) {
                    let [a, b] = link.nodes;
                    *twist = wound_near(
                        link.twist([motion.rotations[a], motion.rotations[b]]),
                        *twist,
                    );
                }
            });
        }
        let is_moved = |pair: &[usize; 2]| pair.iter().any(|body| bodies.contains(body));
        let pairs = Vec::from_iter(self.colliding_pairs().into_iter().filter(is_moved));
        let (time, motion, hulls) = (self.time(), &mut self.state.motion, &mut self.stage.hulls);
        if !pairs.is_empty() {
            place_hulls(&self.model, &motion.bodies, time, hulls);
        }
        for pair in pairs {
            if let Some(crossing) = Hull::crossing(hulls, pair) {
                motion.bodies = before;
                return Err(SetError::WouldCross(Overlap::new(pair, crossing)));
            }
        }
        for (reach, hull) in motion.reaches.iter_mut().zip(&*hulls) {
            reach.narrow(&hull.reach);
        }
        self.drop_contacts(is_moved);
        Ok(())
    }
}
