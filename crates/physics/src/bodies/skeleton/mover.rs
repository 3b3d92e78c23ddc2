//! What a skeleton offers to the solver and to contact.

use glam::{DMat3, DVec3};
use pliant_collide::{Placement, Shape};
use pliant_linear::BlockMatrix;

use super::SkeletonMover;
use super::state::fit;
use crate::bodies::{Evaluation, Hold, Imbalance, Mover, Scales, Site, SurfacePoint};
use crate::rotation::Turn;

impl Mover for SkeletonMover {
    fn unknowns(&self) -> &[DVec3] {
        &self.unknowns
    }

    fn accept(&mut self, unknowns: &[DVec3], gradient: &[DVec3]) {
        self.unknowns.copy_from_slice(unknowns);
        self.gradient.copy_from_slice(gradient);
    }

    fn evaluate(&mut self, unknowns: &[DVec3], gradient: &mut [DVec3]) -> Evaluation {
        let (mut sum, stiffness) = (Evaluation::default(), self.inertial_stiffness());
        for (block, &force) in self.forces.iter().enumerate() {
            let lag = unknowns[block] - self.coasting[block];
            let inertial = lag * (stiffness * self.masses[block]);
            gradient[block] = inertial - force;
            sum.energy += lag.dot(inertial * 0.5 - force);
            sum.inertial += inertial.length();
            sum.applied += force.length();
        }
        self.find_attitudes(unknowns);
        let (attitudes, count) = (&self.attitudes, self.start.len());
        for (index, link) in self.skeleton.links.iter().enumerate() {
            let response = self.respond(index, unknowns);
            sum.energy += response.energy;
            for (node, parts) in link.nodes.into_iter().zip(response.gradient().chunks(2)) {
                gradient[node] += parts[0];
                gradient[count + node] += attitudes[node].chart.transpose() * parts[1];
            }
        }
        sum
    }

    /// Moments and the spheres' inertia act about the world's axes, while the links' gradient is by
    /// rotation vectors. The difference has no potential.
    fn renew(&mut self, unknowns: &[DVec3]) -> bool {
        let (count, stiffness) = (self.start.len(), self.inertial_stiffness());
        for block in (count..2 * count).filter(|block| self.skeleton.is_bound[block - count]) {
            let lag = unknowns[block] - self.coasting[block];
            let inertial = lag * (stiffness * self.masses[block]);
            let chart = Turn::new(unknowns[block] / self.skeleton.radius).jacobian();
            self.forces[block] = inertial + chart.transpose() * (self.loads[block] - inertial);
        }
        true
    }

    fn assemble(&mut self, unknowns: &[DVec3], projected: bool) {
        self.find_attitudes(unknowns);
        let (attitudes, count) = (&self.attitudes, self.start.len());
        let (pattern, stiffness) = (&self.skeleton.pattern, self.inertial_stiffness());
        let blocks = self.hessian.blocks_mut();
        blocks.fill(DMat3::ZERO);
        for (block, mass) in self.masses.iter().enumerate() {
            blocks[pattern.row(block).start] = DMat3::IDENTITY * (mass * stiffness);
        }
        for (index, link) in self.skeleton.links.iter().enumerate() {
            let hessian = self.respond(index, unknowns).hessian(projected);
            let ([a, b], blocks) = (link.nodes, self.hessian.blocks_mut());
            let places = [a, count + a, b, count + b].map(|block| block as u32);
            let chart = |part: usize| attitudes[link.nodes[part / 2]].chart;
            for (row, column) in (0..16).map(|each| (each / 4, each % 4)) {
                let is_upper = places[row] <= places[column];
                let slot = is_upper.then(|| pattern.slot(places[row], places[column]));
                if let Some(slot) = slot.flatten() {
                    let mut block = hessian.block(row, column);
                    if row % 2 == 1 {
                        block = chart(row).transpose() * block;
                    }
                    if column % 2 == 1 {
                        block *= chart(column);
                    }
                    blocks[slot] += block;
                }
            }
        }
    }

    fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        self.hessian.multiply_add(x, sum);
    }

    fn matrix(&self) -> &BlockMatrix {
        &self.hessian
    }

    fn order(&self) -> &[u32] {
        &self.skeleton.order
    }

    fn holds(&self) -> &[Hold] {
        &self.holds
    }

    fn advance(&self, unknowns: &[DVec3], direction: &[DVec3], length: f64, end: &mut [DVec3]) {
        self.follow(unknowns, direction, length, end);
    }

    fn orientation(&self, unknowns: &[DVec3]) -> Option<DMat3> {
        let node = self.skeleton.is_bound.iter().position(|&own| own)?;
        let turn = Turn::new(unknowns[self.start.len() + node] / self.skeleton.radius);
        (!self.is_held).then(|| turn.matrix() * DMat3::from_quat(self.rotations[node]))
    }

    fn imbalance(&self, unknowns: &[DVec3], residual: &[DVec3]) -> Imbalance {
        let (count, radius) = (self.start.len(), self.skeleton.radius);
        let reach = |block: usize| unknowns[block].abs().element_sum();
        let (mut force, mut torque, mut moment) = (DVec3::ZERO, DVec3::ZERO, DVec3::ZERO);
        let mut elastic_floor = 0.0;
        for (node, &part) in residual[..count].iter().enumerate() {
            let arm = (self.start[node] - self.start[0]) + unknowns[node];
            elastic_floor += self.skeleton.stiffness[node] * reach(node);
            force += part;
            torque += arm.cross(part) + residual[count + node] * radius;
            moment += arm * self.masses[node];
        }
        for link in &self.skeleton.links {
            let turning = 4.0 * (link.flexion + link.torsion) / link.length.min(radius);
            elastic_floor += 2.0 * (link.elongation * link.length + turning);
        }
        let masses = self.masses.iter().enumerate();
        let inertial_floor =
            self.inertial_stiffness() * masses.map(|(at, mass)| mass * reach(at)).sum::<f64>();
        let floor =
            4.0 * f64::EPSILON * ((1.0 + self.viscosity()) * elastic_floor + inertial_floor);
        torque -= (moment / self.skeleton.mass).cross(force);
        // The links' round-off cancels in the net force, but not in the net torque.
        let net = (force.length() - 16.0 * f64::EPSILON * inertial_floor - 1e-3 * floor).max(0.0)
            + ((self.skeleton.freedom()[1] * torque).length() / radius - floor).max(0.0);
        Imbalance {
            total: residual.iter().map(|part| part.length()).sum(),
            floor,
            net: if self.is_held { 0.0 } else { net },
        }
    }

    fn scales(&self) -> Scales {
        let whole = self.inertial_stiffness() * self.skeleton.mass;
        let elastic = (1.0 + self.viscosity()) * self.skeleton.stiffness.iter().sum::<f64>();
        Scales {
            inertial_compliance: whole.recip(),
            elastic_compliance: self.start.len() as f64 / (elastic / 3.0 + whole),
            radius: self.skeleton.radius,
        }
    }

    fn turn(&self) -> DVec3 {
        let (count, skeleton) = (self.start.len(), &self.skeleton);
        let motion = |node: usize| {
            // A sphere that no link takes hold of may spin as it likes.
            let spin = self.unknowns[count + node] * f64::from(skeleton.is_bound[node]);
            let middle = self.start[node] + 0.5 * self.unknowns[node];
            [middle, self.unknowns[node], spin / skeleton.radius]
        };
        let angular = fit(skeleton, motion).angular;
        angular.normalize_or_zero() * (2.0 * (0.5 * angular.length()).atan())
    }

    fn site(&self, _shape: &Shape, point: SurfacePoint, _outward: DVec3, _other: DVec3) -> Site {
        Site::among(None, point.0.iter().copied().zip(point.1), &self.start)
    }

    fn place(&self, shape: &Shape, placement: &mut Placement) {
        let nodes = self.start.iter().zip(&self.unknowns);
        placement.set_points(shape, nodes.map(|(&start, &moved)| start + moved));
    }
}
