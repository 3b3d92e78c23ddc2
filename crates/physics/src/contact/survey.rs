//! Sweeps two bodies from their anchors to their targets, and finds the pairs that matter.

use pliant_collide::{
    Feature, Margins, Proximity, candidates, contact_candidates, first_contact,
    self_contact_candidates,
};

use super::Pairing;
use super::front::keep_front;
use super::patch::{Patch, bearing_pairs};
use crate::solver::{Constraint, Features};

/// A pair that would come too near on the way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    pub time: f64,
    /// At that time.
    pub near: Proximity,
}

#[derive(Debug, Default)]
pub(super) struct Survey {
    candidates: Vec<Features>,
    near: Vec<Proximity>,
    patch: Patch,
    /// The earliest first.
    pub hits: Vec<Hit>,
    /// The pairs that end inside the envelope and pass the filter, sorted by key.
    pub ends: Vec<Constraint>,
    /// The least distance at the target, of pairs inside the envelope.
    pub least_distance: f64,
}

impl Survey {
    pub fn take(&mut self, pairing: &Pairing) {
        let (paths, margin) = (
            pairing.paths(),
            pairing.rules.envelope * pairing.widest_gap(),
        );
        self.candidates.clear();
        let [first, second] = pairing.exposures();
        // `first_contact` reports nothing that stays beyond a fifth of the gap.
        let margins = Margins {
            way: 0.2 * pairing.widest_gap(),
            end: margin,
        };
        if pairing.is_self() {
            self_contact_candidates(
                paths[0],
                margins,
                &pairing.hulls[0].left_out,
                &mut self.candidates,
            );
        } else if pairing.is_soft() || !(first.is_whole() && second.is_whole()) {
            // Vertices inside flat regions have work to do here.
            candidates(paths, margin, &mut self.candidates);
        } else {
            contact_candidates(paths, margins, &mut self.candidates);
        }
        if !(first.is_whole() && second.is_whole()) {
            self.candidates
                .retain(|pair| first.has(pair[0]) && second.has(pair[1]));
        }
        self.hits.clear();
        self.least_distance = f64::INFINITY;
        let (signed, mut ends) = (pairing.is_signed(), std::mem::take(&mut self.near));
        ends.clear();
        for &features in &self.candidates {
            let (swept, gap) = (!signed || pairing.has_plane(), pairing.least_gap(features));
            if let Some(time) = swept.then(|| first_contact(paths, features, gap)).flatten() {
                self.hits.push(Hit {
                    time,
                    near: pairing.near(features, time),
                });
                if !signed {
                    continue;
                }
            }
            let near = pairing.near(features, 1.0);
            if near.distance < margin && near.distance < pairing.rules.envelope * pairing.gap(&near)
            {
                self.least_distance = self.least_distance.min(near.distance);
                ends.push(near);
            }
        }
        self.hits.sort_by(|a, b| a.time.total_cmp(&b.time));
        keep_front(pairing, &mut self.hits, &mut ends);
        ends.sort_unstable_by_key(|near| near.features);
        ends.dedup_by_key(|near| near.features);
        // Where the surfaces have crossed, a pair may be near from behind.
        if !(signed || self.hits.is_empty()) {
            ends.retain(|near| near.normal.dot(pairing.near(near.features, 0.0).normal) > 0.5);
        }
        self.ends.clear();
        if pairing.is_soft() {
            self.cushion(pairing, &ends);
        } else {
            let constraint = |near| pairing.constraint(near, pairing.filter(near, 1.0)?);
            self.ends.extend(ends.iter().filter_map(constraint));
        }
        self.near = ends;
    }

    /// Takes the pairs that bear soft layers, and the others as hard stops.
    fn cushion(&mut self, pairing: &Pairing, ends: &[Proximity]) {
        let bearing = bearing_pairs(pairing, ends, &mut self.patch);
        let within = bearing.filter(|(near, _)| {
            let is_near = near.distance < pairing.rules.envelope * pairing.gap(near);
            // Where the surfaces have crossed, a pair may be near from behind.
            is_near
                && (self.hits.is_empty()
                    || near.normal.dot(pairing.near(near.features, 0.0).normal) > 0.5)
        });
        self.ends
            .extend(within.filter_map(|(near, area)| pairing.cushioned(&near, near.normal, area)));
        self.ends.sort_unstable_by_key(|own| own.key);
        let borne = self.ends.len();
        let lone = ends.iter().filter_map(|near| {
            pairing.cushioned(near, pairing.filter(near, 1.0)?, pairing.lone_area(near))
        });
        for new in lone {
            if (self.ends[..borne].binary_search_by_key(&new.key, |own| own.key)).is_err() {
                self.ends.push(new);
            }
        }
        self.ends.sort_unstable_by_key(|own| own.key);
    }

    /// The constraints of the hits that are the first for one of their vertices, earliest first.
    /// Later ones mostly lie behind a surface, where the body will never be.
    pub fn first_hits(&self, pairing: &Pairing) -> Vec<Constraint> {
        let mut seen = std::collections::BTreeSet::new();
        let mut constraints = Vec::new();
        for Hit { time, near } in &self.hits {
            // That a vertex stays clear of a face is true whatever its neighbours do.
            let on_face = near
                .features
                .iter()
                .any(|feature| matches!(feature, Feature::Face(_)));
            let Some(normal) = (if on_face {
                Some(near.normal)
            } else {
                pairing.filter(near, *time)
            }) else {
                continue;
            };
            let mut is_first = false;
            for (side, feature) in near.features.iter().enumerate() {
                if !matches!(feature, Feature::Face(_)) {
                    for &vertex in pairing.hulls[side].shape.vertices(feature) {
                        is_first |= seen.insert((side == 1 && !pairing.is_self(), vertex));
                    }
                }
            }
            if is_first {
                constraints.extend(pairing.constraint(near, normal));
            }
        }
        constraints
    }
}
