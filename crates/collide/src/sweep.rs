//! The swept test: when do two simplices, whose corners move in straight lines, first come near?
//!
//! For any unit direction `n`, the distance between simplices with corners `a_i` and `b_j` is at
//! least `min_ij n . (a_i - b_j)`, and each of those terms is linear in time. With `n` taken from
//! the closest points, time advances to where that bound falls to the distance to keep, and `n` is
//! taken anew. This is conservative advancement along a separating direction: sliding costs one
//! iteration however thin the gap. The bound holds for a wrong `n` too, so errors in the closest
//! points can raise a false alarm but cannot hide a hit.

use glam::DVec3;

use crate::{Closest, Simplex, closest};

/// A simplex at both ends of its path.
pub type Segment = [Simplex; 2];

/// After this many advances the time reached is given as a hit, which is safe.
const ADVANCES: usize = 200;

/// The round-off of a gap, in units of the largest coordinate.
const ROUND_OFF: f64 = 32.0 * f64::EPSILON;

/// The first time in `[0, 1]` at which the distance, less `core`, is under twice `keep`; `None` if
/// it stays above `keep` throughout. Up to the time returned it is never under `keep`.
pub fn first_approach(a: &Segment, b: &Segment, core: f64, keep: f64) -> Option<f64> {
    approach_from(closest(&a[0], &b[0]), [a, b], core, keep)
}

/// The same, given the closest points at the start.
pub(crate) fn approach_from(
    mut nearest: Closest,
    [a, b]: [&Segment; 2],
    core: f64,
    keep: f64,
) -> Option<f64> {
    let ends = a.iter().chain(b).flat_map(Simplex::corners);
    let scale = ends.fold(0.0_f64, |most, corner| most.max(corner.abs().max_element()));
    let keep = keep.max(ROUND_OFF * scale);
    let (mut time, mut now) = (0.0, [a[0], b[0]]);
    for _ in 0..ADVANCES {
        if nearest.distance - core <= 2.0 * keep {
            return Some(time);
        }
        let fraction = free_fraction(&now, [&a[1], &b[1]], nearest.normal, core + keep)?;
        if fraction <= 0.0 {
            break;
        }
        time += fraction * (1.0 - time);
        now = [between(a, time), between(b, time)];
        nearest = closest(&now[0], &now[1]);
    }
    Some(time)
}

fn between([from, to]: &Segment, time: f64) -> Simplex {
    let ends = from.corners().iter().zip(to.corners());
    Simplex::new(ends.map(|(&from, &to)| from + (to - from) * time))
}

/// How much of the way from `now` to `end` keeps every gap along `normal` above `least`; `None` if
/// all of it.
fn free_fraction(now: &[Simplex; 2], end: [&Simplex; 2], normal: DVec3, least: f64) -> Option<f64> {
    let mut fraction = None::<f64>;
    for (a_now, a_end) in now[0].corners().iter().zip(end[0].corners()) {
        for (b_now, b_end) in now[1].corners().iter().zip(end[1].corners()) {
            let first = normal.dot(a_now - b_now) - least;
            let last = normal.dot(a_end - b_end) - least;
            if first.is_nan() || last.is_nan() || first <= 0.0 {
                return Some(0.0);
            }
            if last <= 0.0 {
                let reached = first / (first - last);
                fraction = Some(fraction.map_or(reached, |least| least.min(reached)));
            }
        }
    }
    fraction
}
