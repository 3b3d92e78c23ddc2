//! A rigid body during a step.
//!
//! Its unknowns are the movement `d` of its centre of mass and its rotation vector `theta`. Flying
//! free for a step `h` with angular momentum `L`, it turns by the `theta` that solves
//!
//! ```text
//! L = exp(theta / 2) I theta / h
//! ```
//!
//! with `I` its inertia at the start: the midpoint rule, which keeps `L` exactly and energy without
//! drift. A jointed body's free flight is that of its whole mechanism. The step minimises
//! `m |d - d_free|^2 / 2h^2`, and the same for the [turn](spin), and adds the departure over `h` to the
//! velocities of free flight. Impacts are thus inelastic, as under backward Euler, but spin is not
//! lost. The other [schemes](Scheme) apply to the departure too.

mod mover;
mod spin;
mod state;

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use pliant_linear::{BlockMatrix, Pattern};

use spin::Spin;
pub(crate) use state::RigidState;

use super::{Carrier, Hold, Scheme, Site, Trend};
use crate::Pose;
use crate::rotation::{Turn, midpoint_turn, outer, turn_between};

#[derive(Debug)]
pub(crate) struct RigidMover {
    /// The centre of mass in the body's own coordinates.
    center: DVec3,
    start: RigidState,
    scheme: Scheme,
    mass: f64,
    /// For each kilogram, in world axes at the start.
    unit_inertia: DMat3,
    force: DVec3,
    torque: DVec3,
    /// The movement that it would make with no force on it, and its velocity after that.
    free: [DVec3; 2],
    /// The movement with what the last step carries over.
    coasting: DVec3,
    spin: Spin,
    unknowns: [DVec3; 2],
    holds: Vec<Hold>,
    /// The force and the torque that are left over for the holds to bear.
    pub reaction: [DVec3; 2],
    /// Where a collider ends the step.
    driven_to: Option<Pose>,
    /// The vertices of a collider that deforms, at the start and the end; otherwise empty.
    pub vertices: [Vec<DVec3>; 2],
    hessian: BlockMatrix,
}

impl RigidMover {
    pub fn new(center: DVec3, start: RigidState) -> Self {
        Self {
            center,
            start,
            scheme: Scheme::euler(1.0),
            mass: 0.0,
            unit_inertia: DMat3::IDENTITY,
            force: DVec3::ZERO,
            free: [DVec3::ZERO; 2],
            coasting: DVec3::ZERO,
            unknowns: [DVec3::ZERO; 2],
            holds: Vec::new(),
            reaction: [DVec3::ZERO; 2],
            driven_to: None,
            vertices: Default::default(),
            torque: DVec3::ZERO,
            spin: Spin::default(),
            hessian: BlockMatrix::zeros(Arc::new(Pattern::new(2, [[0, 1]]))),
        }
    }

    /// Begins a step under a `force` through the centre of mass.
    pub fn begin(&mut self, start: RigidState, scheme: Scheme, mass: (f64, DMat3), force: DVec3) {
        (self.start, self.scheme, self.force) = (start, scheme, force);
        (self.mass, self.unit_inertia) = (mass.0, start.turned(mass.1));
        self.torque = DVec3::ZERO;
        self.holds.clear();
        self.coast(
            [start.velocity * scheme.length, self.free_turn()],
            [start.velocity, self.unit_inertia * start.angular_velocity],
            false,
        );
    }

    pub fn add_torque(&mut self, torque: DVec3) {
        self.torque += torque;
    }

    /// Starts from the end of a free flight: its movement and its turn, and the velocity and the
    /// angular momentum for each kilogram with which it arrives.
    pub fn coast(&mut self, free: [DVec3; 2], arrival: [DVec3; 2], is_jointed: bool) {
        let ([moving, turning], scheme) = (self.start.trends, self.scheme);
        self.free = [free[0], arrival[0]];
        self.coasting = free[0] + scheme.carried(moving);
        self.spin = Spin::new(
            self.unit_inertia,
            [free[1], arrival[1]],
            turning,
            scheme,
            is_jointed,
        );
        self.unknowns = [self.coasting, self.spin.coasting];
        for &(block, free) in &self.holds {
            self.unknowns[block as usize] = free * self.unknowns[block as usize];
        }
    }

    /// A collider's movement and turn.
    pub fn driven(&self) -> Option<[DVec3; 2]> {
        self.driven_to.map(|_| self.unknowns)
    }

    /// Begins a step of a collider, which ends in a given pose.
    pub fn drive(&mut self, start: RigidState, scheme: Scheme, end: Pose) {
        (self.start, self.scheme, self.driven_to) = (start, scheme, Some(end));
        self.unknowns = [
            end.position - start.center,
            turn_between(start.rotation, end.rotation),
        ];
    }

    /// Stops it turning, and with an `axis` lets it move along that alone.
    pub fn guide(&mut self, axis: Option<DVec3>) {
        if let Some(axis) = axis {
            self.holds.push((0, outer(axis, axis)));
            self.unknowns[0] = axis * axis.dot(self.unknowns[0]);
        }
        self.holds.push((1, DMat3::ZERO));
        self.unknowns[1] = DVec3::ZERO;
    }

    /// Adds the effect of the applied force to the guess, for a body that touches nothing.
    pub fn guess_free_flight(&mut self) {
        let fall = self.force / self.inertial_stiffness();
        self.unknowns[0] += match self.holds.first() {
            Some((0, free)) => *free * fall,
            _ => fall,
        };
    }

    /// The state at the current iterate.
    pub fn finish(&self) -> RigidState {
        let ([movement, turn], scheme, start) = (self.unknowns, self.scheme, &self.start);
        let mut end = RigidState::still(self.end_pose(), self.center);
        if scheme.is_settling() {
            return end;
        }
        if self.driven_to.is_some() {
            (end.velocity, end.angular_velocity) = (movement / scheme.length, turn / scheme.length);
            return end;
        }
        end.center = start.center + movement;
        let [free, arrival] = self.free;
        end.velocity = scheme.velocity(arrival, start.trends[0], movement - self.coasting);
        let kick = end.velocity - arrival;
        let lag = movement - free - kick * scheme.length;
        let (momentum, turning) = self.spin.finish(turn, scheme);
        let (turned, inverse) = (Turn::new(turn).matrix(), self.unit_inertia.inverse());
        end.angular_velocity = turned * (inverse * (turned.transpose() * momentum));
        end.trends = [Trend { lag, kick }, turning];
        end
    }

    /// A point given in the body's own coordinates.
    pub fn site_at(&self, point: DVec3) -> Site {
        let arm = self.start.rotation * (point - self.center);
        let carrier = match self.driven_to {
            Some(_) => {
                Carrier::Driven(self.unknowns[0] + Turn::new(self.unknowns[1]).movement(arm))
            }
            None => Carrier::Frame(arm),
        };
        let start = self.start.center + arm;
        Site { start, carrier }
    }

    /// Lets a site act from an `offset` further out, and stay where it is at the current iterate.
    pub fn extend(&self, site: &mut Site, offset: DVec3) {
        let turn = self.unknowns[1];
        let at_start = Turn::new(-turn).apply(offset);
        match &mut site.carrier {
            Carrier::Rolling(arm) => return *arm += offset,
            Carrier::Frame(arm) => *arm += at_start,
            Carrier::Driven(movement) => *movement += offset - at_start,
            Carrier::Nodes(_) | Carrier::Skin(..) => return,
        }
        site.start -= offset - at_start;
    }

    fn end_pose(&self) -> Pose {
        self.driven_to.unwrap_or_else(|| {
            let mut rotation = self.start.rotation;
            if self.unknowns[1] != DVec3::ZERO {
                let turned = Turn::new(self.unknowns[1]).matrix() * rotation;
                rotation = DMat3::from_quat(DQuat::from_mat3(&turned).normalize());
            }
            let position = self.start.center + self.unknowns[0] - rotation * self.center;
            Pose { position, rotation }
        })
    }

    /// Free flight costs little, so it is followed in turns small enough to keep its energy closely.
    fn free_turn(&self) -> DVec3 {
        const SMALL_TURN: f64 = 0.04;
        let whole = self.start.angular_velocity * self.scheme.length;
        let parts = (whole.length() / SMALL_TURN).ceil().max(1.0);
        let momentum = self.unit_inertia * whole / parts;
        // Any ball's inertia is the same about every axis, and a ball alone may turn without limit.
        if parts == 1.0 || whole.length() > 1.0 {
            return midpoint_turn(self.unit_inertia, momentum * parts);
        }
        let mut turned = DMat3::IDENTITY;
        for _ in 0..parts as usize {
            turned *= Turn::new(midpoint_turn(
                self.unit_inertia,
                turned.transpose() * momentum,
            ))
            .matrix();
        }
        turn_between(DMat3::IDENTITY, turned)
    }

    /// A torque as the force that would take the same work to balance.
    fn as_force(&self, torque: DVec3) -> f64 {
        torque.dot(self.spin.metric.inverse() * torque).abs().sqrt()
    }

    fn inertial_stiffness(&self) -> f64 {
        self.mass / self.scheme.inertial_step.powi(2)
    }
}
