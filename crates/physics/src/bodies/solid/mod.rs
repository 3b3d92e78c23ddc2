//! A solid during a step.
//!
//! Its unknowns are the nodes' displacements `u`. With `c` their move if nothing acted, and the
//! inertial step `H` of the [scheme](super::Scheme), its energy is
//!
//! ```text
//! (u - c)^T M (u - c) / 2H^2 - f . u + strain energy + dissipation + the work against pressure
//! ```

mod guess;
mod mover;
mod pressure;
mod spin;
mod state;

use std::sync::Arc;

use glam::DVec3;

pub(crate) use guess::Pinned;
pub(crate) use state::{SolidMaterial, SolidState};

use super::{Hold, RigidFit, Scheme};
use crate::elasticity::{ElementMaterial, Materials, Scratch, Tangent};
use crate::model::Solid;
use crate::{LoadDefinition, Material, MaterialModel};
use pressure::Pressure;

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
    scheme: Scheme,
    start: Vec<DVec3>,
    /// `c`.
    coasting: Vec<DVec3>,
    /// `f`.
    forces: Vec<DVec3>,
    pressure: Pressure,
    unknowns: Vec<DVec3>,
    gradient: Vec<DVec3>,
    holds: Vec<Hold>,
    support: Support,
    tangent: Tangent,
    /// Whether the tangent was made positive definite, and so leaves the pressure out.
    projected: bool,
    scratch: Scratch,
    /// Room for `u - c`, and for the inertial forces.
    spare: [Vec<DVec3>; 2],
}

impl SolidMover {
    pub fn new(solid: Arc<Solid>, material: SolidMaterial) -> Self {
        let zeros = vec![DVec3::ZERO; solid.rest.len()];
        Self {
            materials: material.pack(&solid),
            tangent: Tangent::new(&solid.elements),
            solid,
            material,
            scheme: Scheme::euler(1.0),
            start: zeros.clone(),
            coasting: zeros.clone(),
            forces: zeros.clone(),
            pressure: Pressure::default(),
            unknowns: zeros.clone(),
            gradient: zeros.clone(),
            holds: Vec::new(),
            support: Support::Free,
            projected: false,
            scratch: Scratch::default(),
            spare: [zeros.clone(), zeros],
        }
    }

    pub fn made_of(solid: &Arc<Solid>, material: &Material) -> Self {
        Self::new(Arc::clone(solid), SolidMaterial::new(material, 0.0))
    }

    /// A weightless stand-in of this `mass`, at the start of a step of one second. It is stiff
    /// enough to shift rather than deform, wherever there is room.
    pub fn stand_in(solid: &Arc<Solid>, state: &SolidState, mass: f64) -> Self {
        let element = ElementMaterial {
            lambda: 0.0,
            mu: 1e3 * mass / solid.radius,
            damping_time: 0.0,
        };
        let material = SolidMaterial {
            model: MaterialModel::Corotated,
            element,
            density: mass / solid.mass.volume,
        };
        let mut mover = Self::new(Arc::clone(solid), material);
        mover.begin(state, Scheme::euler(1.0), material, DVec3::ZERO);
        mover
    }

    /// Begins a step, with a force that would give a free body this `acceleration`.
    pub fn begin(
        &mut self,
        state: &SolidState,
        scheme: Scheme,
        material: SolidMaterial,
        acceleration: DVec3,
    ) {
        if material != self.material {
            (self.material, self.materials) = (material, material.pack(&self.solid));
        }
        self.scheme = scheme;
        self.start.copy_from_slice(&state.positions);
        for (node, &volume) in self.solid.mass.shares.iter().enumerate() {
            self.coasting[node] =
                state.velocities[node] * scheme.length + scheme.carried(state.trend(node));
            let set = state.forces.get(node).copied().unwrap_or_default();
            self.forces[node] = acceleration * (volume * material.density) + set;
        }
        self.unknowns.fill(DVec3::ZERO);
        self.gradient.fill(DVec3::ZERO);
        self.pressure.clear();
        self.holds.clear();
        self.support = Support::Free;
    }

    pub fn add_load(&mut self, load: &LoadDefinition, force: DVec3, pressure: f64) {
        for &(node, share) in &load.shares {
            self.forces[node as usize] += force * share;
        }
        self.pressure
            .add(&load.faces, &load.face_mid_nodes, pressure);
    }

    /// Writes the current iterate into a state, with its trends if the next step is to look back.
    pub fn finish(&self, state: &mut SolidState, keeps_trends: bool) {
        (state.material, state.tangled) = (Some(self.material), false);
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
        self.material.density / self.scheme.inertial_step.powi(2)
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
            &self.solid.mass.weights,
            position,
            motion,
            pivot,
        ))
    }
}
