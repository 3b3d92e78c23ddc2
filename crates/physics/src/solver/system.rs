//! An island's unknowns, energy and residual, gathered in one place.

use std::ops::Range;

use glam::{DMat3, DVec3};
use pliant_linear::threads;

use super::row::Row;
use super::{Group, Tie};
use crate::bodies::{AnyMover, Evaluation, Hold, SolidMover};
use crate::reuse::{emptied, fill};
use crate::rotation::{outer, positive_part};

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
        self.evaluations
            .resize(members.len(), Evaluation::default());
        let is_shared = is_shared(members);
        let work = members.iter_mut().zip(&mut self.evaluations);
        let parts = Parts::new(work, |own| own.0.blocks.len(), [&mut self.gradient]);
        threads::share_if(is_shared, parts, |((member, evaluation), [gradient])| {
            *evaluation = member
                .mover
                .evaluate(&self.unknowns[member.blocks.clone()], gradient);
        });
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

#[derive(Debug, Default)]
pub(super) struct System<'a> {
    pub members: Vec<Member<'a>>,
    pub spans: Vec<Span>,
    pub rows: Vec<Row>,
    /// By the island's blocks, ascending.
    pub holds: Vec<Hold>,
    pub current: Iterate,
    /// The constraints' energy.
    pub penalties: f64,
    /// The gradient of the whole energy, held blocks included.
    pub gradient: Vec<DVec3>,
    /// The force left over in the free directions: minus the gradient there.
    pub residual: Vec<DVec3>,
    /// The stiffness that forces on a rigid body's arms give to its rotation block.
    pub swing: Vec<(u32, DMat3)>,
    /// Whether it has limp solids, and nothing else but rigid bodies.
    pub is_limp: bool,
}

impl<'a> System<'a> {
    /// Lets go of the bodies, and keeps the memory.
    pub fn emptied<'b>(self) -> System<'b> {
        System {
            members: emptied(self.members),
            spans: self.spans,
            rows: self.rows,
            holds: self.holds,
            current: self.current,
            gradient: self.gradient,
            residual: self.residual,
            swing: self.swing,
            penalties: 0.0,
            is_limp: false,
        }
    }

    /// Takes bodies, given in ascending order, and the groups between them.
    pub fn gather(
        &mut self,
        movers: impl Iterator<Item = (usize, &'a mut AnyMover)>,
        groups: &[&mut Group],
    ) {
        let Self {
            members,
            spans,
            rows,
            holds,
            current,
            ..
        } = self;
        current.unknowns.clear();
        holds.clear();
        for (body, mover) in movers {
            let first = current.unknowns.len();
            current.unknowns.extend_from_slice(mover.unknowns());
            holds.extend((mover.holds().iter()).map(|&(block, free)| (block + first as u32, free)));
            let blocks = first..current.unknowns.len();
            members.push(Member {
                body,
                mover,
                blocks,
            });
        }
        spans.clear();
        let mut count = 0;
        for group in groups {
            let sides =
                (group.bodies).map(|body| members.binary_search_by_key(&body, |m| m.body).ok());
            let blocks =
                sides.map(|side| side.map_or(0..0, |member| members[member].blocks.clone()));
            let first = count;
            for constraint in &group.constraints {
                if count == rows.len() {
                    rows.push(Row::new(constraint.clone()));
                }
                rows[count].begin(constraint, blocks.clone(), &current.unknowns);
                count += 1;
            }
            spans.push(Span {
                rows: first..count,
                members: sides,
                bodies: group.bodies,
                tie: group.tie,
            });
        }
        rows.truncate(count);
        current.evaluate(members);
        let deforming = members.iter().filter(|own| !own.mover.is_rigid());
        let mut limp =
            deforming.map(|member| member.mover.solid().is_some_and(SolidMover::is_limp));
        self.is_limp = limp.next() == Some(true) && limp.all(|is_limp| is_limp);
    }

    pub fn size(&self) -> usize {
        self.current.unknowns.len()
    }

    /// Renews the bodies' forces that have no potential. False if there are none.
    pub fn renew(&mut self) -> bool {
        let mut renewed = false;
        for member in &mut self.members {
            renewed |= member
                .mover
                .renew(&self.current.unknowns[member.blocks.clone()]);
        }
        if renewed {
            self.current.evaluate(&mut self.members);
        }
        renewed
    }

    /// Brings the constraints' forces, the gradient and the residual up to date.
    pub fn respond(&mut self) {
        self.gradient.clone_from(&self.current.gradient);
        self.penalties = 0.0;
        for row in &mut self.rows {
            let energy;
            (energy, row.force) = row.respond(row.relative);
            if row.force != DVec3::ZERO {
                self.penalties += energy;
                row.stencil.scatter(-row.force, &mut self.gradient);
            }
        }
        self.residual.clear();
        self.residual
            .extend(self.gradient.iter().map(|&part| -part));
        release(&self.holds, &mut self.residual);
    }

    /// Brings the Hessian up to date; `projected` makes it positive definite.
    pub fn assemble(&mut self, projected: bool) {
        threads::share_if(
            is_shared(&self.members),
            self.members.iter_mut(),
            |member| {
                (member.mover).assemble(&self.current.unknowns[member.blocks.clone()], projected);
                if let (true, AnyMover::Solid(solid)) = (self.is_limp, &mut *member.mover) {
                    solid.split();
                }
            },
        );
        self.rows.iter_mut().for_each(Row::stiffen);
        let swing = &mut self.swing;
        fill(swing, self.members.len(), (0, DMat3::ZERO));
        for span in &self.spans {
            for (side, sign) in [(0, 1.0), (1, -1.0)] {
                let is_rigid = |&member: &usize| self.members[member].mover.is_rigid();
                let Some(member) = span.members[side].filter(is_rigid) else {
                    continue;
                };
                let unknowns = &self.current.unknowns[self.members[member].blocks.clone()];
                for row in &self.rows[span.rows.clone()] {
                    if let Some(arm) = row.constraint.sites[side].swinging_arm(unknowns) {
                        let second = row.sides(&self.current.unknowns)[1];
                        let force = row.constraint.in_world(row.force, second) * sign;
                        let symmetric = (outer(force, arm) + outer(arm, force)) * 0.5;
                        swing[member].1 += DMat3::IDENTITY * force.dot(arm) - symmetric;
                    }
                }
            }
        }
        let mut members = self.members.iter();
        swing.retain_mut(|(block, stiffness)| {
            let member = members.next().filter(|_| *stiffness != DMat3::ZERO);
            member
                .inspect(|own| {
                    (*block, *stiffness) = (own.blocks.start as u32 + 1, positive_part(*stiffness))
                })
                .is_some()
        });
    }

    /// Brings up to date the matrices of the bodies that are `wanted`, after `assemble`.
    pub fn prepare_matrices(&mut self, projected: bool, wanted: impl Fn(&AnyMover) -> bool) {
        for member in self.members.iter_mut().filter(|own| wanted(own.mover)) {
            (member.mover).prepare_matrix(&self.current.unknowns[member.blocks.clone()], projected);
        }
    }

    /// Does `work` for each member, with its parts of some vectors.
    pub fn for_members<T: Send, const N: usize>(
        &self,
        is_shared: bool,
        vectors: [&mut [T]; N],
        work: impl Fn(&Member, [&mut [T]; N]) + Sync,
    ) {
        let parts = Parts::new(self.members.iter(), |own| own.blocks.len(), vectors);
        threads::share_if(is_shared, parts, |(member, part)| work(member, part));
    }

    /// Overwrites `product` with the Hessian times `x`, in the free directions.
    pub fn multiply(&self, x: &[DVec3], product: &mut [DVec3]) {
        self.for_members(is_shared(&self.members), [product], |member, [product]| {
            threads::share_zipped(product, x, |own, _| *own = DVec3::ZERO);
            member
                .mover
                .multiply_add(&x[member.blocks.clone()], product);
        });
        for &(block, stiffness) in &self.swing {
            product[block as usize] += stiffness * x[block as usize];
        }
        for row in self.rows.iter().filter(|row| !row.is_slack()) {
            row.stencil
                .scatter(row.resist(row.stencil.apply(x)), product);
        }
        release(&self.holds, product);
    }

    /// Hands the iterate back to the bodies, and the forces and penalties to the groups.
    pub fn commit(&mut self, groups: &mut [&mut Group]) {
        for (member, &evaluation) in self.members.iter_mut().zip(&self.current.evaluations) {
            let blocks = member.blocks.clone();
            member
                .mover
                .remember(evaluation, &self.current.gradient[blocks.clone()]);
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
pub(super) fn is_shared(members: &[Member]) -> bool {
    members.len() > 1 && AnyMover::are_worth_sharing(members.iter().map(|member| &*member.mover))
}

/// Items, each with its parts of some vectors.
struct Parts<'a, I: Iterator, T, const N: usize> {
    items: I,
    size: fn(&I::Item) -> usize,
    rests: [&'a mut [T]; N],
}

impl<'a, I: Iterator, T, const N: usize> Parts<'a, I, T, N> {
    fn new(items: I, size: fn(&I::Item) -> usize, rests: [&'a mut [T]; N]) -> Self {
        Self { items, size, rests }
    }
}

impl<'a, I: Iterator, T, const N: usize> Iterator for Parts<'a, I, T, N> {
    type Item = (I::Item, [&'a mut [T]; N]);

    fn next(&mut self) -> Option<Self::Item> {
        let item = self.items.next()?;
        let size = (self.size)(&item);
        let part = |rest: &mut &'a mut [T]| rest.split_off_mut(..size).unwrap_or_default();
        Some((item, self.rests.each_mut().map(part)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl<'a, I: DoubleEndedIterator, T, const N: usize> DoubleEndedIterator for Parts<'a, I, T, N> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let item = self.items.next_back()?;
        let size = (self.size)(&item);
        let part =
            |rest: &mut &'a mut [T]| rest.split_off_mut(rest.len() - size..).unwrap_or_default();
        Some((item, self.rests.each_mut().map(part)))
    }
}

impl<I: ExactSizeIterator, T, const N: usize> ExactSizeIterator for Parts<'_, I, T, N> {}
