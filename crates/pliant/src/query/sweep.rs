//! How far the bodies of a query can move before their triangles would meet.

use glam::{DMat3, DQuat, DVec3};
use pliant_collide::{Margins, Path, Placement, first_contact};
use pliant_physics as physics;

use super::body::{Member, Whereabouts};
use super::contacts::crosses;
use super::pairs::{near_bodies, near_features};
use super::{ContactQuery, Destination};
use crate::{Error, Result};

/// A turn is followed along chords that leave its arcs by at most this share of a thickness...
const SAG: f64 = 0.05;
/// ...unless that would take more than this many.
const MOST_CHORDS: f64 = 1e4;

/// For each body, where it is bound, if anywhere.
type Goals = Vec<Option<Whereabouts>>;

impl ContactQuery {
    /// The share of the way, from 0 to 1, that the named bodies can go together toward their
    /// destinations without any triangles meeting. It changes nothing.
    ///
    /// Vertices and origins go straight, and a rigid body turns evenly the shorter way round. Short
    /// of 1, the nearest pair is left a tenth to a fifth of its two thicknesses apart, or of its
    /// starting gap if that is less. The bodies must start clear. A distance field guarantees
    /// nothing.
    pub fn safe_fraction(&self, moves: &[(&str, Destination)]) -> Result<f64> {
        Ok(self.sweep(&self.goals(moves)?))
    }

    /// Moves the named bodies by the [`safe_fraction`](Self::safe_fraction), and returns that.
    pub fn advance(&mut self, moves: &[(&str, Destination)]) -> Result<f64> {
        let goals = self.goals(moves)?;
        let fraction = self.sweep(&goals);
        for (member, goal) in self.members.iter_mut().zip(&goals) {
            if let Some(goal) = goal {
                member.put(between(&member.whereabouts, goal, fraction));
            }
        }
        Ok(fraction)
    }

    fn goals(&self, moves: &[(&str, Destination)]) -> Result<Goals> {
        let mut goals = vec![None; self.members.len()];
        for &(name, destination) in moves {
            let (body, goal) = self.checked(name, destination)?;
            if goals[body].replace(goal).is_some() {
                let error = Error::scene("has two destinations").with_remedy("name it once");
                return Err(error.under(name));
            }
        }
        Ok(goals)
    }

    fn sweep(&self, goals: &Goals) -> f64 {
        let wanted = self.members.iter().zip(goals);
        let chords = wanted.filter_map(|(member, goal)| Some(chords(member, goal.as_ref()?)));
        let chords = chords.fold(0.0, f64::max).ceil().min(MOST_CHORDS);
        let (count, mut from) = (chords.max(1.0), vec![None; goals.len()]);
        for part in 0..count as u32 {
            let start = f64::from(part) / count;
            let to = self.placements(goals, f64::from(part + 1) / count);
            let paths = self.paths([&from, &to]);
            if let Some(time) = self.first_hit(goals, &paths) {
                let mut span = time / count;
                // The body stops on its arc, which the sweep has only passed close by.
                while chords > 0.0 && span > 0.0 && self.crosses_at(goals, start + span) {
                    span = if span > 1e-9 { 0.5 * span } else { 0.0 };
                }
                return start + span;
            }
            from = to;
        }
        1.0
    }

    /// Where each body that moves is, part of the way.
    fn placements(&self, goals: &Goals, fraction: f64) -> Vec<Option<Placement>> {
        let place = |(member, goal): (&Member, &Option<Whereabouts>)| {
            let mut placement = Placement::default();
            member.place(
                &between(&member.whereabouts, goal.as_ref()?, fraction),
                &mut placement,
            );
            Some(placement)
        };
        self.members.iter().zip(goals).map(place).collect()
    }

    fn paths<'a>(&'a self, ends: [&'a [Option<Placement>]; 2]) -> Vec<Path<'a>> {
        let path = |(body, member): (usize, &'a Member)| Path {
            shape: &member.shape,
            ends: ends.map(|end| end[body].as_ref().unwrap_or(&member.placement)),
        };
        self.members.iter().enumerate().map(path).collect()
    }

    /// The near pairs of which a body moves.
    fn moving_pairs(&self, goals: &Goals, paths: &[Path]) -> Vec<[usize; 2]> {
        let mut pairs = near_bodies(&self.members, paths, 0.0);
        pairs.retain(|pair| pair.iter().any(|&body| goals[body].is_some()));
        pairs
    }

    fn first_hit(&self, goals: &Goals, paths: &[Path]) -> Option<f64> {
        let hits = self
            .moving_pairs(goals, paths)
            .into_iter()
            .flat_map(|pair| {
                let gap = self.members[pair[0]].thickness + self.members[pair[1]].thickness;
                let near = near_features(paths, pair, Margins::uniform(0.2 * gap)).into_iter();
                near.filter_map(move |features| {
                    first_contact(pair.map(|body| paths[body]), features, gap)
                })
            });
        hits.reduce(f64::min)
    }

    fn crosses_at(&self, goals: &Goals, fraction: f64) -> bool {
        let placements = self.placements(goals, fraction);
        let paths = self.paths([&placements; 2]);
        // A field lets things sink in.
        let is_exact = |pair: &[usize; 2]| !pair.iter().any(|&body| self.members[body].has_field());
        let mut pairs = self
            .moving_pairs(goals, &paths)
            .into_iter()
            .filter(is_exact);
        pairs.any(|pair| crosses(&paths, pair))
    }
}

/// The turn from one pose to another, as an axis scaled by the angle.
fn turn(from: &physics::Pose, to: &physics::Pose) -> DVec3 {
    let turn = DQuat::from_mat3(&(to.rotation * from.rotation.transpose()));
    let (axis, sine) = (turn.xyz() * turn.w.signum(), turn.xyz().length());
    axis.normalize_or_zero() * 2.0 * sine.atan2(turn.w.abs())
}

/// The chords that a body's turn needs; 0 if it does not turn.
fn chords(member: &Member, goal: &Whereabouts) -> f64 {
    let (Whereabouts::Pose(from), Whereabouts::Pose(to)) = (&member.whereabouts, goal) else {
        return 0.0;
    };
    let angle = turn(from, to).length();
    match member.shape.rest_bounds() {
        _ if member.shape.core() > 0.0 || angle < 1e-12 => 0.0,
        // A plane has no radius, and is looked at every hundredth of a radian.
        None => 100.0 * angle,
        Some(bounds) => {
            let radius = bounds.low.abs().max(bounds.high.abs()).length();
            angle * (radius / (8.0 * SAG * member.thickness)).sqrt()
        }
    }
}

fn between(from: &Whereabouts, to: &Whereabouts, fraction: f64) -> Whereabouts {
    match (from, to) {
        _ if fraction <= 0.0 => from.clone(),
        (Whereabouts::Pose(from), Whereabouts::Pose(to)) if fraction < 1.0 => {
            let turned = DQuat::from_scaled_axis(turn(from, to) * fraction)
                * DQuat::from_mat3(&from.rotation);
            Whereabouts::Pose(physics::Pose {
                position: from.position + (to.position - from.position) * fraction,
                rotation: DMat3::from_quat(turned.normalize()),
            })
        }
        (Whereabouts::Vertices(from), Whereabouts::Vertices(to)) if fraction < 1.0 => {
            let ends = from.iter().zip(to);
            Whereabouts::Vertices(
                ends.map(|(&from, &to)| from + (to - from) * fraction)
                    .collect(),
            )
        }
        _ => to.clone(),
    }
}
