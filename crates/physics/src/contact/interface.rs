//! Keeps the constraints between two bodies true to the geometry, as the iterate moves.
//!
//! A constraint is a pair of features, linearised at one place. While the sweep is blocked, its hits
//! are added. Once it is clear, each loaded constraint is held against the geometry at the target:
//! one that has gone stale is linearised anew, or dropped if its features have parted. A pair that
//! is hit again after that did meet in the middle of the step, wherever it ends. It becomes an
//! impact, which stays as it is until the step is over.

use glam::DVec3;

use super::Pairing;
use super::survey::Survey;
use crate::reuse::refill;
use crate::solver::{Constraint, Features, Group, Key, Law};

/// How far a linearised gap may be from the true one, as a share of the resting gap.
const GAP_ERROR: f64 = 0.02;
/// How far a normal may be from the true one, rad.
const NORMAL_ERROR: f64 = 0.02;
/// How far the area under a soft layer may be from the true one, as a share of it.
const AREA_ERROR: f64 = 0.05;
/// Where edges lie along each other, the least move hands areas from pair to pair. So after this many
/// visits, soft layers stay as they are.
const CUSHION_VISITS: u32 = 5;
/// How far two sites may have slid apart, in resting gaps.
const SLIDE: f64 = 2.0;

/// Where a sweep was stopped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blockage {
    /// The share of the way that is clear.
    pub fraction: f64,
    /// Whether every pair in the way was an impact already, so that only a bent path will do.
    pub is_stuck: bool,
    pub near: DVec3,
}

#[derive(Debug)]
pub(crate) struct Interface {
    pub group: Group,
    pub blockage: Option<Blockage>,
    /// Whether the last visit changed anything that calls for another solve.
    pub changed: bool,
    /// How often it has been visited in this step.
    pub visits: u32,
    /// The pairs that have been hit in this step.
    struck: Pairs,
    /// The pairs that have been dropped under load in this step.
    dropped: Pairs,
    /// The pairs that have been linearised anew under load in this step.
    renewed: Pairs,
    /// How many visits in this step have dropped a pair under load.
    peelings: u32,
    survey: Survey,
    room: Room,
}

/// A set of pairs, sorted.
#[derive(Debug, Default)]
struct Pairs(Vec<Features>);

impl Pairs {
    fn contains(&self, pair: &Features) -> bool {
        self.0.binary_search(pair).is_ok()
    }

    /// Whether it is new.
    fn insert(&mut self, pair: Features) -> bool {
        (self
            .0
            .binary_search(&pair)
            .map_err(|place| self.0.insert(place, pair)))
        .is_err()
    }

    /// Whether it was there.
    fn remove(&mut self, pair: &Features) -> bool {
        (self.0.binary_search(pair).map(|place| self.0.remove(place))).is_ok()
    }
}

/// Scratch memory for a visit.
#[derive(Debug, Default)]
struct Room {
    kept: Vec<Constraint>,
    /// The loaded constraints whose pairs have gone.
    orphans: Vec<Constraint>,
    solved: Vec<bool>,
    places: Vec<DVec3>,
}

impl Interface {
    /// Its group may be given the last step's, whose keys and forces alone still mean something.
    pub fn new(bodies: [usize; 2]) -> Self {
        Self {
            group: Group::new(bodies, None),
            blockage: None,
            changed: false,
            visits: 0,
            struck: Pairs::default(),
            dropped: Pairs::default(),
            renewed: Pairs::default(),
            peelings: 0,
            survey: Survey::default(),
            room: Room::default(),
        }
    }

    /// As if new, but for its memory.
    pub fn cleared(mut self) -> Self {
        for pairs in [&mut self.struck, &mut self.dropped, &mut self.renewed] {
            pairs.0.clear();
        }
        self.group.reset(self.group.bodies, None);
        Self {
            blockage: None,
            changed: false,
            visits: 0,
            peelings: 0,
            ..self
        }
    }

    pub fn least_distance(&self) -> f64 {
        self.survey.least_distance
    }

    /// The group, if the bodies press on each other or are inside the envelope.
    pub fn take_group(&mut self) -> Option<Group> {
        let touches =
            self.least_distance().is_finite() || self.group.constraints.iter().any(is_loaded);
        let empty = Group::new(self.group.bodies, None);
        (touches && !self.group.constraints.is_empty())
            .then(|| std::mem::replace(&mut self.group, empty))
    }

    /// Sweeps to the present targets, and brings the constraints up to date.
    pub fn visit(&mut self, pairing: &Pairing) {
        self.survey.take(pairing);
        let (mut ends, mut room) = (
            std::mem::take(&mut self.survey.ends),
            std::mem::take(&mut self.room),
        );
        let first = self.survey.hits.first().copied();
        let mut is_stuck = false;
        self.changed = if first.is_some() && !pairing.is_signed() {
            is_stuck = self.admit_hits(pairing, &mut ends, &mut room);
            true
        } else if self.visits == 0 {
            self.replace(pairing, &mut ends, &mut room);
            self.group
                .constraints
                .iter()
                .any(|each| self.matters(pairing, each))
        } else {
            let changed = self.reconcile(pairing, &mut ends, &mut room);
            is_stuck = !changed;
            changed
        };
        self.blockage = first.map(|hit| Blockage {
            fraction: hit.time,
            is_stuck,
            near: pairing.locate(hit.near.features),
        });
        (self.survey.ends, self.room) = (ends, room);
        self.visits += 1;
    }

    /// Adds the pairs in the way. Returns whether all of them were impacts already.
    fn admit_hits(
        &mut self,
        pairing: &Pairing,
        ends: &mut Vec<Constraint>,
        room: &mut Room,
    ) -> bool {
        let old = if self.visits > 0 {
            &self.group.constraints[..]
        } else {
            &[]
        };
        let is_impact = |new: &Constraint| {
            let first = old.partition_point(|old| old.key <= Key::from(new.key.features));
            old.get(first)
                .is_some_and(|old| old.key.features == new.key.features)
        };
        let mut constraints = self.survey.first_hits(pairing);
        if constraints.iter().all(is_impact) {
            let first = self.survey.hits[0].near;
            constraints.splice(..0, pairing.constraint(&first, first.normal));
        }
        let is_stuck = constraints.iter().all(is_impact);
        constraints.sort_by_key(|each| each.key);
        constraints.dedup_by_key(|each| each.key);
        for Constraint { key, .. } in &mut constraints {
            if !self.struck.insert(key.features) || self.dropped.contains(&key.features) {
                key.impact = self.visits;
            }
        }
        constraints.append(ends);
        constraints.extend(old.iter().map(|old| Constraint {
            force: DVec3::ZERO,
            ..old.clone()
        }));
        constraints.sort_by_cached_key(|each| each.key);
        constraints.dedup_by_key(|each| each.key);
        self.replace(pairing, &mut constraints, room);
        is_stuck
    }

    /// Puts new constraints, sorted by key, in place of the old ones, and hands the forces on.
    fn replace(&mut self, pairing: &Pairing, constraints: &mut Vec<Constraint>, room: &mut Room) {
        room.orphans.clear();
        for old in self.group.constraints.iter().filter(|old| is_loaded(old)) {
            match find(constraints, old.key) {
                Some(place) => constraints[place].force = old.force,
                None => room.orphans.push(old.clone()),
            }
        }
        hand_over(pairing, room, constraints);
        std::mem::swap(&mut self.group.constraints, constraints);
    }

    /// Holds the constraints against the pairs that are near at a target which can be reached.
    fn reconcile(
        &mut self,
        pairing: &Pairing,
        fresh: &mut Vec<Constraint>,
        room: &mut Room,
    ) -> bool {
        let (lenience, mut changed) = (self.lenience(), false);
        let Room {
            kept,
            orphans,
            solved,
            ..
        } = room;
        orphans.clear();
        let keeps_cushions = self.visits > CUSHION_VISITS;
        if keeps_cushions {
            let is_cushioned = |key| {
                find(&self.group.constraints, key)
                    .is_some_and(|old| compliance(&self.group.constraints[old]) > 0.0)
            };
            fresh.retain(|new| compliance(new) == 0.0 && !is_cushioned(new.key));
        }
        refill(solved, fresh.iter().map(|_| false));
        for old in &self.group.constraints {
            let agrees =
                |new: &Constraint| normal(new).distance(normal(old)) <= NORMAL_ERROR * lenience;
            let stays = match find(fresh, old.key) {
                Some(place) if is_loaded(old) => {
                    let softness = [old, &fresh[place]].map(compliance);
                    solved[place] = (softness[0] - softness[1]).abs()
                        <= AREA_ERROR * lenience * softness[0]
                        && agrees(&fresh[place])
                        && (self.still_holds(pairing, old)
                            || self.repeats(pairing, old, &fresh[place]));
                    if solved[place] {
                        fresh[place] = old.clone();
                    } else {
                        (fresh[place].force, changed) = (old.force, true);
                        // Nearly parallel edges rock about any one point, so both points are held.
                        if !self.renewed.insert(old.key.features) && softness == [0.0; 2] {
                            let key = Key {
                                impact: self.visits,
                                ..old.key
                            };
                            kept.push(Constraint {
                                key,
                                force: DVec3::ZERO,
                                ..old.clone()
                            });
                        }
                    }
                    continue;
                }
                Some(_) => continue,
                None if compliance(old) > 0.0 => keeps_cushions,
                None if old.key.impact > 0 || self.dropped.contains(&old.key.features) => true,
                None if is_loaded(old) => {
                    self.still_holds(pairing, old) && fresh.iter().any(agrees)
                }
                None => self.struck.contains(&old.key.features),
            };
            if stays {
                kept.push(old.clone());
            } else if is_loaded(old) {
                orphans.push(old.clone());
            }
        }
        if !orphans.is_empty() {
            self.peelings += 1;
            if self.peelings > 1 && self.peelings.is_power_of_two() {
                self.forget_idle_hits(kept);
            }
        }
        let mut unsolved = fresh.iter().zip(solved).filter(|(_, solved)| !**solved);
        changed |= !orphans.is_empty() || unsolved.any(|(each, _)| self.matters(pairing, each));
        for orphan in orphans {
            self.dropped.insert(orphan.key.features);
        }
        if !kept.is_empty() {
            fresh.append(kept);
            fresh.sort_unstable_by_key(|each| each.key);
        }
        hand_over(pairing, room, fresh);
        std::mem::swap(&mut self.group.constraints, fresh);
        changed
    }

    /// A wild guess along a thread hits hundreds of pairs that the answer is nowhere near. Each that
    /// is dropped would pass its load to the next, so after a few they all go at once.
    fn forget_idle_hits(&mut self, kept: &mut Vec<Constraint>) {
        kept.retain(|own| {
            let features = own.key.features;
            let stays = is_loaded(own) || own.key.impact > 0 || self.dropped.contains(&features);
            stays || !self.struck.remove(&features)
        });
    }

    /// The errors that are allowed grow with each visit, so that near ties between pairs end.
    fn lenience(&self) -> f64 {
        (f64::from(self.visits) / 3.0).clamp(1.0, 10.0)
    }

    /// Whether the true closest points are about where a constraint has them.
    fn still_holds(&self, pairing: &Pairing, constraint: &Constraint) -> bool {
        let (separation, normal) = (pairing.separation(constraint), normal(constraint));
        let distance = pairing.near(constraint.key.features, 1.0).distance;
        let slide = if pairing.has_plane() {
            0.0
        } else {
            separation.reject_from_normalized(normal).length()
        };
        let length = constraint.length * self.lenience();
        (distance - separation.dot(normal)).abs() <= GAP_ERROR * length && slide <= SLIDE * length
    }

    /// Whether linearising anew has changed nothing. A normal that the filter has turned points past the
    /// closest points, and by far if a ball or a rod lies between them.
    fn repeats(&self, pairing: &Pairing, old: &Constraint, new: &Constraint) -> bool {
        let length = old.length * self.lenience();
        self.renewed.contains(&old.key.features)
            && (pairing.slack(old) - pairing.slack(new)).abs() <= GAP_ERROR * length
            && pairing.separation(old).distance(pairing.separation(new)) <= SLIDE * length
    }

    /// Whether a constraint that the solver has not seen would change its answer.
    fn matters(&self, pairing: &Pairing, constraint: &Constraint) -> bool {
        is_loaded(constraint)
            || pairing.slack(constraint) < -GAP_ERROR * constraint.length * self.lenience()
    }
}

/// Gives the force of each pair that has gone to the nearest one that pushes the same way. That
/// starts the next solve well, and carries the history of friction across the edges of faces.
fn hand_over(pairing: &Pairing, room: &mut Room, heirs: &mut [Constraint]) {
    let (orphans, places) = (&room.orphans, &mut room.places);
    if orphans.is_empty() {
        return;
    }
    refill(
        places,
        heirs.iter().map(|heir| pairing.locate(heir.key.features)),
    );
    for orphan in orphans {
        let place = pairing.locate(orphan.key.features);
        let alike = heirs
            .iter_mut()
            .zip(&*places)
            .filter(|(heir, _)| normal(heir).dot(normal(orphan)) > 0.7);
        let nearest = alike.min_by(|a, b| {
            a.1.distance_squared(place)
                .total_cmp(&b.1.distance_squared(place))
        });
        if let Some((heir, _)) = nearest {
            heir.force += orphan.force;
        }
    }
}

fn find(constraints: &[Constraint], key: Key) -> Option<usize> {
    constraints.binary_search_by_key(&key, |each| each.key).ok()
}

fn is_loaded(constraint: &Constraint) -> bool {
    constraint.force != DVec3::ZERO
}

fn normal(constraint: &Constraint) -> DVec3 {
    match constraint.law {
        Law::Contact { normal, .. } => normal,
        Law::Tie { .. } => DVec3::ZERO,
    }
}

fn compliance(constraint: &Constraint) -> f64 {
    match constraint.law {
        Law::Contact {
            cushion: Some(cushion),
            ..
        } => cushion.compliance,
        _ => 0.0,
    }
}
