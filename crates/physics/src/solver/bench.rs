//! Keeps most of the contacts between two rigid bodies out of a solve.
//!
//! Mating threads have thousands of pairs inside the envelope, and six freedoms, so a handful bear
//! the load. The rest wait here, and are called in if an answer violates them.

use super::{Constraint, Group, Law};
use crate::bodies::AnyMover;
use crate::reuse::refill;

/// A group with more constraints than this is crowded.
const CROWD: usize = 48;
/// Keys follow the meshes, so the worst of each of this many runs of them lie far apart.
const RUNS: usize = 16;
/// The share of the gap by which a contact may be violated, and within which two are tied. Tied ones
/// are called in together, so that flat faces share their load.
const SLIGHT: f64 = 2e-3;

#[derive(Debug, Default)]
pub(super) struct Bench {
    /// For each group, the constraints that wait; sorted by key.
    waiting: Vec<Vec<Constraint>>,
    slacks: Vec<f64>,
}

/// The moving bodies of an island, ascending.
type Movers<'a, 'b> = &'a [(usize, &'b mut AnyMover)];

impl Bench {
    /// Takes the idle constraints out of crowded groups.
    pub fn fill(&mut self, groups: &mut [&mut Group], movers: Movers) {
        let is_idle = |own: &mut Constraint| {
            matches!(own.law, Law::Contact { cushion: None, .. }) && own.force == glam::DVec3::ZERO
        };
        (self.waiting).resize_with(self.waiting.len().max(groups.len()), Vec::new);
        for (group, waiting) in groups.iter_mut().zip(&mut self.waiting) {
            let deforms = |&body: &usize| matches!(find(movers, body), Some(AnyMover::Solid(_)));
            if group.constraints.len() > CROWD && !group.bodies.iter().any(deforms) {
                waiting.extend(group.constraints.extract_if(.., is_idle));
            }
        }
        self.call_in(groups, movers, SLIGHT);
    }

    /// Gives back the worst of those that are violated at the movers' iterate. False if none is.
    pub fn call_in_violated(&mut self, groups: &mut [&mut Group], movers: Movers) -> bool {
        self.call_in(groups, movers, -SLIGHT)
    }

    /// Gives back all of them.
    pub fn dismiss(&mut self, groups: &mut [&mut Group]) {
        for (group, waiting) in groups
            .iter_mut()
            .zip(&mut self.waiting)
            .filter(|own| !own.1.is_empty())
        {
            group.constraints.append(waiting);
            group.constraints.sort_unstable_by_key(|own| own.key);
        }
    }

    fn call_in(&mut self, groups: &mut [&mut Group], movers: Movers, limit: f64) -> bool {
        let mut called = false;
        for (group, waiting) in groups
            .iter_mut()
            .zip(&mut self.waiting)
            .filter(|own| !own.1.is_empty())
        {
            let unknowns =
                (group.bodies).map(|body| find(movers, body).map_or(&[][..], |own| own.unknowns()));
            let slacks = &mut self.slacks;
            refill(
                slacks,
                waiting.iter().map(|own| own.slack(unknowns) / own.length),
            );
            let mut chosen = slacks.chunks(slacks.len().div_ceil(RUNS)).flat_map(|run| {
                let worst = run.iter().copied().fold(f64::INFINITY, f64::min);
                run.iter()
                    .map(move |&slack| slack < limit && slack <= worst + SLIGHT)
            });
            let before = group.constraints.len();
            group
                .constraints
                .extend(waiting.extract_if(.., |_| chosen.next() == Some(true)));
            group.constraints.sort_unstable_by_key(|own| own.key);
            called |= group.constraints.len() > before;
        }
        called
    }
}

fn find<'a>(movers: Movers<'a, '_>, body: usize) -> Option<&'a AnyMover> {
    let place = movers.binary_search_by_key(&body, |own| own.0).ok()?;
    Some(&*movers[place].1)
}
