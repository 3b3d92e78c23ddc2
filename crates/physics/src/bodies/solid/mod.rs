//! A solid during a step.
//!
//! Its unknowns are the nodes' displacements `u`. With `c` their move if nothing acted, and the
//! inertial step `H` of the [scheme](super::Scheme), its energy is
//!
//! ```text
//! (u - c)^T M (u - c) / 2H^2 - f . u + strain energy + dissipation + pressure + pulls
//! ```

mod guess;
mod hessian;
mod limp;
mod material;
mod mover;
mod plan;
mod pressure;
mod pulls;
mod spin;
mod state;

use std::sync::Arc;

use glam::DVec3;

pub(crate) use guess::Pinned;
pub(crate) use material::{Density, SolidMaterial};
pub(crate) use plan::Plan;
pub(crate) use pulls::pull_stiffness;
pub(crate) use state::SolidState;

use super::{Evaluation, Hold, RigidFit, Scheme};
use crate::elasticity::{Materials, Scratch};
use crate::model::{Elements, Solid};
use crate::reuse::fill;
use crate::{LoadDefinition, Material, Multigrid};
use hessian::Stiffness;
use material::NodeStiffness;
use pressure::Pressure;
use pulls::Pulls;

/// How pins leave a solid free to turn.
#[derive(Clone, Copy, Debug)]
enum Support {
    Free,
    /// The pinned nodes lie in one line, through this one.
    Hinged(u32),
    Clamped,
}

#[derive(Debug)]
pub(crate) struct SolidMover {
    solid: Arc<Solid>,
    material: SolidMaterial,
    materials: Materials,
    node_stiffness: NodeStiffness,
    density: Density,
    scheme: Scheme,
    start: Vec<DVec3>,
    /// `c`.
    coasting: Vec<DVec3>,
    /// `f`.
    forces: Vec<DVec3>,
    pressure: Pressure,
    pulls: Pulls,
    /// The springs of the pulls, by slot of the matrix; empty if there are none.
    pull_entries: Vec<f64>,
    unknowns: Vec<DVec3>,
    gradient: Vec<DVec3>,
    holds: Vec<Hold>,
    support: Support,
    stiffness: Stiffness,
    /// The unknowns at which its tangent was found; empty if not yet in this step.
    stiffened_at: Vec<DVec3>,
    split: limp::Split,
    /// None if it is solved by a factor.
    plan: Option<Plan>,
    /// Whether its masses are lumped, and any levels are left to the solver.
    may_be_limp: bool,
    /// Whether the tangent was made positive definite, and so leaves the pressure out.
    projected: bool,
    scratch: Scratch,
    /// What it was found to have at the current iterate, with the gradient in the last `spare`.
    known: Option<Evaluation>,
    /// Room for `u - c` and for the inertial forces, unless the mass is lumped, and for a second guess.
    spare: [Vec<DVec3>; 3],
}

impl SolidMover {
    fn new(solid: Arc<Solid>, material: SolidMaterial, density: f64) -> Self {
        let zeros = vec![DVec3::ZERO; solid.rest.len()];
        let is_grid = matches!(solid.elements, Elements::Grid(_));
        let pressed = solid.skin.clone().filter(|_| is_grid);
        Self {
            materials: material.pack(&solid),
            node_stiffness: material.node_stiffness(&solid),
            density: Density::uniform(&solid, density),
            stiffness: Stiffness::new(&solid.elements),
            stiffened_at: Vec::new(),
            split: limp::Split::default(),
            plan: None,
            may_be_limp: is_grid,
            solid,
            material,
            scheme: Scheme::euler(1.0),
            start: zeros.clone(),
            coasting: zeros.clone(),
            forces: zeros.clone(),
            pressure: Pressure::on(pressed),
            pulls: Pulls::default(),
            pull_entries: Vec::new(),
            unknowns: zeros.clone(),
            gradient: zeros,
            holds: Vec::new(),
            support: Support::Free,
            projected: false,
            scratch: Scratch::default(),
            known: None,
            spare: Default::default(),
        }
    }

    pub fn made_of(solid: &Arc<Solid>, material: &Material) -> Self {
        let mut mover = Self::new(Arc::clone(solid), SolidMaterial::new(material, 0.0), 1.0);
        mover.make_of(material, 0.0);
        mover
    }

    /// A weightless stand-in of this `mass`, at the start of a step of one second. It is stiff
    /// enough to shift rather than deform, wherever there is room.
    pub fn stand_in(solid: &Arc<Solid>, state: &SolidState, mass: f64) -> Self {
        let material = SolidMaterial::plain(1e3 * mass / solid.radius);
        let mut mover = Self::new(Arc::clone(solid), material, mass / solid.mass.volume);
        mover.plan = Plan::new(&solid.elements, &Multigrid::default(), 0.0, 0.0);
        mover.begin(state, Scheme::euler(1.0));
        mover
    }

    /// Gives it the material of a time.
    pub fn make_of(&mut self, material: &Material, time: f64) {
        self.density = self
            .density
            .changed_to(&self.solid, &material.density, time);
        let (settings, material) = (&material.multigrid, SolidMaterial::new(material, time));
        self.plan = Plan::new(
            &self.solid.elements,
            settings,
            material.incompressibility(&self.solid),
            time,
        );
        let is_grid = matches!(self.solid.elements, Elements::Grid(_));
        let has_levels = settings.levels.is_some() || settings.bottom_iterations.is_some();
        self.may_be_limp = self.density.mass.is_lumped() && !(is_grid && has_levels);
        if material != self.material {
            self.materials = material.pack(&self.solid);
            self.node_stiffness = material.node_stiffness(&self.solid);
            self.material = material;
        }
    }

    /// Begins a step, with no forces but those that were set on its nodes.
    pub fn begin(&mut self, state: &SolidState, scheme: Scheme) {
        self.scheme = scheme;
        self.start.copy_from_slice(&state.positions);
        for node in 0..self.start.len() {
            self.coasting[node] =
                state.velocities[node] * scheme.length + scheme.carried(state.trend(node));
            self.forces[node] = state.forces.get(node).copied().unwrap_or_default();
        }
        self.unknowns.fill(DVec3::ZERO);
        self.gradient.fill(DVec3::ZERO);
        self.pressure.clear();
        self.pulls.clear();
        self.holds.clear();
        self.stiffened_at.clear();
        self.known = None;
        self.support = Support::Free;
    }

    /// Adds the forces that would give each node this `acceleration`, times its entry of a map.
    pub fn accelerate(&mut self, acceleration: DVec3, map: Option<&[DVec3]>) {
        let (mass, weight) = (&self.density.mass, acceleration * self.density.scale);
        let (forces, shares) = (self.forces.iter_mut(), &mut self.spare[0]);
        match map {
            Some(map) => {
                fill(shares, map.len(), DVec3::ZERO);
                mass.multiply_add(1.0, map, shares);
                (forces.zip(shares)).for_each(|(force, share)| *force += weight * *share);
            }
            None => forces
                .zip(&mass.shares)
                .for_each(|(force, &share)| *force += weight * share),
        }
    }

    /// Adds forces on nodes, for this step.
    pub fn add_forces(&mut self, forces: impl IntoIterator<Item = (u32, DVec3)>) {
        for (node, force) in forces {
            self.forces[node as usize] += force;
        }
    }

    pub fn add_load(&mut self, load: &LoadDefinition, force: DVec3, pressure: f64) {
        self.add_forces(
            load.shares
                .iter()
                .map(|&(node, share)| (node, force * share)),
        );
        self.pressure
            .add(&load.faces, &load.face_mid_nodes, pressure);
    }

    /// Writes the current iterate into a state, with its trends if the next step is to look back.
    pub fn finish(&self, state: &mut SolidState, keeps_trends: bool) {
        (state.material, state.tangled) = (Some(self.material.clone()), false);
        state.density = self.density.clone();
        let spin = self.lost_spin();
        state.trends.resize(
            if keeps_trends { self.start.len() } else { 0 },
            Default::default(),
        );
        for (node, &movement) in self.unknowns.iter().enumerate() {
            let (position, before) = (self.start[node] + movement, state.velocities[node]);
            let velocity =
                self.scheme
                    .velocity(before, state.trend(node), movement - self.coasting[node]);
            state.positions[node] = position;
            state.velocities[node] = velocity + spin.map_or(DVec3::ZERO, |spin| spin.at(position));
            if keeps_trends {
                state.trends[node] = self.scheme.trend(movement, before, state.velocities[node]);
            }
        }
    }

    /// The force that holds a pinned node, on the axes along which it is held.
    pub fn reaction(&self, node: u32) -> DVec3 {
        self.gradient[node as usize]
    }

    /// Inertia's stiffness for each cubic metre.
    fn inertial_stiffness(&self) -> f64 {
        self.density.scale / self.scheme.inertial_step.powi(2)
    }

    /// About the rigid part of a move from `unknowns`; none for a clamped body.
    fn fit(&self, unknowns: &[DVec3], motion: &[DVec3]) -> Option<RigidFit> {
        let position = |node: usize| self.start[node] + unknowns[node];
        let pivot = match self.support {
            Support::Free => None,
            Support::Hinged(node) => Some(position(node as usize)),
            Support::Clamped => return None,
        };
        Some(RigidFit::new(
            &self.density.mass.weights,
            position,
            motion,
            pivot,
        ))
    }
}
