//! What a rigid body offers to the solver and to contact.

use glam::{DAffine3, DMat3, DVec3};
use pliant_collide::{Placement, Shape};
use pliant_linear::BlockMatrix;

use super::RigidMover;
use crate::bodies::{Carrier, Evaluation, Hold, Imbalance, Mover, Scales, Site, SurfacePoint};

impl Mover for RigidMover {
    fn unknowns(&self) -> &[DVec3] {
        if self.driven_to.is_some() {
            &[]
        } else {
            &self.unknowns
        }
    }

    fn accept(&mut self, unknowns: &[DVec3], gradient: &[DVec3]) {
        self.reaction.copy_from_slice(gradient);
        self.unknowns.copy_from_slice(unknowns);
    }

    fn evaluate(&mut self, unknowns: &[DVec3], gradient: &mut [DVec3]) -> Evaluation {
        let (lag, twist) = (
            unknowns[0] - self.coasting,
            unknowns[1] - self.spin.coasting,
        );
        let inertial = lag * self.inertial_stiffness();
        gradient[0] = inertial - self.force;
        let turning = self.spin.metric * twist * self.inertial_stiffness();
        let torque = self.spin.generalized(self.torque);
        gradient[1] = turning - torque;
        let twisting = if self.torque == DVec3::ZERO {
            0.0
        } else {
            self.as_force(torque)
        };
        Evaluation {
            energy: lag.dot(inertial * 0.5 - self.force) + twist.dot(turning * 0.5 - torque),
            applied: self.force.length() + twisting,
            inertial: inertial.length() + self.as_force(turning),
            clamping: 0.0,
        }
    }

    fn assemble(&mut self, _unknowns: &[DVec3], _projected: bool) {
        let stiffness = self.inertial_stiffness();
        let blocks = [
            DMat3::IDENTITY * stiffness,
            DMat3::ZERO,
            self.spin.metric * stiffness,
        ];
        self.hessian.blocks_mut().copy_from_slice(&blocks);
    }

    fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        self.hessian.multiply_add(x, sum);
    }

    fn matrix(&self) -> &BlockMatrix {
        &self.hessian
    }

    fn order(&self) -> &[u32] {
        &[0, 1]
    }

    fn holds(&self) -> &[Hold] {
        &self.holds
    }

    fn advance(&self, unknowns: &[DVec3], direction: &[DVec3], length: f64, end: &mut [DVec3]) {
        for block in 0..2 {
            end[block] = unknowns[block] + direction[block] * length;
        }
    }

    fn orientation(&self, _unknowns: &[DVec3]) -> Option<DMat3> {
        None
    }

    fn imbalance(&self, unknowns: &[DVec3], residual: &[DVec3]) -> Imbalance {
        let reach = unknowns[0].length() + unknowns[1].length() * self.scales().radius;
        Imbalance {
            total: 0.0,
            floor: 0.0,
            net: (residual[0].length() + self.as_force(residual[1])
                - 16.0 * f64::EPSILON * self.inertial_stiffness() * reach)
                .max(0.0),
        }
    }

    fn scales(&self) -> Scales {
        if self.driven_to.is_some() {
            return Scales::default();
        }
        let inertia = &self.unit_inertia;
        Scales {
            inertial_compliance: self.inertial_stiffness().recip(),
            elastic_compliance: 0.0,
            radius: (0.5 * (inertia.x_axis.x + inertia.y_axis.y + inertia.z_axis.z)).sqrt(),
        }
    }

    fn turn(&self) -> DVec3 {
        self.unknowns[1]
    }

    fn site(&self, shape: &Shape, point: SurfacePoint, outward: DVec3, other: DVec3) -> Site {
        match shape {
            // A distance field has no vertices, and gives the point itself.
            Shape::Mesh(_) if point.0.is_empty() => self.site_at(point.1.into()),
            Shape::Mesh(_) if !self.vertices[0].is_empty() => {
                let [from, to] = self.vertices.each_ref().map(|vertices| {
                    let corners = point.0.iter().zip(point.1);
                    self.site_at(
                        corners
                            .map(|(&v, weight)| vertices[v as usize] * weight)
                            .sum(),
                    )
                });
                let carrier = Carrier::Driven(to.position(&[]) - from.start);
                Site { carrier, ..from }
            }
            Shape::Mesh(_) => {
                let corners = point.0.iter().zip(point.1);
                self.site_at(
                    corners
                        .map(|(&v, weight)| shape.rest_point(v) * weight)
                        .sum(),
                )
            }
            Shape::Sphere { radius } => {
                let arm = outward * *radius;
                let carrier = match self.driven_to {
                    Some(_) => Carrier::Driven(self.unknowns[0] + self.unknowns[1].cross(arm)),
                    None => Carrier::Rolling(arm),
                };
                let start = self.start.center + arm;
                Site { start, carrier }
            }
            Shape::Plane { normal } => {
                let end = self.end_pose();
                let own = end.rotation.transpose() * (other - end.position);
                self.site_at(own - *normal * normal.dot(own))
            }
        }
    }

    fn place(&self, shape: &Shape, placement: &mut Placement) {
        let pose = self.end_pose();
        if !self.vertices[1].is_empty() {
            return placement
                .set_points(shape, self.vertices[1].iter().map(|&own| pose.apply(own)));
        }
        placement.set_frame(DAffine3::from_mat3_translation(
            pose.rotation,
            pose.position,
        ));
    }
}
