//! Newton directions for an island of limp solids and rigid bodies.
//!
//! Inertia holds a limp solid's nodes about as firmly as their neighbours do. So sweeps of Gauss-Seidel
//! are a good preconditioner, once the constraints' springs are in their diagonal whole, and single precision is enough
//! for the few digits that a direction needs. Nothing is kept from one solve to the next.

mod web;

use glam::{DMat3, DVec3};
use pliant_linear::split::{Half, Inverses, Parts, Single, Split, narrow, widen};
use pliant_linear::{End, block_size};

use super::direction::Target;
use super::system::System;
use crate::StepReport;
use crate::bodies::{AnyMover, loosened};
use crate::reuse::fill;
use web::Web;

/// If this many iterations are not enough, the island is not as limp as it seemed.
const PATIENCE: usize = 1000;
/// A spring on one node goes into its block if it is at most this many times as stiff.
const MOST_FOLDED: f64 = 1e3;
/// Threads share the products of an island with this many blocks.
const SHARED_BLOCKS: usize = 400;

const UNCHANGED: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct Limp {
    diagonal: Diagonal,
    inverses: Inverses,
    /// The rows that may be in the web.
    woven: Vec<u32>,
    web: Web,
    split: Split,
}

impl Limp {
    pub fn restart(&mut self) {
        self.web.restart();
    }

    /// None if the preconditioner is not positive definite.
    pub fn solve(
        &mut self,
        system: &System,
        target: Target,
        direction: &mut [DVec3],
        work: &mut StepReport,
    ) -> Option<End> {
        self.prepare(system)?;
        let (nodes, web) = self.web.parts();
        let parts = &mut Equations {
            system,
            target,
            web,
        };
        let rhs = (&system.residual[..], 10_f64.powf(target.digits));
        let outcome = (self.split).solve((parts, &self.inverses, nodes), rhs, direction, PATIENCE);
        super::system::release(&system.holds, direction);
        work.linear_iterations += outcome.iterations;
        Some(outcome.end)
    }

    fn prepare(&mut self, system: &System) -> Option<()> {
        let Self {
            diagonal,
            inverses,
            woven,
            web,
            ..
        } = self;
        inverses.resize(system.size());
        for member in &system.members {
            if let Some(solid) = member.mover.solid() {
                inverses.copy(member.blocks.clone(), solid.inverses()?);
            }
        }
        diagonal.changed.clear();
        fill(&mut diagonal.places, system.size(), UNCHANGED);
        for &(block, stiffness) in &system.swing {
            *diagonal.change(system, block) += stiffness;
        }
        woven.clear();
        for (row, index) in system.rows.iter().zip(0..) {
            let is_soft =
                |node| row.penalty <= MOST_FOLDED * block_size(Diagonal::of_body(system, node));
            match (row.stencil.weights(), row.stencil.levers()) {
                ([_], []) if row.is_slack() => {}
                (&[(node, weight)], []) if is_soft(node) => {
                    *diagonal.change(system, node) += row.stiffness() * (weight * weight);
                }
                _ => woven.push(index),
            }
        }
        web.factor(system, woven, |node| diagonal.block(system, node))?;
        for &(node, free) in &system.holds {
            let block = diagonal.change(system, node);
            *block = loosened(*block, free);
        }
        let is_positive =
            (diagonal.changed.iter()).all(|(node, block)| inverses.set(*node as usize, block));
        // A solid is held along the world's axes, and a rigid body is in the web.
        (system.holds.iter())
            .for_each(|&(node, free)| inverses.hold(node as usize, free * DVec3::ONE));
        (web.parts().0.iter()).for_each(|&node| inverses.clear(node as usize));
        is_positive.then_some(())
    }
}

/// The blocks on an island's diagonal, most of which are their bodies' own.
#[derive(Debug, Default)]
struct Diagonal {
    changed: Vec<(u32, DMat3)>,
    /// Of each block among those.
    places: Vec<u32>,
}

impl Diagonal {
    fn of_body(system: &System, node: u32) -> DMat3 {
        let (members, node) = (&system.members, node as usize);
        let member = &members[members.partition_point(|own| own.blocks.end <= node)];
        match &*member.mover {
            AnyMover::Solid(solid) => solid.diagonal()[node - member.blocks.start],
            mover => mover.matrix().diagonal(node - member.blocks.start),
        }
    }

    fn block(&self, system: &System, node: u32) -> DMat3 {
        let changed = self.changed.get(self.places[node as usize] as usize);
        changed.map_or_else(|| Self::of_body(system, node), |own| own.1)
    }

    fn change(&mut self, system: &System, node: u32) -> &mut DMat3 {
        let place = &mut self.places[node as usize];
        if *place == UNCHANGED {
            *place = self.changed.len() as u32;
            self.changed.push((node, Self::of_body(system, node)));
        }
        &mut self.changed[*place as usize].1
    }
}

struct Equations<'a, 'b, W> {
    system: &'a System<'b>,
    target: Target<'a>,
    web: W,
}

impl<W> Equations<'_, '_, W> {
    fn release(&self, vector: &mut [Single]) {
        for &(block, free) in &self.system.holds {
            vector[block as usize] = narrow(free * widen(vector[block as usize]));
        }
    }
}

impl<W: FnMut(&mut [DVec3])> Parts for Equations<'_, '_, W> {
    fn sweep(
        &mut self,
        half: Half,
        inverses: Option<&Inverses>,
        x: &mut [Single],
        product: &mut [Single],
    ) {
        let is_shared = x.len() >= SHARED_BLOCKS;
        (self.system).for_members(is_shared, [x, &mut *product], |member, [x, product]| {
            let window = inverses.map(|own| own.window(member.blocks.clone()));
            match member.mover.solid().and_then(|solid| solid.swept()) {
                Some(couplings) => couplings.sweep(half, window, x, product),
                None => product.fill([0.0; 4]),
            }
        });
        self.release(product);
    }

    fn couple(&mut self, x: &[Single], product: &mut [Single]) {
        let mut solids = self
            .system
            .members
            .iter()
            .filter_map(|own| own.mover.solid());
        if solids.all(|solid| solid.swept().is_some()) {
            return;
        }
        let is_shared = x.len() >= SHARED_BLOCKS;
        (self.system).for_members(is_shared, [&mut *product], |member, [product]| {
            if let Some(solid) = member.mover.solid().filter(|own| own.swept().is_none()) {
                solid.couple(&x[member.blocks.clone()], product);
            }
        });
        self.release(product);
    }

    fn solve_web(&mut self, values: &mut [DVec3]) {
        (self.web)(values);
    }

    fn excess(&mut self, residual: &[DVec3]) -> f64 {
        self.target.balance.measure(self.system, residual) / self.target.residual
    }
}
