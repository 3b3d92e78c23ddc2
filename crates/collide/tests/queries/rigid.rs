//! The search between rigid meshes, with slivers, seams and thin gaps, against trying every pair.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DVec3};
use pliant_collide::{
    Feature, Margins, Path, Surface, candidates, contact_candidates, crossing, proximity,
};
use proptest::prelude::*;

use crate::candidates::{comes_within, every_pair};
use crate::shapes::{Body, frame, sheet, small, vector};

/// A sheet whose points are moved.
fn warped(cells: u32, warp: impl Fn(DVec3) -> DVec3) -> Surface {
    let flat = sheet(cells);
    let points = flat.rest().iter().map(|&point| warp(point)).collect();
    Surface::new(points, flat.triangles().to_vec(), false)
}

/// Part of a twisted tube about z, in cells whose widths differ a hundredfold.
fn shell(radius: f64, length: f64, twist: f64) -> Surface {
    warped(4, |p| {
        let angle = 0.5 * p.x.powi(7) + twist * p.y;
        DVec3::new(radius * angle.cos(), radius * angle.sin(), length * p.y)
    })
}

/// Two shells a `gap` apart, of which one turns in the other, while both are carried along.
fn bearing() -> impl Strategy<Value = ([Body; 2], f64)> {
    let shape = (small(-4.0), small(-2.0), -0.3..0.3);
    let carried = (frame(3.0, 1e3), frame(1.0, 10.0), small(-3.0), vector(0.2));
    (shape, small(-4.0), frame(1.0, 1.0), carried).prop_map(|(shape, turn, wobble, carried)| {
        let ((gap, length, twist), (start, flight, share, strain)) = (shape, carried);
        let part = |frame: DAffine3, share: f64| DAffine3 {
            matrix3: DMat3::IDENTITY * (1.0 - share) + frame.matrix3 * share,
            translation: frame.translation * share,
        };
        let start = start * DAffine3::from_scale(1.0 + strain);
        let end = start * part(flight, share);
        let spun = end * DAffine3::from_rotation_z(turn) * part(wobble, gap);
        let inner = Body::rigid(shell(1.0, length, twist), [start, spun]);
        let outer = Body::rigid(shell(1.0 + gap, length, twist), [start, end]);
        ([inner, outer], gap)
    })
}

/// A roof of two flat slopes, which are full of seams.
fn roof() -> impl Strategy<Value = Body> {
    (frame(2.0, 0.8), frame(0.2, 0.2), 0.0..1.0).prop_map(|(from, by, slope)| {
        let surface = warped(4, |p| 0.5 * p.with_z(slope * p.x.abs()));
        Body::rigid(surface, [from, by * from])
    })
}

fn distance(paths: [Path; 2], pair: [Feature; 2], time: f64) -> f64 {
    proximity(paths.map(|path| path.at(time)), pair).distance
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(ProptestConfig::default().cases / 2))]

    #[test]
    fn no_near_pair_of_a_bearing_is_missed((bodies, gap) in bearing(), margin in 0.3..1.5, swap: bool) {
        let bodies = [&bodies[usize::from(swap)], &bodies[usize::from(!swap)]];
        let (paths, mut found) = (bodies.map(Body::path), Vec::new());
        candidates(paths, margin * gap, &mut found);
        let distinct: BTreeSet<_> = found.iter().collect();
        prop_assert_eq!(distinct.len(), found.len());
        for pair in every_pair(bodies) {
            let is_near = || comes_within(paths, pair, margin * gap);
            prop_assert!(distinct.contains(&pair) || !is_near(), "{pair:?}");
        }
    }

    #[test]
    fn each_margin_holds_where_nothing_is_flat(
        frames in [frame(0.3, 0.2), frame(0.3, 0.2), frame(0.3, 0.2), frame(0.3, 0.2)],
        way in small(-3.0), end in small(-2.0),
    ) {
        let bumpy = || warped(4, |p| p.with_z(0.1 * (3.0 * p.x + 1.0).sin() * (2.0 * p.y + 0.3).cos()));
        let [a, b] = [0, 2].map(|i| Body::rigid(bumpy(), [frames[i], frames[i + 1]]));
        let (paths, mut found) = ([a.path(), b.path()], Vec::new());
        contact_candidates(paths, Margins { way, end }, &mut found);
        let found: BTreeSet<_> = found.into_iter().collect();
        for pair in every_pair([&a, &b]) {
            let counts = || comes_within(paths, pair, way) || distance(paths, pair, 1.0) < end;
            prop_assert!(found.contains(&pair) || !counts(), "{pair:?}");
        }
    }

    #[test]
    fn seams_are_never_needed_for_the_least_distance(a in roof(), b in roof(), way in 0.01..0.3) {
        let (paths, mut found) = ([a.path(), b.path()], Vec::new());
        contact_candidates(paths, Margins { way, end: 0.5 }, &mut found);
        let all = every_pair([&a, &b]);
        for (time, margin) in [(0.0, way), (0.3, way), (0.7, way), (1.0, 0.5)] {
            let [a, b] = paths.map(|path| {
                let mut placement = path.ends[0].clone();
                placement.advance(path.shape, path.ends[1], time);
                placement
            });
            let still = [Path::still(paths[0].shape, &a), Path::still(paths[1].shape, &b)];
            if crossing(still, 0.0).is_none() {
                let least = |pairs: &[[Feature; 2]]| {
                    pairs.iter().map(|&pair| distance(paths, pair, time)).fold(margin, f64::min)
                };
                prop_assert!((least(&found) - least(&all)).abs() < 1e-12);
            }
        }
    }
}
