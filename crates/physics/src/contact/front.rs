//! Keeps two skeletons to the pairs by which they first meet.
//!
//! A skeleton is solid all through. Where a guess has driven one into another, every sphere hits
//! something, from every side, and those constraints would wedge the two together.

use pliant_collide::Proximity;

use super::Pairing;
use super::survey::Hit;

/// Hits count until the first pair has gone this much further, in gaps.
const DEPTH: f64 = 0.3;

/// Drops the later `hits`, which are sorted by time, and the `ends` that were far apart at the start.
pub(super) fn keep_front(pairing: &Pairing, hits: &mut Vec<Hit>, ends: &mut Vec<Proximity>) {
    let are_skeletons = (pairing.hulls.iter()).all(|hull| hull.shape.greatest_radius() > 0.0);
    let Some(&Hit { time, near }) = hits.first().filter(|_| are_skeletons) else {
        return;
    };
    let [first, second] = [0, 1].map(|side| {
        let path = pairing.paths()[side];
        let at = |time| {
            path.at(time)
                .locate(near.features[side], near.weights[side])
        };
        at(1.0) - at(0.0)
    });
    let (travel, depth) = (first.distance(second), DEPTH * pairing.gap(&near));
    hits.retain(|hit| (hit.time - time) * travel <= depth);
    ends.retain(|end| {
        pairing.near(end.features, 0.0).distance < pairing.rules.envelope * pairing.gap(end)
    });
}
