//! Takes bodies from where they start to where their forces balance, by a way that is clear.
//!
//! Each pass sweeps to the current iterate, brings the constraints up to date, and solves the
//! islands that this has disturbed. It ends when a sweep is clear and disturbs nothing.

use glam::DVec3;
use pliant_collide::Bounds;
use pliant_linear::threads;

use crate::bodies::AnyMover;
use crate::contact::{Blockage, BroadPhase, Hull, Interface, Pairing, Rules};
use crate::reuse::{emptied, fill, refill};
use crate::solver::{Accuracy, Failure, Group, Kept, Problem, Progress, Solver};
use crate::{StepFailure, StepReport};

const PASSES: usize = 60;
/// The passes that may be stuck before a straight way is given up.
const STUCK_PASSES: usize = 4;
/// The share of the clear way by which anchors advance. The rest leaves the next sweep room.
const ADVANCE: f64 = 0.8;

/// With this many blocks of unknowns, a step has enough to share for other threads to stand by.
const ATTENDED_BLOCKS: usize = 1000;

/// The bodies during a step. Nothing here lasts from one step to the next but its memory.
#[derive(Debug, Default)]
pub(crate) struct Stage {
    pub movers: Vec<AnyMover>,
    pub hulls: Vec<Hull>,
    pub roles: Vec<Role>,
    /// The contacts at the answer, in the order of their bodies. Those of sleepers are not among them.
    pub contacts: Vec<Group>,
    /// The sleepers that something came near, which leaves the step without an answer.
    pub disturbed: Vec<usize>,
    /// One for each pair of bodies that have come near, in their order.
    pub interfaces: Vec<Interface>,
    pub progress: Vec<Progress>,
    /// The interfaces of the attempt before, for their memory.
    closed: Vec<Interface>,
    moved: Vec<bool>,
    blocked: Vec<bool>,
    broad_phase: BroadPhase,
    visits: Vec<&'static mut Interface>,
    solver: Solver,
}

/// The part that a body takes in a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Awake,
    /// A collider that is as it was, and so wakes nothing.
    Still,
    /// It lies in this box. Its mover and the places of its hull mean nothing.
    Asleep(Bounds),
}

impl Role {
    pub fn is_asleep(self) -> bool {
        matches!(self, Self::Asleep(_))
    }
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
            roles: vec![Role::Awake; movers.len()],
            movers,
            hulls,
            ..Self::default()
        }
    }

    pub fn is_asleep(&self, body: usize) -> bool {
        self.roles[body].is_asleep()
    }

    /// Whether any of these bodies is.
    pub fn has_sleeper(&self, bodies: impl AsRef<[usize]>) -> bool {
        bodies.as_ref().iter().any(|&body| self.is_asleep(body))
    }

    /// Leaves the movers and the `contacts` at the answer, unless a sleeper is `disturbed`.
    pub fn resolve(&mut self, task: Task) -> Result<(), Failure> {
        self.open(task.contacts);
        let movers = self.movers.iter().zip(&self.progress);
        let awake = movers.filter(|own| *own.1 == Progress::Unsolved);
        let blocks: usize = awake.map(|own| own.0.unknowns().len()).sum();
        threads::attended(blocks >= ATTENDED_BLOCKS, || self.take_passes(task))
    }

    fn take_passes(&mut self, task: Task) -> Result<(), Failure> {
        let mut stuck = 0;
        for _ in 0..PASSES {
            self.place();
            self.pair_up(task.rules);
            if !self.disturbed.is_empty() {
                return Ok(());
            }
            self.sweep(task.rules);
            self.unsettle();
            let is_blocked = self.blocked.contains(&true);
            if !is_blocked && !self.progress.contains(&Progress::Unsolved) {
                self.finish(task.report);
                return Ok(());
            }
            let blockages = || self.interfaces.iter().filter_map(|own| own.blockage);
            stuck += usize::from(blockages().any(|blockage| blockage.is_stuck));
            if stuck > STUCK_PASSES && !task.rules.is_separating {
                break;
            }
            let advances = task.rules.is_separating && stuck > 0 && is_blocked;
            if advances {
                let clear = blockages().map(|own| own.fraction).fold(1.0, f64::min);
                (self.hulls.iter_mut()).for_each(|hull| hull.advance(ADVANCE * clear));
            }
            self.moved.fill(advances);
            let contacts = self.interfaces.iter_mut().map(|own| &mut own.group);
            let problem = Problem {
                movers: &mut self.movers,
                groups: contacts.chain(&mut *task.ties),
                progress: &mut self.progress,
                moved: &mut self.moved,
                rough: &self.blocked,
                accuracy: task.accuracy,
            };
            self.solver.solve(problem, task.factors, task.report)?;
        }
        Err(deadlock(&self.interfaces))
    }

    /// Puts the answer's contacts in the place of the `last` ones, but for those of sleepers.
    pub fn hand_over(&mut self, last: &mut Vec<Group>) {
        let is_awake = |old: &mut Group| !old.bodies.iter().any(|&at| self.roles[at].is_asleep());
        for old in last.extract_if(.., is_awake) {
            if let Ok(place) = find(&self.interfaces, old.bodies) {
                self.interfaces[place].group = old;
            }
        }
        last.append(&mut self.contacts);
        last.sort_unstable_by_key(|group| group.bodies);
    }

    fn open(&mut self, contacts: &[Group]) {
        std::mem::swap(&mut self.interfaces, &mut self.closed);
        self.interfaces.clear();
        self.contacts.clear();
        self.disturbed.clear();
        for group in contacts {
            if !self.has_sleeper(group.bodies) && Hull::meet(&self.hulls, group.bodies) {
                let mut interface = reopen(&mut self.closed, group.bodies);
                interface.group.clone_from(group);
                self.interfaces.push(interface);
            }
        }
        let start = |(mover, role): (&AnyMover, &Role)| match role.is_asleep()
            || mover.unknowns().is_empty()
        {
            true => Progress::Fixed,
            false => Progress::Unsolved,
        };
        refill(
            &mut self.progress,
            self.movers.iter().zip(&self.roles).map(start),
        );
        fill(&mut self.moved, self.movers.len(), true);
    }

    /// Puts the targets of the bodies that collide with anything at the current iterate.
    fn place(&mut self) {
        let count = self.hulls.len();
        let is_wanted = |body: usize| self.moved[body] && !self.roles[body].is_asleep();
        let sizes = (0..count).filter(|&body| is_wanted(body));
        let is_worth_sharing = AnyMover::are_worth_sharing(sizes.map(|body| &self.movers[body]));
        let hulls = self.hulls.iter_mut().enumerate();
        threads::share_if(is_worth_sharing, hulls, |(body, hull)| {
            if is_wanted(body) && hull.collides(count) {
                self.movers[body].place(&hull.shape, &mut hull.target);
            }
        });
    }

    /// Opens an interface for each pair of bodies whose paths come near.
    fn pair_up(&mut self, rules: Rules) {
        let (hulls, roles, known) = (&self.hulls, &self.roles, self.interfaces.len());
        let mut meet = |pair: [usize; 2]| {
            if pair.iter().all(|&body| roles[body] != Role::Awake) || !Hull::meet(hulls, pair) {
                return;
            }
            if let Some(sleeper) = pair.into_iter().find(|&body| roles[body].is_asleep()) {
                self.disturbed.push(sleeper);
            } else if find(&self.interfaces[..known], pair).is_err() {
                self.interfaces.push(reopen(&mut self.closed, pair));
            }
        };
        let boxed = |body: usize| {
            let margin = DVec3::splat(rules.envelope * hulls[body].thickness());
            let bounds = match roles[body] {
                Role::Asleep(bounds) => Some(bounds),
                _ => hulls[body].path().swept_bounds(),
            };
            let grown = |own: Bounds| Bounds {
                low: own.low - margin,
                high: own.high + margin,
            };
            (bounds.map(grown), body)
        };
        let bodies = (0..hulls.len()).filter(|&body| hulls[body].collides(hulls.len()));
        bodies.clone().for_each(|body| meet([body; 2]));
        if roles.contains(&Role::Awake) {
            self.broad_phase.find(bodies.map(boxed), meet);
        }
        if self.interfaces.len() > known {
            self.interfaces.sort_unstable_by_key(|own| own.group.bodies);
        }
    }

    fn sweep(&mut self, rules: Rules) {
        let mut visits: Vec<&mut Interface> = emptied(std::mem::take(&mut self.visits));
        for interface in &mut self.interfaces {
            interface.changed = false;
            let has_moved = interface.group.bodies.iter().any(|&body| self.moved[body]);
            if has_moved || interface.visits == 0 || interface.blockage.is_some() {
                visits.push(interface);
            }
        }
        threads::share(visits.iter_mut(), |interface| {
            let bodies = interface.group.bodies;
            interface.visit(&Pairing {
                hulls: bodies.map(|body| &self.hulls[body]),
                movers: bodies.map(|body| &self.movers[body]),
                rules,
            });
        });
        self.visits = emptied(visits);
    }

    /// Marks the bodies whose constraints have changed, and those whose way is blocked.
    fn unsettle(&mut self) {
        fill(&mut self.blocked, self.movers.len(), false);
        for interface in &self.interfaces {
            let bodies = interface.group.bodies.into_iter();
            for body in bodies.filter(|&body| !self.hulls[body].is_collider) {
                self.blocked[body] |= interface.blockage.is_some();
                if interface.changed {
                    self.progress[body] = Progress::Unsolved;
                }
            }
        }
    }

    fn finish(&mut self, report: &mut StepReport) {
        for progress in &self.progress {
            if let Progress::Solved(solved) = *progress {
                report.residual = report.residual.max(solved.residual);
            }
        }
        for interface in &mut self.interfaces {
            report.contacts += interface.group.loaded();
            report.min_gap = report.min_gap.min(interface.least_distance());
            self.contacts.extend(interface.take_group());
        }
    }
}

fn find(interfaces: &[Interface], bodies: [usize; 2]) -> Result<usize, usize> {
    interfaces.binary_search_by_key(&bodies, |own| own.group.bodies)
}

/// An interface with no constraints, in the memory of a `closed` one if these bodies had one.
fn reopen(closed: &mut [Interface], bodies: [usize; 2]) -> Interface {
    let fresh = Interface::new(bodies);
    match find(closed, bodies) {
        Ok(place) => std::mem::replace(&mut closed[place], fresh).cleared(),
        Err(_) => fresh,
    }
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
