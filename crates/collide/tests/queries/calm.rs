//! Self contact of a surface that nearly keeps its shape, against trying every pair.

use std::collections::BTreeSet;

use glam::{DAffine3, DVec3};
use pliant_collide::{Margins, Surface, proximity, self_candidates, self_contact_candidates};
use proptest::prelude::*;

use crate::candidates::{comes_within, every_pair, share_a_vertex, unordered};
use crate::shapes::{Body, frame, sheet, small, vector};

/// A sheet rolled up until its rims overlap, a little apart.
fn scroll(gap: f64) -> Surface {
    let flat = sheet(6);
    let roll = |p: &DVec3| {
        let (angle, radius) = (3.7 * p.x, 0.4 + gap * p.x);
        DVec3::new(
            radius * angle.cos(),
            radius * angle.sin(),
            0.5 * p.y.powi(3),
        )
    };
    Surface::new(
        flat.rest().iter().map(roll).collect(),
        flat.triangles().to_vec(),
        false,
    )
}

/// A scroll that is carried, strained and rippled, each by anything from nothing to much.
fn disturbed() -> impl Strategy<Value = Body> {
    let end = || (frame(0.6, 1.0), vector(0.4), vector(9.0), small(-3.0));
    (0.05..0.2, frame(3.0, 10.0), [end(), end()]).prop_map(|(gap, start, ends)| {
        Body::soft(scroll(gap), |end, point| {
            let (frame, strain, wave, height) = ends[end];
            let ripple = (wave * (point + 1.0).element_sum()).map(f64::sin) * 0.1 * height;
            (start * frame * DAffine3::from_scale(1.0 + strain)).transform_point3(point + ripple)
        })
    })
}

/// A flat sheet in which one vertex slides toward its neighbours.
fn poked() -> impl Strategy<Value = Body> {
    (0..49_usize, [vector(0.25), vector(0.25)], frame(3.0, 10.0)).prop_map(|(vertex, by, frame)| {
        let chosen = sheet(6).rest()[vertex];
        Body::soft(sheet(6), |end, point| {
            let shift = by[end].with_z(0.0) * f64::from(point == chosen);
            frame.transform_point3(point + shift)
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(ProptestConfig::default().cases / 2))]

    #[test]
    fn only_pairs_that_keep_their_distance_are_left_out(
        body in prop_oneof![disturbed(), poked()], margin in small(-2.5),
    ) {
        let (paths, margin) = ([body.path(); 2], 0.2 * margin);
        let (mut all, mut needed) = (Vec::new(), Vec::new());
        self_candidates(paths[0], margin, &[], &mut all);
        self_contact_candidates(paths[0], Margins::uniform(margin), &[], &mut needed);
        let [all, needed] = [all, needed].map(|pairs| BTreeSet::from_iter(pairs.into_iter().map(unordered)));
        let rest = Body::framed(body.shape.clone(), [DAffine3::IDENTITY; 2]);
        for pair in every_pair([&body; 2]) {
            if pair == unordered(pair) && !share_a_vertex(&body.shape, &pair) && comes_within(paths, pair, margin) {
                prop_assert!(all.contains(&pair), "{pair:?}");
                let apart = proximity([rest.path().at(0.0); 2], pair).distance;
                prop_assert!(needed.contains(&pair) || !comes_within(paths, pair, 0.65 * apart));
            }
        }
    }

    #[test]
    fn a_surface_that_only_moves_needs_no_pairs(start in frame(3.0, 10.0), by in frame(0.3, 10.0)) {
        let body = Body::soft(scroll(0.1), |end, p| [start, by * start][end].transform_point3(p));
        let mut found = Vec::new();
        self_contact_candidates(body.path(), Margins::uniform(1.0), &[], &mut found);
        prop_assert!(found.is_empty());
    }
}
