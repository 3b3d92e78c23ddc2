//! The distance field, against the closed form for a box.

use glam::{DAffine3, DVec3};
use pliant_collide::{Margins, Proximity, Shape, contact_candidates, first_contact, proximity};
use proptest::prelude::*;

use crate::shapes::{Body, cube, frame, sheet, vector};

const CELL: f64 = 0.02;

/// The cube from -0.5 to 0.5, held still.
fn field(frame: DAffine3) -> Body {
    let surface = cube(0.5).into_rigid().with_field(CELL);
    Body::framed(Shape::Mesh(Box::new(surface)), [frame; 2])
}

fn distance_to_cube(point: DVec3) -> f64 {
    let beyond = point.abs() - 0.5;
    beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
}

fn ball(ends: [DVec3; 2]) -> Body {
    Body::framed(
        Shape::Sphere { radius: 0.01 },
        ends.map(DAffine3::from_translation),
    )
}

/// The pairs that end within `margin`, and the first time of a hit.
fn survey(bodies: [&Body; 2], margin: f64) -> (Vec<Proximity>, Option<f64>) {
    let (paths, mut found) = (bodies.map(Body::path), Vec::new());
    contact_candidates(paths, Margins::uniform(margin), &mut found);
    let hits = found
        .iter()
        .filter_map(|&pair| first_contact(paths, pair, margin));
    let ends = found
        .iter()
        .map(|&pair| proximity(paths.map(|path| path.at(1.0)), pair));
    (
        ends.filter(|near| near.distance < margin).collect(),
        hits.reduce(f64::min),
    )
}

fn least_distance(bodies: [&Body; 2], margin: f64) -> f64 {
    let (ends, _) = survey(bodies, margin);
    ends.iter().map(|near| near.distance).fold(margin, f64::min)
}

proptest! {
    #[test]
    fn the_distance_has_its_sign_and_is_right_to_half_a_cell(
        place in frame(3.0, 5.0), point in vector(0.7), scale in prop::sample::select(&[1.0, 5.0][..]),
    ) {
        let probe = ball([place.transform_point3(point * scale); 2]);
        let distance = least_distance([&probe, &field(place)], 10.0) + 0.01;
        prop_assert!((distance - distance_to_cube(point * scale)).abs() < 0.5 * CELL);
    }

    #[test]
    fn over_a_flat_face_it_is_exact(place in frame(3.0, 5.0), at in vector(0.35), height in -0.1..0.1_f64) {
        let (cube, point) = (field(place), place.transform_point3(at.with_z(0.5 + height)));
        let (ends, _) = survey([&cube, &ball([point; 2])], 0.2);
        prop_assert!((ends[0].distance - (height - 0.01)).abs() < 1e-7);
        prop_assert!(ends[0].normal.distance(-place.z_axis) < 1e-6);
        let under = cube.path().at(1.0).locate(ends[0].features[0], ends[0].weights[0]);
        prop_assert!(under.distance(place.transform_point3(at.with_z(0.5))) < 1e-6);
    }

    #[test]
    fn a_point_that_flies_through_is_a_hit_before_it_is_deep(at in vector(0.4), far in 1.0..1e3) {
        let ends = [at.with_z(far), at.with_z(-far)];
        let (_, hit) = survey([&field(DAffine3::IDENTITY), &ball(ends)], 1e-3);
        let depth = 0.51 - ends[0].lerp(ends[1], hit.unwrap()).z;
        prop_assert!((-2.0 * CELL..=CELL).contains(&depth));
    }
}

#[test]
fn the_long_edge_of_a_coarse_box_is_held_up_by_a_face() {
    let turn = DAffine3::from_rotation_x(std::f64::consts::FRAC_PI_4);
    let place = DAffine3::from_translation(DVec3::Z * (0.503 + 3.0 * 2_f64.sqrt())) * turn;
    for other in [
        Body::rigid(cube(3.0), [place; 2]),
        Body::soft(cube(3.0), |_, p| place.transform_point3(p)),
    ] {
        let (ends, _) = survey([&other, &field(DAffine3::IDENTITY)], 0.01);
        assert!((12..=13).contains(&ends.len()), "{}", ends.len());
        assert!(ends.iter().all(|near| near.distance > 0.003 - 1e-7));
        assert!(
            ends.iter()
                .filter(|near| near.distance < 0.003 + 1e-7)
                .count()
                >= 11
        );
    }
}

#[test]
fn a_wide_face_holds_up_the_corners_of_the_field() {
    let floor =
        DAffine3::from_translation(-0.503 * DVec3::Z) * DAffine3::from_scale(DVec3::splat(9.0));
    let (ends, _) = survey(
        [
            &field(DAffine3::IDENTITY),
            &Body::rigid(sheet(1), [floor; 2]),
        ],
        0.01,
    );
    assert!(
        ends.iter()
            .all(|near| (near.distance - 0.003).abs() < 1e-12)
    );
    let corners: std::collections::BTreeSet<_> = ends.iter().map(|near| near.features[0]).collect();
    assert_eq!(corners.len(), 4);
}

#[test]
fn of_two_fields_either_may_bring_the_corner() {
    let down = glam::DQuat::from_rotation_arc(DVec3::ONE.normalize(), -DVec3::Z);
    let place = DAffine3::from_rotation_translation(down, DVec3::Z * (0.49 + 0.75_f64.sqrt()));
    let (upper, lower) = (field(place), field(DAffine3::IDENTITY));
    for bodies in [[&upper, &lower], [&lower, &upper]] {
        assert!((least_distance(bodies, 0.01) + 0.01).abs() < 1e-7);
    }
}

#[test]
fn memory_is_filled_only_where_something_has_come_near() {
    let cube = field(DAffine3::IDENTITY);
    let bytes = || cube.shape.surface().unwrap().field_bytes();
    assert_eq!(bytes(), 0);
    survey([&cube, &ball([0.511 * DVec3::Z; 2])], 0.01);
    assert!((500..6_000).contains(&bytes()), "{}", bytes());
}
