//! Splits the bodies into islands that no constraint joins, and solves those side by side.

use std::mem::take;

use pliant_linear::threads;

use super::bench::Bench;
use super::direction::Kept;
use super::newton::{Buffers, Newton, Solved};
use super::system::System;
use super::{Accuracy, Failure, Group};
use crate::StepReport;
use crate::bodies::AnyMover;
use crate::reuse::{emptied, fill};
use crate::sets::Sets;

/// How far a body's solve has come in this step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Progress {
    /// It is a collider, or asleep.
    Fixed,
    /// It has not been solved, or only roughly, under its present constraints.
    Unsolved,
    Solved(Solved),
}

/// Scratch memory. What it held before never affects a result.
#[derive(Debug, Default)]
pub(crate) struct Solver {
    sets: Sets,
    /// By an island's first body: how many it has, and whether one is unsolved.
    sizes: Vec<(usize, bool)>,
    rooms: Vec<Option<Box<Room>>>,
    joined: Vec<(usize, &'static mut Group)>,
    islands: Vec<Island<'static>>,
}

/// The memory of the islands that begin with one body.
#[derive(Debug, Default)]
struct Room {
    movers: Vec<(usize, &'static mut AnyMover)>,
    groups: Vec<&'static mut Group>,
    bench: Bench,
    system: System<'static>,
    buffers: Buffers,
}

#[derive(Debug)]
struct Island<'a> {
    first: usize,
    movers: Vec<(usize, &'a mut AnyMover)>,
    groups: Vec<&'a mut Group>,
    room: Box<Room>,
    kept: Option<Kept>,
    work: StepReport,
    outcome: Result<Option<Solved>, Failure>,
}

/// What a round of solves reads and changes.
pub(crate) struct Problem<'a, G> {
    pub movers: &'a mut [AnyMover],
    pub groups: G,
    pub progress: &'a mut [Progress],
    /// Is set for the bodies that move.
    pub moved: &'a mut [bool],
    /// Whether each body may be solved roughly.
    pub rough: &'a [bool],
    pub accuracy: Accuracy,
}

impl Solver {
    /// Solves every island that holds an unsolved body.
    pub fn solve<'a>(
        &mut self,
        problem: Problem<'a, impl Iterator<Item = &'a mut Group>>,
        factors: &mut Vec<Kept>,
        work: &mut StepReport,
    ) -> Result<(), Failure> {
        let Problem {
            movers,
            groups,
            progress,
            moved,
            rough,
            accuracy,
        } = problem;
        let mut islands = self.partition(movers, groups, progress);
        self.lend(factors, progress, &mut islands);
        // The largest goes first, so that the others fill the time that it takes.
        islands.sort_unstable_by_key(|own| (usize::MAX - own.movers.len(), own.first));
        threads::share(islands.iter_mut(), |island| {
            let rough = island.movers.iter().any(|own| rough[own.0]);
            island.solve(Accuracy { rough, ..accuracy });
        });
        islands.sort_unstable_by_key(|own| own.first);
        let mut failure = None;
        for mut island in islands.drain(..) {
            work.add_work(&island.work);
            match island.outcome {
                Err(error) => failure = failure.or(Some(error)),
                Ok(solved) => {
                    for &(body, _) in &island.movers {
                        progress[body] = solved.map_or(Progress::Unsolved, Progress::Solved);
                        moved[body] |= island.work.linear_solves > 0;
                    }
                    factors.extend(island.kept);
                }
            }
            (island.room.movers, island.room.groups) =
                (emptied(island.movers), emptied(island.groups));
            self.rooms[island.first] = Some(island.room);
        }
        self.islands = emptied(islands);
        failure.map_or(Ok(()), Err)
    }

    /// The islands that are to be solved, in the order of their first bodies. A collider joins none.
    fn partition<'a>(
        &mut self,
        movers: &'a mut [AnyMover],
        groups: impl Iterator<Item = &'a mut Group>,
        progress: &[Progress],
    ) -> Vec<Island<'a>> {
        let moves = |&body: &usize| progress[body] != Progress::Fixed;
        let mut joined: Vec<(usize, &mut Group)> = emptied(take(&mut self.joined));
        self.sets.part(movers.len());
        for group in groups.filter(|group| !group.constraints.is_empty()) {
            if group.bodies.iter().all(moves) {
                self.sets.join(group.bodies);
            }
            joined.extend(
                group
                    .bodies
                    .into_iter()
                    .find(moves)
                    .map(|body| (body, group)),
            );
        }
        fill(&mut self.sizes, movers.len(), (0, false));
        for body in (0..movers.len()).filter(moves) {
            let (size, is_unsolved) = &mut self.sizes[self.sets.first(body)];
            (*size, *is_unsolved) = (
                *size + 1,
                *is_unsolved || progress[body] == Progress::Unsolved,
            );
        }
        self.rooms.resize_with(movers.len(), Option::default);
        let mut islands: Vec<Island> = emptied(take(&mut self.islands));
        for first in (0..movers.len()).filter(|&body| self.sizes[body].1) {
            islands.push(Island::new(
                first,
                self.rooms[first].take().unwrap_or_default(),
            ));
        }
        for (body, mover) in movers.iter_mut().enumerate() {
            if let Some(island) = find(&mut islands, self.sets.first(body)) {
                island.movers.push((body, mover));
            }
        }
        for (body, group) in joined.drain(..) {
            if let Some(island) = find(&mut islands, self.sets.first(body)) {
                island.groups.push(group);
            }
        }
        self.joined = emptied(joined);
        islands
    }

    /// Gives the islands their factors, and drops those whose bodies are no longer an island.
    fn lend(&mut self, factors: &mut Vec<Kept>, progress: &[Progress], islands: &mut [Island]) {
        factors.retain(|kept| {
            let (bodies, first) = (&kept.factor.bodies, kept.factor.bodies[0]);
            if progress[first] == Progress::Fixed {
                return true;
            }
            if self.sizes[first].0 != bodies.len()
                || bodies.iter().any(|&own| self.sets.first(own) != first)
            {
                return false;
            }
            find(islands, first)
                .map(|island| island.kept = Some(kept.clone()))
                .is_none()
        });
    }
}

fn find<'a, 'b>(islands: &'a mut [Island<'b>], first: usize) -> Option<&'a mut Island<'b>> {
    let place = islands.binary_search_by_key(&first, |own| own.first).ok()?;
    Some(&mut islands[place])
}

impl Island<'_> {
    fn new(first: usize, mut room: Box<Room>) -> Self {
        Self {
            first,
            movers: emptied(take(&mut room.movers)),
            groups: emptied(take(&mut room.groups)),
            room,
            kept: None,
            work: StepReport::default(),
            outcome: Ok(None),
        }
    }

    fn solve(&mut self, accuracy: Accuracy) {
        let Room {
            bench,
            system: spare,
            buffers,
            ..
        } = &mut *self.room;
        bench.fill(&mut self.groups, &self.movers);
        self.outcome = loop {
            let mut system = take(spare).emptied();
            system.gather(
                self.movers
                    .iter_mut()
                    .map(|(body, mover)| (*body, &mut **mover)),
                &self.groups,
            );
            let outcome = Newton::new(&mut system, &self.groups, accuracy, buffers)
                .solve(&mut self.kept, &mut self.work);
            if outcome.is_ok() {
                system.commit(&mut self.groups);
            }
            *spare = system.emptied();
            if outcome.is_err() || !bench.call_in_violated(&mut self.groups, &self.movers) {
                break outcome;
            }
        };
        bench.dismiss(&mut self.groups);
    }
}
