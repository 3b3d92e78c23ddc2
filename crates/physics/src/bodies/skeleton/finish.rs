//! Takes a skeleton's answer into its state.

use glam::{DMat3, DVec3};

use super::state::{fit, point_inertia};
use super::{SkeletonMover, SkeletonState};
use crate::reuse::refill;

/// No spin is returned about an axis with less than this share of the inertia's trace. Under a torque,
/// a little of the loss falls along a slender body, and would wind it up about its length.
const SLENDER: f64 = 0.02;

impl SkeletonMover {
    /// Writes the current iterate into the state from which it began.
    pub fn finish(&mut self, state: &mut SkeletonState) {
        let (scheme, count) = (self.scheme, self.start.len());
        let unknowns = std::mem::take(&mut self.unknowns);
        self.find_attitudes(&unknowns);
        self.unknowns = unknowns;
        let attitudes = &self.attitudes;
        for (index, link) in self.skeleton.links.iter().enumerate() {
            let rotations = link.nodes.map(|node| attitudes[node].rotation);
            let strain = link.strain(self.span(link, &self.unknowns), rotations);
            state.twists[index] = strain.wound_near(self.strains[index].twist).twist;
        }
        let nodes = &mut state.nodes;
        let mut room = self.room();
        refill(
            &mut room.0,
            nodes
                .velocities
                .iter()
                .chain(&nodes.angular_velocities)
                .copied(),
        );
        let before = [&room.0[..count], &room.0[count..]];
        let scales = [1.0, self.skeleton.radius.recip()];
        for (node, attitude) in attitudes.iter().enumerate() {
            nodes.positions[node] = self.start[node] + self.unknowns[node];
            if self.unknowns[count + node] != DVec3::ZERO {
                nodes.rotations[node] = attitude.rotation.normalize();
            }
            [nodes.velocities[node], nodes.angular_velocities[node]] = [0, 1].map(|kind| {
                let block = kind * count + node;
                let beyond = (self.unknowns[block] - self.coasting[block]) * scales[kind];
                scheme.velocity(before[kind][node], state.trends[node][kind], beyond)
            });
        }
        if let Some([center, spin]) = self.lost_spin() {
            state.add_motion(center, DVec3::ZERO, spin);
        }
        state.restrain();
        let (nodes, rate) = (&mut state.nodes, scheme.viscous_step().recip());
        for (node, trends) in state.trends.iter_mut().enumerate() {
            let after = [nodes.velocities[node], nodes.angular_velocities[node]];
            *trends = [0, 1].map(|kind| {
                let movement = self.unknowns[kind * count + node] * scales[kind];
                scheme.trend(movement, before[kind][node], after[kind])
            });
            [nodes.accelerations[node], nodes.angular_accelerations[node]] =
                trends.map(|trend| trend.kick * rate);
        }
    }

    /// Backward Euler loses the angular momentum `h sum m v_old x v_new`. This is a point, and the
    /// spin about it that gives that back, for a body that is free or hangs by one pin.
    fn lost_spin(&self) -> Option<[DVec3; 2]> {
        let is_clamped = self.is_held && self.pivot.is_none();
        if self.scheme.carry > 0.0 || self.scheme.is_settling() || is_clamped {
            return None;
        }
        let end = |node: usize| self.start[node] + self.unknowns[node];
        let [old, new] = [&self.coasting, &self.unknowns]
            .map(|moves| fit(&self.skeleton, |node| [end(node), moves[node], DVec3::ZERO]));
        let [center, old_frame, new_frame] = match self.pivot {
            Some(node) => [end(node), self.coasting[node], self.unknowns[node]],
            None => [new.center, old.linear, new.linear],
        };
        let lost = (0..self.start.len()).map(|node| {
            (self.coasting[node] - old_frame).cross(self.unknowns[node] - new_frame)
                * self.masses[node]
        });
        let lost = lost.sum::<DVec3>() / (self.skeleton.mass * self.scheme.length);
        let free = self.skeleton.freedom()[1];
        let inertia = new.inertia + point_inertia(new.center - center);
        let least = SLENDER * (inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z);
        let inertia = free * inertia * free;
        let squared = inertia * inertia + DMat3::IDENTITY * (least * least);
        Some([center, squared.inverse() * (inertia * lost)])
    }
}
