//! A solid during a step of backward Euler with lumped masses.
//!
//! Its unknowns are the vertices' displacements `u`, and its energy is
//!
//! ```text
//! sum m |u - h v|^2 / 2h^2 - f . u + strain energy + dissipation
//! ```
//!
//! A straight move that turns a stiff body also stretches it, at a cost that stops a line search
//! dead. So the rigid part of each move is applied as a true rotation.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pliant_collide::{Placement, Shape};
use pliant_linear::BlockMatrix;

use super::site::Carrier;
use super::{Evaluation, Hold, Imbalance, Mover, RigidFit, Scales, Site, SurfacePoint};
use crate::elasticity::{ElementMaterial, Materials, Motion, Scratch, Tangent};
use crate::model::Solid;
use crate::rotation::{Turn, nearest_rotation, outer};
use crate::{Material, MaterialModel, Pose};

/// A solid between steps.
#[derive(Clone, Debug)]
pub(crate) struct SolidState {
    pub positions: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    /// Forces set on the vertices; empty if none were.
    pub forces: Vec<DVec3>,
    /// Where it was put.
    pub frame: Pose,
    /// Whether its vertices were set into a tangle since the last step.
    pub tangled: bool,
    /// What it was made of in the last step, if there has been one.
    pub material: Option<SolidMaterial>,
}

/// A material at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SolidMaterial {
    pub model: MaterialModel,
    pub element: ElementMaterial,
    pub density: f64,
}

impl SolidMaterial {
    pub fn new(material: &Material, time: f64) -> Self {
        let (lambda, mu) = material.elasticity.lame(time);
        let damping_time = material.damping_time.at(time);
        Self {
            model: material.model.at(time),
            element: ElementMaterial {
                lambda,
                mu,
                damping_time,
            },
            density: material.density.at(time),
        }
    }

    pub fn pack(&self, solid: &Solid) -> Materials {
        solid.elements.materials(self.model, |_| self.element)
    }

    /// The modulus that a vertex feels, averaged over the directions in which it can move.
    pub fn modulus(&self, time_step: f64) -> f64 {
        let ElementMaterial {
            lambda,
            mu,
            damping_time,
        } = self.element;
        (lambda + 4.0 * mu) / 3.0 * (1.0 + damping_time / time_step)
    }
}

/// How pins leave a solid free to turn.
#[derive(Clone, Copy, Debug)]
enum Support {
    Free,
    /// The pinned vertices lie in one line, through this one.
    Hinged(u32),
    Clamped,
}

#[derive(Debug)]
pub(crate) struct SolidMover {
    solid: Arc<Solid>,
    material: SolidMaterial,
    materials: Materials,
    time_step: f64,
    start: Vec<DVec3>,
    /// `h v`.
    coasting: Vec<DVec3>,
    /// The applied force on each vertex.
    pub forces: Vec<DVec3>,
    unknowns: Vec<DVec3>,
    gradient: Vec<DVec3>,
    holds: Vec<Hold>,
    support: Support,
    tangent: Tangent,
    scratch: Scratch,
}

impl SolidMover {
    pub fn new(solid: Arc<Solid>, material: SolidMaterial) -> Self {
        let zeros = vec![DVec3::ZERO; solid.arms.len()];
        Self {
            materials: material.pack(&solid),
            tangent: Tangent::new(&solid.elements),
            solid,
            material,
            time_step: 1.0,
            start: zeros.clone(),
            coasting: zeros.clone(),
            forces: zeros.clone(),
            unknowns: zeros.clone(),
            gradient: zeros,
            holds: Vec::new(),
            support: Support::Free,
            scratch: Scratch::default(),
        }
    }

    /// Begins a step, with a force that would give a free body this `acceleration`.
    pub fn begin(
        &mut self,
        state: &SolidState,
        time_step: f64,
        material: SolidMaterial,
        acceleration: DVec3,
    ) {
        if material != self.material {
            (self.material, self.materials) = (material, material.pack(&self.solid));
        }
        self.time_step = time_step;
        self.start.copy_from_slice(&state.positions);
        for (vertex, &volume) in self.solid.vertex_volumes.iter().enumerate() {
            self.coasting[vertex] = state.velocities[vertex] * time_step;
            let set = state.forces.get(vertex).copied().unwrap_or_default();
            self.forces[vertex] = acceleration * (volume * material.density) + set;
        }
        self.unknowns.fill(DVec3::ZERO);
        self.gradient.fill(DVec3::ZERO);
        self.holds.clear();
        self.support = Support::Free;
    }

    /// Starts the step from the rest shape instead: in `pose`, or else laid over the body.
    ///
    /// No material can be in a tangle, and the energy that the model gives one is full of knots:
    /// minima in which no element is inside out, yet the mesh winds twice round an edge. Motion
    /// ends in one about half the time, and nothing would tell it from a true answer. The surface
    /// is still swept from where it was.
    pub fn untangle(&mut self, pose: Option<Pose>, rest: &[DVec3]) {
        let center = RigidFit::new(
            &self.solid.vertex_volumes,
            |vertex| self.start[vertex],
            &self.coasting,
            None,
        )
        .center;
        let rotation = self.orientation(&self.unknowns).unwrap_or(DMat3::IDENTITY);
        for ((start, &arm), &point) in self.start.iter_mut().zip(&self.solid.arms).zip(rest) {
            *start = pose.map_or(center + rotation * arm, |pose| pose.apply(point));
        }
    }

    /// Makes the first guess. Each of `pinned` is a vertex, 1 on each held axis, and its target.
    /// `falling` says that the body touches nothing.
    pub fn guess(&mut self, pinned: &mut [(u32, DVec3, DVec3)], falling: bool) {
        self.hold(pinned);
        let mut guess = std::mem::take(&mut self.gradient);
        self.advance(&self.unknowns, &self.coasting, 1.0, &mut guess);
        self.unknowns.copy_from_slice(&guess);
        self.prefer_rigid_guess(&mut guess);
        self.gradient = guess;
        self.gradient.fill(DVec3::ZERO);
        let miss = |&(vertex, axes, target): &(u32, DVec3, DVec3), unknowns: &[DVec3]| {
            axes * (target - self.start[vertex as usize] - unknowns[vertex as usize])
        };
        let mut shift = DVec3::ZERO;
        if !pinned.is_empty() {
            let counts: DVec3 = pinned.iter().map(|pin| pin.1).sum();
            let misses: DVec3 = pinned.iter().map(|pin| miss(pin, &self.unknowns)).sum();
            shift = misses / counts.max(DVec3::ONE);
        } else if falling {
            shift = self.forces.iter().sum::<DVec3>() * self.scales().inertial_compliance;
        }
        self.unknowns
            .iter_mut()
            .for_each(|unknown| *unknown += shift);
        for pin in pinned.iter() {
            let correction = miss(pin, &self.unknowns);
            self.unknowns[pin.0 as usize] += correction;
        }
    }

    fn hold(&mut self, pinned: &mut [(u32, DVec3, DVec3)]) {
        pinned.sort_by_key(|pin| pin.0);
        for pins in pinned.chunk_by(|a, b| a.0 == b.0) {
            let held = pins.iter().fold(DVec3::ZERO, |held, pin| held.max(pin.1));
            self.holds
                .push((pins[0].0, DMat3::from_diagonal(1.0 - held)));
        }
        if let (Some(first), Some(last)) = (pinned.first(), pinned.last()) {
            let line = (last.2 - first.2).normalize_or_zero();
            let on_line = |pin: &(u32, DVec3, DVec3)| {
                pin.1 == DVec3::ONE
                    && (pin.2 - first.2).reject_from_normalized(line).length()
                        <= 1e-9 * self.solid.spacing
            };
            let hinged = pinned.iter().all(on_line);
            self.support = if hinged {
                Support::Hinged(first.0)
            } else {
                Support::Clamped
            };
        }
    }

    /// The velocities of a turning body are chords, and going on along them strains it. For a stiff
    /// one the rigid part alone is far nearer the answer.
    fn rigid_guess(&self, zeros: &[DVec3]) -> Option<Vec<DVec3>> {
        let (fit, scales) = (self.fit(zeros, &self.coasting)?, self.scales());
        let matters = fit.angular.length_squared() * scales.inertial_compliance
            >= 1e-6 * scales.elastic_compliance;
        let turn = Turn::new(fit.angular);
        matters.then(|| {
            self.start
                .iter()
                .map(|&x| fit.linear + turn.movement(x - fit.center))
                .collect()
        })
    }

    fn prefer_rigid_guess(&mut self, spare: &mut [DVec3]) {
        spare.fill(DVec3::ZERO);
        if let Some(rigid) = self.rigid_guess(spare) {
            let coasting = std::mem::take(&mut self.unknowns);
            let is_better =
                self.evaluate(&rigid, spare).energy < self.evaluate(&coasting, spare).energy;
            self.unknowns = if is_better { rigid } else { coasting };
        }
    }

    /// The rigid part of a move from `unknowns`; none for a clamped body.
    fn fit(&self, unknowns: &[DVec3], motion: &[DVec3]) -> Option<RigidFit> {
        let position = |vertex: usize| self.start[vertex] + unknowns[vertex];
        let pivot = match self.support {
            Support::Free => None,
            Support::Hinged(vertex) => Some(position(vertex as usize)),
            Support::Clamped => return None,
        };
        Some(RigidFit::new(
            &self.solid.vertex_volumes,
            position,
            motion,
            pivot,
        ))
    }

    /// Writes the current iterate into a state.
    pub fn finish(&self, state: &mut SolidState) {
        (state.material, state.tangled) = (Some(self.material), false);
        for (vertex, &movement) in self.unknowns.iter().enumerate() {
            state.positions[vertex] = self.start[vertex] + movement;
            state.velocities[vertex] = movement / self.time_step;
        }
        if let (Support::Free, Some(fit)) = (self.support, self.fit(&self.unknowns, &self.coasting))
        {
            // Backward Euler loses the angular momentum `h sum m v_old x v_new`: give it back.
            let moves = self
                .coasting
                .iter()
                .zip(&self.unknowns)
                .zip(&self.solid.vertex_volumes);
            let lost: DVec3 = moves
                .map(|((&old, &new), &volume)| (old - fit.linear).cross(new) * volume)
                .sum();
            let spin =
                (fit.inertia * fit.mass.recip()).inverse() * lost / (fit.mass * self.time_step);
            if spin.is_finite() {
                for (velocity, &position) in state.velocities.iter_mut().zip(&state.positions) {
                    *velocity += spin.cross(position - fit.center);
                }
            }
        }
    }

    /// The force that holds a pinned vertex, on the axes along which it is held.
    pub fn reaction(&self, vertex: u32) -> DVec3 {
        self.gradient[vertex as usize]
    }

    /// Inertia's stiffness for each cubic metre.
    fn inertial_stiffness(&self) -> f64 {
        self.material.density / (self.time_step * self.time_step)
    }
}

impl Mover for SolidMover {
    fn unknowns(&self) -> &[DVec3] {
        &self.unknowns
    }

    fn accept(&mut self, unknowns: &[DVec3], gradient: &[DVec3]) {
        self.unknowns.copy_from_slice(unknowns);
        self.gradient.copy_from_slice(gradient);
    }

    fn evaluate(&mut self, unknowns: &[DVec3], gradient: &mut [DVec3]) -> Evaluation {
        let motion = motion(&self.start, unknowns, self.time_step);
        let elements = &self.solid.elements;
        let mut energy = elements.gradient(&self.materials, motion, gradient, &mut self.scratch);
        let (stiffness, mut forces) = (self.inertial_stiffness(), 0.0);
        for (vertex, &volume) in self.solid.vertex_volumes.iter().enumerate() {
            let (lag, force) = (
                unknowns[vertex] - self.coasting[vertex],
                self.forces[vertex],
            );
            let inertial = lag * (stiffness * volume);
            gradient[vertex] += inertial - force;
            energy += lag.dot(inertial * 0.5 - force);
            forces += inertial.length() + force.length();
        }
        Evaluation { energy, forces }
    }

    fn assemble(&mut self, unknowns: &[DVec3], projected: bool) {
        let motion = motion(&self.start, unknowns, self.time_step);
        let (elements, scratch) = (&self.solid.elements, &mut self.scratch);
        elements.tangent(
            &self.materials,
            motion,
            projected,
            &mut self.tangent,
            scratch,
        );
    }

    fn multiply_add(&self, x: &[DVec3], sum: &mut [DVec3]) {
        self.tangent.multiply_add(x, sum);
        let stiffness = self.inertial_stiffness();
        for ((sum, &x), volume) in sum.iter_mut().zip(x).zip(&self.solid.vertex_volumes) {
            *sum += x * (stiffness * volume);
        }
    }

    fn prepare_matrix(&mut self, unknowns: &[DVec3], projected: bool) {
        let motion = motion(&self.start, unknowns, self.time_step);
        let (elements, scratch) = (&self.solid.elements, &mut self.scratch);
        elements.compact(
            &self.materials,
            motion,
            projected,
            &mut self.tangent,
            scratch,
        );
    }

    fn matrix(&self) -> &BlockMatrix {
        self.tangent.compact()
    }

    fn lumped(&self, block: usize) -> f64 {
        self.inertial_stiffness() * self.solid.vertex_volumes[block]
    }

    fn order(&self) -> &[u32] {
        &self.solid.order
    }

    fn holds(&self) -> &[Hold] {
        &self.holds
    }

    fn advance(&self, unknowns: &[DVec3], direction: &[DVec3], length: f64, end: &mut [DVec3]) {
        for (vertex, end) in end.iter_mut().enumerate() {
            *end = unknowns[vertex] + direction[vertex] * length;
        }
        let Some(fit) = self.fit(unknowns, direction) else {
            return;
        };
        let turn = Turn::new(fit.angular * length);
        for (vertex, end) in end.iter_mut().enumerate() {
            let arm = (self.start[vertex] - fit.center) + unknowns[vertex];
            let swing = fit.angular.cross(arm) * length;
            let strain = (direction[vertex] - fit.linear) * length - swing;
            *end += turn.movement(arm + strain) - swing;
        }
        for &(vertex, _) in &self.holds {
            end[vertex as usize] = unknowns[vertex as usize];
        }
    }

    fn orientation(&self, unknowns: &[DVec3]) -> Option<DMat3> {
        if matches!(self.support, Support::Clamped) {
            return None;
        }
        let moment = |(vertex, &arm): (usize, &DVec3)| {
            let position = (self.start[vertex] - self.start[0]) + unknowns[vertex];
            outer(position, arm * self.solid.vertex_volumes[vertex])
        };
        nearest_rotation(self.solid.arms.iter().enumerate().map(moment).sum())
    }

    fn imbalance(&self, unknowns: &[DVec3], residual: &[DVec3]) -> Imbalance {
        let (modulus, inertia) = (
            self.material.modulus(self.time_step),
            self.inertial_stiffness(),
        );
        let (mut total, mut elastic_floor, mut inertial_floor) = (0.0, 0.0, 0.0);
        let (mut force, mut torque, mut moment) = (DVec3::ZERO, DVec3::ZERO, DVec3::ZERO);
        for (vertex, &part) in residual.iter().enumerate() {
            let reach = unknowns[vertex].abs().element_sum();
            let arm = (self.start[vertex] - self.start[0]) + unknowns[vertex];
            let volume = self.solid.vertex_volumes[vertex];
            total += part.length();
            elastic_floor += self.solid.vertex_stiffness[vertex] * (self.solid.spacing + reach);
            inertial_floor += volume * reach;
            (force, torque, moment) = (
                force + part,
                torque + arm.cross(part),
                moment + arm * volume,
            );
        }
        let floor = 4.0 * f64::EPSILON * (modulus * elastic_floor + inertia * inertial_floor);
        torque -= (moment / self.solid.volume).cross(force);
        let net = force.length() + torque.length() / self.solid.radius;
        // The elements' round-off cancels in the net force, but their torques only as a random walk.
        let net_floor =
            16.0 * f64::EPSILON * inertia * inertial_floor + floor / residual.len() as f64;
        let net = if self.holds.is_empty() {
            (net - net_floor).max(0.0)
        } else {
            0.0
        };
        Imbalance { total, floor, net }
    }

    fn scales(&self) -> Scales {
        let inertia = self.inertial_stiffness();
        let vertex = self.material.modulus(self.time_step) * self.solid.surface_stiffness
            + inertia * self.solid.spacing.powi(3);
        Scales {
            inertial_compliance: (inertia * self.solid.volume).recip(),
            elastic_compliance: vertex.recip(),
            radius: self.solid.radius,
        }
    }

    fn turn(&self) -> f64 {
        let middle = |vertex: usize| self.start[vertex] + 0.5 * self.unknowns[vertex];
        let fit = RigidFit::new(&self.solid.vertex_volumes, middle, &self.unknowns, None);
        2.0 * (0.5 * fit.angular.length()).atan()
    }

    fn site(&self, _shape: &Shape, point: SurfacePoint, _outward: DVec3, _other: DVec3) -> Site {
        let (vertices, weights) = point;
        let mut nodes = [0; 3];
        nodes[..vertices.len()].copy_from_slice(vertices);
        let origin = self.start[vertices[0] as usize];
        let offsets = vertices
            .iter()
            .zip(weights)
            .map(|(&v, weight)| (self.start[v as usize] - origin) * weight);
        Site {
            start: origin + offsets.sum::<DVec3>(),
            carrier: Carrier::Nodes {
                nodes,
                weights,
                count: vertices.len(),
            },
        }
    }

    fn place(&self, shape: &Shape, placement: &mut Placement) {
        placement.set_points(
            shape,
            self.start.iter().zip(&self.unknowns).map(|(&x, &u)| x + u),
        );
    }
}

fn motion<'a>(start: &'a [DVec3], displacement: &'a [DVec3], time_step: f64) -> Motion<'a> {
    Motion {
        start,
        displacement,
        time_step,
    }
}
