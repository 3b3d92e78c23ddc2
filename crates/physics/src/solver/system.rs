//! An island's unknowns, energy and residual, gathered in one place.

use std::ops::Range;

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::row::Row;
use super::{Group, Tie};
use crate::bodies::{AnyMover, Evaluation, Hold};
use crate::rotation::{outer, positive_part};

/// The fewest blocks, outside an island's largest body, for which it pays to share bodies between threads.
const SHARED_BLOCKS: usize = 200;

/// A moving body of an island.
#[derive(Debug)]
pub(super) struct Member<'a> {
    pub body: usize,
    pub mover: &'a mut AnyMover,
    pub blocks: Range<usize>,
}

/// The bodies' own energy at one set of unknowns.
#[derive(Debug, Default)]
pub(super) struct Iterate {
    pub unknowns: Vec<DVec3>,
    pub gradient: Vec<DVec3>,
    /// By member.
    pub evaluations: Vec<Evaluation>,
}

impl Iterate {
    pub fn evaluate(&mut self, members: &mut [Member]) {
        self.gradient.resize(self.unknowns.len(), DVec3::ZERO);
        let evaluate = |(member, gradient): (&mut Member, &mut [DVec3])| {
            member
                .mover
                .evaluate(&self.unknowns[member.blocks.clone()], gradient)
        };
        let (is_shared, sizes) = (
            is_shared(members),
            members.iter().map(|own| own.blocks.len()),
        );
        let gradients = parts(sizes, &mut self.gradient);
        if is_shared {
            (members.par_iter_mut().zip(gradients).map(evaluate))
                .collect_into_vec(&mut self.evaluations);
        } else {
            self.evaluations.clear();
            self.evaluations
                .extend(members.iter_mut().zip(gradients).map(evaluate));
        }
    }

    pub fn energy(&self) -> f64 {
        self.evaluations.iter().map(|each| each.energy).sum()
    }
}

/// The rows of one group.
#[derive(Debug)]
pub(super) struct Span {
    pub rows: Range<usize>,
    /// Each side's member; none for a collider.
    pub members: [Option<usize>; 2],
    pub bodies: [usize; 2],
    pub tie: Option<Tie>,
}

#[derive(Debug)]
pub(super) struct System<'a> {
    pub members: Vec<Member<'a>>,
    pub spans: Vec<Span>,
    pub rows: Vec<Row>,
    /// By the island's blocks, ascending.
    pub holds: Vec<Hold>,
    pub current: Iterate,
    /// The gradient of the whole energy, held blocks included.
    pub gradient: Vec<DVec3>,
    /// The force left over in the free directions: minus the gradient there.
    pub residual: Vec<DVec3>,
    /// The stiffness that forces on a rigid body's arms give to its rotation block.
    pub swing: Vec<(u32, DMat3)>,
}

impl<'a> System<'a> {
    /// Gathers bodies, given in ascending order, and the groups between them.
    pub fn new(movers: Vec<(usize, &'a mut AnyMover)>, groups: &[&mut Group]) -> Self {
        let (mut current, mut holds) = (Iterate::default(), Vec::new());
        let mut members = Vec::with_capacity(movers.len());
        for (body, mover) in movers {
            let first = current.unknowns.len();
            current.unknowns.extend_from_slice(mover.unknowns());
            holds.extend(
                mover
                    .holds()
                    .iter()
                    .map(|&(block, free)| (block + first as u32, free)),
            );
            let blocks = first..current.unknowns.len();
            members.push(Member {
                body,
                mover,
                blocks,
            });
        }
        let (mut spans, mut rows) = (Vec::new(), Vec::new());
        for group in groups {
            let sides = group
                .bodies
                .map(|body| members.binary_search_by_key(&body, |m| m.body).ok());
            let blocks =
                sides.map(|side| side.map_or(0..0, |member| members[member].blocks.clone()));
            let first = rows.len();
            rows.extend(
                group
                    .constraints
                    .iter()
                    .map(|each| Row::new(each.clone(), blocks.clone())),
            );
            spans.push(Span {
                rows: first..rows.len(),
                members: sides,
                bodies: group.bodies,
                tie: group.tie,
            });
        }
        current.evaluate(&mut members);
        rows.iter_mut()
            .for_each(|row| row.move_to(&current.unknowns));
        let (gradient, residual, swing) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            members,
            spans,
            rows,
            holds,
            current,
            gradient,
            residual,
            swing,
        }
    }

    pub fn size(&self) -> usize {
        self.current.unknowns.len()
    }

    /// Renews the bodies' forces that have no potential.
    pub fn renew(&mut self) {
        let mut renewed = false;
        for member in &mut self.members {
            renewed |= member
                .mover
                .renew(&self.current.unknowns[member.blocks.clone()]);
        }
        if renewed {
            self.current.evaluate(&mut self.members);
        }
    }

    /// Brings the constraints' forces, the gradient and the residual up to date.
    pub fn respond(&mut self) {
        self.gradient.clone_from(&self.current.gradient);
        for row in &mut self.rows {
            row.force = row.respond(row.relative).1;
            row.stencil.scatter(-row.force, &mut self.gradient);
        }
        self.residual.clear();
        self.residual
            .extend(self.gradient.iter().map(|&part| -part));
        release(&self.holds, &mut self.residual);
    }

    /// Brings the Hessian up to date; `projected` makes it positive definite.
    pub fn assemble(&mut self, projected: bool) {
        let assemble = |member: &mut Member| {
            member
                .mover
                .assemble(&self.current.unknowns[member.blocks.clone()], projected)
        };
        match is_shared(&self.members) {
            true => self.members.par_iter_mut().for_each(assemble),
            false => self.members.iter_mut().for_each(assemble),
        }
        self.rows.iter_mut().for_each(Row::stiffen);
        let mut swing = vec![DMat3::ZERO; self.members.len()];
        for span in &self.spans {
            for (side, sign) in [(0, 1.0), (1, -1.0)] {
                let Some(member) = span.members[side] else {
                    continue;
                };
                let unknowns = &self.current.unknowns[self.members[member].blocks.clone()];
                for row in &self.rows[span.rows.clone()] {
                    if let Some(arm) = row.constraint.sites[side].swinging_arm(unknowns) {
                        let second = row.sides(&self.current.unknowns)[1];
                        let force = row.constraint.in_world(row.force, second) * sign;
                        let symmetric = (outer(force, arm) + outer(arm, force)) * 0.5;
                        swing[member] += DMat3::IDENTITY * force.dot(arm) - symmetric;
                    }
                }
            }
        }
        self.swing.clear();
        let swinging = self
            .members
            .iter()
            .zip(swing)
            .filter(|(_, swing)| *swing != DMat3::ZERO);
        self.swing.extend(
            swinging.map(|(member, swing)| (member.blocks.start as u32 + 1, positive_part(swing))),
        );
    }

    /// Brings the bodies' matrices up to date, after `assemble`.
    pub fn prepare_matrices(&mut self, projected: bool) {
        for member in &mut self.members {
            member
                .mover
                .prepare_matrix(&self.current.unknowns[member.blocks.clone()], projected);
        }
    }

    /// Overwrites `product` with the Hessian, the constraints' springs aside, times `x`.
    pub fn multiply_bodies(&self, x: &[DVec3], product: &mut [DVec3]) {
        let multiply = |(member, product): (&Member, &mut [DVec3])| {
            product.fill(DVec3::ZERO);
            member
                .mover
                .multiply_add(&x[member.blocks.clone()], product);
        };
        if is_shared(&self.members) {
            let products = parts(self.members.iter().map(|own| own.blocks.len()), product);
            self.members.par_iter().zip(products).for_each(multiply);
        } else {
            (self.members.iter()).for_each(|own| multiply((own, &mut product[own.blocks.clone()])));
        }
        for &(block, stiffness) in &self.swing {
            product[block as usize] += stiffness * x[block as usize];
        }
    }

    /// Overwrites `product` with the Hessian times `x`, in the free directions.
    pub fn multiply(&self, x: &[DVec3], product: &mut [DVec3]) {
        self.multiply_bodies(x, product);
        for row in self.rows.iter().filter(|row| !row.is_slack()) {
            row.stencil
                .scatter(row.resist(row.stencil.apply(x)), product);
        }
        release(&self.holds, product);
    }

    /// Hands the iterate back to the bodies, and the forces and penalties to the groups.
    pub fn commit(&mut self, groups: &mut [&mut Group]) {
        for member in &mut self.members {
            let blocks = member.blocks.clone();
            member.mover.accept(
                &self.current.unknowns[blocks.clone()],
                &self.gradient[blocks],
            );
        }
        for (group, span) in groups.iter_mut().zip(&self.spans) {
            for (constraint, row) in group
                .constraints
                .iter_mut()
                .zip(&self.rows[span.rows.clone()])
            {
                (constraint.force, group.penalty) = (row.force, row.penalty);
            }
        }
    }
}

/// Removes the parts of a vector that lie along held directions.
pub(super) fn release(holds: &[Hold], vector: &mut [DVec3]) {
    for &(block, free) in holds {
        vector[block as usize] = free * vector[block as usize];
    }
}

/// Each body's work is its own, so sharing it out changes no bit.
fn is_shared(members: &[Member]) -> bool {
    let sizes = || members.iter().map(|member| member.blocks.len());
    sizes().sum::<usize>() >= sizes().max().unwrap_or(0) + SHARED_BLOCKS
        && rayon::current_num_threads() > 1
}

/// Cuts a vector into parts of these sizes.
fn parts(sizes: impl Iterator<Item = usize>, mut vector: &mut [DVec3]) -> Vec<&mut [DVec3]> {
    Vec::from_iter(sizes.filter_map(|size| vector.split_off_mut(..size)))
}
