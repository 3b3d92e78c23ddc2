//! Takes bodies from where they start to where their forces balance, by a way that is clear.
//!
//! Each pass sweeps to the current iterate, brings the constraints up to date, and solves the
//! islands that this has disturbed. It ends when a sweep is clear and disturbs nothing.

use glam::DVec3;
use rayon::prelude::*;

use crate::bodies::AnyMover;
use crate::contact::{Blockage, Hull, Interface, Pairing, Rules};
use crate::solver::{Accuracy, Failure, Group, Kept, Problem, Progress, Solver};
use crate::{StepFailure, StepReport};

const PASSES: usize = 60;
/// The passes that may be stuck before a straight way is given up.
const STUCK_PASSES: usize = 4;
/// The share of the clear way by which anchors advance. The rest leaves the next sweep room.
const ADVANCE: f64 = 0.8;

/// The bodies during a step. Nothing here lasts from one step to the next but its memory.
#[derive(Debug)]
pub(crate) struct Stage {
    pub movers: Vec<AnyMover>,
    pub hulls: Vec<Hull>,
    solver: Solver,
}

/// One step, for movers that have begun it and hulls that are at its start.
pub(crate) struct Task<'a> {
    pub rules: Rules,
    pub accuracy: Accuracy,
    /// The contacts of the last step, in the order of their bodies.
    pub contacts: &'a [Group],
    pub ties: &'a mut [Group],
    pub factors: &'a mut Vec<Kept>,
    pub report: &'a mut StepReport,
}

impl Stage {
    pub fn new(movers: Vec<AnyMover>, hulls: Vec<Hull>) -> Self {
        Self {
            movers,
            hulls,
            solver: Solver::default(),
        }
    }

    /// Leaves the movers at the answer, and returns the contacts there.
    pub fn resolve(&mut self, task: Task) -> Result<Vec<Group>, Failure> {
        let carried = task
            .contacts
            .iter()
            .filter(|group| Hull::meet(&self.hulls, group.bodies));
        let mut interfaces: Vec<Interface> = carried.cloned().map(Interface::new).collect();
        let pairs: Vec<[usize; 2]> = Hull::pairs(&self.hulls).collect();
        let start = |mover: &AnyMover| {
            if mover.unknowns().is_empty() {
                Progress::Solved(0.0)
            } else {
                Progress::Unsolved
            }
        };
        let mut progress: Vec<Progress> = self.movers.iter().map(start).collect();
        let (mut moved, mut stuck) = (vec![true; self.movers.len()], 0);
        for _ in 0..PASSES {
            self.place(&pairs, &moved);
            self.pair_up(&pairs, task.rules, &mut interfaces);
            self.sweep(task.rules, &moved, &mut interfaces);
            let rough = self.disturb(&interfaces, &mut progress);
            if !rough.contains(&true) && !progress.contains(&Progress::Unsolved) {
                return Ok(finish(interfaces, &progress, task.report));
            }
            let blockages = || interfaces.iter().filter_map(|interface| interface.blockage);
            stuck += usize::from(blockages().any(|blockage| blockage.is_stuck));
            if stuck > STUCK_PASSES && !task.rules.is_separating {
                break;
            }
            let advances = task.rules.is_separating && stuck > 0 && rough.contains(&true);
            if advances {
                let clear = blockages()
                    .map(|blockage| blockage.fraction)
                    .fold(1.0, f64::min);
                self.hulls
                    .iter_mut()
                    .for_each(|hull| hull.advance(ADVANCE * clear));
            }
            let groups = interfaces
                .iter_mut()
                .map(|interface| &mut interface.group)
                .chain(&mut *task.ties)
                .collect();
            let (movers, progress, accuracy) = (&mut self.movers, &mut progress, task.accuracy);
            let problem = Problem {
                movers,
                groups,
                progress,
                rough: &rough,
                accuracy,
            };
            moved.fill(advances);
            for body in self.solver.solve(problem, task.factors, task.report)? {
                moved[body] = true;
            }
        }
        Err(deadlock(&interfaces))
    }

    /// Puts the targets of the bodies that collide with anything at the current iterate.
    fn place(&mut self, pairs: &[[usize; 2]], moved: &[bool]) {
        let mut wanted = vec![false; moved.len()];
        pairs
            .as_flattened()
            .iter()
            .for_each(|&body| wanted[body] = moved[body]);
        let bodies = self.hulls.par_iter_mut().zip(&self.movers).zip(wanted);
        bodies
            .filter(|(_, wanted)| *wanted)
            .for_each(|((hull, mover), _)| mover.place(&hull.shape, &mut hull.target));
    }

    /// Opens an interface for each pair of bodies whose paths come near.
    fn pair_up(&self, pairs: &[[usize; 2]], rules: Rules, interfaces: &mut Vec<Interface>) {
        let bounds: Vec<_> = self
            .hulls
            .iter()
            .map(|hull| hull.path().swept_bounds())
            .collect();
        let known = interfaces.len();
        for &[a, b] in pairs {
            let margin = DVec3::splat(
                rules.envelope * (self.hulls[a].thickness() + self.hulls[b].thickness()),
            );
            let apart = bounds[a]
                .zip(bounds[b])
                .is_some_and(|(a, b)| (a.low - b.high).max(b.low - a.high).cmpgt(margin).any());
            if !apart
                && interfaces[..known]
                    .binary_search_by_key(&[a, b], |each| each.group.bodies)
                    .is_err()
            {
                interfaces.push(Interface::new(Group::new([a, b], None)));
            }
        }
        interfaces.sort_by_key(|interface| interface.group.bodies);
    }

    fn sweep(&self, rules: Rules, moved: &[bool], interfaces: &mut [Interface]) {
        interfaces.par_iter_mut().for_each(|interface| {
            let bodies = interface.group.bodies;
            interface.changed = false;
            if interface.visits == 0
                || interface.blockage.is_some()
                || bodies.iter().any(|&body| moved[body])
            {
                let (hulls, movers) = (
                    bodies.map(|body| &self.hulls[body]),
                    bodies.map(|body| &self.movers[body]),
                );
                interface.visit(&Pairing {
                    hulls,
                    movers,
                    rules,
                });
            }
        });
    }

    /// Marks the bodies whose constraints have changed, and returns those whose way is blocked.
    fn disturb(&self, interfaces: &[Interface], progress: &mut [Progress]) -> Vec<bool> {
        let mut blocked = vec![false; progress.len()];
        for interface in interfaces {
            for body in interface
                .group
                .bodies
                .into_iter()
                .filter(|&body| !self.hulls[body].is_collider)
            {
                blocked[body] |= interface.blockage.is_some();
                if interface.changed {
                    progress[body] = Progress::Unsolved;
                }
            }
        }
        blocked
    }
}

fn finish(
    interfaces: Vec<Interface>,
    progress: &[Progress],
    report: &mut StepReport,
) -> Vec<Group> {
    for progress in progress {
        if let Progress::Solved(residual) = *progress {
            report.residual = report.residual.max(residual);
        }
    }
    let constraints = interfaces
        .iter()
        .flat_map(|interface| &interface.group.constraints);
    report.contacts = report
        .contacts
        .max(constraints.filter(|each| each.force != DVec3::ZERO).count());
    report.min_gap = interfaces
        .iter()
        .map(Interface::least_distance)
        .fold(report.min_gap, f64::min);
    interfaces
        .into_iter()
        .filter_map(Interface::into_group)
        .collect()
}

/// Blames the interface that is blocked the soonest, or failing that one that would not settle.
fn deadlock(interfaces: &[Interface]) -> Failure {
    let fraction = |interface: &&Interface| match interface.blockage {
        Some(Blockage { fraction, .. }) => fraction,
        None => 2.0 + f64::from(u8::from(!interface.changed)),
    };
    let worst = interfaces
        .iter()
        .min_by(|a, b| fraction(a).total_cmp(&fraction(b)));
    let mut bodies = worst.map_or(Vec::new(), |interface| interface.group.bodies.to_vec());
    bodies.dedup();
    let near = worst.and_then(|interface| {
        let site = interface
            .group
            .constraints
            .first()
            .map(|first| first.sites[0].start);
        interface.blockage.map(|blockage| blockage.near).or(site)
    });
    Failure {
        bodies,
        cause: StepFailure::Crushed {
            near: near.unwrap_or_default(),
        },
    }
}
