//! The search for pairs, against trying every pair.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3};
use pliant_collide::{
    Feature, Path, Placement, Shape, candidates, first_approach, proximity, self_candidates,
};
use proptest::prelude::*;

use crate::shapes::{Body, body, crumpled, frame, sheet};

pub fn every_pair(bodies: [&Body; 2]) -> Vec<[Feature; 2]> {
    let [first, second] = bodies.map(Body::features);
    let spheres = bodies.iter().all(|body| body.shape.core() > 0.0);
    let kinds = if spheres {
        &[[0, 0]][..]
    } else {
        &[[0, 2], [1, 1], [2, 0]]
    };
    let mut pairs = Vec::new();
    for &[i, j] in kinds {
        for &a in &first[i] {
            pairs.extend(second[j].iter().map(|&b| [a, b]));
        }
    }
    pairs
}

/// Whether a pair is seen within the margin, which it is if it enters by more than 1%.
pub fn comes_within(paths: [Path; 2], features: [Feature; 2], margin: f64) -> bool {
    let distance = |time: f64| proximity(paths.map(|path| path.at(time)), features).distance;
    if paths.iter().any(|path| path.shape.is_plane()) {
        return distance(1.0) < margin;
    }
    let [a, b] = [0, 1].map(|i| [0.0, 1.0].map(|time| paths[i].at(time).simplex(features[i])));
    let core = paths[0].shape.core() + paths[1].shape.core();
    first_approach(&a, &b, core + 0.99 * margin, 0.001 * margin)
        .is_some_and(|time| distance(time) < margin)
}

pub fn share_a_vertex(shape: &Shape, [a, b]: &[Feature; 2]) -> bool {
    let others = shape.vertices(b);
    shape.vertices(a).iter().any(|v| others.contains(v))
}

pub fn unordered([a, b]: [Feature; 2]) -> [Feature; 2] {
    [a.min(b), a.max(b)]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(ProptestConfig::default().cases / 2))]

    #[test]
    fn every_near_pair_of_two_bodies_is_found_once(a in body(), b in body(), margin in 1e-4..0.2) {
        let (paths, mut found) = ([a.path(), b.path()], Vec::new());
        candidates(paths, margin, &mut found);
        let mut distinct: BTreeSet<_> = found.iter().collect();
        prop_assert_eq!(distinct.len(), found.len());
        for pair in every_pair([&a, &b]) {
            prop_assert!(distinct.remove(&pair) || !comes_within(paths, pair, margin), "{pair:?}");
        }
        prop_assert!(distinct.is_empty());
    }

    #[test]
    fn every_near_pair_of_one_body_is_found_once(body in crumpled(0.8), margin in 1e-4..0.2) {
        let mut found = Vec::new();
        self_candidates(body.path(), margin, &[], &mut found);
        let mut distinct: BTreeSet<_> = found.iter().copied().map(unordered).collect();
        prop_assert_eq!(distinct.len(), found.len());
        for pair in every_pair([&body; 2]) {
            if pair == unordered(pair) && !share_a_vertex(&body.shape, &pair) {
                let is_near = || comes_within([body.path(); 2], pair, margin);
                prop_assert!(distinct.remove(&pair) || !is_near(), "{pair:?}");
            }
        }
        prop_assert!(distinct.is_empty());
    }

    #[test]
    fn faces_that_are_left_out_take_no_other_pair_with_them(
        body in crumpled(0.8), left_out in prop::collection::btree_set(0..18_u32, 1..4),
    ) {
        let left_out: Vec<_> = left_out.into_iter().collect();
        let (mut all, mut some) = (Vec::new(), Vec::new());
        self_candidates(body.path(), 0.1, &[], &mut all);
        self_candidates(body.path(), 0.1, &left_out, &mut some);
        for &face in &left_out {
            prop_assert!(!some.as_flattened().contains(&Feature::Face(face)));
        }
        let is_part = |feature: &Feature| left_out.iter().any(|&face| {
            let face = Feature::Face(face);
            let corners = body.shape.vertices(&face);
            body.shape.vertices(feature).iter().all(|vertex| corners.contains(vertex))
        });
        for pair in all {
            prop_assert!(some.contains(&pair) || pair.iter().any(is_part));
        }
    }

    #[test]
    fn sheets_that_fly_together_need_no_pairs(start in frame(3.0, 1.0), flight in frame(1e-3, 50.0)) {
        let [a, b] = [0.0, 0.01].map(|z| {
            let from = start * DAffine3::from_translation(z * DVec3::Z);
            Body::rigid(sheet(6), [from, DAffine3::from_translation(flight.translation) * from])
        });
        let mut found = Vec::new();
        candidates([a.path(), b.path()], 0.009, &mut found);
        self_candidates(a.path(), 0.009, &[], &mut found);
        prop_assert!(found.is_empty());
    }

    #[test]
    fn an_advance_stays_on_the_straight_path(body in body(), fraction in 0.0..1.2_f64) {
        let path = body.path();
        let mut placement = Placement::clone(path.ends[0]);
        placement.advance(path.shape, path.ends[1], fraction);
        let bounds = [path, Path::still(path.shape, &placement)].map(|path| path.swept_bounds());
        for vertex in 0..body.features()[0].len() as u32 {
            let point = placement.point(path.shape, vertex);
            prop_assert!(point.distance(path.at(fraction).point(vertex)) < 1e-14);
            for bounds in bounds.map(Option::unwrap) {
                prop_assert!(point.clamp(bounds.low, bounds.high).distance(point) < 1e-14);
            }
        }
    }

    #[test]
    fn reduced_features_hold_the_closest_points(a in crumpled(0.3), b in crumpled(0.3)) {
        let moments = [a.path().at(0.5), b.path().at(0.5)];
        for pair in every_pair([&a, &b]).into_iter().step_by(7) {
            let near = proximity(moments, pair);
            let [p, q] = [0, 1].map(|side| {
                let simplex = moments[side].simplex(near.features[side]);
                assert!(near.weights[side][..simplex.corners().len()].iter().all(|&w| w > 0.0));
                simplex.point(near.weights[side])
            });
            prop_assert!((p - q).distance(near.normal * near.distance) < 1e-12);
        }
    }
}
