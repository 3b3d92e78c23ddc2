//! One linearly implicit step of a skeleton, at a fixed cost.
//!
//! The nodes repeat their last move, turned with the body, and are then corrected by
//!
//! ```text
//! d = A^-1 (f - M a - gradient of the links' energy)        A = M / h^2 + H
//! ```
//!
//! which is a Newton iteration of the world's backward Euler step `h`. A straight guess would stretch a
//! turning body, and the least error in `A` would make motion of such forces in a stiff one. A small `A` is factored in
//! every tick. A large one is kept, and turned with each node: `R A R^T`. That only changes how fast
//! rest is reached, never where it is. If the links are stiffer than `A`, as in a membrane that grows
//! taut, `d` is cut to the point of balance along it, and after a deep cut `A` is factored again.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use pliant_linear::{
    Analysis, BlockMatrix, Cholesky, NotPositiveDefinite, Pattern, Workspace, block_size,
    cheaper_order, dot,
};

use super::TICK;
use super::loads::Loads;
use crate::Nodes;
use crate::bodies::SkeletonState;
use crate::skeleton::{Link, Strain};

/// A factor of up to this many operations is renewed in every tick...
const SMALL_FLOPS: f64 = 1.5e6;
/// ...and any other once a step is cut to less than this share, unless its moves are only round-off.
const DEEP_CUT: f64 = 0.7;
const ROUND_OFF: f64 = 1e-9;

/// Vectors have two rows for each node: its move, and its turn.
pub(super) struct Stepper {
    /// As they will be if nothing more is [applied](Self::apply).
    pub nodes: Nodes,
    pub radii: Vec<f64>,
    /// Where the nodes were when the tick began.
    pub start: Vec<DVec3>,
    pub links: Vec<Link>,
    /// When the tick began.
    strains: Vec<Strain>,
    /// The damping time over `h`.
    viscosity: f64,
    /// `M / h^2`.
    pub inertia: Vec<f64>,
    loads: Loads,
    matrix: BlockMatrix,
    factor: Cholesky,
    is_small: bool,
    is_stale: bool,
    workspace: Workspace,
    /// The inverse of each node's rotation when `A` was factored, and `R`.
    unturned: Vec<DQuat>,
    turns: Vec<DMat3>,
    residual: Vec<DVec3>,
    direction: Vec<DVec3>,
}

impl Stepper {
    /// None if the links are too stiff for their nodes to be factored.
    pub fn new(state: &SkeletonState, loads: Loads) -> Option<Self> {
        let (skeleton, nodes) = (&state.skeleton.definition, &state.nodes);
        let links = state.skeleton.links.clone();
        let masses = (skeleton.nodes.iter()).flat_map(|node| [node.mass, node.inertia()]);
        let inertia = Vec::from_iter(masses.map(|mass| mass / (TICK * TICK)));
        // As in the coupling, less damping than this would let the device draw energy.
        let viscosity = (skeleton.damping_time / TICK).max(1.0);
        let couplings = links.iter().flat_map(|link| blocks(link, &loads.freedoms));
        let pattern = Arc::new(Pattern::new(inertia.len(), couplings.map(|own| own.1)));
        let analysis = Analysis::new(Arc::clone(&pattern), &cheaper_order(&pattern).0);
        let zeros = vec![DVec3::ZERO; inertia.len()];
        let mut stepper = Self {
            is_small: analysis.factor_flops() <= SMALL_FLOPS,
            is_stale: false,
            matrix: BlockMatrix::zeros(pattern),
            nodes: nodes.clone(),
            radii: skeleton.nodes.iter().map(|node| node.radius).collect(),
            start: nodes.positions.clone(),
            strains: state.strains().collect(),
            links,
            viscosity,
            inertia,
            loads,
            factor: Cholesky::new(Arc::new(analysis)),
            workspace: Workspace::default(),
            unturned: nodes.rotations.clone(),
            turns: vec![DMat3::IDENTITY; nodes.positions.len()],
            residual: zeros.clone(),
            direction: zeros.clone(),
        };
        stepper.refactor().ok()?;
        // The first solve sizes the workspace.
        stepper.solve([&mut zeros.clone(), &mut zeros.clone(), &mut zeros.clone()]);
        Some(stepper)
    }

    /// Factors `A` where the nodes are.
    fn refactor(&mut self) -> Result<(), NotPositiveDefinite> {
        let (pattern, freedoms) = (Arc::clone(self.matrix.pattern()), &self.loads.freedoms);
        let entries = self.matrix.blocks_mut();
        entries.fill(DMat3::ZERO);
        for (link, strain) in self.links.iter().zip(&self.strains) {
            let (span, rotations) = ends(link, &self.nodes);
            let response = link.respond(span, rotations, Some((strain, self.viscosity)));
            let hessian = response.hessian(true);
            for ([i, j], [a, b]) in blocks(link, freedoms) {
                if let Some(slot) = pattern.slot(a, b) {
                    entries[slot] +=
                        freedoms[a as usize] * hessian.block(i, j) * freedoms[b as usize];
                }
            }
        }
        for (row, (&mass, &free)) in self.inertia.iter().zip(freedoms).enumerate() {
            let block = &mut entries[pattern.row(row).start];
            *block += DMat3::IDENTITY * mass + (DMat3::IDENTITY - free) * block_size(*block);
        }
        for (own, rotation) in self.unturned.iter_mut().zip(&self.nodes.rotations) {
            *own = rotation.conjugate();
        }
        self.turns.fill(DMat3::IDENTITY);
        self.factor.factor(&self.matrix, &mut self.workspace)
    }

    pub fn rows(&self) -> usize {
        self.inertia.len()
    }

    /// Takes the step under its own loads, and these.
    pub fn step(&mut self, extra: impl Fn(usize) -> DVec3) -> Result<(), NotPositiveDefinite> {
        for (link, strain) in self.links.iter().zip(&mut self.strains) {
            let (span, rotations) = ends(link, &self.nodes);
            *strain = link.strain(span, rotations).wound_near(strain.twist);
        }
        self.coast();
        if self.is_small || self.is_stale {
            self.refactor()?;
        }
        self.balance(&extra);
        let mut direction = std::mem::take(&mut self.direction);
        direction.copy_from_slice(&self.residual);
        self.solve([&mut direction]);
        let before = dot(&direction, &self.residual);
        self.apply(&direction, 1.0);
        self.balance(&extra);
        let after = dot(&direction, &self.residual);
        self.is_stale = false;
        if after < 0.0 && before > 0.0 {
            let kept = before / (before - after);
            self.apply(&direction, kept - 1.0);
            let mut shifts = direction.iter().step_by(2).zip(&self.radii);
            self.is_stale = kept < DEEP_CUT
                && shifts.any(|(shift, radius)| shift.length() > ROUND_OFF * radius);
        }
        self.direction = direction;
        Ok(())
    }

    /// Replaces forces by the moves that they cause within the tick.
    pub fn solve<const N: usize>(&mut self, mut vectors: [&mut [DVec3]; N]) {
        for (row, own) in vectors
            .iter_mut()
            .flat_map(|rows| rows.iter_mut().enumerate())
        {
            *own = self.turns[row / 2].transpose() * (self.loads.freedoms[row] * *own);
        }
        (self.factor).solve_each(
            vectors.each_mut().map(|rows| &mut **rows),
            &mut self.workspace,
        );
        for (row, own) in vectors
            .iter_mut()
            .flat_map(|rows| rows.iter_mut().enumerate())
        {
            *own = self.loads.freedoms[row] * (self.turns[row / 2] * *own);
        }
    }

    /// Adds a multiple of some moves to this tick's.
    pub fn apply(&mut self, moves: &[DVec3], scale: f64) {
        let nodes = &mut self.nodes;
        for (node, rows) in moves.as_chunks::<2>().0.iter().enumerate() {
            let [shift, turn] = [rows[0] * scale, rows[1] * scale];
            nodes.positions[node] += shift;
            nodes.rotations[node] = turned(nodes.rotations[node], turn);
            nodes.velocities[node] += shift / TICK;
            nodes.angular_velocities[node] += turn / TICK;
            nodes.accelerations[node] += shift / (TICK * TICK);
            nodes.angular_accelerations[node] += turn / (TICK * TICK);
        }
    }

    fn coast(&mut self) {
        let nodes = &mut self.nodes;
        self.start.copy_from_slice(&nodes.positions);
        let weights = || self.inertia.iter().step_by(2);
        let spins = nodes.angular_velocities.iter().zip(weights());
        let spin =
            spins.map(|(&own, &weight)| own * weight).sum::<DVec3>() / weights().sum::<f64>();
        let turn = DMat3::from_quat(turned(DQuat::IDENTITY, spin * TICK));
        nodes.angular_accelerations.fill(DVec3::ZERO);
        for (node, [moving, turning]) in self.loads.freedoms.as_chunks().0.iter().enumerate() {
            let (velocity, spin) = (
                *moving * nodes.velocities[node],
                *turning * nodes.angular_velocities[node],
            );
            let guess = *moving * (turn * velocity);
            (nodes.velocities[node], nodes.angular_velocities[node]) = (guess, spin);
            nodes.accelerations[node] = (guess - velocity) / TICK;
            nodes.positions[node] += guess * TICK;
            nodes.rotations[node] = turned(nodes.rotations[node], spin * TICK);
            self.turns[node] = DMat3::from_quat(nodes.rotations[node] * self.unturned[node]);
        }
    }

    /// Finds the force that is left over on each row.
    fn balance(&mut self, extra: &impl Fn(usize) -> DVec3) {
        for (row, own) in self.residual.iter_mut().enumerate() {
            let accelerations = [&self.nodes.accelerations, &self.nodes.angular_accelerations];
            let inertial = accelerations[row % 2][row / 2] * (self.inertia[row] * TICK * TICK);
            *own = self.loads.forces[row] + extra(row) - inertial;
        }
        for (link, strain) in self.links.iter().zip(&self.strains) {
            let (span, rotations) = ends(link, &self.nodes);
            let response = link.respond(span, rotations, Some((strain, self.viscosity)));
            let (rows, forces) = (rows_of(link), response.gradient());
            for at in 0..4 {
                self.residual[rows[at] as usize] -= forces[at];
            }
        }
    }
}

/// Cayley's form, which agrees with the exponential to the second order.
fn turned(rotation: DQuat, turn: DVec3) -> DQuat {
    (DQuat::from_vec4((turn * 0.5).extend(1.0)) * rotation).normalize()
}

#[inline(always)]
fn ends(link: &Link, nodes: &Nodes) -> (DVec3, [DQuat; 2]) {
    let [a, b] = link.nodes;
    let span = nodes.positions[b] - nodes.positions[a];
    (span, [nodes.rotations[a], nodes.rotations[b]])
}

#[inline(always)]
fn rows_of(link: &Link) -> [u32; 4] {
    let [a, b] = [2 * link.nodes[0] as u32, 2 * link.nodes[1] as u32];
    [a, a + 1, b, b + 1]
}

/// A link's blocks of `A`, by their places in its Hessian and their rows. What is held is coupled to
/// nothing.
fn blocks(link: &Link, freedoms: &[DMat3]) -> impl Iterator<Item = ([usize; 2], [u32; 2])> {
    let rows = rows_of(link);
    let all = (0..16).map(move |at| ([at / 4, at % 4], [rows[at / 4], rows[at % 4]]));
    let is_free = move |row: u32| freedoms[row as usize] != DMat3::ZERO;
    all.filter(move |&(_, [a, b])| a <= b && is_free(a) && is_free(b))
}
