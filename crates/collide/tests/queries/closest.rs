//! Closest points. Two points of convex sets are closest if planes through them part the sets.

use glam::DVec3;
use pliant_collide::{Simplex, closest};
use proptest::prelude::*;

use crate::shapes::{counts, frame, simplices, small, vector};

/// The round-off allowed at coordinates of about one.
const TOLERANCE: f64 = 1e-13;

/// The weights give an upper bound on the distance and the normal a lower one, which must meet.
fn certify([a, b]: [Simplex; 2]) {
    let nearest = closest(&a, &b);
    for (simplex, weights) in [a, b].iter().zip(nearest.weights) {
        let total: f64 = weights[..simplex.corners().len()].iter().sum();
        assert!((total - 1.0).abs() < 1e-15 && weights.iter().all(|&weight| weight >= 0.0));
    }
    let offset = a.point(nearest.weights[0]) - b.point(nearest.weights[1]);
    let mismatch = offset.distance(nearest.normal * nearest.distance);
    assert!(mismatch < TOLERANCE, "{mismatch:e} in {nearest:?}");
    if nearest.distance > TOLERANCE {
        assert!((nearest.normal.length() - 1.0).abs() < 1e-15);
        for (p, q) in a
            .corners()
            .iter()
            .flat_map(|p| b.corners().iter().map(move |q| (p, q)))
        {
            // The direction between two ends is only as sure as their positions.
            let allowed = TOLERANCE + 4.0 * f64::EPSILON / nearest.distance;
            let overlap = nearest.distance - nearest.normal.dot(p - q);
            assert!(overlap < allowed, "{overlap:e} in {nearest:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(ProptestConfig::default().cases * 8))]

    #[test]
    fn any_simplices(corners in prop::array::uniform4(vector(1.0)), counts in counts()) {
        certify(simplices(corners, counts));
    }

    /// On a small lattice, corners often coincide, line up or lie in one plane.
    #[test]
    fn degenerate_simplices(
        corners in prop::array::uniform4(prop::array::uniform3(-1..2)), counts in counts(),
        frame in frame(3.0, 1.0),
    ) {
        let corners = corners.map(|corner| glam::IVec3::from_array(corner).as_dvec3());
        certify(simplices(corners, counts));
        certify(simplices(corners.map(|corner| frame.transform_point3(corner)), counts));
    }

    #[test]
    fn nearly_parallel_segments(
        angle in small(-17.0), height in small(-9.0), ends in prop::array::uniform4(-0.2..1.0),
        frame in frame(3.0, 1.0),
    ) {
        let (along, over) = (DVec3::new(1.0, angle, 0.0), height * DVec3::Z);
        let [a, b, c, d]: [f64; 4] = ends;
        let corners = [-a * DVec3::X, b * DVec3::X, over - c * along, over + d * along];
        certify(simplices(corners.map(|corner| frame.transform_point3(corner)), [2, 2]));
    }

    #[test]
    fn a_point_over_a_sliver(
        width in small(-17.0), height in small(-9.0), apex in -0.5..1.5, first in 0..3_usize,
        (u, v) in (-0.1..1.0, -0.1..1.0), frame in frame(3.0, 1.0),
    ) {
        let apex = DVec3::new(apex, width, 0.0);
        let point = u * DVec3::X + v * apex + height * DVec3::Z;
        let mut corners = [point, DVec3::ZERO, DVec3::X, apex];
        corners[1..].rotate_left(first);
        certify(simplices(corners.map(|corner| frame.transform_point3(corner)), [1, 3]));
    }

    #[test]
    fn the_weighted_normal_is_the_gradient_of_the_distance(
        corners in prop::array::uniform4(vector(1.0)), counts in counts(),
        moves in prop::array::uniform4(vector(1.0)),
    ) {
        const STEP: f64 = 1e-8;
        let at = |step: f64| {
            let [a, b] = simplices(std::array::from_fn(|i| corners[i] + step * moves[i]), counts);
            closest(&a, &b)
        };
        let nearest = at(0.0);
        let [a, b] = simplices(moves, counts);
        let slope = nearest.normal.dot(a.point(nearest.weights[0]) - b.point(nearest.weights[1]));
        let difference = (at(STEP).distance - at(-STEP).distance) / (2.0 * STEP);
        // The distance curves ever more sharply towards its crease at zero.
        prop_assert!((slope - difference).abs() < 1e-6 + STEP / nearest.distance);
    }
}

#[test]
fn corners_that_play_no_part_weigh_exactly_nothing() {
    let triangle = Simplex::new([DVec3::ZERO, 4.0 * DVec3::X, 4.0 * DVec3::Y]);
    for (point, weights, distance) in [
        ([1.0, 2.0, -3.0], [0.25, 0.25, 0.5], 3.0),
        ([1.0, -3.0, 4.0], [0.75, 0.25, 0.0], 5.0),
        ([1.0, 0.0, 4.0], [0.75, 0.25, 0.0], 4.0),
        ([-1.0, 6.0, 2.0], [0.0, 0.0, 1.0], 3.0),
    ] {
        let nearest = closest(&Simplex::new([point.into()]), &triangle);
        assert_eq!((nearest.weights[1], nearest.distance), (weights, distance));
    }
}
