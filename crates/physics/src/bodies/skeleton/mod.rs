//! A skeleton during a step.
//!
//! Its unknowns `u` are the moves of all its nodes, and then their rotation vectors times the body's
//! radius of gyration, so that every block is a length and every gradient a force. With `c` their
//! move if nothing acted, and the inertial step `H` of the [scheme](super::Scheme), its energy is
//!
//! ```text
//! (u - c)^T M (u - c) / 2H^2 - f . u + the links' energy and dissipation
//! ```
//!
//! A sphere's inertia is the same about every axis, so `M` is diagonal and constant.

mod curve;
mod finish;
mod mover;
mod state;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{DMat3, DQuat, DVec3};
use pliant_linear::{BlockMatrix, Workspace};

pub(crate) use state::SkeletonState;

use super::{Hold, Mover, Pinned, Scheme};
use crate::reuse::{fill, refill};
use crate::rotation::{Turn, outer};
use crate::skeleton::{Link, Response, Skeleton, Strain};
use curve::Curve;

/// A held direction is a new one if the square of its free part exceeds this.
const INDEPENDENT: f64 = 1e-12;

#[derive(Debug)]
pub(crate) struct SkeletonMover {
    skeleton: Arc<Skeleton>,
    scheme: Scheme,
    start: Vec<DVec3>,
    rotations: Vec<DQuat>,
    /// Of each link, at the start.
    strains: Vec<Strain>,
    /// `M`, by block.
    masses: Vec<f64>,
    /// `c`.
    coasting: Vec<DVec3>,
    /// Forces, and moments over the radius of gyration, in world axes.
    loads: Vec<DVec3>,
    /// `f`: the loads as they act on the unknowns.
    forces: Vec<DVec3>,
    unknowns: Vec<DVec3>,
    gradient: Vec<DVec3>,
    holds: Vec<Hold>,
    /// Whether a node is fixed or pinned to the world.
    is_held: bool,
    /// The only such node, if it is held on every axis and free to turn.
    pivot: Option<usize>,
    curve: Curve,
    hessian: BlockMatrix,
    /// Each node at the iterate that was last evaluated, assembled or finished.
    attitudes: Vec<Attitude>,
    /// For each block, a move that meets its holds, and the projector onto what they leave free.
    given: Vec<DVec3>,
    frees: Vec<DMat3>,
    room: Mutex<(Vec<DVec3>, Workspace)>,
}

/// A node at an iterate.
#[derive(Clone, Copy, Debug)]
struct Attitude {
    rotation: DQuat,
    /// Takes a change of its second block to a small turn in world axes.
    chart: DMat3,
}

impl SkeletonMover {
    pub fn new(skeleton: &Arc<Skeleton>) -> Self {
        let nodes = &skeleton.definition.nodes;
        let turning = (nodes.iter()).map(|node| node.inertia() / skeleton.radius.powi(2));
        let zeros = vec![DVec3::ZERO; 2 * nodes.len()];
        Self {
            skeleton: Arc::clone(skeleton),
            scheme: Scheme::euler(1.0),
            start: vec![DVec3::ZERO; nodes.len()],
            rotations: Vec::new(),
            strains: Vec::new(),
            masses: nodes.iter().map(|node| node.mass).chain(turning).collect(),
            coasting: zeros.clone(),
            loads: zeros.clone(),
            forces: zeros.clone(),
            unknowns: zeros.clone(),
            gradient: zeros,
            holds: Vec::new(),
            is_held: false,
            pivot: None,
            curve: Curve::new(skeleton),
            hessian: BlockMatrix::zeros(Arc::clone(&skeleton.pattern)),
            attitudes: Vec::new(),
            given: Vec::new(),
            frees: Vec::new(),
            room: Mutex::default(),
        }
    }

    /// Begins a step, with the loads that were set on its nodes and those of an `acceleration`.
    pub fn begin(
        &mut self,
        state: &SkeletonState,
        scheme: Scheme,
        acceleration: impl Fn(usize) -> DVec3,
    ) {
        let (nodes, count, lever) = (&state.nodes, self.start.len(), self.skeleton.radius);
        self.scheme = scheme;
        self.start.copy_from_slice(&nodes.positions);
        self.rotations.clone_from(&nodes.rotations);
        self.strains.clear();
        self.strains.extend(state.strains());
        for (node, &[moving, turning]) in state.trends.iter().enumerate() {
            let coast = |rate: DVec3, trend| rate * scheme.length + scheme.carried(trend);
            self.coasting[node] = coast(nodes.velocities[node], moving);
            self.coasting[count + node] = coast(nodes.angular_velocities[node], turning) * lever;
            self.loads[node] = nodes.forces[node] + acceleration(node) * self.masses[node];
            self.loads[count + node] = nodes.moments[node] / lever;
        }
        self.gradient.fill(DVec3::ZERO);
    }

    /// Adds a force and a moment on a node, for this step.
    pub fn add_load(&mut self, node: u32, force: DVec3, moment: DVec3) {
        self.loads[node as usize] += force;
        self.loads[self.start.len() + node as usize] += moment / self.skeleton.radius;
    }

    /// Holds nodes, and makes the first guess. `falling` says that the body touches nothing.
    pub fn guess(&mut self, fixed: &[bool], pinned: &[Pinned], falling: bool) {
        self.hold(fixed, pinned);
        let (given, count) = (&self.given, self.start.len());
        let key = (self.scheme.inertial_step, &self.holds[..]);
        self.curve.prepare(&self.skeleton, key);
        // The guess follows the pins as a whole, unless fixed nodes keep it back.
        let mut shift = DVec3::ZERO;
        if !self.is_held && falling {
            shift = self.loads[..count].iter().sum::<DVec3>() * self.scales().inertial_compliance;
        } else if self.is_held && !fixed.contains(&true) {
            let miss = |pin: &Pinned| {
                pin.axes * (given[pin.node as usize] - self.coasting[pin.node as usize])
            };
            let counts: DVec3 = pinned.iter().map(|pin| pin.axes).sum();
            shift = pinned.iter().map(miss).sum::<DVec3>() / counts.max(DVec3::ONE);
        }
        // The gradient is still zero.
        let mut guess = std::mem::take(&mut self.unknowns);
        self.advance(&self.gradient, &self.coasting, 1.0, &mut guess);
        guess[..count].iter_mut().for_each(|own| *own += shift);
        for &(block, free) in &self.holds {
            let block = block as usize;
            guess[block] = given[block] + free * (guess[block] - given[block]);
        }
        self.forces.copy_from_slice(&self.loads);
        self.unknowns = guess;
    }

    fn hold(&mut self, fixed: &[bool], pinned: &[Pinned]) {
        let (given, frees) = (&mut self.given, &mut self.frees);
        let freedom = self.skeleton.freedom().into_iter();
        let of_node = |free: DMat3| fixed.iter().map(move |&own| free * f64::from(!own));
        refill(frees, freedom.flat_map(of_node));
        // Loads that can move nothing would only blunt the test of balance.
        for (block, &free) in frees.iter().enumerate() {
            self.loads[block] = free * self.loads[block];
        }
        fill(given, frees.len(), DVec3::ZERO);
        for pin in pinned {
            let node = pin.node as usize;
            for axis in (0..3).filter(|&axis| pin.axes[axis] > 0.0) {
                let way = frees[node].col(axis);
                if way[axis] > INDEPENDENT {
                    let miss = (pin.target - self.start[node] - given[node])[axis];
                    given[node] += way * (miss / way[axis]);
                    frees[node] -= outer(way, way / way[axis]);
                }
            }
            if frees[node].abs_diff_eq(DMat3::ZERO, 1e-3) {
                frees[node] = DMat3::ZERO;
            }
        }
        let has_fixed = fixed.contains(&true);
        self.is_held = has_fixed || !pinned.is_empty();
        self.pivot = (pinned.first().map(|pin| pin.node as usize)).filter(|&node| {
            let is_alone = pinned.iter().all(|pin| pin.node as usize == node);
            !has_fixed && is_alone && frees[node] == DMat3::ZERO
        });
        self.holds.clear();
        (self.holds).extend(
            (0..)
                .zip(frees.iter().copied())
                .filter(|own| own.1 != DMat3::IDENTITY),
        );
    }

    /// Where a node is at the current iterate.
    pub fn position(&self, node: u32) -> DVec3 {
        self.start[node as usize] + self.unknowns[node as usize]
    }

    /// The force that holds a pinned node, on the axes along which it is held.
    pub fn reaction(&self, node: u32) -> DVec3 {
        self.gradient[node as usize]
    }

    /// The furthest that the current iterate turns a node which links take hold of, rad.
    pub fn greatest_node_turn(&self) -> f64 {
        let turns = self.unknowns[self.start.len()..].iter();
        let bound = turns.zip(&self.skeleton.is_bound).filter(|own| *own.1);
        bound.map(|own| own.0.length()).fold(0.0, f64::max) / self.skeleton.radius
    }

    fn find_attitudes(&mut self, unknowns: &[DVec3]) {
        let turns = unknowns[self.start.len()..].iter().zip(&self.rotations);
        let scale = self.skeleton.radius.recip();
        let attitude = |(&turn, &start): (&DVec3, &DQuat)| Attitude {
            rotation: DQuat::from_scaled_axis(turn * scale) * start,
            chart: Turn::new(turn * scale).jacobian() * scale,
        };
        refill(&mut self.attitudes, turns.map(attitude));
    }

    fn room(&self) -> MutexGuard<'_, (Vec<DVec3>, Workspace)> {
        self.room.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn span(&self, link: &Link, unknowns: &[DVec3]) -> DVec3 {
        let [a, b] = link.nodes;
        (self.start[b] - self.start[a]) + (unknowns[b] - unknowns[a])
    }

    fn respond(&self, index: usize, unknowns: &[DVec3]) -> Response {
        let link = &self.skeleton.links[index];
        link.respond(
            self.span(link, unknowns),
            link.nodes.map(|node| self.attitudes[node].rotation),
            Some((&self.strains[index], self.viscosity())),
        )
    }

    fn viscosity(&self) -> f64 {
        self.skeleton.definition.damping_time / self.scheme.viscous_step()
    }

    /// Inertia's stiffness for each kilogram.
    fn inertial_stiffness(&self) -> f64 {
        self.scheme.inertial_step.powi(-2)
    }
}
