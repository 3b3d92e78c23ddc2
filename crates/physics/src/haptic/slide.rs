//! Moves a sphere toward a goal, over a skin that stands still.
//!
//! Near the skin, no move is longer than half the radius, and each ends clear of every triangle, so
//! the centre cannot cross one. Between the point that sticks and the one that slides freely, the
//! force is linear, and Coulomb's law picks the place where it enters the cone.

use glam::{DMat3, DVec3};

use super::nearby::{Foot, Nearby};
use super::planes::{MOST_PLANES, Planes};

const MOST_MOVES: usize = 12;
/// The longest move, and the gap within which the skin is felt for, in radii.
const STRIDE: f64 = 0.5;
const CLOSE: f64 = 0.25;
const ROUND_OFF: f64 = 1e-9;

pub(super) struct Slide<'a> {
    pub nearby: &'a Nearby,
    pub radius: f64,
    pub friction: f64,
    /// Of the spring to the goal.
    pub compliance: DMat3,
    pub goal: DVec3,
    /// How far the sphere may still slip over the skin.
    pub allowance: f64,
}

impl Slide<'_> {
    /// Where the sphere ends, and whether it is pressed on the skin there.
    pub fn from(mut self, mut center: DVec3) -> (DVec3, bool) {
        let mut is_pressed = false;
        for _ in 0..MOST_MOVES {
            let Some(foot) = self.nearby.nearest(center) else {
                return (self.goal, false);
            };
            let (before, gap) = (center, foot.distance - self.radius);
            (center, is_pressed) = if gap > CLOSE * self.radius {
                let bold = center.move_towards(self.goal, gap + STRIDE * self.radius);
                let safe = center.move_towards(self.goal, gap);
                (self.obstacle(bold).map_or(bold, |_| safe), false)
            } else {
                self.along(center, &foot)
            };
            if center == self.goal || center.distance(before) <= 1e-5 * center.distance(self.goal) {
                break;
            }
        }
        (center, is_pressed)
    }

    fn obstacle(&self, center: DVec3) -> Option<Foot> {
        (self.nearby.nearest(center)).filter(|foot| foot.distance < self.radius * (1.0 - ROUND_OFF))
    }

    /// One move near the skin. A plane is added only once its triangle is in the way, so the seams
    /// of a flat face are not felt.
    fn along(&mut self, center: DVec3, foot: &Foot) -> (DVec3, bool) {
        let mut planes = Planes::new(self.radius, self.compliance);
        planes.push(foot);
        let mut room = MOST_PLANES - 1;
        loop {
            let force = planes.force(self.goal);
            let is_pressed = force != DVec3::ZERO;
            let (aim, slip) = match is_pressed {
                true => self.rub(center, force),
                false => (center.move_towards(self.goal, STRIDE * self.radius), 0.0),
            };
            let end = aim + self.compliance * planes.force(aim);
            match self.obstacle(end) {
                Some(foot) if room > 0 => planes.push(&foot),
                // Squeezed: it keeps its place, rather than be shot out of a wedge.
                found
                    if end.distance(center) > self.radius
                        || found.is_some_and(|foot| foot.distance < 0.9 * self.radius) =>
                {
                    return (center, true);
                }
                _ => {
                    self.allowance -= slip;
                    return (end, is_pressed);
                }
            }
            room -= 1;
        }
    }

    /// Where friction lets it go, and how far that slips. Without friction it would bear `force`.
    fn rub(&self, center: DVec3, force: DVec3) -> (DVec3, f64) {
        let ((normal, load), free) = (
            force.normalize_and_length(),
            self.goal + self.compliance * force,
        );
        let stuck = center + (free - center).project_onto_normalized(normal);
        let held = self.compliance.inverse() * (stuck - self.goal);
        let excess =
            held.reject_from_normalized(normal).length() - self.friction * held.dot(normal);
        let share = match excess > 0.0 {
            true => excess / (excess + self.friction * load),
            false => 0.0,
        };
        let most = self.allowance.clamp(0.0, STRIDE * self.radius);
        let slip = ((free - stuck) * share).clamp_length_max(most);
        (stuck + slip, slip.length())
    }
}
