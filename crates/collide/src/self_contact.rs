//! The pairs of features of one surface that may come within a margin along its path.

use std::cell::Cell;

use crate::bounds::stay_apart;
use crate::calm::Calm;
use crate::sieve::Sieve;
use crate::traversal::restless_triangle_pairs;
use crate::walker::{Triangle, Walker};
use crate::window::Window;
use crate::{Feature, Margins, Path, Placement, proximity};

/// Contact needs no pair that keeps this share of its distance at rest.
const KEPT: f64 = 0.65;

/// Appends the pairs of one surface that share no vertex and may come within `margin`, except those
/// of the sorted faces in `left_out`.
pub fn self_candidates(path: Path, margin: f64, left_out: &[u32], found: &mut Vec<[Feature; 2]>) {
    search(
        path,
        Margins::uniform(margin),
        f64::INFINITY,
        left_out,
        found,
    );
}

/// As [`self_candidates`], with one margin for the way and another for its end. A pair that keeps
/// 65% of its distance at rest all the way may be left out.
pub fn self_contact_candidates(
    path: Path,
    margins: Margins,
    left_out: &[u32],
    found: &mut Vec<[Feature; 2]>,
) {
    search(path, margins, KEPT, left_out, found);
}

fn search(
    path: Path,
    margins: Margins,
    kept: f64,
    left_out: &[u32],
    found: &mut Vec<[Feature; 2]>,
) {
    let Some(walker) = Walker::new(path) else {
        return;
    };
    let calm = (walker.surface.calm).get_or_init(|| {
        let mut rest = Placement::default();
        rest.set_points(path.shape, walker.surface.rest.iter().copied());
        let at_rest = Walker {
            path: Path::still(path.shape, &rest),
            ..walker
        };
        Calm::new(walker.surface, |face| clearance(at_rest, face))
    });
    let sieve = sieve(walker, margins);
    let counts = |triangle: &Triangle| left_out.binary_search(&triangle.index).is_err();
    restless_triangle_pairs(walker, calm, [margins.widest(), kept], |first, second| {
        if walker.surface.is_wire() {
            if let Some(distance) = walker.surface.rest_distance([first.index, second.index]) {
                let margins = Margins {
                    way: margins.way.min(kept * distance),
                    end: margins.end.min(kept * distance),
                };
                Sieve { margins, ..sieve }.feature_pairs([first, second], Window::WHOLE, found);
            }
        } else if counts(first) && counts(second) {
            sieve.feature_pairs([first, second], Window::WHOLE, found);
        }
    });
}

fn sieve<'a>(walker: Walker<'a>, margins: Margins) -> Sieve<'a> {
    Sieve {
        surfaces: [walker.surface; 2],
        owned: [&walker.surface.owned; 2],
        margins,
        same_surface: true,
    }
}

/// No pair that a face of a still surface has a part in is nearer than this.
fn clearance(walker: Walker, face: u32) -> f64 {
    if let Some(least) = walker.surface.radii.iter().copied().reduce(f64::min) {
        return least
            + walker
                .surface
                .radius(&walker.surface.triangles[face as usize]);
    }
    let own = walker.triangle(face);
    let [a, b, c] = own.corners[0];
    let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
    // Its least height is about as much as can be hoped for, and bounds the search.
    let least = Cell::new(((b - a).cross(c - a).length() / longest).max(0.0));
    let mut found = Vec::new();
    let is_far = |bounds: &_| stay_apart(&own.bounds, bounds, least.get());
    walker.select(is_far, |other| {
        let margins = Margins {
            way: 0.0,
            end: least.get(),
        };
        sieve(walker, margins).feature_pairs([&own, other], Window::END, &mut found);
        for pair in found.drain(..) {
            least.set(
                least
                    .get()
                    .min(proximity([walker.path.at(1.0); 2], pair).distance),
            );
        }
    });
    least.get() * (1.0 - 1e-9)
}
