//! A solid's first iterate.

use glam::{DMat3, DVec3};

use super::{SolidMover, Support};
use crate::Pose;
use crate::bodies::Mover;
use crate::reuse::refill;
use crate::rotation::Turn;

/// A node that a pin holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pinned {
    pub node: u32,
    /// 1 on each held axis.
    pub axes: DVec3,
    pub target: DVec3,
}

impl SolidMover {
    /// Starts the step from the rest shape instead: in `pose`, or else laid over the body.
    ///
    /// No material can be in a tangle, and the energy that the model gives one is full of knots:
    /// minima in which no element is inside out, yet the mesh winds twice round an edge. Motion
    /// ends in one about half the time, and nothing would tell it from a true answer. The surface
    /// is still swept from where it was.
    pub fn untangle(&mut self, pose: Option<Pose>) {
        let pose = pose.unwrap_or_else(|| {
            let rotation = self.orientation(&self.unknowns).unwrap_or(DMat3::IDENTITY);
            Pose {
                position: self.solid.mass.mean(&self.start) - rotation * self.solid.center,
                rotation,
            }
        });
        for (start, &point) in self.start.iter_mut().zip(&self.solid.rest) {
            *start = pose.apply(point);
        }
    }

    /// Makes the first guess. `falling` says that the body touches nothing.
    pub fn guess(&mut self, pinned: &mut [Pinned], falling: bool) {
        self.hold(pinned);
        let mut spare = std::mem::take(&mut self.gradient);
        self.advance(&self.unknowns, &self.coasting, 1.0, &mut spare);
        self.unknowns.copy_from_slice(&spare);
        if !self.is_limp() {
            self.prefer_rigid_guess(&mut spare);
        }
        spare.fill(DVec3::ZERO);
        self.gradient = spare;
        let miss = |pin: &Pinned, unknowns: &[DVec3]| {
            pin.axes * (pin.target - self.start[pin.node as usize] - unknowns[pin.node as usize])
        };
        let mut shift = DVec3::ZERO;
        if !pinned.is_empty() {
            let counts: DVec3 = pinned.iter().map(|pin| pin.axes).sum();
            let misses: DVec3 = pinned.iter().map(|pin| miss(pin, &self.unknowns)).sum();
            shift = misses / counts.max(DVec3::ONE);
        } else if falling {
            let pull = self
                .pulls
                .evaluate(&self.solid, &self.unknowns, &mut self.gradient)
                .net;
            self.gradient.fill(DVec3::ZERO);
            shift = (self.forces.iter().sum::<DVec3>() + pull) * self.scales().inertial_compliance;
        }
        self.unknowns
            .iter_mut()
            .for_each(|unknown| *unknown += shift);
        for pin in pinned.iter() {
            let correction = miss(pin, &self.unknowns);
            self.unknowns[pin.node as usize] += correction;
        }
        self.pressure.renew(&self.start, &self.unknowns);
    }

    fn hold(&mut self, pinned: &mut [Pinned]) {
        if !pinned.is_sorted_by_key(|pin| pin.node) {
            pinned.sort_unstable_by_key(|pin| pin.node);
        }
        for pins in pinned.chunk_by(|a, b| a.node == b.node) {
            let held = pins
                .iter()
                .fold(DVec3::ZERO, |held, pin| held.max(pin.axes));
            self.holds
                .push((pins[0].node, DMat3::from_diagonal(1.0 - held)));
        }
        if let (Some(first), Some(last)) = (pinned.first(), pinned.last()) {
            let line = (last.target - first.target).normalize_or_zero();
            let on_line = |pin: &Pinned| {
                let aside = (pin.target - first.target)
                    .reject_from_normalized(line)
                    .length();
                pin.axes == DVec3::ONE && aside <= 1e-9 * self.solid.spacing
            };
            self.support = if pinned.iter().all(on_line) {
                Support::Hinged(first.node)
            } else {
                Support::Clamped
            };
        }
    }

    /// The velocities of a turning body are chords, and going on along them strains it. For a stiff
    /// one the rigid part alone is far nearer the answer.
    fn prefer_rigid_guess(&mut self, spare: &mut [DVec3]) {
        spare.fill(DVec3::ZERO);
        let scales = self.scales();
        let turns = |angle: DVec3| {
            angle.length_squared() * scales.inertial_compliance >= 1e-6 * scales.elastic_compliance
        };
        let Some(fit) = self
            .fit(spare, &self.coasting)
            .filter(|fit| turns(fit.angular))
        else {
            return;
        };
        let turn = Turn::new(fit.angular);
        let mut rigid = std::mem::take(&mut self.spare[2]);
        let moves = self
            .start
            .iter()
            .map(|&x| fit.linear + turn.movement(x - fit.center));
        refill(&mut rigid, moves);
        let coasting = std::mem::take(&mut self.unknowns);
        let is_better =
            self.evaluate(&rigid, spare).energy < self.evaluate(&coasting, spare).energy;
        (self.unknowns, self.spare[2]) = if is_better {
            (rigid, coasting)
        } else {
            (coasting, rigid)
        };
    }
}
