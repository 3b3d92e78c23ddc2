//! Splits the bodies into islands that no constraint joins, and solves those side by side.

use rayon::prelude::*;

use super::bench::Bench;
use super::direction::Kept;
use super::newton::{Buffers, Newton};
use super::system::System;
use super::{Accuracy, Failure, Group};
use crate::StepReport;
use crate::bodies::AnyMover;

/// How far a body's solve has come in this step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Progress {
    /// It has not been solved, or only roughly, under its present constraints.
    Unsolved,
    /// In balance, to this relative residual.
    Solved(f64),
}

#[derive(Debug, Default)]
pub(crate) struct Solver {
    buffers: Vec<Buffers>,
}

#[derive(Default)]
struct Island<'a> {
    bodies: Vec<usize>,
    movers: Vec<(usize, &'a mut AnyMover)>,
    groups: Vec<&'a mut Group>,
    kept: Option<Kept>,
    work: StepReport,
    outcome: Option<Result<Option<f64>, Failure>>,
}

/// What a round of solves reads and changes.
pub(crate) struct Problem<'a> {
    pub movers: &'a mut [AnyMover],
    pub groups: Vec<&'a mut Group>,
    pub progress: &'a mut [Progress],
    /// Whether each body may be solved roughly.
    pub rough: &'a [bool],
    pub accuracy: Accuracy,
}

impl Solver {
    /// Solves every island that holds an unsolved body, and returns the bodies that have moved.
    pub fn solve(
        &mut self,
        problem: Problem,
        factors: &mut Vec<Kept>,
        work: &mut StepReport,
    ) -> Result<Vec<usize>, Failure> {
        let Problem {
            movers,
            groups,
            progress,
            rough,
            accuracy,
        } = problem;
        let mut islands = partition(movers, groups);
        for kept in factors.drain(..) {
            let place =
                islands.binary_search_by_key(&kept.factor.bodies[0], |island| island.bodies[0]);
            if let Some(place) = place
                .ok()
                .filter(|&place| islands[place].bodies == kept.factor.bodies)
            {
                islands[place].kept = Some(kept);
            }
        }
        if self.buffers.len() < islands.len() {
            self.buffers.resize_with(islands.len(), Buffers::default);
        }
        islands
            .par_iter_mut()
            .zip(&mut self.buffers)
            .for_each(|(island, buffers)| {
                if island
                    .bodies
                    .iter()
                    .any(|&body| progress[body] == Progress::Unsolved)
                {
                    let rough = island.bodies.iter().any(|&body| rough[body]);
                    island.solve(Accuracy { rough, ..accuracy }, buffers);
                }
            });
        let (mut moved, mut failure) = (Vec::new(), None);
        for island in islands {
            work.add_work(&island.work);
            match island.outcome {
                Some(Err(error)) => {
                    failure.get_or_insert(error);
                    continue;
                }
                Some(Ok(residual)) => {
                    island.bodies.iter().for_each(|&body| {
                        progress[body] = residual.map_or(Progress::Unsolved, Progress::Solved)
                    });
                    if island.work.linear_solves > 0 {
                        moved.extend(island.bodies);
                    }
                }
                None => {}
            }
            factors.extend(island.kept);
        }
        failure.map_or(Ok(moved), Err)
    }
}

impl Island<'_> {
    fn solve(&mut self, accuracy: Accuracy, buffers: &mut Buffers) {
        let mut bench = Bench::new(&mut self.groups, &self.movers);
        self.outcome = Some(loop {
            let movers = self
                .movers
                .iter_mut()
                .map(|(body, mover)| (*body, &mut **mover));
            let mut system = System::new(movers.collect(), &self.groups);
            let outcome = Newton::new(&mut system, &self.groups, accuracy, buffers)
                .solve(&mut self.kept, &mut self.work);
            if outcome.is_ok() {
                system.commit(&mut self.groups);
            }
            if outcome.is_err() || !bench.call_in_violated(&mut self.groups, &self.movers) {
                break outcome;
            }
        });
        bench.dismiss(&mut self.groups);
    }
}

/// The islands, in the order of their first bodies. A collider joins none.
fn partition<'a>(movers: &'a mut [AnyMover], mut groups: Vec<&'a mut Group>) -> Vec<Island<'a>> {
    groups.retain(|group| !group.constraints.is_empty());
    let moves: Vec<bool> = movers
        .iter()
        .map(|mover| !mover.unknowns().is_empty())
        .collect();
    let mut parents: Vec<usize> = (0..movers.len()).collect();
    let root = |parents: &mut [usize], mut body: usize| {
        while parents[body] != body {
            parents[body] = parents[parents[body]];
            body = parents[body];
        }
        body
    };
    for group in groups
        .iter()
        .filter(|group| group.bodies.iter().all(|&body| moves[body]))
    {
        let [a, b] = group.bodies.map(|body| root(&mut parents, body));
        parents[a.max(b)] = a.min(b);
    }
    let (mut islands, mut places) = (Vec::<Island>::new(), vec![0; movers.len()]);
    for (body, mover) in movers
        .iter_mut()
        .enumerate()
        .filter(|(body, _)| moves[*body])
    {
        let first = root(&mut parents, body);
        if first == body {
            places[body] = islands.len();
            islands.push(Island::default());
        }
        places[body] = places[first];
        islands[places[body]].bodies.push(body);
        islands[places[body]].movers.push((body, mover));
    }
    for group in groups {
        if let Some(body) = group.bodies.into_iter().find(|&body| moves[body]) {
            islands[places[body]].groups.push(group);
        }
    }
    islands
}
