//! What a solid offers to the solver and to contact.

use std::ops::Range;

use glam::{DMat3, DVec3};
use pliant_collide::{Placement, Shape};
use pliant_linear::{BlockMatrix, threads};

use super::{SolidMover, Support};
use crate::bodies::{
    Evaluation, Hold, Imbalance, Leveled, Mover, Plan, RigidFit, Scales, Scheme, Site, SurfacePoint,
};
use crate::elasticity::Motion;
use crate::rotation::{Turn, nearest_rotation, outer};

/// The share of the pulls' forces, which may cancel, that counts as applied all the same.
const PULL_SHARE: f64 = 0.05;

impl Mover for SolidMover {
    fn unknowns(&self) -> &[DVec3] {
        &self.unknowns
    }

    fn accept(&mut self, unknowns: &[DVec3], gradient: &[DVec3]) {
        self.unknowns.copy_from_slice(unknowns);
        self.gradient.copy_from_slice(gradient);
    }

    fn remember(&mut self, evaluation: Evaluation, gradient: &[DVec3]) {
        self.known = Some(evaluation);
        gradient.clone_into(&mut self.spare[2]);
    }

    fn evaluate(&mut self, unknowns: &[DVec3], gradient: &mut [DVec3]) -> Evaluation {
        if let Some(known) = self.known.take().filter(|_| unknowns == self.unknowns) {
            gradient.copy_from_slice(&self.spare[2]);
            return known;
        }
        let (motion, stiffness) = (
            motion(&self.start, unknowns, self.scheme),
            self.inertial_stiffness(),
        );
        let mut energy =
            self.solid
                .elements
                .gradient(&self.materials, motion, gradient, &mut self.scratch);
        let (mass, [lags, inertials, _]) = (&self.density.mass, &mut self.spare);
        if !mass.is_lumped() {
            lags.clear();
            lags.extend(unknowns.iter().zip(&self.coasting).map(|(&u, &c)| u - c));
            inertials.clear();
            inertials.resize(lags.len(), DVec3::ZERO);
            mass.multiply_add(stiffness, lags, inertials);
        }
        let [mut applied, clamping] = self.pressure.sizes();
        let mut inertial = 0.0;
        for (node, &force) in self.forces.iter().enumerate() {
            let lag = unknowns[node] - self.coasting[node];
            let lumped = lag * (stiffness * mass.shares[node]);
            let own = inertials.get(node).copied().unwrap_or(lumped);
            gradient[node] += own - force;
            energy += lag.dot(own * 0.5 - force);
            inertial += own.length();
            applied += force.length();
        }
        energy += self.pressure.evaluate(unknowns, gradient);
        let tension = self.pulls.evaluate(&self.solid, unknowns, gradient);
        Evaluation {
            energy: energy + tension.energy,
            applied: applied + tension.net.length() + PULL_SHARE * tension.total,
            inertial,
            clamping: clamping + tension.total,
        }
    }

    fn renew(&mut self, unknowns: &[DVec3]) -> bool {
        self.pressure.renew(&self.start, unknowns)
    }

    fn assemble(&mut self, unknowns: &[DVec3], projected: bool) {
        self.stiffen(unknowns, projected);
        self.projected = projected;
    }

    fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        self.stiffness.multiply_add(&self.solid.elements, x, sum);
        self.density
            .mass
            .multiply_add(self.inertial_stiffness(), x, sum);
        self.pulls.multiply_add(&self.solid, x, sum);
        if !self.projected {
            self.pressure.multiply_add(x, sum);
        }
    }

    fn prepare_matrix(&mut self, unknowns: &[DVec3], projected: bool) {
        self.write_matrix(unknowns, projected);
    }

    fn matrix(&self) -> &BlockMatrix {
        self.stiffness.matrix()
    }

    fn levels(&self) -> Option<(Plan, &dyn Leveled)> {
        Some((self.plan?, self))
    }

    fn inertia(&self, slot: usize, blocks: [usize; 2]) -> f64 {
        self.inertial_stiffness() * self.density.mass.entry(slot, blocks)
            + self.pull_entries.get(slot).unwrap_or(&0.0)
    }

    fn order(&self) -> &[u32] {
        self.solid.elements.order()
    }

    fn holds(&self) -> &[Hold] {
        &self.holds
    }

    /// A straight move that turns a stiff body also stretches it, at a cost that stops a line search
    /// dead. So the rigid part of the move is applied as a true rotation.
    fn advance(&self, unknowns: &[DVec3], direction: &[DVec3], length: f64, end: &mut [DVec3]) {
        for (node, end) in end.iter_mut().enumerate() {
            *end = unknowns[node] + direction[node] * length;
        }
        let Some(fit) = self.fit(unknowns, direction) else {
            return;
        };
        let turn = Turn::new(fit.angular * length);
        for (node, end) in end.iter_mut().enumerate() {
            let arm = (self.start[node] - fit.center) + unknowns[node];
            let swing = fit.angular.cross(arm) * length;
            let strain = (direction[node] - fit.linear) * length - swing;
            *end += turn.movement(arm + strain) - swing;
        }
        for &(node, _) in &self.holds {
            end[node as usize] = unknowns[node as usize];
        }
    }

    fn orientation(&self, unknowns: &[DVec3]) -> Option<DMat3> {
        if matches!(self.support, Support::Clamped) {
            return None;
        }
        let moment = |(node, &rest): (usize, &DVec3)| {
            let position = (self.start[node] - self.start[0]) + (unknowns[node] - unknowns[0]);
            outer(
                position,
                (rest - self.solid.center) * self.solid.mass.shares[node],
            )
        };
        nearest_rotation(self.solid.rest.iter().enumerate().map(moment).sum())
    }

    fn imbalance(&self, unknowns: &[DVec3], residual: &[DVec3]) -> Imbalance {
        let (stiffening, inertia) = (
            self.material.stiffening(self.scheme.viscous_step()),
            self.inertial_stiffness(),
        );
        let sums = |nodes: Range<usize>| {
            let [mut sizes, mut force, mut torque, mut moment] = [DVec3::ZERO; 4];
            for node in nodes {
                let (part, reach) = (residual[node], unknowns[node].abs().element_sum());
                let arm = (self.start[node] - self.start[0]) + unknowns[node];
                let volume = self.density.mass.weights[node];
                let elastic = self.node_stiffness.nodes[node] * (self.solid.spacing + reach);
                sizes += DVec3::new(part.length(), elastic, volume * reach);
                force += part;
                torque += arm.cross(part);
                moment += arm * volume;
            }
            [sizes, force, torque, moment]
        };
        let add = |a: [DVec3; 4], b: [DVec3; 4]| std::array::from_fn(|at| a[at] + b[at]);
        let [sizes, force, mut torque, moment] = threads::sum_ranges(residual.len(), sums, add);
        let [total, elastic_floor, inertial_floor] = sizes.to_array();
        let inertial_floor = inertia * inertial_floor + self.pulls.reach(&self.solid, unknowns);
        let floor = 4.0 * f64::EPSILON * (stiffening * elastic_floor + inertial_floor);
        torque -= (moment / self.density.mass.volume).cross(force);
        let net = force.length() + torque.length() / self.solid.radius;
        // The elements' round-off cancels in the net force, but their torques only as a random walk.
        let net_floor = 16.0 * f64::EPSILON * inertial_floor + floor / residual.len() as f64;
        let net = if self.holds.is_empty() {
            (net - net_floor).max(0.0)
        } else {
            0.0
        };
        Imbalance { total, floor, net }
    }

    fn scales(&self) -> Scales {
        let inertia = self.inertial_stiffness();
        let elastic =
            self.material.stiffening(self.scheme.viscous_step()) * self.node_stiffness.surface;
        let whole = inertia * self.density.mass.volume + self.pulls.stiffness;
        Scales {
            inertial_compliance: whole.recip(),
            elastic_compliance: (elastic + whole / self.start.len() as f64).recip(),
            radius: self.solid.radius,
        }
    }

    fn turn(&self) -> DVec3 {
        let middle = |node: usize| self.start[node] + 0.5 * self.unknowns[node];
        let fit = RigidFit::new(&self.density.mass.weights, middle, &self.unknowns, None);
        fit.angular.normalize_or_zero() * (2.0 * (0.5 * fit.angular.length()).atan())
    }

    fn site(&self, _shape: &Shape, point: SurfacePoint, _outward: DVec3, _other: DVec3) -> Site {
        let terms = point.0.iter().copied().zip(point.1);
        Site::among(self.solid.hull(), terms, &self.start)
    }

    fn place(&self, shape: &Shape, placement: &mut Placement) {
        let points = self
            .solid
            .surface_points(|node| self.start[node] + self.unknowns[node]);
        placement.set_points(shape, points);
    }
}

pub(super) fn motion<'a>(
    start: &'a [DVec3],
    displacement: &'a [DVec3],
    scheme: Scheme,
) -> Motion<'a> {
    Motion {
        start,
        displacement,
        time_step: scheme.viscous_step(),
    }
}
