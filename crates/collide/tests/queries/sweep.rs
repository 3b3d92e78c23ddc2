//! The swept test: it never lets anything through, and does not hold up what passes clear.

use glam::{DAffine3, DVec3};
use pliant_collide::{
    Feature, Segment, Shape, Simplex, closest, first_approach, first_contact, proximity,
};
use proptest::prelude::*;

use crate::shapes::{Body, counts, cube, frame, simplices, small, vector};

type Corners = [DVec3; 4];

fn segments(from: Corners, to: Corners, counts: [usize; 2]) -> [Segment; 2] {
    let (from, to) = (simplices(from, counts), simplices(to, counts));
    [0, 1].map(|side| [from[side], to[side]])
}

fn corners(reach: f64) -> impl Strategy<Value = Corners> {
    prop::array::uniform4(vector(reach))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(ProptestConfig::default().cases * 4))]

    #[test]
    fn the_distance_is_kept_until_the_time_found(
        from in corners(1.0), to in corners(1.0), counts in counts(),
        core in prop_oneof![Just(0.0), 0.0..0.3], keep in 1e-3..0.1,
    ) {
        let gap = |time: f64| {
            let [a, b] = simplices(std::array::from_fn(|i| from[i].lerp(to[i], time)), counts);
            closest(&a, &b).distance - core
        };
        let [a, b] = segments(from, to, counts);
        let time = first_approach(&a, &b, core, keep);
        let end = time.unwrap_or(1.0);
        prop_assert!((0.0..=1.0).contains(&end));
        for sample in 1..=100 {
            prop_assert!(end == 0.0 || gap(end * f64::from(sample) / 100.0) > keep - 1e-14);
        }
        prop_assert!(time.is_none() || gap(end) < 2.0 * keep + 1e-14);
    }

    /// The paths are built outwards from a moment at which the two touch.
    #[test]
    fn no_touch_is_missed_at_any_speed_or_size(
        mut touching in corners(1.0), counts in counts(), velocities in corners(1e3),
        weights in [vector(1.0), vector(1.0)], time in 0.0..1.0,
        speed in small(-12.0), size in small(-6.0), flatness in small(-20.0),
        frame in frame(3.0, 10.0),
    ) {
        let pair = simplices(touching, counts);
        let [p, q] = [0, 1].map(|side| {
            let weights = pair[side].corners().iter().zip(weights[side].abs().to_array());
            let total: f64 = weights.clone().map(|(_, weight)| weight).sum();
            weights.map(|(corner, weight)| corner * weight / total).sum::<DVec3>()
        });
        touching[..counts[0]].iter_mut().for_each(|corner| *corner += q - p);
        let scale = size * DVec3::new(1.0, 1.0, flatness);
        let at = |now: f64| std::array::from_fn(|i| {
            frame.transform_point3(scale * (touching[i] + speed * (now - time) * velocities[i]))
        });
        let [a, b] = segments(at(0.0), at(1.0), counts);
        prop_assert!(first_approach(&a, &b, 0.0, 0.0).is_some_and(|found| found <= time));
    }

    #[test]
    fn sliding_on_a_thin_gap_is_free(
        from in corners(1.0), to in corners(1.0), counts in counts(), gap in small(-6.0),
        squeeze in small(-17.0), frame in frame(3.0, 1.0),
    ) {
        let place = |corners: Corners| std::array::from_fn(|i| {
            let height = if i < counts[0] { gap } else { 0.0 };
            frame.transform_point3(DVec3::new(corners[i].x, corners[i].y * squeeze, height))
        });
        let shift = |i: usize| to[usize::from(i < counts[0])];
        let to = std::array::from_fn(|i| from[i] + shift(i));
        let [a, b] = segments(place(from), place(to), counts);
        prop_assert_eq!(first_approach(&a, &b, 0.0, 0.1 * gap), None);
    }

    #[test]
    fn a_fall_stops_at_a_tenth_of_the_gap(
        height in small(-5.0), gap in small(-5.0), frame in frame(3.0, 1.0), swap: bool,
    ) {
        let at = |z: f64| frame * DAffine3::from_translation(DVec3::new(0.5, -0.3, z));
        let ball = Body::framed(Shape::Sphere { radius: 0.25 }, [at(1.25 + height), at(-50.0)]);
        let plane = Body::framed(Shape::Plane { normal: DVec3::Z }, [at(1.0); 2]);
        for (floor, face) in [(plane, 0), (Body::rigid(cube(1.0), [frame; 2]), 2)] {
            let mut paths = [ball.path(), floor.path()];
            let mut features = [Feature::Vertex(0), Feature::Face(face)];
            let mut normal = frame.matrix3.z_axis;
            if swap {
                paths.reverse();
                features.reverse();
                normal = -normal;
            }
            let time = first_contact(paths, features, gap).unwrap();
            let near = proximity(paths.map(|path| path.at(time)), features);
            prop_assert!((near.distance - 0.1 * gap.min(height)).abs() < 1e-13);
            prop_assert!(near.normal.distance(normal) < 1e-13);
        }
    }
}

#[test]
fn a_lost_position_counts_as_a_hit() {
    let still = [Simplex::new([DVec3::ZERO, DVec3::X, DVec3::Y]); 2];
    for lost in [f64::NAN, f64::INFINITY] {
        let [clear, lost] = [1.0, lost].map(|z| Simplex::new([DVec3::new(0.2, 0.2, z)]));
        assert_eq!(first_approach(&[clear, lost], &still, 0.0, 0.01), Some(0.0));
        assert_eq!(first_approach(&[lost, clear], &still, 0.0, 0.01), Some(0.0));
    }
}
